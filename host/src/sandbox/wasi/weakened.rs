//! Real sockets to one address. Only a test asks for them, to show that `verify` can fail.

use wasmtime::{Result, component::Linker};
use wasmtime_wasi::{
    WasiCtx,
    p2::bindings::sockets::{
        instance_network, ip_name_lookup, network, tcp, tcp_create_socket, udp, udp_create_socket,
    },
    sockets::{WasiSockets, WasiSocketsCtxView},
};

use crate::sandbox::state::State;

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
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
    let allowed = state.world.open_network_to;
    let context = state.opened_network.get_or_insert_with(|| {
        let mut builder = WasiCtx::builder();
        builder
            .allow_tcp(true)
            .allow_udp(true)
            .socket_addr_check(move |address, _| {
                // Port 0 is the local end that a connection binds first.
                Box::pin(async move { Some(address) == allowed || address.port() == 0 })
            });
        Box::new(builder.build())
    });
    WasiSocketsCtxView {
        ctx: context.sockets(),
        table: &mut state.table,
    }
}
