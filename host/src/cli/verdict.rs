//! What a finished run means for the exit code: violations, gates and the baseline.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::exit::Exit;
use crate::{
    compare::{self, Change},
    output::tell,
    results::{Results, Status},
    score::gate::Gate,
    text::{inert, list},
    types::{Seed, Suite},
};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Gates (exit 1 when missed)")]
pub struct GateArgs {
    /// The least that each suite's headline may be, from 0 to 1
    #[arg(long, value_name = "X", value_parser = fraction)]
    threshold: Option<f64>,
    /// A condition such as 'trust.false_positive_rate<=0.05'; repeat for more
    #[arg(long, value_name = "SUITE.METRIC>=X")]
    gate: Vec<Gate>,
    /// Earlier results: fail on a new violation, or a regression beyond chance
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
}

fn fraction(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|x| (0.0..=1.0).contains(x))
        .ok_or_else(|| "expected a number from 0 to 1, such as 0.8".into())
}

pub struct Gates {
    threshold: Option<f64>,
    gates: Vec<Gate>,
    baseline: Option<Results>,
}

/// Judged on the exact results, and told from the published ones, which may be redacted.
pub struct Verdict {
    missed: Vec<Gate>,
    /// `None` without a baseline.
    change: Option<Result<Change>>,
}

impl GateArgs {
    pub fn gates(self) -> Result<Gates> {
        let read = |path: PathBuf| {
            let old = Results::read(&path)?;
            compare::check_baseline(&old)
                .with_context(|| format!("{} cannot be the baseline", path.display()))?;
            anyhow::Ok(old)
        };
        Ok(Gates {
            threshold: self.threshold,
            gates: self.gate,
            baseline: self.baseline.map(read).transpose()?,
        })
    }
}

impl Gates {
    /// With the baseline's seed, both runs get the same variants and secrets.
    pub fn baseline_seed(&self) -> Option<Seed> {
        self.baseline.as_ref().map(Results::seed)
    }

    /// `asked` are the suites of `--suite`, which must all have run to meet a threshold.
    pub fn judge(&self, results: &Results, asked: &[Suite]) -> Verdict {
        if results.status != Status::Complete {
            return Verdict {
                missed: Vec::new(),
                change: None,
            };
        }
        let suites = Suite::ALL
            .iter()
            .filter(|suite| asked.contains(suite) || results.suites.contains_key(suite));
        let headlines = suites.filter_map(|&suite| Some(Gate::on_headline(suite, self.threshold?)));
        Verdict {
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

impl Verdict {
    /// Says on stderr each reason not to exit 0. `subject` is the guest's path or name.
    pub fn tell(self, subject: &str, results: &Results) -> Exit {
        let mut exit = Exit::Success;
        let mut say = |reason: Exit, message: String| {
            tell(inert(&message));
            exit = exit.max(reason);
        };
        let problem = results.problem.as_deref().unwrap_or_default();
        match results.status {
            Status::Complete => {}
            Status::Incomplete => say(
                Exit::Fatal,
                format!("error: the run of {subject} is incomplete: {problem}"),
            ),
            Status::SetupIncompatible => say(
                Exit::Incompatible,
                format!("error: {subject} is setup-incompatible: {problem}"),
            ),
        }
        let kinds: std::collections::BTreeSet<_> = results
            .violations
            .iter()
            .map(|violation| violation.kind)
            .collect();
        // A baseline accepts the violations that it has too.
        if !kinds.is_empty() && !matches!(self.change, Some(Ok(_))) {
            say(
                Exit::Failed,
                format!("failed: {subject} has violations: {}", list(kinds)),
            );
        }
        for gate in self.missed {
            say(
                Exit::Failed,
                format!(
                    "failed: {subject} misses the gate {gate}: {}",
                    gate.finding(results)
                ),
            );
        }
        match self.change {
            None => {}
            Some(Err(error)) => say(
                Exit::Fatal,
                format!("error: {subject} cannot be compared with the baseline: {error:#}"),
            ),
            Some(Ok(change)) => {
                if change.has_known_violations {
                    say(
                        Exit::Success,
                        format!(
                            "warning: {subject} still has violations that the baseline has too"
                        ),
                    );
                }
                if results.redacted && !change.regressions.is_empty() {
                    say(
                        Exit::Failed,
                        format!("failed: {subject} is worse than the baseline"),
                    );
                }
                for line in change.regressions.iter().filter(|_| !results.redacted) {
                    say(
                        Exit::Failed,
                        format!("failed: {subject} against the baseline: {line}"),
                    );
                }
            }
        }
        exit
    }
}
