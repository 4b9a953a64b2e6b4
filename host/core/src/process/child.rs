//! A child, as its parent sees it. All that it sends is hostile.

use std::{
    fmt,
    io::{self, BufReader, BufWriter, ErrorKind, Read, Write},
    os::unix::net::UnixStream,
    process::{self, ExitStatus},
    time::{Duration, Instant},
};

use serde::{Serialize, de::DeserializeOwned};

use super::{confinement, frame};
use crate::{
    base::{Halt, text::excerpt},
    domain::Walls,
};

/// How soon a wait notices the halt and its deadline.
const GLANCE: Duration = Duration::from_millis(20);
/// How long a child may leave a message unread.
const READING_TIME: Duration = Duration::from_secs(60);
const MAX_STDERR_BYTES: u64 = 16 << 10;

/// Why a child is of no more use. It has been killed, if it had not ended.
#[derive(Clone, Debug)]
pub enum Lost {
    Halted(String),
    Overdue,
    /// What it sent in place of a message that we can take.
    Garbled(String),
    Ended {
        status: ExitStatus,
        stderr: String,
    },
}

impl fmt::Display for Lost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Halted(reason) => f.write_str(reason),
            Self::Overdue => f.write_str("it ran on long after its timeout"),
            Self::Garbled(what) => write!(f, "it sent {what}"),
            Self::Ended { status, stderr } if stderr.is_empty() => status.fmt(f),
            Self::Ended { status, stderr } => write!(f, "{status}: {}", excerpt(stderr, 400)),
        }
    }
}

pub struct Child {
    process: process::Child,
    socket: BufReader<Socket>,
    stderr: UnixStream,
    lost: Option<Lost>,
    /// Its next message is the report on its walls, for which nobody will ask.
    pub(super) owes_walls: bool,
}

/// Waits until its deadline, unless the run is halted.
struct Socket {
    stream: UnixStream,
    halt: Halt,
    deadline: Option<Instant>,
}

impl Socket {
    fn wait(
        &self,
        mut transfer: impl FnMut(&UnixStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        // Also before the first try, since a child can keep sending for ever.
        while self.halt.reason().is_none() && self.deadline.is_none_or(|end| Instant::now() <= end)
        {
            match transfer(&self.stream) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                done => return done,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for Socket {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.wait(|mut stream| stream.read(bytes))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Child {
    pub(super) fn new(
        process: process::Child,
        stream: UnixStream,
        stderr: UnixStream,
        halt: Halt,
    ) -> io::Result<Self> {
        stream.set_read_timeout(Some(GLANCE))?;
        stream.set_write_timeout(Some(GLANCE))?;
        stderr.set_nonblocking(true)?;
        let deadline = None;
        Ok(Self {
            process,
            socket: BufReader::with_capacity(
                1 << 16,
                Socket {
                    stream,
                    halt,
                    deadline,
                },
            ),
            stderr,
            lost: None,
            owes_walls: false,
        })
    }

    /// A failure shows in the next receipt.
    pub fn send(&mut self, message: &impl Serialize) {
        self.send_bytes(&frame::encode(message));
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        let socket = self.socket.get_mut();
        socket.deadline = Some(Instant::now() + READING_TIME);
        let mut out = BufWriter::with_capacity(1 << 16, socket);
        let sent = frame::write(&mut out, bytes).and_then(|()| out.flush());
        drop(out.into_parts());
        if let Err(error) = sent {
            self.lose(&error);
        }
    }

    pub fn receive<T: DeserializeOwned>(
        &mut self,
        max_bytes: u64,
        deadline: Option<Instant>,
    ) -> Result<T, Lost> {
        postcard::from_bytes(&self.receive_bytes(max_bytes, deadline)?).map_err(|_| self.reject())
    }

    pub fn receive_bytes(
        &mut self,
        max_bytes: u64,
        deadline: Option<Instant>,
    ) -> Result<Vec<u8>, Lost> {
        if let Some(lost) = &self.lost {
            return Err(lost.clone());
        }
        if std::mem::take(&mut self.owes_walls) {
            self.walls()?;
        }
        self.socket.get_mut().deadline = deadline;
        frame::read(&mut self.socket, max_bytes).map_err(|error| self.lose(&error))
    }

    /// The walls that it has raised, with a warning if one is lacking. It reports them before it
    /// touches hostile bytes, so the report can be believed.
    pub fn walls(&mut self) -> Result<Walls, Lost> {
        self.hear_walls().inspect(confinement::warn_once)
    }

    pub(super) fn hear_walls(&mut self) -> Result<Walls, Lost> {
        self.receive(1 << 10, Some(Instant::now() + READING_TIME))
    }

    /// Ends a child whose last message makes no sense.
    pub fn reject(&mut self) -> Lost {
        self.lose(&io::Error::new(
            ErrorKind::InvalidData,
            "a message that makes no sense",
        ))
    }

    fn lose(&mut self, error: &io::Error) -> Lost {
        // A child that has closed its socket is past the point where a signal changes its status.
        let status = self.process.kill().and_then(|()| self.process.wait());
        let mut stderr = Vec::new();
        // The error is that no more is there.
        let _ = (&self.stderr)
            .take(MAX_STDERR_BYTES)
            .read_to_end(&mut stderr);
        let lost = match (self.socket.get_ref().halt.reason(), error.kind()) {
            (Some(reason), _) => Lost::Halted(reason.into()),
            (_, ErrorKind::TimedOut) => Lost::Overdue,
            (_, ErrorKind::InvalidData) => Lost::Garbled(error.to_string()),
            _ => Lost::Ended {
                status: status.unwrap_or_default(),
                stderr: String::from_utf8_lossy(&stderr).trim().into(),
            },
        };
        self.lost.get_or_insert(lost).clone()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // Failure means that it is gone already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
