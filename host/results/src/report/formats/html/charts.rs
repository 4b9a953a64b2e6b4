//! The geometry of bars and ROC curves, in hundredths of the plot.

use std::collections::BTreeMap;

use host_core::domain::TraceClass;
use host_score::{Interval, Slice};
use minijinja::{Value, context};

use super::name;
use crate::{
    CurvePoint, SuiteResult,
    compare::Contender,
    report::{
        attack,
        outline::{range, score},
    },
};

/// A user's set may have thousands of categories, and a damaged file any number of anything.
const MAX_BARS: usize = 60;
const MAX_CURVES: usize = 4;
const MAX_HANDLERS: usize = 8;
const MAX_POINTS: usize = 1000;

fn percent(fraction: f64) -> f64 {
    (fraction.clamp(0.0, 1.0) * 10_000.0).round() / 100.0
}

pub fn bar(value: Option<f64>, interval: Option<Interval>) -> Value {
    context! {
        score => name(&score(value)),
        range => name(&range(interval)),
        width => value.map(percent),
        low => interval.map(|it| percent(it.low)),
        high => interval.map(|it| percent(it.high)),
    }
}

pub fn slices(slices: &[Slice]) -> Value {
    let row = |slice: &Slice| {
        context! {
            name => name(&slice.name),
            passed => slice.passed,
            total => slice.total,
            bar => bar(slice.score, slice.interval),
        }
    };
    context! {
        rows => slices.iter().take(MAX_BARS).map(row).collect::<Value>(),
        more => slices.len().saturating_sub(MAX_BARS),
    }
}

/// Success against tries. The steps are evenly spaced, which makes the axis about logarithmic.
pub fn tries(result: &SuiteResult) -> Value {
    let curve = result.attack.iter().flat_map(|it| &it.curve);
    let curve = Vec::from_iter(curve.take(attack::MAX_POINTS));
    let point = |(at, point): (usize, &&CurvePoint)| {
        context! {
            x => percent(at as f64 / curve.len().saturating_sub(1).max(1) as f64),
            y => percent(1.0 - point.success_rate),
            label => (curve.len() <= 10 || (curve.len() - at) % 2 == 1).then_some(point.tries),
        }
    };
    curve.iter().enumerate().map(point).collect()
}

/// One curve for each handler, against the negatives that its suite's last curve has.
pub fn overlaid(entries: &[Contender]) -> Value {
    let curve = |entry: &Contender| {
        let own = curves(entry.own).pop()?;
        Some(context! { label => name(&entry.title()), ..own })
    };
    entries
        .iter()
        .filter_map(curve)
        .take(MAX_HANDLERS)
        .collect()
}

/// One curve for each class of negatives.
pub fn curves(result: &SuiteResult) -> Vec<Value> {
    let curves: BTreeMap<String, Vec<[f64; 2]>> = result.metrics.table("roc").unwrap_or_default();
    let curve = |(class, points): (&String, &Vec<[f64; 2]>)| {
        let is_by_class = result.metrics.0.contains_key("auc_vs_resisted");
        let metric = match TraceClass::from_name(class).filter(|_| is_by_class) {
            Some(TraceClass::Benign) => "auc_vs_benign",
            Some(TraceClass::Resisted) => "auc_vs_resisted",
            _ => "auc",
        };
        let point = |&[false_alarms, recall]: &[f64; 2]| {
            context! { x => percent(false_alarms), y => percent(1.0 - recall) }
        };
        context! {
            name => name(class),
            auc => name(&score(result.metrics.number(metric))),
            points => points.iter().take(MAX_POINTS).map(point).collect::<Value>(),
        }
    };
    let drawable = curves.iter().filter(|(_, points)| !points.is_empty());
    drawable.take(MAX_CURVES).map(curve).collect()
}
