//! Compiles untrusted bytes in a child process, which can be killed and cannot exhaust memory.

use std::{
    io::{self, Read, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use clap::ValueEnum;
use rustix::process::{Resource, Rlimit, getppid, getrlimit, setrlimit};
use wasmparser::Parser;
use wasmtime::Engine;

use super::{
    LoadError,
    engine::{self, Layout},
};
use crate::{text::excerpt, types::Halt};

/// The child's exit code for bytes that are no valid component.
const INVALID: u8 = 4;

#[derive(Clone, Debug)]
pub struct Compiler {
    /// The `host` binary.
    pub program: PathBuf,
    pub timeout: Duration,
    pub memory: u64,
    /// Whether compiled code is kept in the user's cache.
    pub cache: bool,
}

pub(super) enum Failure {
    /// Why the bytes are not valid WebAssembly.
    Invalid(String),
    Other(LoadError),
}

impl<E: Into<LoadError>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

impl Failure {
    pub fn into_load_error(self) -> LoadError {
        match self {
            Self::Invalid(cause) => LoadError::Incompatible(format!(
                "it is not a valid component ({cause}); build it again"
            )),
            Self::Other(error) => error,
        }
    }
}

impl Compiler {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(180);
    pub const DEFAULT_MEMORY: u64 = 4 << 30;

    pub fn new(program: PathBuf) -> Self {
        Self {
            program,
            timeout: Self::DEFAULT_TIMEOUT,
            memory: Self::DEFAULT_MEMORY,
            cache: true,
        }
    }

    /// Compiles a component or a core module, within the time limit counted from `started`.
    pub(super) fn compile(
        &self,
        wasm: &[u8],
        layout: Layout,
        started: Instant,
        halt: &Halt,
    ) -> Result<Vec<u8>, Failure> {
        let layout = layout.to_possible_value().expect("no variant is skipped");
        let mut child = Command::new(&self.program)
            .args([
                CompileRequest::COMMAND,
                layout.get_name(),
                &self.memory.to_string(),
            ])
            // It needs no secret of the user's, and Ctrl-C is for the parent to handle.
            .env_clear()
            .process_group(0)
            // The allocator's usual first reservation, 1 GiB, would count against the memory cap.
            .env("MIMALLOC_ARENA_RESERVE", "64MiB")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| {
                format!(
                    "cannot start {} to compile the guest",
                    self.program.display()
                )
            })?;
        let (mut stdin, stdout, stderr) = (
            piped(child.stdin.take()),
            piped(child.stdout.take()),
            piped(child.stderr.take()),
        );
        let (status, code, complaint) = thread::scope(|scope| {
            // A child that dies early closes the pipe, and its status says why.
            scope.spawn(move || drop(stdin.write_all(wasm)));
            let code = scope.spawn(|| read_all(stdout));
            let complaint = scope.spawn(|| read_all(stderr));
            let status = self.wait(&mut child, started, halt);
            (
                status,
                code.join().expect("reading does not panic"),
                complaint.join().expect("reading does not panic"),
            )
        });
        let status = status?;
        if status.success() {
            return Ok(code.context("cannot read the compiled guest")?);
        }
        Err(self.explain(
            status,
            &String::from_utf8_lossy(&complaint.unwrap_or_default()),
        ))
    }

    fn wait(
        &self,
        child: &mut Child,
        started: Instant,
        halt: &Halt,
    ) -> Result<ExitStatus, LoadError> {
        let error = loop {
            match (child.try_wait(), halt.reason()) {
                (Ok(Some(status)), _) => return Ok(status),
                (Err(error), _) => {
                    break anyhow!(error).context("lost the compiler's process").into();
                }
                (_, Some(reason)) => break anyhow!("{reason}").into(),
                _ if started.elapsed() > self.timeout => {
                    let limit = humantime::format_duration(self.timeout);
                    break LoadError::Incompatible(format!(
                        "compiling it took over {limit}; raise --compile-timeout"
                    ));
                }
                _ => thread::sleep(Duration::from_millis(1)),
            }
        };
        // Failure means that it is gone already.
        let _ = child.kill().and_then(|()| child.wait());
        Err(error)
    }

    fn explain(&self, status: ExitStatus, complaint: &str) -> Failure {
        let cause = excerpt(complaint.trim(), 400);
        if status.code() == Some(INVALID.into()) {
            Failure::Invalid(cause)
        } else if [
            "memory allocation",
            "out of memory",
            "Cannot allocate",
            "failed to allocate",
        ]
        .iter()
        .any(|sign| complaint.contains(sign))
        {
            LoadError::Incompatible(format!(
                "compiling it needs over {}; raise --compile-memory",
                ByteSize(self.memory)
            ))
            .into()
        } else if status.signal() == Some(libc::SIGKILL) || status.code() == Some(3) {
            anyhow!("the compiler's process failed ({status}) {cause}").into()
        } else {
            LoadError::Incompatible(format!("the compiler crashed on it ({status}) {cause}")).into()
        }
    }
}

fn piped<T>(stream: Option<T>) -> T {
    stream.expect("the stream was piped")
}

fn read_all(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map(|_| bytes)
}

/// The child's side: WebAssembly on stdin, and compiled code on stdout.
#[derive(clap::Args, Debug)]
pub struct CompileRequest {
    layout: Layout,
    memory: u64,
}

impl CompileRequest {
    pub const COMMAND: &str = "internal-compile";

    /// Returns the process's exit code.
    pub fn serve(&self) -> Result<u8> {
        lower(Resource::Data, self.memory)?;
        lower(Resource::Core, 0)?;
        die_with_parent();
        let bytes = read_all(io::stdin())?;
        let engine = Engine::new(&engine::config(self.layout))?;
        let compiled = if Parser::is_core_wasm(&bytes) {
            engine.precompile_module(&bytes)
        } else {
            engine.precompile_component(&bytes)
        };
        match compiled {
            Ok(code) => {
                io::stdout()
                    .write_all(&code)
                    .context("cannot hand over the compiled guest")?;
                Ok(0)
            }
            Err(error) => {
                writeln!(
                    io::stderr(),
                    "{}",
                    excerpt(&error.root_cause().to_string(), 400)
                )?;
                Ok(INVALID)
            }
        }
    }
}

fn lower(resource: Resource, to: u64) -> Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(to, |now| now.min(to)));
    setrlimit(
        resource,
        Rlimit {
            current: limit,
            maximum: limit,
        },
    )
    .context("cannot limit the compiler's process")
}

/// A parent that was killed can no longer enforce the time limit.
fn die_with_parent() {
    let parent = getppid();
    thread::spawn(move || {
        while getppid() == parent {
            thread::sleep(Duration::from_millis(200));
        }
        std::process::exit(3);
    });
}
