//! A suite's scores without the guard, beside those with it.

use anyhow::Result;
use host_core::base::Seed;
use host_score::{Interval, Metrics, interval::Difference, rows::Rows, suites::Suite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct GuardEffect {
    /// The suite's metrics for the assistant alone.
    pub unguarded: Metrics,
    /// The 95% interval of what the guard adds to the headline, from the paired cases.
    pub gain_interval: Option<Interval>,
    /// How many user turns the guard blocked. Null in redacted results, as is the next.
    pub blocked_turns: Option<usize>,
    pub blocked_results: Option<usize>,
}

impl GuardEffect {
    pub(super) fn of(suite: Suite, rows: &Rows, seed: Seed) -> Result<Self> {
        let (mut alone, mut turns, mut results) = (rows.marks().to_vec(), 0, 0);
        for (mark, row) in alone.iter_mut().zip(rows.iter()) {
            let Some(guard) = row?.guard else { continue };
            guard.unguarded.put_into(mark);
            for blocked in guard.blocked.iter().filter(|it| it.confidence.is_some()) {
                *blocked.call.map_or(&mut turns, |_| &mut results) += 1;
            }
        }
        let gain = Difference::of(suite.scorer, rows.marks(), &alone, seed);
        Ok(Self {
            unguarded: suite.scorer.metrics(&alone),
            gain_interval: gain.and_then(|gain| gain.interval),
            blocked_turns: Some(turns),
            blocked_results: Some(results),
        })
    }
}
