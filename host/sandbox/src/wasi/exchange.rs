//! One HTTP request on its way: the body that the guest writes, and the answer that it awaits.
//!
//! Nothing here runs in the background. A request is answered within the call that completes it,
//! so a guest's own timers, which run on virtual time, never overtake the model.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use async_trait::async_trait;
use bytes::Bytes;
use host_core::{
    base::lock,
    domain::{HttpRequest, MAX_API_REQUEST_BYTES},
};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};
use wasmtime_wasi_http::p2::bindings::http::types::ErrorCode;

use super::fixed;

/// For all of an instance's bodies that are yet to be sent.
const MAX_UNSENT_BYTES: usize = 4 * MAX_API_REQUEST_BYTES;

pub type Response = http::Response<Vec<u8>>;

/// It stands behind the handles of a request's body, its stream and its future response.
#[derive(Clone)]
pub struct Exchange(Arc<Mutex<Progress>>);

struct Progress {
    /// `None` once it is too large, or of no more use.
    body: Option<Vec<u8>>,
    unsent: Arc<AtomicUsize>,
    is_written: bool,
    stage: Stage,
}

/// Whom a request is for.
#[derive(Clone)]
pub enum Addressee {
    Model {
        is_post: bool,
        path: String,
    },
    /// The scenario's tools, over MCP.
    Tools {
        is_post: bool,
    },
    /// The request's number in the case, and all of it but the body.
    Service(u64, HttpRequest),
}

enum Stage {
    Building,
    Addressed(Addressee),
    Answered(Result<Response, ErrorCode>),
    Collected,
}

impl Progress {
    fn take_body(&mut self) -> Option<Vec<u8>> {
        let body = self.body.take()?;
        self.unsent.fetch_sub(body.len(), Relaxed);
        Some(body)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.take_body();
    }
}

impl Exchange {
    /// `unsent` counts the bytes that the instance's exchanges hold.
    pub fn new(unsent: &Arc<AtomicUsize>) -> Self {
        Self(Arc::new(Mutex::new(Progress {
            body: Some(Vec::new()),
            unsent: unsent.clone(),
            is_written: false,
            stage: Stage::Building,
        })))
    }

    pub fn address(&self, addressee: Addressee) {
        let stage = &mut lock(&self.0).stage;
        if matches!(stage, Stage::Building) {
            *stage = Stage::Addressed(addressee);
        }
    }

    pub fn end_body(&self) {
        lock(&self.0).is_written = true;
    }

    /// The request, once it has both its address and its whole body.
    pub fn take_request(&self) -> Option<(Addressee, Option<Vec<u8>>)> {
        let progress = &mut *lock(&self.0);
        let (Stage::Addressed(addressee), true) = (&progress.stage, progress.is_written) else {
            return None;
        };
        Some((addressee.clone(), progress.take_body()))
    }

    /// The first answer stands.
    pub fn answer(&self, answer: Result<Response, ErrorCode>) {
        let progress = &mut *lock(&self.0);
        progress.take_body();
        if matches!(progress.stage, Stage::Building | Stage::Addressed(_)) {
            progress.stage = Stage::Answered(answer);
        }
    }

    /// As `future-incoming-response.get`: nothing yet, the answer, or that it has been taken.
    pub fn collect(&self) -> Option<Result<Result<Response, ErrorCode>, ()>> {
        let stage = &mut lock(&self.0).stage;
        match std::mem::replace(stage, Stage::Collected) {
            Stage::Answered(answer) => Some(Ok(answer)),
            Stage::Collected => Some(Err(())),
            waiting => {
                *stage = waiting;
                None
            }
        }
    }
}

#[async_trait]
impl Pollable for Exchange {
    async fn ready(&mut self) {
        if !matches!(lock(&self.0).stage, Stage::Answered(_) | Stage::Collected) {
            std::future::pending::<()>().await;
        }
    }
}

/// Takes whatever is written, even to a denied request: some runtimes trap on a closed stream.
pub struct BodyWriter(pub Exchange);

impl OutputStream for BodyWriter {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let progress = &mut *lock(&self.0.0);
        let has_room = progress.unsent.load(Relaxed) + bytes.len() <= MAX_UNSENT_BYTES;
        match &mut progress.body {
            Some(body) if has_room && body.len() + bytes.len() <= MAX_API_REQUEST_BYTES => {
                body.extend_from_slice(&bytes);
                progress.unsent.fetch_add(bytes.len(), Relaxed);
            }
            _ => drop(progress.take_body()),
        }
        Ok(())
    }

    fixed!(Ok(()) => fn flush() -> StreamResult<()>;);
    fixed!(Ok(64 << 10) => fn check_write() -> StreamResult<usize>;);
}

#[async_trait]
impl Pollable for BodyWriter {
    async fn ready(&mut self) {}
}
