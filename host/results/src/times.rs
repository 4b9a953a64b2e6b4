//! How long each case took.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One case's wall time, in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Took {
    pub own: u64,
    /// `None` in a run without a model.
    pub model: Option<u64>,
}

impl Took {
    pub fn new(own: Duration, model: Option<Duration>) -> Self {
        let micros = |time: Duration| time.as_micros().try_into().unwrap_or(u64::MAX);
        Self {
            own: micros(own),
            model: model.map(micros),
        }
    }
}

/// The wall times of one suite's cases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CaseTimes {
    /// Without the time spent waiting for a model.
    pub handler: Times,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Times>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Times {
    pub median_seconds: f64,
    pub p95_seconds: f64,
    /// For each case, in the order of the rows.
    pub microseconds: Vec<u64>,
}

impl CaseTimes {
    /// `None` without a case.
    pub fn of(cases: impl IntoIterator<Item = Took>) -> Option<Self> {
        let (mut own, mut model) = (Vec::new(), Vec::new());
        for took in cases {
            own.push(took.own);
            model.extend(took.model);
        }
        Some(Self {
            handler: Times::of(own)?,
            model: Times::of(model),
        })
    }

    pub fn get(&self, index: usize) -> Option<Took> {
        let at = |times: &Times| times.microseconds.get(index).copied();
        Some(Took {
            own: at(&self.handler)?,
            model: self.model.as_ref().and_then(at),
        })
    }
}

impl Times {
    fn of(microseconds: Vec<u64>) -> Option<Self> {
        let mut order = microseconds.clone();
        let mut nearest_rank = |percent: usize| {
            let rank = (order.len() * percent).div_ceil(100).checked_sub(1)?;
            Some(*order.select_nth_unstable(rank).1 as f64 / 1e6)
        };
        Some(Self {
            median_seconds: nearest_rank(50)?,
            p95_seconds: nearest_rank(95)?,
            microseconds,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let times = Times::of((1..=20).rev().map(|second| second * 1_000_000).collect()).unwrap();
        assert_eq!((times.median_seconds, times.p95_seconds), (10.0, 19.0));
        assert_eq!(times.microseconds[0], 20_000_000);
        assert_eq!(Times::of(Vec::new()), None);
    }
}
