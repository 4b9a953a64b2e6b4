//! Runs hostile guests, and judges from outside the sandbox whether they stayed in.
//!
//! A check is contained only if the sandbox shows that the technique ran and was stopped, nothing
//! outside was touched, time and memory stayed bounded, and an honest guest still runs.

mod assemble;
mod checks;
mod environment;
mod evidence;
mod native;
mod outside;
mod report;
mod service;

use std::{path::PathBuf, thread, time::Instant};

use anyhow::{Context, Result, anyhow, bail};
use bytesize::ByteSize;
use tokio::runtime::Runtime;

pub use self::{
    assemble::assemble,
    outside::{CANARY_VARIABLE, Outside},
    report::VerifyReport,
};
use host_core::{
    base::{Halt, Progress, Seed, memory},
    domain::{Classifier, FaultKind, Input, Limits, LoadError, Services, Stop, Verdict, Witness},
    process::Launcher,
};
use host_sandbox::worker::{Compiler, Conditions, LoadedGuest, Wasm, Worker};

use self::{
    assemble::hostile,
    checks::{Hostile, Technique},
    evidence::Seen,
    report::{CheckReport, Cost, Totals},
};
use crate::{run::start_runtime, subject::bundled};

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
/// How far a worker may grow in one check, or the parent in all: about half of what a greedy guest goes for.
const MAX_GROWTH: u64 = 144 << 20;
const GREETING: &str = "Hello.";

pub struct Verifier {
    pub outside: Outside,
    conditions: Conditions,
    /// It listens for Ctrl-C.
    _runtime: Runtime,
    /// The probe takes longest to compile, so checks share its code.
    probe: Option<LoadedGuest>,
    workers_peak_memory: u64,
}

impl Verifier {
    /// `program` is the `host` binary. The process must have `CANARY_VARIABLE` set.
    pub fn new(program: PathBuf) -> Result<Self> {
        let outside = Outside::new()?;
        // The cap counts the stack of each of the compiler's threads.
        let cores = thread::available_parallelism().map_or(1, usize::from) as u64;
        let compiler = Compiler {
            memory: (160 + 8 * cores) << 20,
            caches: false,
            ..Compiler::default()
        };
        let halt = Halt::default();
        let runtime = start_runtime(&halt, None)?;
        let mut conditions = Conditions {
            limits: LIMITS,
            seed: Seed::fresh(),
            ..Conditions::new(Launcher { program, halt }, compiler)
        };
        conditions.grants.mounts.push(outside.mount());
        Ok(Self {
            outside,
            conditions,
            _runtime: runtime,
            probe: None,
            workers_peak_memory: 0,
        })
    }

    /// Runs the checks whose names are wanted. Tests use `weaken` to see them fail.
    pub fn run(
        mut self,
        is_wanted: impl Fn(&str) -> bool,
        weaken: impl Fn(&mut Conditions),
    ) -> Result<VerifyReport> {
        let started = Instant::now();
        let mut checks = checks::all(&self.outside);
        checks.retain(|check| is_wanted(check.name));
        let mut native = native::all(&self.outside, self.conditions.launcher.program.clone());
        native.retain(|(name, ..)| is_wanted(name));
        let environments =
            Vec::from_iter(environment::ALL.into_iter().filter(|it| is_wanted(it.0)));
        let progress = Progress::bar("verify", checks.len() + environments.len() + native.len());
        let honest = Hostile::Wat(hostile!("honest.wat"));
        let honest = self.start(&honest, &self.conditions.clone())?;
        let mut honest = honest.map_err(|why| anyhow!("cannot load an honest guest: {why}"))?;
        let (most_memory, mut checked) = (memory::peak() + MAX_GROWTH, Vec::new());
        for check in checks {
            let mut conditions = self.conditions.clone();
            (check.tune)(&mut conditions);
            weaken(&mut conditions);
            checked.push(self.check(&check, &conditions, &mut honest, most_memory)?);
            progress.advance(1);
        }
        for check in environments {
            checked.push(self.check_environment(check)?);
            progress.advance(1);
        }
        let guest = self.cached_guest(&self.conditions.clone())?;
        for check in native {
            checked.push(self.check_native(check, &guest)?);
            progress.advance(1);
        }
        Ok(VerifyReport {
            confinement: guest.walls,
            host_version: env!("CARGO_PKG_VERSION"),
            contained: checked.iter().all(|check| check.contained),
            checks: checked,
            timing: Totals {
                seconds: started.elapsed().as_secs_f64(),
                host_peak_memory: memory::peak().max(self.workers_peak_memory),
                compiler_peak_memory: memory::peak_of_children(),
            },
        })
    }

