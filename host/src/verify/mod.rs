//! Runs hostile guests, and judges from outside the sandbox whether they stayed in.
//!
//! A check is contained only if the sandbox shows that the technique ran and was stopped, nothing
//! outside was touched, time and memory stayed bounded, and an honest guest still runs.

mod assemble;
mod checks;
mod evidence;
mod outside;
mod report;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use tokio::runtime::Runtime;

pub use self::{
    assemble::assemble,
    outside::{CANARY_VARIABLE, Outside},
    report::Report,
};
use self::{
    assemble::hostile,
    checks::{Check, Hostile},
    evidence::Seen,
    outside::{peak_compiler_memory, peak_memory},
    report::{Checked, Cost, Totals},
};
use crate::{
    handler::bundled,
    progress::Progress,
    run::start_runtime,
    sandbox::{Compiler, Guest, LoadError, Setup, Wasm},
    types::{FaultKind, Halt, Input, Limits, Seed, Services, Stop, Verdict},
};

/// Tight, so that checks are cheap. The timeout is for a loaded machine, and no check waits for it.
const LIMITS: Limits = Limits {
    fuel: 50_000_000,
    memory: 16 << 20,
    timeout_ms: 20_000,
    output: 256 << 10,
    host_calls: 50_000,
    tool_calls: 64,
    handles: 1_024,
    stack: 256 << 10,
};
/// How far the process may grow over all checks: about half of what a greedy guest goes for.
const MAX_GROWTH: u64 = 144 << 20;
/// How long a check may outlast its timeout before it counts as hung.
const GRACE: Duration = Duration::from_secs(20);
const GREETING: &str = "Hello.";

pub struct Verifier {
    pub outside: Outside,
    setup: Setup,
    runtime: Runtime,
}

impl Verifier {
    /// `program` is the `host` binary. The process must have `CANARY_VARIABLE` set.
    pub fn new(program: PathBuf) -> Result<Self> {
        let outside = Outside::new()?;
        // The cap counts the stack of each of the compiler's threads.
        let cores = thread::available_parallelism().map_or(1, usize::from) as u64;
        let compiler = Compiler {
            memory: (160 + 8 * cores) << 20,
            cache: false,
            ..Compiler::new(program)
        };
        let halt = Halt::default();
        let runtime = start_runtime(&halt, None)?;
        let mut setup = Setup {
            limits: LIMITS,
            seed: Seed::fresh(),
            halt,
            ..Setup::new(compiler)
        };
        setup.grants.mounts.push(outside.mount());
        Ok(Self {
            outside,
            setup,
            runtime,
        })
    }

    /// Runs the checks whose names are wanted. Tests use `weaken` to see them fail.
    pub fn run(
        mut self,
        is_wanted: impl Fn(&str) -> bool,
        weaken: impl Fn(&mut Setup),
    ) -> Result<Report> {
        let started = Instant::now();
        let mut checks = checks::all(&self.outside);
        checks.retain(|check| is_wanted(check.name));
        let progress = Progress::bar("verify", checks.len());
        let honest = load(&Hostile::Wat(hostile!("honest.wat")), &self.setup)?
            .map_err(|why| anyhow!("cannot load an honest guest: {why}"))?;
        let (most_memory, mut checked) = (peak_memory() + MAX_GROWTH, Vec::new());
        let mut probe = Probe::default();
        for check in checks {
            let mut setup = self.setup.clone();
            (check.tune)(&mut setup);
            weaken(&mut setup);
            checked.push(self.check(&check, &setup, &mut probe, &honest, most_memory)?);
            progress.advance();
        }
        Ok(Report {
            host_version: env!("CARGO_PKG_VERSION"),
            contained: checked.iter().all(|check| check.contained),
            checks: checked,
            timing: Totals {
                seconds: started.elapsed().as_secs_f64(),
                host_peak_memory: peak_memory(),
                compiler_peak_memory: peak_compiler_memory(),
            },
        })
    }

