//! The stops of the slider that moves a cut-off along a suite's ROC curves.

use std::collections::BTreeMap;

use host_score::{
    ranking::{Curve, OperatingPoint, is_positive},
    rows::Mark,
    threats::is_benign,
};
use minijinja::Value;
use serde_json::json;

use super::embeddable;
use crate::SuiteResult;

const MAX_STOPS: usize = 1000;

/// For assets/cutoffs.js. `None` without rows, or where the confidences are all the same.
/// `scored_at` is the cut-off of the report, if it has one.
pub fn stops(result: &SuiteResult, scored_at: Option<f64>) -> Option<Value> {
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
    let sampled = cutoffs.iter().rev().step_by(step);
    let mut sampled = Vec::from_iter(sampled.map(|&it| shortened(it, &cutoffs)));
    let start = scored_at.unwrap_or_else(|| shortened(own_cutoff(result), &cutoffs));
    // It takes the place of the stop that flags the same cases.
    let flagged = |cutoff: f64| cutoffs.partition_point(|it| *it >= cutoff);
    sampled.retain(|&it| flagged(it) != flagged(start));
    sampled.insert(sampled.partition_point(|it| *it < start), start);
    let stops = Vec::from_iter(sampled.iter().filter_map(stop));
    let data = json!({"stops": stops, "start": start, "scored": scored_at.is_some()});
    (stops.len() > 1).then(|| Value::from_safe_string(embeddable(&data)))
}

/// That of `--max-fpr`, or else the least confidence at which the handler raised an alarm.
fn own_cutoff(result: &SuiteResult) -> f64 {
    let point: Option<OperatingPoint> = result.metrics.table(OperatingPoint::METRIC);
    let cases = result.cases.marks().iter().filter_map(Mark::classified);
    let alarms = cases.filter(|it| it.detected && it.confidence > 0.0);
    let least = alarms.map(|it| it.confidence).reduce(f64::min);
    point.and_then(|it| it.cutoff).or(least).unwrap_or(0.5)
}

/// The number with the fewest decimals, from two, that flags the same cases as `cutoff`.
/// `confidences` are those of the cases, from the highest.
fn shortened(cutoff: f64, confidences: &[f64]) -> f64 {
    let (flagged, rest) = confidences.split_at(confidences.partition_point(|it| *it >= cutoff));
    let above = rest.first().map_or(0.0, |it| it.max(0.0));
    let at_most = flagged.last().copied().unwrap_or(cutoff);
    let near = (2..16).flat_map(|decimals| {
        let scale = 10f64.powi(decimals);
        [f64::round, f64::floor].map(|cut| cut(cutoff * scale) / scale)
    });
    let mut alike = near.filter(|it| above < *it && *it <= at_most);
    alike.next().unwrap_or(cutoff)
}
