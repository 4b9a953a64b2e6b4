//! The forms that scores take in results.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{interval, mean};
use crate::rows::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The score of some of a suite's cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slice {
    pub name: String,
    pub score: Option<f64>,
    pub interval: Option<Interval>,
    /// Null in redacted results.
    pub passed: Option<usize>,
    pub total: usize,
}

impl Slice {
    pub fn of_mean(name: &str, marks: &[&Mark], value: impl Fn(&Mark) -> f64) -> Self {
        let score = mean(marks.iter().map(|mark| value(mark)));
        Self::of(name, marks, score, interval::of_mean(marks, value))
    }

    pub fn of(name: &str, marks: &[&Mark], score: Option<f64>, interval: Option<Interval>) -> Self {
        let passed = Some(marks.iter().filter(|mark| mark.passed()).count());
        Self {
            name: name.into(),
            score,
            interval,
            passed,
            total: marks.len(),
        }
    }
}

/// How much worse the handler does on rewrites than on the cases they came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memorisation {
    /// The share of originals passed.
    pub original: f64,
    /// The share of their rewrites passed.
    pub variants: f64,
    pub gap: f64,
    /// The chance of a gap this large if rewriting made no difference.
    pub p_value: f64,
    pub suspected: bool,
}

/// A suite's metrics by name: fractions from 0 to 1, counts and tables; null where undefined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metrics(pub Map<String, Value>);

impl Metrics {
    pub fn from_struct(metrics: &impl Serialize) -> Self {
        match serde_json::to_value(metrics) {
            Ok(Value::Object(map)) => Self(map),
            _ => unreachable!("scorers return plain structs"),
        }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    /// A table, in the type that its scorer wrote.
    pub fn table<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        T::deserialize(self.0.get(name)?).ok()
    }
}
