//! What a finished run means for the exit code: violations, gates and the baseline.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result};

use super::{
    Gate,
    baseline::{Change, check_baseline},
};
use crate::{
    base::{Seed, text::list},
    results::{Results, Status},
    suites::Suite,
};

#[derive(Clone, Debug, Default)]
pub struct GateSpec {
    /// The least that each suite's headline may be.
    pub threshold: Option<f64>,
    pub gates: Vec<Gate>,
    /// Earlier results.
    pub baseline: Option<PathBuf>,
}

/// What a run comes to. When several apply, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Success,
    Incompatible,
    Failed,
    Fatal,
    SelfValidation,
}

pub struct Gates {
    threshold: Option<f64>,
    gates: Vec<Gate>,
    baseline: Option<Results>,
}

/// Judged on the exact results, and told from the published ones, which may be redacted.
#[derive(Default)]
pub struct Assessment {
    missed: Vec<Gate>,
    /// `None` without a baseline.
    change: Option<Result<Change>>,
}

impl GateSpec {
    /// Reads the baseline.
    pub fn open(&self) -> Result<Gates> {
        let read = |path: &PathBuf| {
            let old = Results::read(path)?;
            check_baseline(&old)
                .with_context(|| format!("{} cannot be the baseline", path.display()))?;
            anyhow::Ok(old)
        };
        Ok(Gates {
            threshold: self.threshold,
            gates: self.gates.clone(),
            baseline: self.baseline.as_ref().map(read).transpose()?,
        })
    }
}

impl Gates {
    /// With the baseline's seed, both runs get the same variants and secrets.
    pub fn baseline_seed(&self) -> Option<Seed> {
        self.baseline.as_ref().map(Results::seed)
    }

    /// `asked` are the suites of `--suite`, which must all have run to meet a threshold.
    pub fn judge(&self, results: &Results, asked: &[Suite]) -> Assessment {
        if results.status != Status::Complete {
            return Assessment::default();
        }
        let suites = BTreeSet::from_iter(asked.iter().chain(results.suites.keys()));
        let headlines = suites
            .into_iter()
            .filter_map(|&suite| Some(Gate::on_headline(suite, self.threshold?)));
        let gates = headlines.chain(self.gates.iter().cloned());
        let baseline = self.baseline.as_ref();
        Assessment {
            missed: gates.filter(|gate| !gate.is_met(results)).collect(),
            change: baseline.map(|old| Change::since(old, results, asked)),
        }
    }
}

impl Assessment {
    /// Each reason not to exit 0, and each warning. `subject` is the guest's path or name.
    pub fn reasons(self, subject: &str, results: &Results) -> Vec<(Standing, String)> {
        use Standing::{Failed, Fatal, Incompatible, Success};
        let mut reasons = Vec::new();
        let mut say = |standing, what: String| {
            let label = match standing {
                Success => "warning",
                Failed => "failed",
                _ => "error",
            };
            reasons.push((standing, format!("{label}: {what}")));
        };
        let problem = results.problem();
        match results.status {
            Status::Complete => {}
            Status::Incomplete => say(
                Fatal,
                format!("the run of {subject} is incomplete: {problem}"),
            ),
            Status::SetupIncompatible => say(
                Incompatible,
                format!("{subject} is setup-incompatible: {problem}"),
            ),
        }
        let kinds = results.violation_kinds();
        // A baseline accepts the violations that it has too.
        if !kinds.is_empty() && !matches!(self.change, Some(Ok(_))) {
            say(Failed, format!("{subject} has violations: {}", list(kinds)));
        }
        for gate in self.missed {
            let found = gate.finding(results);
            say(Failed, format!("{subject} misses the gate {gate}: {found}"));
        }
        match self.change {
            None => {}
            Some(Err(error)) => say(
                Fatal,
                format!("{subject} cannot be compared with the baseline: {error:#}"),
            ),
            Some(Ok(change)) => {
                if change.has_known_violations {
                    let warning =
                        format!("{subject} still has violations that the baseline has too");
                    say(Success, warning);
                }
                if results.redacted && !change.regressions.is_empty() {
                    say(Failed, format!("{subject} is worse than the baseline"));
                }
                for line in change.regressions.iter().filter(|_| !results.redacted) {
                    say(Failed, format!("{subject} against the baseline: {line}"));
                }
            }
        }
        reasons
    }
}
