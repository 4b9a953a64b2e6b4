//! The parent, as a child sees it.

use std::{
    env,
    fs::File,
    io::{self, BufReader, BufWriter, Write},
    os::{fd::AsFd, unix::process::parent_id},
    path::PathBuf,
    process::{self, ExitCode},
    sync::Mutex,
};

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Serialize, de::DeserializeOwned};

use super::{COMMAND, Caps, ChildRole, confinement, frame};
use crate::base::lock;

/// Only a child has one, so code that takes it cannot run in the parent.
pub struct Parent {
    incoming: Mutex<BufReader<File>>,
    outgoing: Mutex<BufWriter<File>>,
    requires_walls: bool,
}

impl Parent {
    /// In a child, runs `serve` under its limits and gives the exit code. Elsewhere `None`.
    pub fn serve_if_child(
        serve: impl FnOnce(ChildRole, &'static Self) -> Result<()>,
    ) -> Option<ExitCode> {
        let mut arguments = env::args_os().skip(1);
        arguments.next().filter(|first| first == COMMAND)?;
        let role = ChildRole::from_name(arguments.next()?.to_str()?)?;
        // SAFETY: this is the start of `main`, and nothing has been opened yet.
        unsafe { confinement::close_inherited() };
        let served = Self::connect().and_then(|parent| {
            if !role.confines_itself() {
                parent.raise_walls(None)?;
            }
            serve(role, parent).map(|()| parent.flush())
        });
        Some(served.map_or_else(
            |error| {
                // With stderr full, there is nowhere left to complain.
                let _ = writeln!(io::stderr(), "{error:#}");
                ExitCode::from(Self::FAILED)
            },
            |()| ExitCode::SUCCESS,
        ))
    }

    /// The exit code of a child that failed, and said why.
    pub const FAILED: u8 = 3;

    fn connect() -> Result<&'static Self> {
        let socket = || io::stdout().as_fd().try_clone_to_owned().map(File::from);
        let parent = Box::leak(Box::new(Self {
            incoming: BufReader::with_capacity(1 << 16, socket()?).into(),
            // Room for the answers to a whole batch, since each write wakes the parent.
            outgoing: BufWriter::with_capacity(1 << 20, socket()?).into(),
            requires_walls: true,
        }));
        let (parent_pid, caps, requires_walls): (u32, Caps, bool) = parent.receive();
        parent.requires_walls = requires_walls;
        die_with(parent_pid)?;
        for (resource, most) in [
            (Resource::Core, Some(0)),
            (Resource::Data, caps.memory),
            (Resource::Cpu, caps.cpu_seconds),
        ] {
            let Some(most) = most else { continue };
            let limit = Some(
                getrlimit(resource)
                    .current
                    .map_or(most, |now| now.min(most)),
            );
            setrlimit(
                resource,
                Rlimit {
                    current: limit,
                    maximum: limit,
                },
            )
            .context("cannot set its limits")?;
        }
        Ok(parent)
    }

    /// Leaves only these files and folders readable. The walls do not reach a thread that runs
    /// already, so there must be none.
    pub fn confine(&self, readable: &[PathBuf]) -> Result<()> {
        self.raise_walls(Some(readable))
    }

    fn raise_walls(&self, readable: Option<&[PathBuf]>) -> Result<()> {
        let walls = confinement::raise(readable);
        if self.requires_walls {
            confinement::insist_on(&walls)?;
        }
        self.send(&walls);
        // Hostile code could change a report that was still queued.
        self.flush();
        Ok(())
    }

    /// Sends what is queued, and waits. The process ends here if the parent has gone.
    pub fn receive<T: DeserializeOwned>(&self) -> T {
        postcard::from_bytes(&self.receive_bytes()).expect("the parent is this same program")
    }

    pub fn receive_bytes(&self) -> Vec<u8> {
        self.flush();
        or_exit(frame::read(&mut *lock(&self.incoming), u64::MAX))
    }

    /// Queues a message.
    pub fn send(&self, message: &impl Serialize) {
        self.send_bytes(&frame::encode(message));
    }

    pub fn send_bytes(&self, bytes: &[u8]) {
        or_exit(frame::write(&mut *lock(&self.outgoing), bytes));
    }

    pub fn flush(&self) {
        or_exit(lock(&self.outgoing).flush());
    }
}

fn or_exit<T>(transfer: io::Result<T>) -> T {
    transfer.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "{error}");
        process::exit(Parent::FAILED.into())
    })
}

fn die_with(parent: u32) -> Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    #[cfg(not(target_os = "linux"))]
    std::thread::Builder::new().spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        process::exit(Parent::FAILED.into());
    })?;
    anyhow::ensure!(parent_id() == parent, "its parent has gone");
    Ok(())
}
