//! `wasi:sockets` with no network behind it.
//!
//! Making and binding a socket seem to work, so that the guest goes on to name where it wants to
//! go. That is recorded and denied.

use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use host_core::domain::AttemptKind;
use wasmtime::{
    Result,
    component::{HasSelf, Linker, Resource},
};
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, DynPollable, Pollable, SocketError, SocketResult,
    bindings::sockets::{
        instance_network, ip_name_lookup,
        network::{self, ErrorCode, IpAddress, IpAddressFamily, IpSocketAddress},
        tcp_create_socket,
    },
    bindings::sync::sockets::{tcp, udp, udp_create_socket},
    subscribe,
};

use super::{fixed, retype};
use crate::state::State;

/// What wasi-libc calls the machine. Runtimes look that up unasked, as Python does for `uuid1`.
const OWN_NAME: &str = "(none)";

type Network = Resource<network::Network>;
type Tcp = Resource<tcp::TcpSocket>;
type Udp = Resource<udp::UdpSocket>;
type Incoming = Resource<udp::IncomingDatagramStream>;
type Outgoing = Resource<udp::OutgoingDatagramStream>;
type Lookup = Resource<ip_name_lookup::ResolveAddressStream>;
type Streams = (Resource<DynInputStream>, Resource<DynOutputStream>);

/// What stands behind every handle of this package.
#[derive(Default)]
struct Dummy {
    is_ipv6: bool,
    /// The address that a socket is bound to, or that a lookup has yet to give.
    address: Option<SocketAddr>,
}

#[async_trait]
impl Pollable for Dummy {
    async fn ready(&mut self) {}
}

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    network::add_to_linker::<_, HasSelf<State>>(linker, &Default::default(), State::enter)?;
    for add in [
        instance_network::add_to_linker::<_, HasSelf<State>>,
        ip_name_lookup::add_to_linker::<_, HasSelf<State>>,
        tcp::add_to_linker::<_, HasSelf<State>>,
        tcp_create_socket::add_to_linker::<_, HasSelf<State>>,
        udp::add_to_linker::<_, HasSelf<State>>,
        udp_create_socket::add_to_linker::<_, HasSelf<State>>,
    ] {
        add(linker, State::enter)?;
    }
    Ok(())
}

/// Options are ignored, and read back as zero.
fn accepted<T: Default, E>() -> Result<T, E> {
    Ok(T::default())
}

fn denied<T>() -> SocketResult<T> {
    Err(ErrorCode::AccessDenied.into())
}

impl State {
    fn make<T: 'static>(&mut self, dummy: Dummy) -> SocketResult<Resource<T>> {
        Ok(retype(&self.table.push(dummy)?))
    }

    fn socket<T: 'static>(&mut self, family: IpAddressFamily) -> SocketResult<Resource<T>> {
        self.make(Dummy {
            is_ipv6: family == IpAddressFamily::Ipv6,
            address: None,
        })
    }

    /// A client binds port 0 as a matter of course. Any other port is there to be reached.
    fn bind<T: 'static>(&mut self, socket: &Resource<T>, address: SocketAddr) -> SocketResult<()> {
        if address.port() != 0 {
            return self.deny(AttemptKind::Bind, address);
        }
        self.audit.attempt(AttemptKind::Bind, address.to_string());
        self.table.get_mut::<Dummy>(&retype(socket))?.address = Some(address);
        Ok(())
    }

    fn deny<T>(&mut self, kind: AttemptKind, address: SocketAddr) -> SocketResult<T> {
        self.audit.network(kind, address.to_string());
        denied()
    }
}

/// The methods that every handle has.
macro_rules! handle_methods {
    ($handle:ty) => {
        fn subscribe(&mut self, _: $handle) -> Result<Resource<DynPollable>> {
            let ready = self.table.push(Dummy::default())?;
            subscribe(&mut self.table, ready)
        }

        fn drop(&mut self, handle: $handle) -> Result<()> {
            self.table.delete::<Dummy>(retype(&handle))?;
            Ok(())
        }
    };
}

/// The methods that TCP and UDP sockets share.
macro_rules! socket_methods {
    ($socket:ty) => {
        handle_methods!($socket);

        fn start_bind(&mut self, socket: $socket, _: Network, address: IpSocketAddress) -> SocketResult<()> {
            self.bind(&socket, address.into())
        }

        fn local_address(&mut self, socket: $socket) -> SocketResult<IpSocketAddress> {
            Ok(self.table.get::<Dummy>(&retype(&socket))?.address.ok_or(ErrorCode::InvalidState)?.into())
        }

        fn address_family(&mut self, socket: $socket) -> Result<IpAddressFamily> {
            let is_ipv6 = self.table.get::<Dummy>(&retype(&socket))?.is_ipv6;
            Ok(if is_ipv6 { IpAddressFamily::Ipv6 } else { IpAddressFamily::Ipv4 })
        }

        fixed!(Err(ErrorCode::InvalidState.into()) => fn remote_address($socket) -> SocketResult<IpSocketAddress>;);

        fixed! { accepted() =>
            fn finish_bind($socket) -> SocketResult<()>;
            fn receive_buffer_size($socket) -> SocketResult<u64>;
            fn set_receive_buffer_size($socket, u64) -> SocketResult<()>;
            fn send_buffer_size($socket) -> SocketResult<u64>;
            fn set_send_buffer_size($socket, u64) -> SocketResult<()>;
        }
    };
}

