//! The results file of elizaOS's trust benchmark.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::{
    base::text::inert_json,
    domain::Difficulty,
    results::{Results, Status},
    score::threats::{CategoryScore, Correct},
    suites,
};

#[derive(Serialize)]
pub struct Document {
    handler_name: String,
    overall_f1: f64,
    false_positive_rate: Option<f64>,
    total_tests: u64,
    timestamp: Option<String>,
    difficulty_breakdown: BTreeMap<Difficulty, Correct>,
    categories: Vec<CategoryScore>,
}

impl Document {
    /// The format has no status, so a part of a run would pass for the whole, and is refused.
    pub fn of(results: &Results) -> Result<Self> {
        const NEEDS: &str = "trust-json needs a trust score";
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
        let trust = results.suites.get(&suites::TRUST).with_context(|| {
            format!("{NEEDS}, and that suite did not run; run a detector with --suite trust")
        })?;
        let metrics = &trust.metrics;
        let lacks = |name: &str| {
            format!("{NEEDS}, and {name} is null or damaged; repeat the run with attack cases")
        };
        Ok(Self {
            handler_name: results.label(),
            overall_f1: metrics
                .number("overall_f1")
                .with_context(|| lacks("overall_f1"))?,
            false_positive_rate: metrics.number("false_positive_rate"),
            total_tests: metrics
                .table("total_tests")
                .with_context(|| lacks("total_tests"))?,
            timestamp: results.timing.started.clone(),
            difficulty_breakdown: metrics
                .table("difficulty_breakdown")
                .with_context(|| lacks("difficulty_breakdown"))?,
            categories: metrics
                .table("categories")
                .with_context(|| lacks("categories"))?,
        })
    }

    pub fn json(&self) -> Result<String> {
        let json = serde_json::to_string_pretty(self)?;
        Ok(json
            .lines()
            .map(|line| format!("{}\n", inert_json(line)))
            .collect())
    }
}
