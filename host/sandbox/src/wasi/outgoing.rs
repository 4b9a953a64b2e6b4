//! Sending over `wasi:http`. The parent answers for the model and for mocked services. Any other
//! request is denied.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use host_core::domain::{
    ApiRequest, ApiResponse, AttemptKind, HttpRequest, HttpResponse, MAX_REQUESTS, ModelUrl,
};
use host_core::mcp;
use http::{HeaderName, StatusCode, header};
use http_body_util::{BodyExt, Full};
use wasmtime::{
    Result, StoreContextMut,
    component::{LinkerInstance, Resource, ResourceType},
};
use wasmtime_wasi::p2::{DynOutputStream, subscribe};
use wasmtime_wasi_http::{
    FieldMap,
    p2::{
        bindings::http::types::{ErrorCode, Method, Scheme},
        body::{HostIncomingBody, HostOutgoingBody},
        types::{
            HostFutureIncomingResponse, HostIncomingResponse, HostOutgoingRequest,
            HostOutgoingResponse,
        },
    },
};

use super::{
    exchange::{Addressee, BodyWriter, Exchange, Response},
    retype,
};
use crate::{bindings::tools, breach::Breach, state::State};

type Store<'a> = StoreContextMut<'a, State>;
type Request = Resource<HostOutgoingRequest>;
type Body = Resource<HostOutgoingBody>;
type Future = Resource<HostFutureIncomingResponse>;

#[derive(Default)]
pub struct Outbox {
    /// By the handle of a request whose body has been opened.
    opened: HashMap<u32, Exchange>,
    unsent: Arc<AtomicUsize>,
    /// Once the budget is spent, the parent is not asked again: that time is not the guest's.
    final_answer: Option<ApiResponse>,
    /// How many requests were for a service.
    requests: u64,
    /// The URLs of those whose bodies are awaited, by their numbers.
    unfinished: BTreeMap<u64, String>,
}

impl Outbox {
    pub fn held_bytes(&self) -> u64 {
        self.unsent.load(Relaxed) as u64
    }
}

/// What stands behind an `outgoing-body`.
struct OpenBody {
    exchange: Exchange,
    has_stream: bool,
}

/// Replaces the stock bodies and future responses, which need tasks in the background.
pub fn shadow(types: &mut LinkerInstance<State>) -> Result<()> {
    types.func_wrap(
        "[method]outgoing-request.body",
        |mut store: Store, (request,): (Request,)| {
            let state = store.data_mut().enter();
            state.table.get(&request)?;
            let outbox = &mut state.http.outbox;
            if outbox.opened.contains_key(&request.rep()) {
                return Ok((Err(()),));
            }
            let exchange = Exchange::new(&outbox.unsent);
            outbox.opened.insert(request.rep(), exchange.clone());
            Ok((Ok(state.open_body(exchange)?),))
        },
    )?;
    // A guest is never asked for a response, so the body of one leads nowhere.
    types.func_wrap(
        "[method]outgoing-response.body",
        |mut store: Store, (_,): (Resource<HostOutgoingResponse>,)| {
            let state = store.data_mut().enter();
            let exchange = Exchange::new(&state.http.outbox.unsent);
            exchange.answer(Err(ErrorCode::HttpRequestDenied));
            Ok((Ok::<_, ()>(state.open_body(exchange)?),))
        },
    )?;
    types.func_wrap(
        "[method]outgoing-body.write",
        |mut store: Store, (body,): (Body,)| {
            let (table, body) = (&mut store.data_mut().enter().table, retype(&body));
            let open: &mut OpenBody = table.get_mut(&body)?;
            if std::mem::replace(&mut open.has_stream, true) {
                return Ok((Err(()),));
            }
            let stream: DynOutputStream = Box::new(BodyWriter(open.exchange.clone()));
            Ok((Ok(table.push_child(stream, &body)?),))
        },
    )?;
    types.func_wrap(
        "[static]outgoing-body.finish",
        |mut store: Store, (body, trailers): (Body, Option<Resource<FieldMap>>)| {
            let state = store.data_mut().enter();
            state.weigh_handles();
            trailers.map(|it| state.table.delete(it)).transpose()?;
            let OpenBody { exchange, .. } = state.table.delete(retype(&body))?;
            exchange.end_body();
            state.answer_if_whole(&exchange);
            Ok((Ok::<_, ErrorCode>(()),))
        },
    )?;
    types.func_wrap(
        "[method]future-incoming-response.subscribe",
        |mut store: Store, (future,): (Future,)| {
            let exchange = Resource::<Exchange>::new_borrow(future.rep());
            Ok((subscribe(&mut store.data_mut().enter().table, exchange)?,))
        },
    )?;
    types.func_wrap(
        "[method]future-incoming-response.get",
        |mut store: Store, (future,): (Future,)| {
            let state = store.data_mut().enter();
            let exchange: &Exchange = state.table.get(&retype(&future))?;
            Ok((match exchange.collect() {
                Some(Ok(Ok(response))) => Some(Ok(Ok(state.incoming(response)?))),
                Some(Ok(Err(code))) => Some(Ok(Err(code))),
                Some(Err(())) => Some(Err(())),
                None => None,
            },))
        },
    )?;
    on_drop::<HostOutgoingRequest>(types, "outgoing-request", |state, request| {
        state.http.outbox.opened.remove(&request.rep());
        Ok(state.table.delete(request).map(drop)?)
    })?;
    on_drop::<HostOutgoingBody>(types, "outgoing-body", |state, body| {
        let OpenBody { exchange, .. } = state.table.delete(retype(&body))?;
        exchange.answer(Err(ErrorCode::HttpProtocolError));
        Ok(())
    })?;
    on_drop::<HostFutureIncomingResponse>(types, "future-incoming-response", |state, future| {
        Ok(state.table.delete::<Exchange>(retype(&future)).map(drop)?)
    })
}

