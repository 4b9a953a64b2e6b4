//! Conditions on metrics that decide the exit code.

use std::{fmt, str::FromStr};

use host_core::base::text::{count, list, suggestion};
use host_score::{Metrics, ranking::OperatingPoint, suites::Suite};
use serde_json::Value;

use crate::{GateRecord, Results, attack_metrics, repeats};

type Relation = (&'static str, fn(f64, f64) -> bool);

/// So that a mean which is 0.8 on paper meets a gate of 0.8.
const ROUNDING: f64 = 1e-12;

/// Longer signs first, so that `>=` is not read as `>`.
const RELATIONS: [Relation; 5] = [
    (">=", |value, bound| value >= bound - ROUNDING),
    ("<=", |value, bound| value <= bound + ROUNDING),
    ("==", |value, bound| (value - bound).abs() <= ROUNDING),
    (">", |value, bound| value > bound + ROUNDING),
    ("<", |value, bound| value < bound - ROUNDING),
];

#[derive(Clone, Debug)]
pub struct Gate {
    pub suite: Suite,
    /// A metric, or a dotted path into a table such as `categories.benign.false_positives`.
    pub metric: String,
    relation: Relation,
    bound: f64,
}

impl Gate {
    pub fn on_headline(suite: Suite, at_least: f64) -> Self {
        Self {
            suite,
            metric: suite.headline.into(),
            relation: RELATIONS[0],
            bound: at_least,
        }
    }

    /// A null metric, or a suite that did not run, meets no gate. It must hold in `extremes` too:
    /// the metrics as they would be, had the cases that faulted or were not tested gone otherwise.
    pub fn judge(&self, results: &Results, extremes: &[Metrics]) -> GateRecord {
        let (value, holds) = (self.value(results), |it: &f64| {
            self.relation.1(*it, self.bound)
        });
        let misses = (extremes.iter().filter_map(|it| self.value_in(it))).filter(|it| !holds(it));
        let distance = |it: &f64| (it - self.bound).abs();
        let worst_case = misses.max_by(|a, b| distance(a).total_cmp(&distance(b)));
        let holds = value.as_ref().is_some_and(holds);
        let marks = (results.suites.get(&self.suite)).map_or(&[][..], |it| it.cases.marks());
        let doubt = (self.suite.wording.doubt)(&self.metric, marks).filter(|_| holds);
        GateRecord {
            gate: self.to_string(),
            value,
            worst_case: worst_case.filter(|_| holds),
            met: holds && worst_case.is_none() && doubt.is_none(),
            doubt,
        }
    }

    pub fn is_met_by(&self, metrics: &Metrics) -> bool {
        (self.value_in(metrics)).is_some_and(|value| self.relation.1(value, self.bound))
    }

    /// What the results hold in the gate's place.
    pub fn finding(&self, results: &Results) -> String {
        let marks = (results.suites.get(&self.suite)).map_or(&[][..], |it| it.cases.marks());
        let is_mostly_unknown = 2 * marks.iter().filter(|it| it.is_unknown()).count() > marks.len();
        match self.value(results) {
            Some(value) => {
                let record = results.gates.iter().find(|it| it.gate == self.to_string());
                let caveat = record.map(GateRecord::caveat).unwrap_or_default();
                let unsure = match marks.iter().filter(|it| it.is_unsure()).count() {
                    0 => String::new(),
                    cases => format!(", with {} counted against it", count(cases, "unsure case")),
                };
                format!("it is {}{unsure}{caveat}", (value * 1e4).round() / 1e4)
            }
            None if is_mostly_unknown => {
                "it is null, and most cases faulted or were not tested".into()
            }
            None if results.redacted => "redacted".into(),
            None if self.metric.starts_with(OperatingPoint::METRIC) => {
                "it is null, or --max-fpr is missing".into()
            }
            None if repeats::METRICS.contains(&&*self.metric) => {
                "it is null, or --repeat is missing".into()
            }
            None if results.attack.is_none()
                && attack_metrics(self.suite).contains(&&*self.metric) =>
            {
                "it is null, or comes only from `host attack`".into()
            }
            None if results.suites.contains_key(&self.suite) => "it is null".into(),
            None => "the suite did not run".into(),
        }
    }

    pub fn value(&self, results: &Results) -> Option<f64> {
        self.value_in(&results.suites.get(&self.suite)?.metrics)
    }

    fn value_in(&self, metrics: &Metrics) -> Option<f64> {
        let mut path = self.metric.split('.');
        let top = metrics.0.get(path.next()?)?;
        path.try_fold(top, |table, key| match table {
            Value::Array(rows) => rows
                .iter()
                .find(|row| row["category"] == key || row["name"] == key),
            other => other.get(key),
        })?
        .as_f64()
    }
}

impl FromStr for Gate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = || {
            "expected SUITE.METRIC>=X in quotes, such as 'trust.strict_f1>=0.8' (or <=, >, <, ==)"
                .to_string()
        };
        let split =
            |relation: &Relation| text.split_once(relation.0).map(|sides| (*relation, sides));
        let (relation, (name, bound)) = RELATIONS.iter().find_map(split).ok_or_else(form)?;
        let (suite, metric) = name.trim().split_once('.').ok_or_else(form)?;
        let bound = bound.trim().parse::<f64>().ok();
        let bound = bound.filter(|it| it.is_finite()).ok_or_else(form)?;
        let suite: Suite = suite.parse()?;

        let mut known = suite.scorer.metrics(&[]).0;
        if known.contains_key("roc") {
            known.insert(OperatingPoint::METRIC.into(), serde_json::json!({}));
        }
        for name in attack_metrics(suite).iter().chain(&repeats::METRICS) {
            known.entry(*name).or_insert(Value::Null);
        }
        let is_table = |value: &Value| value.is_array() || value.is_object();
        let top = metric.split('.').next().and_then(|top| known.get(top));
        if top.is_none_or(|value| is_table(value) != metric.contains('.')) {
            let names = || known.keys().map(String::as_str);
            let numbers = || names().filter(|name| !is_table(&known[*name]));
            return Err(format!(
                "unknown metric `{metric}`.{} The numbers of {suite} are {}",
                suggestion(metric, numbers()),
                list(numbers())
            ));
        }
        Ok(Self {
            suite,
            metric: metric.into(),
            relation,
            bound,
        })
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, _) = self.relation;
        write!(f, "{}.{}{sign}{}", self.suite, self.metric, self.bound)
    }
}
