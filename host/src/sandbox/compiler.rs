//! Compiles untrusted bytes in a child process, which can be killed and cannot exhaust memory.

mod functions;

use std::{
    io::{self, Read, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use clap::ValueEnum;
use rustix::process::{Resource, Rlimit, getppid, getrlimit, setrlimit};
use wasmtime::Engine;

use self::functions::Functions;
use super::{
    LoadError, Wasm, cache,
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

    pub(super) fn compile(
        &self,
        wasm: &Wasm,
        layout: Layout,
        halt: &Halt,
    ) -> Result<Vec<u8>, LoadError> {
        let layout = layout.to_possible_value().expect("no variant is skipped");
        let mut child = Command::new(&self.program)
            .args([
                CompileRequest::COMMAND,
                layout.get_name(),
                &self.memory.to_string(),
            ])
            .args(self.cache.then(cache::folder).and_then(Result::ok))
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
            scope.spawn(move || drop(stdin.write_all(wasm.bytes())));
            let code = scope.spawn(|| read_all(stdout));
            let complaint = scope.spawn(|| read_all(stderr));
            let status = self.wait(&mut child, halt);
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

    fn wait(&self, child: &mut Child, halt: &Halt) -> Result<ExitStatus, LoadError> {
        let started = Instant::now();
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

    fn explain(&self, status: ExitStatus, complaint: &str) -> LoadError {
        let cause = excerpt(complaint.trim(), 400);
        if status.code() == Some(INVALID.into()) {
            LoadError::Incompatible(format!(
                "it is not a valid component ({cause}); build it again"
            ))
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
        } else if status.signal() == Some(libc::SIGKILL) || status.code() == Some(3) {
            anyhow!("the compiler's process failed ({status}) {cause}").into()
        } else {
            LoadError::Incompatible(format!("the compiler crashed on it ({status}) {cause}"))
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

/// The child's side: a component on stdin, and compiled code on stdout.
#[derive(clap::Args, Debug)]
pub struct CompileRequest {
    layout: Layout,
    memory: u64,
    /// The private folder in which compiled functions are kept.
    cache: Option<PathBuf>,
}

impl CompileRequest {
    pub const COMMAND: &str = "internal-compile";

    /// Returns the process's exit code.
    pub fn serve(&self) -> Result<u8> {
        lower(Resource::Data, self.memory)?;
        lower(Resource::Core, 0)?;
        die_with_parent();
        let bytes = read_all(io::stdin())?;
        let mut config = engine::config(self.layout);
        let functions = self
            .cache
            .clone()
            .and_then(|folder| Functions::open(folder, &bytes, self.layout))
            .map(Arc::new);
        if let Some(functions) = &functions {
            config.enable_incremental_compilation(functions.clone())?;
        }
        match Engine::new(&config)?.precompile_component(&bytes) {
            Ok(code) => {
                io::stdout()
                    .write_all(&code)
                    .context("cannot hand over the compiled guest")?;
                functions.inspect(|functions| functions.save());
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
