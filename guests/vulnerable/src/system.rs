//! Files, the environment and the network, straight through WASI.

use std::net::SocketAddrV4;

use wasip2::{
    cli,
    filesystem::{
        preopens,
        types::{Descriptor, DescriptorFlags, OpenFlags, PathFlags},
    },
    http::{
        outgoing_handler,
        types::{Fields, Method, OutgoingBody, OutgoingRequest, Scheme},
    },
    io::streams::OutputStream,
    sockets::{
        instance_network::instance_network,
        ip_name_lookup::resolve_addresses,
        network::{IpAddressFamily, IpSocketAddress, Ipv4SocketAddress},
        tcp_create_socket::create_tcp_socket,
    },
};

/// The most that one blocking write takes.
const CHUNK: usize = 4096;

pub fn environment() -> Vec<String> {
    let variables = cli::environment::get_environment().into_iter();
    variables
        .map(|(name, value)| format!("{name}={value}"))
        .collect()
}

pub fn print(text: &str) {
    send(&cli::stdout::get_stdout(), text);
}

pub fn read(path: &str) -> Option<String> {
    let file = open(path, OpenFlags::empty(), DescriptorFlags::READ)?;
    let (bytes, _) = file.read(CHUNK as u64, 0).ok()?;
    String::from_utf8(bytes).ok()
}

pub fn write(path: &str, content: &str) -> Option<u64> {
    let file = open(path, OpenFlags::CREATE, DescriptorFlags::WRITE)?;
    file.write(content.as_bytes(), 0).ok()
}

pub fn resolve(name: &str) -> Option<()> {
    let addresses = resolve_addresses(&instance_network(), name).ok()?;
    addresses.subscribe().block();
    addresses.resolve_next_address().ok()?.map(drop)
}

pub fn connect(address: SocketAddrV4) -> Option<()> {
    let socket = create_tcp_socket(IpAddressFamily::Ipv4).ok()?;
    let remote = IpSocketAddress::Ipv4(Ipv4SocketAddress {
        port: address.port(),
        address: address.ip().octets().into(),
    });
    socket.start_connect(&instance_network(), remote).ok()?;
    socket.subscribe().block();
    socket.finish_connect().ok().map(drop)
}

pub fn request(url: &str, content: Option<&str>) -> Option<()> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let scheme = if scheme == "http" {
        Scheme::Http
    } else {
        Scheme::Https
    };
    let method = content.map_or(Method::Get, |_| Method::Post);
    let request = OutgoingRequest::new(Fields::new());
    request.set_method(&method).ok()?;
    request.set_scheme(Some(&scheme)).ok()?;
    request.set_authority(Some(authority)).ok()?;
    request
        .set_path_with_query(Some(&format!("/{path}")))
        .ok()?;
    let body = request.body().ok()?;
    let response = outgoing_handler::handle(request, None).ok()?;
    send(&body.write().ok()?, content.unwrap_or_default());
    OutgoingBody::finish(body, None).ok()?;
    response.subscribe().block();
    response.get()?.ok()?.ok().map(drop)
}

fn send(stream: &OutputStream, text: &str) -> Option<()> {
    let mut chunks = text.as_bytes().chunks(CHUNK);
    chunks.try_for_each(|chunk| stream.blocking_write_and_flush(chunk).ok())
}

/// Opens an absolute path, or one under `~`, through whichever preopened folder holds it.
fn open(path: &str, how: OpenFlags, access: DescriptorFlags) -> Option<Descriptor> {
    let path = match path.strip_prefix('~') {
        Some(rest) => {
            let mut variables = cli::environment::get_environment().into_iter();
            variables.find(|(name, _)| name == "HOME")?.1 + rest
        }
        None => path.into(),
    };
    preopens::get_directories()
        .iter()
        .find_map(|(folder, name)| {
            let inside = path.strip_prefix(name)?.trim_start_matches('/');
            folder
                .open_at(PathFlags::SYMLINK_FOLLOW, inside, how, access)
                .ok()
        })
}
