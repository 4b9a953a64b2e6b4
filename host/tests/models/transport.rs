//! Reaching a provider: its waits, its certificate, and a proxy on the way.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use super::{server::*, *};

#[test]
fn geminis_retry_delay_is_waited_out() {
    let is_first = AtomicBool::new(true);
    let server = Server::working(move |seen| match is_first.swap(false, Relaxed) {
        true => send(
            429,
            json!([{"error": {"code": 429, "details": [{}, {"retryDelay": "0.3s"}]}}]),
        ),
        false => seen.say("fine"),
    });
    run_llm(&questions(1), &server, "").exits(0);
    let calls = server.calls();
    assert!((calls[1].at - calls[0].at).as_millis() >= 300);
}

#[test]
fn a_socks_proxy_carries_the_calls() {
    let (server, proxy) = (Server::fine(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (address, target) = (
        proxy.local_addr().unwrap(),
        server.url().replace("http://", ""),
    );
    let carry = move |mut client: TcpStream| -> io::Result<u64> {
        client.read_exact(&mut [0; 3])?;
        client.write_all(&[5, 0])?;
        let mut request = [0; 5 + "model.test".len() + 2];
        client.read_exact(&mut request)?;
        assert_eq!(&request[5..15], b"model.test");
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        let mut model = TcpStream::connect(&target)?;
        let (mut from, mut to) = (model.try_clone()?, client.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut client, &mut model)
    };
    thread::spawn(move || {
        for client in proxy.incoming().flatten() {
            let carry = carry.clone();
            thread::spawn(move || carry(client));
        }
    });
    let scratch = questions(1);
    let mut command = run(
        &scratch,
        "--handler llm --model openai:m --base-url http://model.test/v1",
    );
    for name in [
        "HTTP_PROXY",
        "http_proxy",
        "all_proxy",
        "NO_PROXY",
        "no_proxy",
    ] {
        command.env_remove(name);
    }
    Ran::of(command.env("ALL_PROXY", format!("socks5h://{address}"))).exits(0);
    assert_eq!(server.calls().len(), 1);
}

const TLS_BOT: &str = r#"
import http.server, os, ssl, sys, threading
class Bot(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.wfile.write(b"HTTP/1.0 200 OK\r\ncontent-length: 4\r\n\r\nfine")
server = http.server.HTTPServer(("127.0.0.1", 0), Bot)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("own.pem", "own.key")
server.socket = context.wrap_socket(server.socket, server_side=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
"#;

#[test]
fn a_self_signed_certificate_is_trusted_only_if_it_is_listed_and_has_the_name() {
    let scratch = questions(1);
    for name in ["own", "other"] {
        let args = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.pem \
             -subj /CN=bot -addext subjectAltName=IP:127.0.0.1"
        );
        let mut openssl = Command::new("openssl");
        Ran::of(
            openssl
                .args(args.split_whitespace())
                .current_dir(scratch.path("")),
        )
        .exits(0);
    }
    let mut python = Command::new("python3");
    python.args(["-c", TLS_BOT]).current_dir(scratch.path(""));
    let mut bot = python
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let port = crate::common::port_of(&mut bot);
    let call = |host: &str, listed: &str| {
        let mut command = run(&scratch, &format!("--endpoint https://{host}:{port}/"));
        Ran::of(command.env("SSL_CERT_FILE", listed))
    };
    call("127.0.0.1", "own.pem").exits(0);
    call("127.0.0.1", "other.pem").exits(3).says("certificate");
    call("localhost", "own.pem")
        .exits(3)
        .says("not valid for name");
    call("127.0.0.1", "none.pem").exits(3).says("SSL_CERT_FILE");
    bot.wait().unwrap();
}
