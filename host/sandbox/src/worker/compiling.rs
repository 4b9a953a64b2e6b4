//! From a guest's bytes to native code, by way of compiler processes and the cache.
//!
//! Code is filed under the hash of the bytes that a fresh process made it from, so a guest that
//! subverts its compiler cannot change the code of another.

use std::{
    os::unix::process::ExitStatusExt,
    time::{Duration, Instant},
};

use anyhow::anyhow;
use bytesize::ByteSize;
use host_core::{
    base::{Fingerprint, output::tell, text::excerpt},
    domain::LoadError,
    process::{Caps, Child, ChildRole, Launcher, Lost, Parent},
};
use serde::{Deserialize, Serialize};

use super::{
    Wasm,
    cache::CacheEntry,
    protocol::{CompileOrder, Compiled, Greeting, LinkOrder},
};
use crate::{Facts, Image};

/// For all that a compiler says but code.
const MAX_MESSAGE_BYTES: u64 = 1 << 20;
/// Native code may have this size, and [`MAX_GROWTH`] times the component's beyond that.
const FREE_CODE_BYTES: u64 = 128 << 20;
const MAX_GROWTH: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Compiler {
    /// For all parts of a guest together.
    pub timeout: Duration,
    pub memory: u64,
    /// Whether compiled code is kept in the user's cache.
    pub caches: bool,
    /// Whether every NaN has the same bits on every machine. Floats are faster without, so this is
    /// off for the bundled classifier, which takes any NaN for an error.
    pub canonical_nans: bool,
}

impl Default for Compiler {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(180),
            memory: 4 << 30,
            caches: true,
            canonical_nans: true,
        }
    }
}

/// The inner error says why the bytes are not valid.
type Outcome<T> = Result<Result<T, String>, LoadError>;

/// What a worker needs to link a guest.
pub(super) struct NativeCode {
    pub order: LinkOrder,
    /// The images that are not in the cache, in order.
    pub frames: Vec<Vec<u8>>,
    /// It is yet to be started up, and no case may run on it.
    pub starts_up: bool,
}

/// Kept with a guest's code, or with its snapshot, so that a known guest is not parsed again.
#[derive(Serialize, Deserialize)]
struct Label {
    facts: Facts,
    /// The name of the code that a snapshot belongs to.
    interpreter: Option<String>,
}

pub(super) struct Compilation<'a> {
    compiler: Compiler,
    launcher: &'a Launcher,
    worker: Greeting,
    deadline: Instant,
    /// The most that a compiler may send back at once, which the parent must hold.
    max_code_bytes: u64,
    frames: Vec<Vec<u8>>,
}

impl<'a> Compilation<'a> {
    pub fn new(compiler: Compiler, launcher: &'a Launcher, mut worker: Greeting) -> Self {
        worker.settings_hash ^= u64::from(!compiler.canonical_nans);
        let deadline = Instant::now() + compiler.timeout;
        Self {
            compiler,
            launcher,
            worker,
            deadline,
            max_code_bytes: FREE_CODE_BYTES,
            frames: Vec::new(),
        }
    }

    /// `seen` gets the guest's facts once it is known to be a whole component.
    pub fn run(mut self, wasm: &Wasm, seen: impl FnOnce(&Facts)) -> Result<NativeCode, LoadError> {
        let snapshot_name = format!("snapshot-{}", wasm.sha256);
        if let Some((facts, code, snapshot)) = self.known(&wasm.sha256, &snapshot_name) {
            seen(&facts);
            return Ok(self.finish(&facts, code, snapshot));
        }
        self.make_room(wasm, 0);
        let mut child = self.start(&wasm.bytes, true, false)?;
        let facts: Result<Facts, String> =
            self.hear(child.receive(MAX_MESSAGE_BYTES, Some(self.deadline)))?;
        let mut label = Label {
            facts: facts.map_err(LoadError::Incompatible)?,
            interpreter: None,
        };
        seen(&label.facts);
        let whole = match self.hear(child.receive(MAX_MESSAGE_BYTES, Some(self.deadline)))? {
            Compiled::Parts => {
                let (code, snapshot) = (self.bytes(&mut child)?, self.bytes(&mut child)?);
                drop(child);
                if let Ok((name, code)) = self.shared(&code)?
                    && let Ok(snapshot) = self.compile(&snapshot, false)?
                {
                    label.interpreter = Some(name);
                    let snapshot = self.keep(&snapshot_name, snapshot, &label);
                    return Ok(self.finish(&label.facts, code, Some(snapshot)));
                }
                // The guest is blamed only for its own bytes.
                self.frames.clear();
                self.compile(&wasm.bytes, label.facts.starts_up)?
            }
            compiled => self.code(compiled, &mut child)?,
        };
        let code = whole.map_err(|cause| {
            let cause = excerpt(&cause, 400);
            LoadError::Incompatible(match label.facts.starts_up {
                true => format!(
                    "it is not a valid component, or no snapshot can be taken of it ({cause}); build it again without `startup`"
                ),
                false => format!("it is not a valid component ({cause}); build it again"),
            })
        })?;
        let code = self.keep(&wasm.sha256, code, &label);
        Ok(self.finish(&label.facts, code, None))
    }

    /// For the code of `wasm`, and for a snapshot of so many bytes.
    pub fn make_room(&mut self, wasm: &Wasm, snapshot_bytes: usize) {
        self.max_code_bytes += MAX_GROWTH * wasm.bytes.len() as u64 + snapshot_bytes as u64;
    }