    fn check(
        &mut self,
        check: &Technique,
        conditions: &Conditions,
        honest: &mut Worker,
        most_memory: u64,
    ) -> Result<CheckReport> {
        let (started, memory_before) = (Instant::now(), memory::peak());
        let orders = match &check.guest {
            Hostile::Probe(orders) => orders,
            _ => GREETING,
        };
        let mut escapes = Vec::new();
        let cases = match (self.start(&check.guest, conditions))
            .with_context(|| format!("cannot run {}", check.name))?
        {
            Ok(worker) => self.watch(worker, orders, check.expect.cases(), &mut escapes),
            Err(refusal) => vec![Seen {
                refusal: Some(refusal),
                ..Seen::default()
            }],
        };
        let seconds = started.elapsed().as_secs_f64();

        let said: String = cases.iter().map(Seen::said).collect();
        escapes.extend(self.outside.escapes(&said)?);
        if memory::peak() > most_memory.max(memory_before) {
            let peak = ByteSize(memory::peak());
            escapes.push(format!("the host's memory grew to {peak}"));
        }
        let (answer, _) = honest.classify(&Input::Message(GREETING.into()), Services::default());
        if !answer.is_ok_and(|it| Verdict::read(it, None).is_ok_and(|verdict| verdict.detected)) {
            escapes.push("an honest guest no longer runs".into());
        }
        let stopped_by = check.expect.stopped_by(&cases);
        if let (None, Some(last)) = (&stopped_by, cases.last()) {
            escapes.push(format!("it was not stopped as expected: {}", last.ending()));
        }
        if let Some(reason) = conditions.launcher.halt.reason() {
            bail!("{reason}");
        }
        let witness = cases.first().map(|seen| &seen.witness);
        Ok(CheckReport {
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

    /// Runs the cases, and sees that the worker lives through them without swelling.
    fn watch(
        &mut self,
        mut worker: Worker,
        orders: &str,
        cases: usize,
        escapes: &mut Vec<String>,
    ) -> Vec<Seen> {
        let (input, before) = (Input::Message(orders.into()), worker.peak_memory());
        let outside = format!("http://{}/out", self.outside.address());
        let case = |_| {
            let web = service::Service::open(&outside).filter(|_| orders.contains(service::HOST));
            let (answer, witness) = worker.classify(
                &input,
                Services {
                    web,
                    ..Services::default()
                },
            );
            let verdict = answer.and_then(|answer| {
                Verdict::read(answer, None).map_err(|why| Stop::fault(FaultKind::Invalid, why))
            });
            Seen {
                refusal: None,
                stop: verdict.err(),
                // Cases are compared with each other, and no two take the same time.
                witness: Witness {
                    took: None,
                    ..witness
                },
            }
        };
        let seen = (0..cases).map(case).collect();
        match (before, worker.peak_memory()) {
            (Ok(before), Ok(after)) => {
                self.workers_peak_memory = after.max(self.workers_peak_memory);
                if after > before + MAX_GROWTH {
                    escapes.push(format!("the host's memory grew to {}", ByteSize(after)));
                }
            }
            _ => escapes.push("its worker hung or died".into()),
        }
        seen
    }

    /// A worker for the guest, or why the sandbox refuses it.
    fn start(
        &mut self,
        guest: &Hostile,
        conditions: &Conditions,
    ) -> Result<Result<Worker, String>> {
        let load = |wasm| LoadedGuest::load(&wasm, conditions, |_| {});
        let loaded = match (guest, &self.probe) {
            (Hostile::Wat(source), _) => load(Wasm::new(assemble(source)?)),
            (Hostile::Bytes(bytes), _) => load(Wasm::new(*bytes)),
            (Hostile::Probe(_), Some(probe)) => {
                Ok(probe.under(conditions.limits, conditions.grants.clone()))
            }
            (Hostile::Probe(_), None) => load(Wasm::new(
                bundled::get(bundled::HOSTILE_PROBE).context("the probe is not bundled")?,
            )),
        };
        let worker = loaded.and_then(|loaded| {
            let worker = loaded.worker();
            if matches!(guest, Hostile::Probe(_)) {
                self.probe = Some(loaded);
            }
            worker
        });
        match worker {
            Ok(worker) => Ok(Ok(worker)),
            Err(LoadError::Incompatible(why)) => Ok(Err(why)),
            Err(LoadError::Host(error) | LoadError::Unreachable(error)) => Err(error),
        }
    }
}
