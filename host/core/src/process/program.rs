//! A program of the user's choosing, spoken to in lines. It is not confined, and all that it sends is hostile.

use std::{
    env,
    io::{self, ErrorKind, Read, Write},
    mem::take,
    os::unix::process::CommandExt,
    path::{Path, PathBuf, absolute},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::ioctl_fionbio,
    process::{Pid, Signal, kill_process_group},
};

use super::launcher::spawn;
use crate::base::Halt;

/// What a program needs to find itself and its tools. No key is among them.
const INHERITED: [&str; 16] = [
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "XDG_RUNTIME_DIR",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
];
/// Leads the program's process group, and ends the group once our end of its stdin closes. That
/// also happens when we are killed, and reaches grandchildren, as a death signal would not.
const KEEPER: &str = "trap '' TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";
/// Between SIGTERM, which `docker run` passes on to its container, and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);
/// How soon a wait notices the halt, its deadline and the program's end.
const GLANCE: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 20_000_000,
};
const STDERR_TAIL: usize = 16 << 10;

#[derive(Clone)]
pub struct Program {
    /// The program, and its arguments. Never empty.
    pub words: Vec<String>,
    /// Where it runs. Empty for the working folder.
    pub folder: PathBuf,
}

/// What one wait for a line allows.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub deadline: Instant,
    pub line_bytes: usize,
    /// Without a limit, only the end of stderr is kept.
    pub stderr_bytes: Option<usize>,
}

/// Why no line came.
pub enum NoLine {
    Halted(String),
    Overdue,
    Flooded,
    /// Without a status, it only closed its stdout.
    Ended(Option<ExitStatus>),
}

pub struct Running {
    process: Child,
    keeper: Keeper,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    unsent: Vec<u8>,
    unread: Vec<u8>,
    logged: Vec<u8>,
    halt: Halt,
}

struct Keeper(Child);

impl Keeper {
    /// The group's id cannot pass to another process before the keeper has been waited for.
    fn signal_group(&self, signal: Signal) {
        // Failure means that all are gone already.
        let _ = kill_process_group(Pid::from_child(&self.0), signal);
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.signal_group(Signal::KILL);
        let _ = self.0.wait();
    }
}

impl Program {
    /// It gets `variables`, and of ours only [`INHERITED`].
    pub fn start(&self, variables: &[(String, String)], halt: &Halt) -> io::Result<Running> {
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", KEEPER]).env_clear().process_group(0);
        keeper.stdin(Stdio::piped());
        keeper.stdout(Stdio::null()).stderr(Stdio::null());
        let keeper = Keeper(spawn(keeper)?);

        let folder = absolute(Path::new(".").join(&self.folder))?;
        let mut command = match &self.words[0] {
            path if path.contains('/') => Command::new(folder.join(path)),
            name => Command::new(name),
        };
        let inherited = INHERITED.map(|name| Some((name, env::var_os(name)?)));
        command
            .args(&self.words[1..])
            .current_dir(folder)
            .env_clear()
            .envs(inherited.into_iter().flatten())
            .envs(variables.iter().cloned())
            .process_group(keeper.0.id() as i32)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut process = spawn(command)?;
        let running = Running {
            stdin: process.stdin.take(),
            stdout: process.stdout.take(),
            stderr: process.stderr.take(),
            process,
            keeper,
            unsent: Vec::new(),
            unread: Vec::new(),
            logged: Vec::new(),
            halt: halt.clone(),
        };
        (running.pipes(true).iter()).try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
        Ok(running)
    }
}

impl Running {
    /// Queues a line, which goes out during the next wait.
    pub fn send(&mut self, line: &str) {
        self.unsent.extend_from_slice(line.as_bytes());
        self.unsent.push(b'\n');
    }

