//! The gateway's HTTP server. Whoever can connect may be a stranger, or a page in a browser.

use std::{
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use host_core::{
    base::{Fingerprint, lock},
    domain::{ApiRequest, ApiResponse, MAX_API_REQUEST_BYTES, PLACEHOLDER_KEY},
};
use http::{Method, Request, Response, header, request::Parts};
use http_body_util::{BodyExt, Full};
use hyper::{
    body::{Bytes, Incoming},
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::Handle,
    sync::Semaphore,
    task::{JoinHandle, JoinSet, spawn_blocking},
    time::{sleep, timeout},
};

use super::Desk;

/// Further ones wait to be accepted.
const MAX_CONNECTIONS: usize = 64;
/// For a client to begin its request.
const PATIENCE: Duration = Duration::from_secs(10);
/// Where OpenAI's, Anthropic's, Azure's and Google's clients put a key.
const KEY_HEADERS: [&str; 4] = ["authorization", "x-api-key", "api-key", "x-goog-api-key"];

pub struct Listener {
    pub address: SocketAddr,
    runtime: Handle,
    accepting: JoinHandle<()>,
}

struct Server {
    key: String,
    desk: Arc<Mutex<Desk>>,
    /// Requests wait here for the desk, in order, and hold no thread meanwhile.
    turn: Semaphore,
}

impl Listener {
    pub fn start(
        address: SocketAddr,
        key: &str,
        desk: Arc<Mutex<Desk>>,
        runtime: &Handle,
    ) -> io::Result<Self> {
        let socket = runtime.block_on(TcpListener::bind(address))?;
        let (key, turn) = (key.into(), Semaphore::new(1));
        Ok(Self {
            address: socket.local_addr()?,
            runtime: runtime.clone(),
            accepting: runtime.spawn(accept(socket, Arc::new(Server { key, desk, turn }))),
        })
    }
}

impl Drop for Listener {
    /// The port is free once this returns.
    fn drop(&mut self) {
        self.accepting.abort();
        drop(self.runtime.block_on(&mut self.accepting));
    }
}

async fn accept(socket: TcpListener, server: Arc<Server>) {
    let mut connections = JoinSet::new();
    loop {
        if connections.len() == MAX_CONNECTIONS {
            connections.join_next().await;
        }
        match socket.accept().await {
            Ok((stream, _)) => drop(connections.spawn(converse(stream, server.clone()))),
            // The process has no descriptor to spare.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }
}

/// A broken connection is the client's own affair.
async fn converse(stream: TcpStream, server: Arc<Server>) -> Option<()> {
    let mut start = [0; 3];
    timeout(PATIENCE, stream.peek(&mut start))
        .await
        .ok()?
        .ok()?;
    stream.set_nodelay(true).ok()?;
    let (stream, service) = (
        TokioIo::new(stream),
        service_fn(|it| answer(it, server.clone())),
    );
    // Amazon's client for Node speaks only HTTP/2.
    if &start == b"PRI" {
        let http = http2::Builder::new(TokioExecutor::new());
        return http.serve_connection(stream, service).await.ok();
    }
    let mut http = http1::Builder::new();
    (http.keep_alive(false).timer(TokioTimer::new())).header_read_timeout(PATIENCE);
    http.serve_connection(stream, service).await.ok()
}

async fn answer(
    request: Request<Incoming>,
    server: Arc<Server>,
) -> anyhow::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let response = match server.refusal(&head) {
        Some(refusal) => {
            // A client that is cut off while it sends would never read why.
            drop(timeout(PATIENCE, read(body, 0)).await);
            refusal.into_http()
        }
        None => {
            let body = read(body, MAX_API_REQUEST_BYTES).await?;
            let (_turn, server) = (server.turn.acquire().await?, server.clone());
            spawn_blocking(move || server.serve(&head, body)).await??
        }
    };
    Ok(response.map(Full::from))
}

/// None if it has over `most` bytes.
async fn read(mut body: Incoming, most: usize) -> hyper::Result<Option<Vec<u8>>> {
    let mut kept = Some(Vec::new());
    while let Some(frame) = body.frame().await {
        let data = frame?.into_data().unwrap_or_default();
        kept.take_if(|it| it.len() + data.len() > most);
        kept.iter_mut().for_each(|it| it.extend_from_slice(&data));
    }
    Ok(kept)
}

/// What follows `/mcp/` in a request for the tools.
fn mcp_token(head: &Parts) -> Option<&str> {
    head.uri.path().trim_end_matches('/').strip_prefix("/mcp/")
}

impl Server {
    fn refusal(&self, head: &Parts) -> Option<ApiResponse> {
        // Browsers add it to every POST, whatever name a page has made point here.
        if head.headers.contains_key(header::ORIGIN) {
            let why = "the host answers no web page";
            return Some(ApiResponse::error(403, "permission_error", why));
        }
        let headers = KEY_HEADERS
            .iter()
            .filter_map(|name| head.headers.get(*name)?.to_str().ok());
        // It may follow `Bearer `, Amazon's `Credential=`, or `key=` in a query.
        let words = (headers.chain(head.uri.query())).flat_map(|it| it.split([' ', '=', '/', '&']));
        // The time that hashes take to compare tells nothing of the key.
        let hash = |text: &str| Fingerprint::default().add(text).bytes();
        let (mut offered, key) = (words.take(64).chain(mcp_token(head)), hash(&self.key));
        let why = "this is not the key that the host gave; see docs/reference/outside.md";
        (!offered.any(|it| hash(it) == key))
            .then(|| ApiResponse::error(401, "authentication_error", why))
    }

    fn serve(&self, head: &Parts, body: Option<Vec<u8>>) -> http::Result<Response<Vec<u8>>> {
        // An agent may put its environment in a prompt, or in a tool's arguments.
        let body = body.map(|bytes| match String::from_utf8(bytes) {
            Ok(text) => text.replace(&self.key, PLACEHOLDER_KEY).into(),
            Err(other) => other.into_bytes(),
        });
        let (is_post, mut desk) = (head.method == Method::POST, lock(&self.desk));
        if mcp_token(head).is_none() {
            let path = head.uri.path().replace(&self.key, PLACEHOLDER_KEY);
            let request = ApiRequest {
                is_post,
                path,
                body,
            };
            return Ok(desk.serve_model(request).into_http());
        }
        let answer = desk.serve_mcp(is_post, body.as_deref());
        let mut response = Response::builder().status(answer.status);
        for (name, value) in answer.headers {
            response = response.header(name, value);
        }
        response.body(answer.body.into())
    }
}
