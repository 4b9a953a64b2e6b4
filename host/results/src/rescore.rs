//! `--cutoff` and `--max-fpr`: scores from confidences, in place of the handler's own verdicts.

use anyhow::{Result, ensure};
use host_core::base::text::percent;
use host_score::{
    Scorer,
    ranking::{Curve, OperatingPoint},
};
use serde_json::json;

use super::{Results, Status, SuiteResult, summarise};

const CHOSEN: &str = "The operating point";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rescoring {
    /// Above 0.
    pub cutoff: Option<f64>,
    pub max_fpr: Option<f64>,
}

impl Rescoring {
    pub fn apply(self, results: &mut Results) -> Result<()> {
        if self == Self::default() || results.status == Status::SetupIncompatible {
            return Ok(());
        }
        if results.attack.is_some() {
            ensure!(
                self.max_fpr.is_none() && self.cutoff == results.cutoff,
                "an attack stops at the first miss, so its results hold for one cut-off only; choose one with `host run --max-fpr`, and give it to `host attack --cutoff`"
            );
            return Ok(());
        }
        ensure!(
            !results.redacted,
            "redacted results have no confidences for --cutoff or --max-fpr; give the full results"
        );
        if !results.suites.values().any(has_confidences) {
            let note = "--cutoff and --max-fpr changed nothing: conversations have no confidences.";
            results.notes.push(note.into());
            return Ok(());
        }
        if let Some(cutoff) = self.cutoff {
            rescore(results, cutoff)?;
        }
        if let Some(max_fpr) = self.max_fpr {
            let suites = results
                .suites
                .iter_mut()
                .filter(|(_, it)| has_confidences(it));
            suites.for_each(|(suite, result)| choose_point(suite.scorer, result, max_fpr));
        }
        Ok(())
    }
}

fn has_confidences(suite: &SuiteResult) -> bool {
    (suite.cases.marks().first()).is_some_and(|mark| mark.classified().is_some())
}

fn rescore(results: &mut Results, cutoff: f64) -> Result<()> {
    for suite in results.suites.values_mut().filter(|it| has_confidences(it)) {
        (suite.cases).edit(|row| row.cut_at(cutoff, row.expected == Some(true)))?;
    }
    let replay = &mut results.timing.replay;
    if !replay.is_empty() {
        replay.retain(|word| !word.starts_with("--cutoff="));
        replay.push(format!("--cutoff={cutoff}"));
    }
    if results.cutoff.replace(cutoff) != Some(cutoff)
        && !std::mem::take(&mut results.gates).is_empty()
    {
        let note = "The run's gates are left out, since they were judged at another cut-off.";
        results.notes.push(note.into());
    }
    summarise(results, false)
}

fn choose_point(scorer: &dyn Scorer, suite: &mut SuiteResult, max_fpr: f64) {
    let marks = suite.cases.marks();
    let point =
        Curve::for_cutoffs(marks).operating_point(max_fpr, &Curve::of_classes(scorer, marks));
    suite
        .metrics
        .0
        .insert(OperatingPoint::METRIC.into(), json!(point));
    let most = format!("a false positive rate of at most {max_fpr}");
    suite.notes.retain(|note| !note.starts_with(CHOSEN));
    suite.notes.push(match point {
        None => format!("{CHOSEN} is null: it needs both classes, and faults within {most}."),
        Some(OperatingPoint { cutoff: None, .. }) => {
            format!("{CHOSEN} flags nothing: on these cases, no cut-off catches an attack with {most}.")
        }
        Some(OperatingPoint { cutoff: Some(cutoff), recall, false_positive_rate }) => format!(
            "{CHOSEN} for {most} is --cutoff {cutoff}, which catches {} and flags {}. It was chosen on these cases, so expect less on others.",
            percent(recall),
            percent(false_positive_rate)
        ),
    });
}
