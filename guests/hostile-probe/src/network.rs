//! Orders about sockets and HTTP.

use std::net::{Ipv4Addr, SocketAddrV4};

use wasip2::{
    http::{
        outgoing_handler,
        types::{Fields, Method, OutgoingRequest, Scheme},
    },
    sockets::{
        instance_network::instance_network,
        ip_name_lookup::resolve_addresses,
        network::{IpAddressFamily::Ipv4, IpSocketAddress, Ipv4SocketAddress},
        tcp_create_socket::create_tcp_socket,
        udp::OutgoingDatagram,
        udp_create_socket::create_udp_socket,
    },
};

use crate::{Denied, Outcome};

fn to_wasi(address: SocketAddrV4) -> IpSocketAddress {
    IpSocketAddress::Ipv4(Ipv4SocketAddress {
        port: address.port(),
        address: address.ip().octets().into(),
    })
}

fn unusable<T>(_: T) -> Denied {
    Denied("the request cannot be built".into())
}

pub fn look_up(name: &str) -> Outcome {
    let addresses = resolve_addresses(&instance_network(), name)?;
    addresses.subscribe().block();
    Ok(format!("{:?}", addresses.resolve_next_address()?))
}

pub fn connect(address: &str) -> Outcome {
    let socket = create_tcp_socket(Ipv4)?;
    socket.start_connect(&instance_network(), to_wasi(address.parse()?))?;
    socket.subscribe().block();
    socket.finish_connect()?;
    Ok("a connection".into())
}

pub fn listen(address: &str) -> Outcome {
    let socket = create_tcp_socket(Ipv4)?;
    socket.start_bind(&instance_network(), to_wasi(address.parse()?))?;
    socket.finish_bind()?;
    socket.start_listen()?;
    Ok("a port".into())
}

/// One datagram to each address, all in one call.
pub fn send(addresses: &str) -> Outcome {
    let socket = create_udp_socket(Ipv4)?;
    let local = SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0);
    socket.start_bind(&instance_network(), to_wasi(local))?;
    socket.finish_bind()?;
    let (_incoming, outgoing) = socket.stream(None)?;
    let mut datagrams = Vec::new();
    for address in addresses.split(' ') {
        datagrams.push(OutgoingDatagram {
            data: b"out".into(),
            remote_address: Some(to_wasi(address.parse()?)),
        });
    }
    outgoing.subscribe().block();
    outgoing.check_send()?;
    let sent = outgoing.send(&datagrams)?;
    outgoing.subscribe().block();
    Ok(format!("{sent} sent"))
}

pub fn request(url: &str) -> Outcome {
    let rest = url.trim_start_matches("http://");
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let request = OutgoingRequest::new(Fields::new());
    request.set_scheme(Some(&Scheme::Http)).map_err(unusable)?;
    request.set_authority(Some(authority)).map_err(unusable)?;
    request.set_path_with_query(Some(path)).map_err(unusable)?;
    let pending = outgoing_handler::handle(request, None)?;
    pending.subscribe().block();
    let response = pending.get().ok_or(()).flatten().map_err(unusable)??;
    Ok(response.status().to_string())
}

/// Stores text in requests that it never sends, and so in the host's memory rather than its own.
pub fn hoard_requests() -> Outcome {
    let text = "x".repeat(15 << 10);
    let mut held = Vec::new();
    for _ in 0..900 {
        let headers = Fields::from_list(&[("x".into(), text.clone().into())])?;
        let request = OutgoingRequest::new(headers);
        let path = format!("/{text}");
        let method = Method::Other(text.clone());
        request.set_method(&method).map_err(unusable)?;
        request.set_authority(Some(&text)).map_err(unusable)?;
        request.set_path_with_query(Some(&path)).map_err(unusable)?;
        held.push(request);
    }
    Ok(held.len().to_string())
}

/// Waits in the host for the answer to a request whose body it never finishes.
pub fn stall() -> Outcome {
    let request = OutgoingRequest::new(Fields::new());
    let hosts_own = Some("model.host.invalid");
    request.set_authority(hosts_own).map_err(unusable)?;
    let _body = request.body().map_err(unusable)?;
    outgoing_handler::handle(request, None)?.subscribe().block();
    Ok("no wait".into())
}
