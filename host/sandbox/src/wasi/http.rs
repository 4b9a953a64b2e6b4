//! The types of `wasi:http`, with caps on what a request holds. `outgoing` does the sending.

use wasmtime::{
    Result, StoreContextMut,
    component::{Linker, Resource},
};
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttp, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks,
    p2::{
        bindings::http::types::{self, HostOutgoingRequest as _, Method},
        types::HostOutgoingRequest,
    },
};

use super::outgoing::{self, Outbox};
use crate::state::State;

/// The host holds the parts of a request outside the guest's memory, so each is capped.
const MAX_PART_BYTES: usize = 16 << 10;
const OUTGOING_HANDLER: &str = "wasi:http/outgoing-handler@0.2.12";
const TYPES: &str = "wasi:http/types@0.2.12";

type Request = Resource<HostOutgoingRequest>;
type Options = Option<Resource<types::RequestOptions>>;
type Background = Box<dyn Future<Output = Result<(), Error>> + Send>;

pub struct Http {
    context: WasiHttpCtx,
    pub(super) hooks: NoTransport,
    pub(super) outbox: Outbox,
}

impl Default for Http {
    fn default() -> Self {
        let mut context = WasiHttpCtx::new();
        context.set_field_size_limit(MAX_PART_BYTES);
        Self {
            context,
            hooks: NoTransport,
            outbox: Outbox::default(),
        }
    }
}

pub(super) struct NoTransport;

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
        |mut store: StoreContextMut<State>, (request, options): (Request, Options)| {
            let state = store.data_mut().enter();
            options.map(|it| state.table.delete(it)).transpose()?;
            Ok((Ok::<_, types::ErrorCode>(state.send(request)?),))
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
    outgoing::shadow(&mut types)?;
    linker.allow_shadowing(false);
    Ok(())
}

fn start_of(text: String) -> String {
    text[..text.floor_char_boundary(MAX_PART_BYTES)].into()
}