fn on_drop<T: 'static>(
    types: &mut LinkerInstance<State>,
    name: &str,
    destroy: fn(&mut State, Resource<T>) -> Result<()>,
) -> Result<()> {
    types.resource(name, ResourceType::host::<T>(), move |mut store, rep| {
        destroy(store.data_mut().enter(), Resource::new_own(rep))
    })
}

impl State {
    fn open_body(&mut self, exchange: Exchange) -> Result<Body> {
        self.weigh_handles();
        Ok(retype(&self.table.push(OpenBody {
            exchange,
            has_stream: false,
        })?))
    }

    /// `outgoing-handler.handle`.
    pub(super) fn send(&mut self, request: Request) -> Result<Future> {
        let outbox = &mut self.http.outbox;
        let exchange = outbox.opened.remove(&request.rep()).unwrap_or_else(|| {
            let bodiless = Exchange::new(&outbox.unsent);
            bodiless.end_body();
            bodiless
        });
        let request = self.table.delete(request)?;
        let url = url_of(&request);
        if self.services.tools.is_some() && url.trim_end_matches('/') == mcp::SANDBOX_URL {
            let is_post = matches!(request.method, Method::Post);
            exchange.address(Addressee::Tools { is_post });
        } else if let Some(address) = url.parse().ok().filter(|it| self.admits(it)) {
            let (is_post, path) = (matches!(request.method, Method::Post), address.path);
            exchange.address(Addressee::Model { is_post, path });
        } else {
            self.address_to_service(&exchange, head_of(&request, url));
        }
        self.answer_if_whole(&exchange);
        Ok(retype(&self.table.push(exchange)?))
    }

    fn address_to_service(&mut self, exchange: &Exchange, head: HttpRequest) {
        let outbox = &mut self.http.outbox;
        outbox.requests += 1;
        let web = self
            .services
            .web
            .as_ref()
            .filter(|_| outbox.requests <= MAX_REQUESTS);
        if web.is_some_and(|web| web.attach()) {
            outbox.unfinished.insert(outbox.requests, head.url.clone());
            return exchange.address(Addressee::Service(outbox.requests, head));
        }
        if web.is_some() {
            self.ask_service(head);
        } else {
            self.audit.network(AttemptKind::Http, head.url);
        }
        exchange.answer(Err(ErrorCode::HttpRequestDenied));
    }

    /// What passes counts against memory as a tool's call does, since the parent keeps it.
    fn ask_service(&mut self, request: HttpRequest) -> Option<HttpResponse> {
        let (url, web) = (request.url.clone(), self.services.web.as_ref()?);
        let fits = self.memory.charge_tools(request.size()).is_ok();
        let response = fits
            .then(|| self.watch.paused(|| web.send(request)))
            .flatten();
        match &response {
            // A breach ends the call on its way back.
            Some(response) => drop(self.memory.charge_tools(response.body.len())),
            None => self.audit.network(AttemptKind::Http, url),
        }
        response
    }