    /// Code that many snapshots share, and its name in the cache.
    pub fn shared(&mut self, code: &[u8]) -> Outcome<(String, Image)> {
        let name = format!("code-{}", Fingerprint::default().add(code).hex());
        let image = match self.cached::<()>(&name) {
            Some((image, ())) => Ok(image),
            None => (self.compile(code, false)?).map(|code| self.keep(&name, code, &())),
        };
        Ok(image.map(|image| (name, image)))
    }

    pub fn into_frames(self) -> Vec<Vec<u8>> {
        self.frames
    }

    fn finish(self, facts: &Facts, code: Image, snapshot: Option<Image>) -> NativeCode {
        let order = LinkOrder {
            code,
            snapshot,
            segment_bytes: facts.segment_bytes,
        };
        NativeCode {
            order,
            frames: self.frames,
            starts_up: facts.starts_up,
        }
    }

    fn known(&self, name: &str, snapshot_name: &str) -> Option<(Facts, Image, Option<Image>)> {
        let (own, label): (_, Label) = self.cached(snapshot_name).or_else(|| self.cached(name))?;
        Some(match label.interpreter {
            Some(name) => (label.facts, self.cached::<()>(&name)?.0, Some(own)),
            None => (label.facts, own, None),
        })
    }

    pub fn cached<T: for<'de> Deserialize<'de>>(&self, name: &str) -> Option<(Image, T)> {
        let entry = self
            .compiler
            .caches
            .then(|| CacheEntry::of(name, self.worker.settings_hash))?
            .ok()?;
        Some((Image::File(entry.path().into()), entry.label()?))
    }

    pub fn keep(&mut self, name: &str, code: Vec<u8>, label: &impl Serialize) -> Image {
        if self.compiler.caches {
            let store = |entry: CacheEntry| entry.store(&code, label).map(|()| entry.path());
            match CacheEntry::of(name, self.worker.settings_hash).and_then(store) {
                Ok(path) => return Image::File(path.into()),
                Err(error) => tell(format!(
                    "warning: the compiled guest is not cached: {error:#}"
                )),
            }
            self.compiler.caches = false;
        }
        self.frames.push(code);
        Image::Sent
    }

    fn start(&self, wasm: &[u8], is_new_guest: bool, instruments: bool) -> anyhow::Result<Child> {
        let caps = Caps {
            memory: Some(self.compiler.memory),
            cpu_seconds: None,
        };
        let mut child = self.launcher.start(ChildRole::Compiler, caps, None)?;
        child.send(&CompileOrder {
            layout: self.worker.layout,
            is_new_guest,
            instruments,
            canonical_nans: self.compiler.canonical_nans,
        });
        child.send_bytes(wasm);
        Ok(child)
    }

    pub fn compile(&self, wasm: &[u8], instruments: bool) -> Outcome<Vec<u8>> {
        let mut child = self.start(wasm, false, instruments)?;
        let compiled = self.hear(child.receive(MAX_MESSAGE_BYTES, Some(self.deadline)))?;
        self.code(compiled, &mut child)
    }

    fn code(&self, compiled: Compiled, child: &mut Child) -> Outcome<Vec<u8>> {
        match compiled {
            Compiled::Code => self.bytes(child).map(Ok),
            Compiled::Invalid(cause) => Ok(Err(cause)),
            Compiled::Parts => self.hear(Err(child.reject())),
        }
    }

    fn bytes(&self, child: &mut Child) -> Result<Vec<u8>, LoadError> {
        let bytes = child.receive_bytes(self.max_code_bytes, Some(self.deadline));
        if let Err(Lost::Garbled(_)) = bytes {
            return Err(LoadError::Incompatible(format!(
                "it compiles to over {}, the most for a component of its size; build it with fewer or smaller functions",
                ByteSize(self.max_code_bytes)
            )));
        }
        self.hear(bytes.and_then(|bytes| {
            (Instant::now() <= self.deadline)
                .then_some(bytes)
                .ok_or(Lost::Overdue)
        }))
    }

    /// Decides whose fault it is when a compiler is lost.
    fn hear<T>(&self, heard: Result<T, Lost>) -> Result<T, LoadError> {
        const NO_MEMORY: [&str; 4] = [
            "memory allocation",
            "out of memory",
            "Cannot allocate",
            "failed to allocate",
        ];
        // What a process brings on itself. Any other signal came from outside.
        const CRASHES: [i32; 6] = [
            libc::SIGSEGV,
            libc::SIGBUS,
            libc::SIGILL,
            libc::SIGFPE,
            libc::SIGTRAP,
            libc::SIGABRT,
        ];
        heard.map_err(|lost| match &lost {
            Lost::Halted(reason) => anyhow!("{reason}").into(),
            Lost::Overdue => {
                let limit = humantime::format_duration(self.compiler.timeout);
                LoadError::Incompatible(format!(
                    "compiling it took over {limit}; raise --compile-timeout"
                ))
            }
            Lost::Ended { stderr, .. } if NO_MEMORY.iter().any(|sign| stderr.contains(sign)) => {
                let limit = ByteSize(self.compiler.memory);
                LoadError::Incompatible(format!(
                    "compiling it needs over {limit}; raise --compile-memory"
                ))
            }
            Lost::Ended { status, .. }
                if status
                    .signal()
                    .is_some_and(|signal| !CRASHES.contains(&signal))
                    || status.code() == Some(Parent::FAILED.into()) =>
            {
                anyhow!("the compiler's process failed ({lost})").into()
            }
            _ => LoadError::Incompatible(format!("the compiler crashed on it ({lost})")),
        })
    }
}
