//! A worker whose guests get real sockets to loopback, with which a test shows that `verify` can fail.

use handler_host::cli::serve_if_child;
use host_sandbox::State;
use wasmtime::{Result, component::Linker};
use wasmtime_wasi::{
    WasiCtx,
    p2::bindings::{
        sockets::{instance_network, ip_name_lookup, network, tcp_create_socket},
        sync::sockets::{tcp, udp, udp_create_socket},
    },
    sockets::{WasiSockets, WasiSocketsCtxView},
};

fn main() -> std::process::ExitCode {
    serve_if_child(open_sockets).expect("only a test starts this, as its child")
}

fn open_sockets(linker: &mut Linker<State>) -> Result<()> {
    linker.allow_shadowing(true);
    network::add_to_linker::<_, WasiSockets>(linker, &Default::default(), view)?;
    for add in [
        instance_network::add_to_linker::<_, WasiSockets>,
        ip_name_lookup::add_to_linker::<_, WasiSockets>,
        tcp::add_to_linker::<_, WasiSockets>,
        tcp_create_socket::add_to_linker::<_, WasiSockets>,
        udp::add_to_linker::<_, WasiSockets>,
        udp_create_socket::add_to_linker::<_, WasiSockets>,
    ] {
        add(linker, view)?;
    }
    Ok(())
}

fn view(state: &mut State) -> WasiSocketsCtxView<'_> {
    let mut builder = WasiCtx::builder();
    builder
        .allow_tcp(true)
        .allow_udp(true)
        .socket_addr_check(|address, _| {
            // Port 0 is the local end that a connection binds first.
            Box::pin(async move { address.ip().is_loopback() || address.port() == 0 })
        });
    WasiSocketsCtxView {
        ctx: Box::leak(builder.build().into()).sockets(),
        table: &mut state.table,
    }
}