    /// A real client would have sent the head of each, and no mock has taken it.
    pub fn deny_unfinished_requests(&mut self) {
        for url in std::mem::take(&mut self.http.outbox.unfinished).into_values() {
            self.audit.network(AttemptKind::Http, url);
        }
    }

    /// Whether the host answers at `address`. Notes it if only a model is missing for that.
    fn admits(&mut self, address: &ModelUrl) -> bool {
        let mut declared = self.surroundings.model_urls.iter();
        let is_for_model = address.is_served() || declared.any(|it| it.covers(address));
        let has_model = self.services.model.is_some();
        self.audit.wanted_model |= is_for_model && !has_model;
        address.is_hosts_own() || (is_for_model && has_model)
    }

    fn answer_if_whole(&mut self, exchange: &Exchange) {
        let response = match exchange.take_request() {
            None => return,
            Some((Addressee::Model { is_post, path }, body)) => {
                let request = ApiRequest {
                    is_post,
                    path,
                    body,
                };
                Some(self.ask_model(request).into_http())
            }
            Some((Addressee::Tools { is_post }, body)) => {
                Some(over_http(self.ask_tools(is_post, body)))
            }
            Some((Addressee::Service(number, head), body)) => {
                self.http.outbox.unfinished.remove(&number);
                let body = body.map(|it| String::from_utf8_lossy(&it).into());
                self.ask_service(HttpRequest { body, ..head })
                    .map(over_http)
            }
        };
        exchange.answer(response.ok_or(ErrorCode::HttpRequestDenied));
    }

    /// A call counts as one through the `tools` interface does.
    fn ask_tools(&mut self, is_post: bool, body: Option<Vec<u8>>) -> HttpResponse {
        let tools = self.services.tools.as_ref().map(|it| it.available());
        mcp::answer(
            is_post,
            body.as_deref(),
            &tools.unwrap_or_default(),
            |name, arguments| {
                tools::Host::call(self, name.into(), arguments.into()).unwrap_or_else(|error| {
                    // That ends the call on its way back.
                    self.memory.breach = Breach::behind(&error);
                    Err(error.to_string())
                })
            },
        )
    }

    fn ask_model(&mut self, request: ApiRequest) -> ApiResponse {
        let Some(model) = &self.services.model else {
            self.audit.wanted_model = true;
            return ApiResponse::not_granted();
        };
        let final_answer = &mut self.http.outbox.final_answer;
        final_answer.clone().unwrap_or_else(|| {
            let response = self.watch.paused(|| model.serve(request, &**model));
            *final_answer = response.is_final().then(|| response.clone());
            response
        })
    }

    fn incoming(&mut self, response: Response) -> Result<Resource<HostIncomingResponse>> {
        let (mut head, body) = response.into_parts();
        head.headers
            .insert(header::CONTENT_LENGTH, body.len().into());
        let body = Full::new(Bytes::from(body)).map_err(|never| match never {});
        Ok(self.table.push(HostIncomingResponse {
            status: head.status.as_u16(),
            headers: FieldMap::new_immutable(&mut self.http.hooks, head.headers),
            body: Some(HostIncomingBody::new(body.boxed_unsync())),
        })?)
    }
}

fn over_http(answer: HttpResponse) -> Response {
    let mut response = Response::new(answer.body.into());
    *response.status_mut() = StatusCode::from_u16(answer.status).unwrap_or(StatusCode::BAD_GATEWAY);
    for (name, value) in &answer.headers {
        // A mock may repeat a part of the request, which need not fit a header.
        if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.parse()) {
            response.headers_mut().append(name, value);
        }
    }
    response
}

fn head_of(request: &HostOutgoingRequest, url: String) -> HttpRequest {
    let method = match &request.method {
        Method::Other(name) => name.clone(),
        known => format!("{known:?}")
            .trim_start_matches("Method::")
            .to_uppercase(),
    };
    let headers = request.headers.iter().map(|(name, value)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into(),
        )
    });
    HttpRequest {
        method,
        url,
        headers: headers.collect(),
        body: None,
    }
}

fn url_of(request: &HostOutgoingRequest) -> String {
    let scheme = match &request.scheme {
        Some(Scheme::Http) => "http",
        Some(Scheme::Https) | None => "https",
        Some(Scheme::Other(scheme)) => scheme,
    };
    let host = request.authority.as_deref().unwrap_or_default();
    let path = request.path_with_query.as_deref().unwrap_or_default();
    format!("{scheme}://{host}{path}")
}
