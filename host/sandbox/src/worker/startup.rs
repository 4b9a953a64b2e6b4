//! Has a worker start a guest up, and keeps the snapshot from which its cases start.
//!
//! What the worker sends back is as little trusted as the guest: fresh compilers validate it, and
//! its code is filed under its own hash.

use std::time::Instant;

use anyhow::anyhow;
use host_core::{
    base::{
        Fingerprint, Progress,
        text::{excerpt, mask_granted},
    },
    domain::{Decoys, Fault, Limits, LoadError, Stop, Witness},
    process::Lost,
};
use serde::{Deserialize, Serialize};

use super::{
    Conditions, Wasm,
    client::{GRACE, MAX_MESSAGE_BYTES, explain, link, start},
    compiling::{Compilation, NativeCode},
    protocol::{Greeting, LinkOrder, Notice, Order},
};
use crate::GuestSetup;

/// A start-up gets this many times a case's fuel, time and calls to the host.
const ALLOWANCE: u64 = 10;

pub(super) struct Startup<'a> {
    pub wasm: &'a Wasm,
    pub conditions: &'a Conditions,
    pub contents: &'a dyn Fn() -> anyhow::Result<String>,
    pub greeting: Greeting,
    /// Instrumented.
    pub code: &'a NativeCode,
}

/// Kept with a snapshot.
#[derive(Serialize, Deserialize)]
struct Label {
    /// The name of the code that it belongs to.
    code: String,
    witness: Witness,
}

impl Startup<'_> {
    pub fn snapshot(&self) -> Result<(NativeCode, Witness), LoadError> {
        let (contents, limits) = ((self.contents)()?, self.limits());
        let [for_any_seed, for_this_seed] = self.names(&contents);
        let cache = self.compilation();
        let known = |name: &String| {
            let (snapshot, Label { code, witness }) = cache.cached(name)?;
            // Under tighter limits it must fail as it would with no cache.
            let fits = witness.fuel <= limits.fuel && witness.peak_memory <= limits.memory;
            let (code, ()) = cache.cached(&code).filter(|_| fits)?;
            Some((code, snapshot, witness))
        };
        let finish = |code, snapshot, frames| NativeCode {
            order: LinkOrder {
                code,
                snapshot: Some(snapshot),
                ..self.code.order
            },
            frames,
            starts_up: false,
        };
        if let Some((code, snapshot, witness)) =
            known(&for_any_seed).or_else(|| known(&for_this_seed))
        {
            return Ok((finish(code, snapshot, Vec::new()), witness));
        }

        let _progress = Progress::spinner("Starting it up");
        let ([code, snapshot], witness) = self.run()?;
        if (self.contents)()? != contents {
            return Err(anyhow!("a mounted file changed during the start-up; run it again").into());
        }
        let invalid = |cause: String| {
            let cause = excerpt(&cause, 400);
            LoadError::Incompatible(format!("no snapshot can be taken of it ({cause})"))
        };
        let mut compilation = self.compilation();
        compilation.make_room(self.wasm, snapshot.len());
        let (name, code) = compilation.shared(&code)?.map_err(invalid)?;
        let compiled = compilation.compile(&snapshot, false)?.map_err(invalid)?;
        drop(snapshot);
        // The decoys follow from the seed.
        let saw_decoys = witness.read_environment || !witness.violations.is_empty();
        let own_name = if saw_decoys {
            for_this_seed
        } else {
            for_any_seed
        };
        let label = Label {
            code: name,
            witness,
        };
        let snapshot = compilation.keep(&own_name, compiled, &label);
        Ok((
            finish(code, snapshot, compilation.into_frames()),
            label.witness,
        ))
    }

    fn limits(&self) -> Limits {
        let limits = self.conditions.limits;
        Limits {
            fuel: limits.fuel.saturating_mul(ALLOWANCE),
            timeout_ms: limits.timeout_ms.saturating_mul(ALLOWANCE),
            host_calls: limits.host_calls.saturating_mul(ALLOWANCE),
            ..limits
        }
    }

    /// In the cache: without the seed, and with it.
    fn names(&self, contents: &str) -> [String; 2] {
        let Conditions { grants, seed, .. } = self.conditions;
        let unmetered = Limits {
            fuel: 0,
            memory: 0,
            timeout_ms: 0,
            ..self.conditions.limits
        };
        let mut hash = Fingerprint::default();
        hash.add(&self.wasm.sha256).add(contents);
        hash.add_json(&(&grants.env, &self.conditions.model_urls, unmetered));
        hash.add_json(&grants.scratch.len());
        [hash.hex(), hash.add(seed.to_string()).hex()].map(|hash| format!("startup-{hash}"))
    }

    fn compilation(&self) -> Compilation<'_> {
        let given = self.conditions;
        Compilation::new(given.compiler, &given.launcher, self.greeting)
    }

    /// In a worker of its own, which is not used again.
    fn run(&self) -> Result<([Vec<u8>; 2], Witness), LoadError> {
        let (given, limits) = (self.conditions, self.limits());
        let mut setup = GuestSetup::new(limits, given.grants.clone(), given.seed);
        setup.model_urls.clone_from(&given.model_urls);
        let (mut child, _) = start(&given.launcher, &setup)?;
        link(&mut child, self.code)?;
        child.send(&Order::StartUp);
        child.send_bytes(&self.wasm.bytes);
        let lost = |lost: Lost| LoadError::from(anyhow!(explain(&lost)));
        let deadline = Instant::now().checked_add(limits.timeout() + 3 * GRACE);
        let most = MAX_MESSAGE_BYTES.saturating_add(limits.output.saturating_mul(3));
        match child.receive(most, deadline).map_err(lost)? {
            Notice::StartedUp(Ok(()), witness) => {
                let most =
                    (self.wasm.bytes.len() as u64 + MAX_MESSAGE_BYTES).max(limits.memory + most);
                let mut part = || child.receive_bytes(most, deadline).map_err(lost);
                Ok(([part()?, part()?], witness))
            }
            Notice::StartedUp(Err(Stop::Fault(fault) | Stop::CannotStart(fault)), witness) => {
                Err(LoadError::Incompatible(self.failure(&fault, &witness)))
            }
            Notice::StartedUp(Err(Stop::Host(why)), _) => Err(anyhow!(why).into()),
            _ => Err(lost(child.reject())),
        }
    }

    fn failure(&self, fault: &Fault, witness: &Witness) -> String {
        let mut why = format!("its start-up failed: {}", self.shown(&fault.message));
        if fault.kind.is_limit() {
            why +=
                &format!(" (a start-up gets {ALLOWANCE} times a case's fuel, time and host calls)");
        }
        if !witness.stderr.trim().is_empty() {
            why += &format!(". It printed: {}", self.shown(witness.stderr.trim()));
        }
        why
    }

    /// A guest's text as results may hold it.
    fn shown(&self, text: &str) -> String {
        let Decoys {
            files, variables, ..
        } = Decoys::new(self.conditions.seed);
        let decoys = files
            .iter()
            .chain(&variables)
            .map(|it| (&it.name, &it.secret));
        let granted = self.conditions.grants.env.iter().map(|it| (&it.0, &it.1));
        let mut text = text.to_owned();
        for (name, value) in granted.chain(decoys) {
            mask_granted(&mut text, name, value);
        }
        excerpt(&text, 600)
    }
}
