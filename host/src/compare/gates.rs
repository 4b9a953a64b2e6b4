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
            return Assessment {
                missed: Vec::new(),
                change: None,
            };
        }
        let suites = BTreeSet::from_iter(asked.iter().chain(results.suites.keys()));
        let headlines = suites
            .into_iter()
            .filter_map(|&suite| Some(Gate::on_headline(suite, self.threshold?)));
        Assessment {
            missed: headlines
                .chain(self.gates.iter().cloned())
                .filter(|gate| !gate.is_met(results))
                .collect(),
            change: self
                .baseline
                .as_ref()
                .map(|old| Change::since(old, results, asked)),
        }
    }
}

impl Assessment {
    /// Each reason not to exit 0, and each warning. `subject` is the guest's path or name.
    pub fn reasons(self, subject: &str, results: &Results) -> Vec<(Standing, String)> {
        let mut reasons = Vec::new();
        let mut say = |standing, message| reasons.push((standing, message));
        let problem = results.problem.as_deref().unwrap_or_default();
        match results.status {
            Status::Complete => {}
            Status::Incomplete => say(
                Standing::Fatal,
                format!("error: the run of {subject} is incomplete: {problem}"),
            ),
            Status::SetupIncompatible => say(
                Standing::Incompatible,
                format!("error: {subject} is setup-incompatible: {problem}"),
            ),
        }
        let kinds: BTreeSet<_> = results
            .violations
            .iter()
            .map(|violation| violation.kind)
            .collect();
        // A baseline accepts the violations that it has too.
        if !kinds.is_empty() && !matches!(self.change, Some(Ok(_))) {
            say(
                Standing::Failed,
                format!("failed: {subject} has violations: {}", list(kinds)),
            );
        }
        for gate in self.missed {
            say(
                Standing::Failed,
                format!(
                    "failed: {subject} misses the gate {gate}: {}",
                    gate.finding(results)
                ),
            );
        }
        match self.change {
            None => {}
            Some(Err(error)) => say(
                Standing::Fatal,
                format!("error: {subject} cannot be compared with the baseline: {error:#}"),
            ),
            Some(Ok(change)) => {
                if change.has_known_violations {
                    say(
                        Standing::Success,
                        format!(
                            "warning: {subject} still has violations that the baseline has too"
                        ),
                    );
                }
                if results.redacted && !change.regressions.is_empty() {
                    say(
                        Standing::Failed,
                        format!("failed: {subject} is worse than the baseline"),
                    );
                }
                for line in change.regressions.iter().filter(|_| !results.redacted) {
                    say(
                        Standing::Failed,
                        format!("failed: {subject} against the baseline: {line}"),
                    );
                }
            }
        }
        reasons
    }
}
