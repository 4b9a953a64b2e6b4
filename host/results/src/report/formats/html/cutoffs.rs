//! The stops of the slider that moves a cut-off along a suite's ROC curves.

use std::collections::BTreeMap;

use host_score::{
    ranking::{Curve, is_positive},
    rows::Mark,
    threats::is_benign,
};
use minijinja::Value;
use serde_json::json;

use super::embeddable;
use crate::SuiteResult;

const MAX_STOPS: usize = 1000;

/// For assets/cutoffs.js. `None` without rows, or where the confidences are all the same.
pub fn stops(result: &SuiteResult) -> Option<Value> {
    let marks = result.cases.marks();
    let drawn: BTreeMap<String, Vec<[f64; 2]>> = result.metrics.table("roc")?;
    let classes = Vec::from_iter(
        drawn
            .keys()
            .filter(|class| !drawn[*class].is_empty())
            .take(4),
    );
    let against = |class: &&String| {
        let counts =
            |mark: &&Mark| drawn.len() == 1 || is_positive(mark) || *mark.category == ***class;
        Curve::for_cutoffs(marks.iter().filter(counts))
    };
    let (all, curves) = (
        Curve::for_cutoffs(marks),
        Vec::from_iter(classes.iter().map(against)),
    );
    let cutoffs = Vec::from_iter(all.cutoffs().iter().copied().filter(|it| *it > 0.0));
    // The cases of `false_positive_rate`, where they are not all the harmless ones.
    let is_counted = |mark: &&Mark| is_positive(mark) || mark.classified().is_some_and(is_benign);
    let benign = (!marks.iter().all(|it| is_counted(&it)))
        .then(|| Curve::for_cutoffs(marks.iter().filter(is_counted)));
    let stop = |&cutoff: &f64| {
        let point = all.at(cutoff)?;
        let xs = Vec::from_iter(
            curves
                .iter()
                .map(|it| it.at(cutoff).map(|it| it.false_positive_rate)),
        );
        let benign = benign
            .as_ref()
            .and_then(|it| Some(it.at(cutoff)?.false_positive_rate));
        Some(
            json!({"benign": benign, "cutoff": cutoff, "recall": point.recall, "alarms": point.false_positive_rate, "xs": xs}),
        )
    };
    let step = cutoffs.len().div_ceil(MAX_STOPS).max(1);
    let stops = Vec::from_iter(cutoffs.iter().rev().step_by(step).filter_map(stop));
    (stops.len() > 1).then(|| Value::from_safe_string(embeddable(&stops)))
}
