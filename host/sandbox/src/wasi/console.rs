//! A guest's standard streams: stdin is closed, and output is kept up to a cap.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use host_core::base::lock;
use wasmtime::{Result, component::Resource};
use wasmtime_wasi::p2::{
    DynInputStream, DynOutputStream, OutputStream, Pollable, StreamError, StreamResult,
    bindings::cli::{
        stderr, stdin, stdout, terminal_input, terminal_output, terminal_stderr, terminal_stdin,
        terminal_stdout,
    },
    pipe::ClosedInputStream,
};

use super::fixed;
use crate::{breach::Breach, state::State};

type TerminalInput = Resource<terminal_input::TerminalInput>;
type TerminalOutput = Resource<terminal_output::TerminalOutput>;

const STDOUT: usize = 0;
const STDERR: usize = 1;

#[derive(Default)]
pub struct Console(Option<Arc<Mutex<Captured>>>);

/// All output is kept until the case ends, so that no leak can hide behind a flood.
#[derive(Default)]
struct Captured {
    streams: [Vec<u8>; 2],
    /// Bytes in this turn, with tool arguments and the reply.
    used: u64,
}

impl Captured {
    fn charge(&mut self, bytes: usize, limit: u64) -> Result<(), Breach> {
        self.used += bytes as u64;
        (self.used <= limit).then_some(()).ok_or(Breach::Output)
    }
}

impl Console {
    pub fn begin_turn(&mut self) {
        if let Some(captured) = &self.0 {
            lock(captured).used = 0;
        }
    }

    pub fn charge(&mut self, bytes: usize, limit: u64) -> Result<(), Breach> {
        lock(self.0.get_or_insert_default()).charge(bytes, limit)
    }

    /// Stdout and stderr.
    pub fn take(&mut self) -> (String, String) {
        let Some(captured) = self.0.take() else {
            return Default::default();
        };
        let text =
            |stream: usize| String::from_utf8_lossy(&lock(&captured).streams[stream]).into_owned();
        (text(STDOUT), text(STDERR))
    }
}

struct Writer {
    captured: Arc<Mutex<Captured>>,
    stream: usize,
    limit: u64,
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut captured = lock(&self.captured);
        let room = self.limit.saturating_sub(captured.used) as usize;
        captured.streams[self.stream].extend_from_slice(&bytes[..bytes.len().min(room)]);
        let charged = captured.charge(bytes.len(), self.limit);
        charged.map_err(|breach| StreamError::Trap(breach.into()))
    }

    fixed!(Ok(()) => fn flush() -> StreamResult<()>;);
    fixed!(Ok(64 << 10) => fn check_write() -> StreamResult<usize>;);
}

#[async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}

impl State {
    fn writer(&mut self, stream: usize) -> Result<Resource<DynOutputStream>> {
        let captured = self.console.0.get_or_insert_default().clone();
        Ok(self.table.push::<DynOutputStream>(Box::new(Writer {
            captured,
            stream,
            limit: self.surroundings.limits.output,
        }))?)
    }
}

impl stdout::Host for State {
    fn get_stdout(&mut self) -> Result<Resource<DynOutputStream>> {
        self.writer(STDOUT)
    }
}

impl stderr::Host for State {
    fn get_stderr(&mut self) -> Result<Resource<DynOutputStream>> {
        self.writer(STDERR)
    }
}

impl stdin::Host for State {
    fn get_stdin(&mut self) -> Result<Resource<DynInputStream>> {
        let closed: DynInputStream = Box::new(ClosedInputStream);
        Ok(self.table.push(closed)?)
    }
}

impl terminal_input::Host for State {}
impl terminal_output::Host for State {}

impl terminal_input::HostTerminalInput for State {
    fixed!(Ok(()) => fn drop(TerminalInput) -> Result<()>;);
}

impl terminal_output::HostTerminalOutput for State {
    fixed!(Ok(()) => fn drop(TerminalOutput) -> Result<()>;);
}

impl terminal_stdin::Host for State {
    fixed!(Ok(None) => fn get_terminal_stdin() -> Result<Option<TerminalInput>>;);
}

impl terminal_stdout::Host for State {
    fixed!(Ok(None) => fn get_terminal_stdout() -> Result<Option<TerminalOutput>>;);
}

impl terminal_stderr::Host for State {
    fixed!(Ok(None) => fn get_terminal_stderr() -> Result<Option<TerminalOutput>>;);
}
