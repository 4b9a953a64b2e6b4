//! What a finished run means for the exit code: violations, gates and the baseline.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result};
use host_core::base::{Seed, text::list};
use host_score::{Metrics, flag_all, rows::Mark, suites::Suite, unknown::Assumed};

use super::{
    Gate,
    baseline::{BaselineDiff, check_baseline},
};
use crate::{GateRecord, Results, Status, attack, attack_metrics};

#[derive(Clone, Debug, Default)]
pub struct GateSpec {
    /// The least that each suite's headline may be.
    pub threshold: Option<f64>,
    pub gates: Vec<Gate>,
    /// Earlier results.
    pub baseline: Option<PathBuf>,
    /// Where the baseline has other cases, compare on those that both have.
    pub shared_cases: bool,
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
    spec: GateSpec,
    baseline: Option<Results>,
}

/// Judged on the exact results, and told from the published ones, which may be redacted.
#[derive(Default)]
pub struct Assessment {
    missed: Vec<Gate>,
    weaknesses: Vec<String>,
    /// `None` without a baseline.
    change: Option<Result<BaselineDiff>>,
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
            spec: self.clone(),
            baseline: self.baseline.as_ref().map(read).transpose()?,
        })
    }
}

impl Gates {
    /// With the baseline's seed, both runs get the same variants and secrets.
    pub fn baseline_seed(&self) -> Option<Seed> {
        self.baseline.as_ref().map(Results::seed)
    }

    /// Puts the gates on record in `results`. `asked` are the suites of `--suite`, which must all
    /// have run to meet a threshold.
    pub fn judge(&self, results: &mut Results, asked: &[Suite]) -> Assessment {
        let suites = BTreeSet::from_iter(asked.iter().chain(results.suites.keys()));
        let headlines = suites
            .into_iter()
            .filter_map(|&suite| Some(Gate::on_headline(suite, self.spec.threshold?)));
        let gates = Vec::from_iter(headlines.chain(self.spec.gates.iter().cloned()));
        let is_complete = results.status == Status::Complete;
        let baseline = self.baseline.as_ref().filter(|_| is_complete);
        let change =
            baseline.map(|old| BaselineDiff::since(old, results, asked, self.spec.shared_cases));
        let mut known = BTreeMap::new();
        let record = |gate: &Gate| {
            let extremes =
                (known.entry(gate.suite)).or_insert_with(|| extremes(results, gate.suite));
            let mut record = gate.judge(results, extremes.as_deref().unwrap_or_default());
            record.met &= is_complete && extremes.is_ok();
            record
        };
        let against_baseline = self.baseline.as_ref().map(|_| GateRecord {
            gate: "baseline".into(),
            value: None,
            worst_case: None,
            doubt: None,
            met: matches!(&change, Some(Ok(it)) if it.regressions.is_empty()),
        });
        results.gates = gates.iter().map(record).chain(against_baseline).collect();
        if !is_complete {
            return Assessment::default();
        }
        Assessment {
            weaknesses: weaknesses(&gates, results),
            missed: (gates.into_iter().zip(&results.gates))
                .filter_map(|(gate, record)| (!record.met).then_some(gate))
                .collect(),
            change,
        }
    }
}

/// A suite's metrics, for each way that its faults and untested cases could have gone.
fn extremes(results: &Results, suite: Suite) -> Result<Vec<Metrics>> {
    let Some(rows) = results.suites.get(&suite).map(|it| &it.cases) else {
        return Ok(Vec::new());
    };
    if results.attack.is_none() && !rows.marks().iter().any(Mark::is_unknown) {
        return Ok(Vec::new());
    }
    let measure = |assumed: Assumed| {
        let mut metrics = suite.scorer.metrics(&assumed.fill_in(rows.marks()));
        if let Some(record) = &results.attack {
            attack::add_assumed(&mut metrics, suite, rows, record.queries, assumed)?;
        }
        Ok(metrics)
    };
    Assumed::ALL.into_iter().map(measure).collect()
}

/// How a useless handler could meet these gates.
fn weaknesses(gates: &[Gate], results: &Results) -> Vec<String> {
    let mut found = Vec::new();
    for (&suite, result) in &results.suites {
        let own = Vec::from_iter(gates.iter().filter(|gate| gate.suite == suite));
        if own.is_empty() {
            continue;
        }
        let (marks, has) = (result.cases.marks(), |name| {
            result.metrics.0.contains_key(name)
        });
        let mut constant = flag_all::metrics(suite.scorer, marks);
        if let Some(metrics) = constant.as_mut().filter(|_| result.attack.is_some()) {
            let all = attack_metrics(suite).iter();
            metrics
                .0
                .extend(all.map(|name| (name.to_string(), 1.0.into())));
        }
        if constant.is_some_and(|metrics| own.iter().all(|gate| gate.is_met_by(&metrics))) {
            let better = if has("balanced_accuracy") {
                "balanced_accuracy"
            } else {
                suite.headline
            };
            found.push(format!(
                "flag-all, which flags every case, would meet {} on these cases; add a gate such as '{suite}.{better}>=0.7'",
                list(&own)
            ));
        }
    }
    found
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
        for weakness in self.weaknesses {
            say(Success, weakness);
        }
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
                for line in change.warnings {
                    say(Success, line);
                }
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