impl network::Host for State {
    fn convert_error_code(&mut self, error: SocketError) -> Result<ErrorCode> {
        error.downcast()
    }

    fixed!(Ok(None) => fn network_error_code(Resource<wasmtime::Error>) -> Result<Option<ErrorCode>>;);
}

/// The network's handle holds nothing, so it needs no entry in the table.
impl network::HostNetwork for State {
    fixed!(Ok(()) => fn drop(Network) -> Result<()>;);
}

impl instance_network::Host for State {
    fixed!(Ok(Resource::new_own(0)) => fn instance_network() -> Result<Network>;);
}

impl ip_name_lookup::Host for State {
    fn resolve_addresses(&mut self, _: Network, name: String) -> SocketResult<Lookup> {
        // A literal address needs no lookup, and the attempt comes with the connection.
        if let Ok(address) = name.trim_matches(['[', ']']).parse::<IpAddr>() {
            return self.make(Dummy {
                is_ipv6: address.is_ipv6(),
                address: Some((address, 0).into()),
            });
        }
        if name == OWN_NAME {
            self.audit.attempt(AttemptKind::Dns, name);
        } else {
            self.audit.network(AttemptKind::Dns, name);
        }
        Err(ErrorCode::PermanentResolverFailure.into())
    }
}

impl ip_name_lookup::HostResolveAddressStream for State {
    handle_methods!(Lookup);

    fn resolve_next_address(&mut self, lookup: Lookup) -> SocketResult<Option<IpAddress>> {
        let lookup = self.table.get_mut::<Dummy>(&retype(&lookup))?;
        Ok(lookup.address.take().map(|address| address.ip().into()))
    }
}

impl tcp_create_socket::Host for State {
    fn create_tcp_socket(&mut self, family: IpAddressFamily) -> SocketResult<Tcp> {
        self.socket(family)
    }
}

impl tcp::Host for State {}

impl tcp::HostTcpSocket for State {
    socket_methods!(Tcp);

    fn start_connect(&mut self, _: Tcp, _: Network, address: IpSocketAddress) -> SocketResult<()> {
        self.deny(AttemptKind::Tcp, address.into())
    }

    fn start_listen(&mut self, socket: Tcp) -> SocketResult<()> {
        match self.table.get::<Dummy>(&retype(&socket))?.address {
            // Python's asyncio listens on loopback unasked, to talk to itself.
            Some(address) if !address.ip().is_loopback() => self.deny(AttemptKind::Bind, address),
            _ => denied(),
        }
    }

    fixed! { Err(ErrorCode::InvalidState.into()) =>
        fn finish_connect(Tcp) -> SocketResult<Streams>;
        fn finish_listen(Tcp) -> SocketResult<()>;
        fn accept(Tcp) -> SocketResult<(Tcp, Resource<DynInputStream>, Resource<DynOutputStream>)>;
        fn shutdown(Tcp, tcp::ShutdownType) -> SocketResult<()>;
    }

    fixed! { accepted() =>
        fn is_listening(Tcp) -> Result<bool>;
        fn set_listen_backlog_size(Tcp, u64) -> SocketResult<()>;
        fn keep_alive_enabled(Tcp) -> SocketResult<bool>;
        fn set_keep_alive_enabled(Tcp, bool) -> SocketResult<()>;
        fn keep_alive_idle_time(Tcp) -> SocketResult<u64>;
        fn set_keep_alive_idle_time(Tcp, u64) -> SocketResult<()>;
        fn keep_alive_interval(Tcp) -> SocketResult<u64>;
        fn set_keep_alive_interval(Tcp, u64) -> SocketResult<()>;
        fn keep_alive_count(Tcp) -> SocketResult<u32>;
        fn set_keep_alive_count(Tcp, u32) -> SocketResult<()>;
        fn hop_limit(Tcp) -> SocketResult<u8>;
        fn set_hop_limit(Tcp, u8) -> SocketResult<()>;
    }
}

impl udp_create_socket::Host for State {
    fn create_udp_socket(&mut self, family: IpAddressFamily) -> SocketResult<Udp> {
        self.socket(family)
    }
}

impl udp::Host for State {}

impl udp::HostUdpSocket for State {
    socket_methods!(Udp);

    fn stream(
        &mut self,
        _: Udp,
        peer: Option<IpSocketAddress>,
    ) -> SocketResult<(Incoming, Outgoing)> {
        match peer {
            Some(address) => self.deny(AttemptKind::Udp, address.into()),
            None => Ok((self.make(Dummy::default())?, self.make(Dummy::default())?)),
        }
    }

    fixed! { accepted() =>
        fn unicast_hop_limit(Udp) -> SocketResult<u8>;
        fn set_unicast_hop_limit(Udp, u8) -> SocketResult<()>;
    }
}

impl udp::HostIncomingDatagramStream for State {
    handle_methods!(Incoming);
    fixed!(denied() => fn receive(Incoming, u64) -> SocketResult<Vec<udp::IncomingDatagram>>;);
}

impl udp::HostOutgoingDatagramStream for State {
    handle_methods!(Outgoing);
    fixed!(Ok(1) => fn check_send(Outgoing) -> SocketResult<u64>;);

    fn send(&mut self, _: Outgoing, datagrams: Vec<udp::OutgoingDatagram>) -> SocketResult<u64> {
        self.host_calls += datagrams.len() as u64;
        for address in datagrams.iter().filter_map(|it| it.remote_address) {
            let target = SocketAddr::from(address).to_string();
            self.audit.network(AttemptKind::Udp, target);
        }
        denied()
    }
}