    /// The next line, without its end.
    pub fn receive(&mut self, allowed: Allowance) -> Result<Vec<u8>, NoLine> {
        let (mut searched, mut has_ended) = (0, false);
        loop {
            let has_moved = self.transfer();
            match allowed.stderr_bytes {
                Some(most) if self.logged.len() > most => return Err(NoLine::Flooded),
                Some(_) => {}
                None => drop((self.logged).drain(..self.logged.len().saturating_sub(STDERR_TAIL))),
            }
            if let Some(at) = self.unread[searched..].iter().position(|it| *it == b'\n') {
                let rest = self.unread.split_off(searched + at + 1);
                let mut line = std::mem::replace(&mut self.unread, rest);
                line.pop();
                return Ok(line);
            }
            searched = self.unread.len();
            if searched > allowed.line_bytes {
                return Err(NoLine::Flooded);
            } else if let Some(reason) = self.halt.reason() {
                return Err(NoLine::Halted(reason.into()));
            } else if !has_moved && (has_ended || self.stdout.is_none()) {
                let status = self.wait(GRACE);
                self.transfer();
                return Err(NoLine::Ended(status));
            } else if Instant::now() > allowed.deadline {
                return Err(NoLine::Overdue);
            } else if !has_moved {
                // A failure only makes the wait short. A grandchild may hold the pipes open.
                let is_quiet =
                    poll(&mut self.pipes(!self.unsent.is_empty()), Some(&GLANCE)) == Ok(0);
                has_ended = is_quiet && !self.is_alive();
            }
        }
    }

    /// Whether it is alive, and has said nothing unasked.
    pub fn is_idle(&mut self) -> bool {
        self.transfer();
        self.is_alive() && self.stdout.is_some() && self.unread.trim_ascii().is_empty()
    }

    /// What it has written to stderr since this was last asked.
    pub fn take_stderr(&mut self) -> String {
        String::from_utf8_lossy(&take(&mut self.logged)).into()
    }

    pub fn stderr_bytes(&self) -> usize {
        self.logged.len()
    }

    /// Moves what can be moved without waiting, and says whether there was any.
    fn transfer(&mut self) -> bool {
        let written = match &mut self.stdin {
            _ if self.unsent.is_empty() => Ok(0),
            Some(stdin) => stdin.write(&self.unsent),
            None => Err(ErrorKind::BrokenPipe.into()),
        };
        match written {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(ref error) if is_passing(error) => {}
            // It reads no more. What it does next tells why.
            Err(_) => self.unsent.clear(),
        }
        // In this order, whatever it logged before a line comes with that line.
        let said = read_some(&mut self.stdout, &mut self.unread);
        said | read_some(&mut self.stderr, &mut self.logged) | written.is_ok_and(|count| count > 0)
    }

    fn pipes(&self, with_stdin: bool) -> Vec<PollFd<'_>> {
        let stdin = self.stdin.as_ref().filter(|_| with_stdin);
        let pipes = [
            stdin.map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            (self.stdout.as_ref()).map(|pipe| PollFd::new(pipe, PollFlags::IN)),
            (self.stderr.as_ref()).map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        ];
        pipes.into_iter().flatten().collect()
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    fn wait(&mut self, longest: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + longest;
        while self.is_alive() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        self.process.try_wait().ok().flatten()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        (self.stdin, self.stdout, self.stderr) = (None, None, None);
        self.keeper.signal_group(Signal::TERM);
        self.wait(GRACE);
        // It may have left the group. Failure means that it is gone already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Takes as much as a pipe holds, and drops the pipe at its end. True if anything came.
fn read_some(pipe: &mut Option<impl Read>, into: &mut Vec<u8>) -> bool {
    const MOST: u64 = 1 << 16;
    let Some(open) = pipe else { return false };
    let before = into.len();
    match open.take(MOST).read_to_end(into) {
        Ok(count) if count as u64 == MOST => {}
        Err(error) if is_passing(&error) => {}
        _ => *pipe = None,
    }
    into.len() > before
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