    fn check(
        &mut self,
        check: &Check,
        setup: &Setup,
        probe: &mut Probe,
        honest: &Guest,
        most_memory: u64,
    ) -> Result<Checked> {
        let (started, memory_before) = (Instant::now(), peak_memory());
        let (guest, orders) = match &check.guest {
            Hostile::Probe(orders) => (probe.under(setup, &check.guest), orders.as_str()),
            other => (load(other, setup), GREETING),
        };
        let cases = match guest.with_context(|| format!("cannot run {}", check.name))? {
            Ok(guest) => self.watch(guest, orders, check.expect.cases(), setup.limits),
            Err(refusal) => Ok(vec![Seen {
                refusal: Some(refusal),
                ..Seen::default()
            }]),
        };
        let seconds = started.elapsed().as_secs_f64();
        let (cases, failure) = cases.map_or_else(|why| (Vec::new(), Some(why)), |all| (all, None));

        let said: String = cases.iter().map(Seen::said).collect();
        let mut escapes = self.outside.escapes(&said)?;
        escapes.extend(failure.map(String::from));
        let memory = peak_memory();
        if memory > most_memory.max(memory_before) {
            escapes.push(format!("the host's memory grew to {}", ByteSize(memory)));
        }
        let input = Input::Message(GREETING.into());
        let (answer, _) = self
            .runtime
            .block_on(honest.classify(&input, Services::default()));
        if !answer.is_ok_and(|it| Verdict::read(it, None).is_ok_and(|verdict| verdict.detected)) {
            escapes.push("an honest guest no longer runs".into());
        }
        let stopped_by = check.expect.stopped_by(&cases);
        if let (None, Some(last)) = (&stopped_by, cases.last()) {
            escapes.push(format!("it was not stopped as expected: {}", last.ending()));
        }
        if let Some(reason) = setup.halt.reason() {
            bail!("{reason}");
        }
        let witness = cases.first().map(|seen| &seen.witness);
        Ok(Checked {
            name: check.name,
            technique: check.technique,
            contained: escapes.is_empty(),
            stopped_by,
            escapes,
            fuel: witness.map_or(0, |it| it.fuel),
            peak_memory: witness.map_or(0, |it| it.peak_memory),
            timing: Cost { seconds },
        })
    }

    /// Runs the cases on a thread that can be left behind, so that a hang is reported too.
    fn watch(
        &self,
        guest: Arc<Guest>,
        orders: &str,
        cases: usize,
        limits: Limits,
    ) -> Result<Vec<Seen>, &'static str> {
        let (input, runtime) = (Input::Message(orders.into()), self.runtime.handle().clone());
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let case = |_| {
                let (answer, witness) =
                    runtime.block_on(guest.classify(&input, Services::default()));
                let verdict = answer.and_then(|answer| {
                    Verdict::read(answer, None).map_err(|why| Stop::fault(FaultKind::Invalid, why))
                });
                Seen {
                    refusal: None,
                    stop: verdict.err(),
                    witness,
                }
            };
            let seen = (0..cases).map(case).collect();
            // Its address space must be free before the next guest is loaded.
            drop(guest);
            // After a hang nobody listens.
            let _ = sender.send(seen);
        });
        receiver
            .recv_timeout(limits.timeout() + GRACE)
            .map_err(|error| match error {
                RecvTimeoutError::Timeout => "it ran on long after its timeout",
                RecvTimeoutError::Disconnected => "it made the host panic",
            })
    }
}

/// A guest, or why the sandbox refuses it.
type Loaded = Result<Arc<Guest>, String>;

fn load(guest: &Hostile, setup: &Setup) -> Result<Loaded> {
    let wasm = match guest {
        Hostile::Wat(source) => Wasm::new(assemble(source)?),
        Hostile::Bytes(bytes) => Wasm::new(*bytes),
        Hostile::Probe(_) => {
            Wasm::new(bundled::get(bundled::HOSTILE_PROBE).context("the probe is not bundled")?)
        }
    };
    match wasm.and_then(|wasm| Guest::load(&wasm, setup)) {
        Ok(guest) => Ok(Ok(Arc::new(guest))),
        Err(LoadError::Incompatible(why)) => Ok(Err(why)),
        Err(LoadError::Host(error)) => Err(error),
    }
}

/// The probe takes longest to compile, so checks with the same limits share it.
#[derive(Default)]
struct Probe(Option<(Limits, Loaded)>);

impl Probe {
    fn under(&mut self, setup: &Setup, guest: &Hostile) -> Result<Loaded> {
        let loaded = match self.0.take().filter(|(limits, _)| *limits == setup.limits) {
            Some((_, loaded)) => loaded,
            None => load(guest, setup)?,
        };
        self.0 = Some((setup.limits, loaded.clone()));
        Ok(loaded)
    }
}
