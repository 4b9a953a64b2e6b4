//! Starts children.

use std::{
    env,
    fs::File,
    io,
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::CommandExt},
    },
    path::PathBuf,
    process::{self, Command, Stdio},
    sync::{LazyLock, mpsc},
    thread,
};

use anyhow::{Context, Result};
use rustix::process::{Resource, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::{COMMAND, Child, ChildRole, confinement};
use crate::base::Halt;

/// What the system lets a child use.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Caps {
    pub memory: Option<u64>,
    pub cpu_seconds: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Launcher {
    /// The `host` binary.
    pub program: PathBuf,
    /// Ends any wait for a child.
    pub halt: Halt,
}

impl Launcher {
    pub fn of_this_program(halt: Halt) -> Result<Self> {
        let program = env::current_exe().context("cannot find this program to start it again")?;
        Ok(Self { program, halt })
    }

    /// `input` becomes the child's stdin.
    pub fn start(&self, role: ChildRole, caps: Caps, input: Option<File>) -> Result<Child> {
        let mut child = self.start_quietly(role, caps, input)?;
        child.owes_walls = !role.confines_itself();
        Ok(child)
    }

    /// The caller deals with the child's report on its walls.
    pub(super) fn start_quietly(
        &self,
        role: ChildRole,
        caps: Caps,
        input: Option<File>,
    ) -> Result<Child> {
        let start = || -> io::Result<Child> {
            let ((socket, their_socket), (stderr, their_stderr)) =
                (UnixStream::pair()?, UnixStream::pair()?);
            // It is read only after the child's end, so what does not fit is dropped.
            their_stderr.set_nonblocking(true)?;
            let mut command = Command::new(&self.program);
            command
                .args([COMMAND, role.name()])
                .env_clear()
                // Ctrl-C is for the parent to handle.
                .process_group(0)
                .stdin(input.map_or_else(Stdio::null, Into::into))
                .stdout(OwnedFd::from(their_socket))
                .stderr(OwnedFd::from(their_stderr));
            if caps.memory.is_some() {
                // The allocator's usual first reservation, 1 GiB, would count against the cap.
                command.env("MIMALLOC_ARENA_RESERVE", "64MiB");
            }
            if role == ChildRole::Compiler {
                // Behind its walls, it cannot read the container's share of the cores.
                let cores = thread::available_parallelism().map_or(1, usize::from);
                command.env("RAYON_NUM_THREADS", cores.to_string());
            }
            let mut child = Child::new(spawn(command)?, socket, stderr, self.halt.clone())?;
            child.send(&(process::id(), caps, confinement::is_required()));
            Ok(child)
        };
        start().with_context(|| {
            format!(
                "cannot start {} as a {role} process",
                self.program.display()
            )
        })
    }
}

/// Linux ties a child's life to the thread that started it, so one lasting thread starts them all.
pub(super) fn spawn(command: Command) -> io::Result<process::Child> {
    type Order = (Command, mpsc::Sender<io::Result<process::Child>>);
    static SPAWNER: LazyLock<mpsc::Sender<Order>> = LazyLock::new(|| {
        // Each child takes two descriptors. Should this fail, a later spawn says so.
        let mut files = getrlimit(Resource::Nofile);
        files.current = files.current.max(files.maximum.or(Some(10_000)));
        let _ = setrlimit(Resource::Nofile, files);
        let (sender, orders) = mpsc::channel::<Order>();
        let serve = move || {
            for (mut command, reply) in orders {
                drop(reply.send(command.spawn()));
            }
        };
        drop(thread::Builder::new().name("spawner".into()).spawn(serve));
        sender
    });
    let (reply, spawned) = mpsc::channel();
    drop(SPAWNER.send((command, reply)));
    spawned
        .recv()
        .map_err(|_| io::Error::other("no thread could be started"))?
}
