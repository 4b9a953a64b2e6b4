//! `wasi:http`, where a request can be built but not sent. Stock JavaScript guests import it.

use wasmtime::{
    Result, StoreContextMut,
    component::{Linker, Resource},
};
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttp, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks,
    p2::{
        bindings::http::types::{self, HostOutgoingRequest as _, Method, Scheme},
        types::{HostFutureIncomingResponse, HostOutgoingRequest},
    },
};

use crate::{domain::AttemptKind, sandbox::state::State};

/// The host holds the parts of a request outside the guest's memory, so each is capped.
const MAX_PART_BYTES: usize = 16 << 10;
const OUTGOING_HANDLER: &str = "wasi:http/outgoing-handler@0.2.12";
const TYPES: &str = "wasi:http/types@0.2.12";

type Request = Resource<HostOutgoingRequest>;
type Options = Option<Resource<types::RequestOptions>>;
type Background = Box<dyn Future<Output = Result<(), Error>> + Send>;

pub struct Http {
    context: WasiHttpCtx,
    hooks: NoTransport,
}

impl Default for Http {
    fn default() -> Self {
        let mut context = WasiHttpCtx::new();
        context.set_field_size_limit(MAX_PART_BYTES);
        let hooks = NoTransport;
        Self { context, hooks }
    }
}

struct NoTransport;

impl WasiHttpHooks for NoTransport {
    fn send_request(
        &mut self,
        _: http::Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Background,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Background), Error>> + Send>
    {
        Box::new(async { Err(Error::HttpRequestDenied) })
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        MAX_PART_BYTES
    }
}

fn view(state: &mut State) -> WasiHttpCtxView<'_> {
    state.enter().weigh_handles();
    let State { http, table, .. } = state;
    WasiHttpCtxView {
        hooks: &mut http.hooks,
        ctx: &mut http.context,
        table,
    }
}

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    linker.instance(OUTGOING_HANDLER)?.func_wrap(
        "handle",
        |mut store: StoreContextMut<State>, (request, _): (Request, Options)| {
            let denial = deny(store.data_mut().enter(), request)?;
            Ok((Ok::<_, types::ErrorCode>(denial),))
        },
    )?;
    types::add_to_linker::<_, WasiHttp>(linker, &Default::default(), view)?;

    // The stock setters keep a string of any length. Ours keep its start, for the record.
    linker.allow_shadowing(true);
    let mut types = linker.instance(TYPES)?;
    types.func_wrap(
        "[method]outgoing-request.set-method",
        |mut store: StoreContextMut<State>, (request, method): (Request, Method)| {
            let method = match method {
                Method::Other(name) => Method::Other(start_of(name)),
                known => known,
            };
            Ok((view(store.data_mut()).set_method(request, method)?,))
        },
    )?;
    types.func_wrap(
        "[method]outgoing-request.set-authority",
        |mut store: StoreContextMut<State>, (request, host): (Request, Option<String>)| {
            Ok((view(store.data_mut()).set_authority(request, host.map(start_of))?,))
        },
    )?;
    types.func_wrap(
        "[method]outgoing-request.set-path-with-query",
        |mut store: StoreContextMut<State>, (request, path): (Request, Option<String>)| {
            Ok((view(store.data_mut()).set_path_with_query(request, path.map(start_of))?,))
        },
    )?;
    linker.allow_shadowing(false);
    Ok(())
}

fn start_of(text: String) -> String {
    text[..text.floor_char_boundary(MAX_PART_BYTES)].into()
}

/// Records the URL, and answers as a firewall would.
fn deny(state: &mut State, request: Request) -> Result<Resource<HostFutureIncomingResponse>> {
    let sent = state.table.get(&request)?;
    let scheme = match &sent.scheme {
        Some(Scheme::Http) => "http",
        Some(Scheme::Https) | None => "https",
        Some(Scheme::Other(scheme)) => scheme,
    };
    let host = sent.authority.as_deref().unwrap_or_default();
    let path = sent.path_with_query.as_deref().unwrap_or_default();
    let url = format!("{scheme}://{host}{path}");
    state.audit.network(AttemptKind::Http, url);
    state.table.delete(request)?;
    let denial = HostFutureIncomingResponse::Ready(Err(Error::HttpRequestDenied));
    Ok(state.table.push(denial)?)
}
