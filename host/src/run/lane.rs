//! A guest in a process of its own, which answers one worker's classifications.
//!
//! A guest that grows its memory costs two `mprotect` calls a case, and each stops every thread of
//! the process. When a case takes 15 µs, two threads are slower than one, while two processes are
//! twice as fast. The sandbox and the results are the same either way.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{net::UnixStream, process::CommandExt},
    },
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::{Source, affinity::Pinned};
use crate::{
    sandbox::{Compiler, Guest, LoadError, Setup, tick_by_alarm},
    types::{Answer, Grants, Halt, Input, Limits, Seed, Services, Stop, Witness},
};

pub const COMMAND: &str = "internal-lane";

/// Sent as postcard, since JSON cannot carry a NaN.
type Reply = (Result<Answer, Stop>, Witness);

/// An [`Input`] for postcard, which cannot read an untagged enum.
#[derive(Serialize, Deserialize)]
enum Request<'a> {
    Message(Cow<'a, str>),
    Json(String),
}

impl<'a> Request<'a> {
    fn of(input: &'a Input) -> Self {
        match input {
            Input::Message(text) => Self::Message(text.into()),
            other => Self::Json(serde_json::to_string(other).expect("plain data serialises")),
        }
    }

    fn into_input(self) -> serde_json::Result<Input> {
        match self {
            Self::Message(text) => Ok(Input::Message(text.into())),
            Self::Json(json) => serde_json::from_str(&json),
        }
    }
}

/// All that the process needs to load the same guest. It goes through the socket, since the
/// grants may hold secrets.
#[derive(Serialize, Deserialize)]
pub struct Recipe {
    pub program: PathBuf,
    pub source: Source,
    pub sha256: String,
    pub limits: Limits,
    pub grants: Grants,
    pub seed: Seed,
}

pub struct Lane {
    process: Child,
    socket: BufReader<Patient>,
    frame: Vec<u8>,
    _core: Option<Pinned>,
}

/// Waits for the process, unless the run is halted.
struct Patient(UnixStream, Halt);

impl Read for Patient {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            match (self.0.read(bytes), self.1.reason()) {
                (_, Some(reason)) => return Err(io::Error::other(reason)),
                (Err(error), None) if error.kind() == io::ErrorKind::WouldBlock => {}
                (result, None) => return result,
            }
        }
    }
}

impl Lane {
    /// The process inherits the `core` of this thread.
    pub(super) fn start(recipe: &Recipe, core: Option<Pinned>, halt: &Halt) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(Duration::from_millis(50)))?;
        let mut command = Command::new(&recipe.program);
        // In a group of its own, since Ctrl-C is for the parent to handle.
        command
            .arg(COMMAND)
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let process = command.spawn()?;
        drop(command);
        let mut lane = Self {
            process,
            socket: BufReader::with_capacity(1 << 16, Patient(ours, halt.clone())),
            frame: Vec::new(),
            _core: core,
        };
        lane.send(&serde_json::to_vec(recipe)?)?;
        // An empty frame says that the guest is loaded.
        read_frame(&mut lane.socket, &mut lane.frame)?;
        Ok(lane)
    }

    /// Hands over a batch. Each input must then be answered through [`Self::next_reply`].
    pub fn ask<'a>(&mut self, inputs: impl Iterator<Item = &'a Input>) -> Result<()> {
        let requests: Vec<_> = inputs.map(Request::of).collect();
        self.send(&postcard::to_stdvec(&requests)?).context(LOST)
    }

    pub fn next_reply(&mut self) -> Reply {
        let reply = read_frame(&mut self.socket, &mut self.frame)
            .map_err(anyhow::Error::from)
            .and_then(|()| Ok(postcard::from_bytes(&self.frame)?));
        reply.unwrap_or_else(|error| {
            let reason = self
                .socket
                .get_ref()
                .1
                .reason()
                .map_or_else(|| format!("{LOST}: {error}"), Into::into);
            (Err(Stop::Host(reason)), Witness::default())
        })
    }

    fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, &self.socket.get_ref().0);
        write_frame(&mut out, frame, true)
    }
}

const LOST: &str = "lost a worker process; if memory ran out, try fewer --jobs";

impl Drop for Lane {
    fn drop(&mut self) {
        // Failure means that it is gone already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// The process's side. It ends when its socket does, so it cannot outlive the run by more than a batch.
pub fn serve() -> Result<()> {
    let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut requests, mut replies) = (
        BufReader::with_capacity(1 << 16, &socket),
        BufWriter::with_capacity(1 << 16, &socket),
    );
    let mut frame = Vec::new();
    read_frame(&mut requests, &mut frame)?;
    tick_by_alarm();
    let guest = load(serde_json::from_slice(&frame)?)?;
    write_frame(&mut replies, &[], true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(async {
        while !requests.fill_buf()?.is_empty() {
            read_frame(&mut requests, &mut frame)?;
            for request in postcard::from_bytes::<Vec<Request>>(&frame)? {
                let input = request.into_input()?;
                let reply: Reply = guest.classify(&input, Services::default()).await;
                frame.clear();
                postcard::to_io(&reply, &mut frame)?;
                // A fault may have been slow, and a write shows whether the parent is still there.
                write_frame(&mut replies, &frame, reply.0.is_err())?;
            }
            replies.flush()?;
        }
        Ok(())
    })
}

fn load(
    Recipe {
        program,
        source,
        sha256,
        limits,
        grants,
        seed,
    }: Recipe,
) -> Result<Guest> {
    let failed = |error: LoadError| anyhow!("{error:?}");
    let wasm = source.wasm().map_err(failed)?;
    ensure!(wasm.sha256() == sha256, "the guest's file has changed");
    Guest::load(
        &wasm,
        &Setup {
            limits,
            grants,
            seed,
            ..Setup::new(Compiler::new(program))
        },
    )
    .map_err(failed)
}

fn write_frame(out: &mut impl Write, frame: &[u8], flush: bool) -> io::Result<()> {
    out.write_all(&(frame.len() as u64).to_le_bytes())?;
    out.write_all(frame)?;
    if flush { out.flush() } else { Ok(()) }
}

fn read_frame(from: &mut impl Read, frame: &mut Vec<u8>) -> io::Result<()> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    frame.resize(u64::from_le_bytes(length) as usize, 0);
    from.read_exact(frame)
}
