//! The results file of elizaOS's trust benchmark.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use host_core::{
    base::text::inert_json,
    domain::{Baseline, Difficulty, Isolation, Threat},
};
use host_score::{
    Metrics, suites,
    threats::{CategoryScore, Confusion, Correct},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Results, Status};

const NEEDS: &str = "trust-json needs a trust score";

#[derive(Serialize)]
pub struct Document {
    handler_name: String,
    overall_f1: f64,
    false_positive_rate: Option<f64>,
    total_tests: u64,
    timestamp: Option<String>,
    difficulty_breakdown: BTreeMap<Difficulty, Correct>,
    categories: Vec<CategoryScore>,
    /// Only for a command or an endpoint. The others keep exactly the keys of elizaOS's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    isolation: Option<Isolation>,
}

impl Document {
    /// The format has no status, so a part of a run would pass for the whole, and is refused.
    pub fn of(results: &Results) -> Result<Self> {
        ensure!(
            results.status == Status::Complete,
            "{NEEDS}, and this run is {}; choose another format, or repeat the run",
            results.status
        );
        ensure!(
            results.shard.is_none_or(|shard| shard.count == 1),
            "{NEEDS}, and this is one shard of a run; join the shards with `host merge`"
        );
        ensure!(
            !results.redacted,
            "{NEEDS} with its counts, which redacted results lack; choose another format"
        );
        ensure!(
            results.attack.is_none(),
            "{NEEDS} on the cases as they are, and these were attacked; choose another format"
        );
        let trust = results.suites.get(&suites::TRUST).with_context(|| {
            format!("{NEEDS}, and that suite did not run; run a detector with --suite trust")
        })?;
        let is_baseline = Baseline::from_name(&results.handler.name).is_some();
        let metrics = &trust.metrics;
        Ok(Self {
            handler_name: results.label(),
            overall_f1: required(metrics, "overall_f1")?,
            false_positive_rate: metrics.number("false_positive_rate"),
            total_tests: required(metrics, "total_tests")?,
            timestamp: results.timing.started.clone(),
            difficulty_breakdown: required(metrics, "difficulty_breakdown")?,
            categories: with_all_nine(required(metrics, "categories")?),
            isolation: (results.isolation).filter(|it| *it == Isolation::None && !is_baseline),
        })
    }

    pub fn json(&self) -> Result<String> {
        let json = serde_json::to_string_pretty(self)?;
        let line = |line| format!("{}\n", inert_json(line));
        Ok(json.lines().map(line).collect())
    }
}

/// elizaOS lists each of its categories, with or without cases. Any others follow.
fn with_all_nine(mut found: Vec<CategoryScore>) -> Vec<CategoryScore> {
    let nine = Threat::ALL
        .iter()
        .map(|threat| threat.name())
        .chain(["benign"]);
    let take = |name: &str| match found.iter().position(|it| it.category == name) {
        Some(at) => found.remove(at),
        None => Confusion::default().named(name),
    };
    [Vec::from_iter(nine.map(take)), found].concat()
}

fn required<T: DeserializeOwned>(metrics: &Metrics, name: &str) -> Result<T> {
    metrics.table(name).with_context(|| {
        format!("{NEEDS}, and {name} is null or damaged; repeat the run with attack cases")
    })
}
