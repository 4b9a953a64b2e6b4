//! Results that can go back to a handler's author.
//!
//! A guest can spell out a private case in anything that it controls: text, fuel, memory,
//! confidence, even which cases it gets wrong. So this builds a new document from the few
//! fields that are safe, and a field added later stays out until it is named here.

use host_score::{
    Interval, Memorisation, Metrics, Slice, ranking::OperatingPoint, rows::CaseViolation,
};

use super::{
    GateRecord, GrantsRecord, GuardEffect, JudgeRecord, ModelRecord, Results, Status, SuiteResult,
    Timing,
};

impl Results {
    pub fn redact(self) -> Self {
        let kinds = self.violation_kinds();
        let bare = |kind| CaseViolation {
            case: None,
            kind,
            detail: None,
        };
        let redacted = |(suite, result)| (suite, redact_suite(result));
        let problem = match self.status {
            Status::Complete => None,
            Status::Incomplete => Some("the run ended early; run without --redact to see why"),
            Status::SetupIncompatible => {
                Some("the handler could not be run; run without --redact to see why")
            }
        };
        Self {
            format: self.format,
            status: self.status,
            problem: problem.map(Into::into),
            handler: self.handler,
            isolation: self.isolation,
            guard: self.guard,
            mcp: self.mcp,
            environment: self.environment,
            attack: self.attack,
            host_version: self.host_version,
            seed: None,
            limits: self.limits,
            grants: GrantsRecord::default(),
            model: self.model.map(|model| ModelRecord {
                name: model.name,
                ..ModelRecord::default()
            }),
            judge: self.judge.map(|it| JudgeRecord {
                settled: None,
                usage: None,
                ..it
            }),
            shard: self.shard,
            redacted: true,
            cutoff: self.cutoff,
            // Whether each was met, the exit code tells as well.
            gates: (self.gates.into_iter())
                .map(|it| GateRecord {
                    value: None,
                    worst_case: None,
                    doubt: None,
                    ..it
                })
                .collect(),
            violations: kinds.into_iter().map(bare).collect(),
            notes: Vec::new(),
            suites: self.suites.into_iter().map(redacted).collect(),
            timing: Timing {
                confinement: self.timing.confinement,
                ..Timing::default()
            },
        }
    }
}

/// Counts and tables are exact, so only the fractions stay.
fn fractions(mut metrics: Metrics) -> Metrics {
    // Each further figure would carry further bits, so a detector's finer ones stay out.
    if metrics
        .0
        .shift_remove("strict_false_positive_rate")
        .is_some()
    {
        metrics
            .0
            .retain(|name, _| !["recall", "precision"].contains(&name.as_str()));
    }
    for name in ["unchanged_recall", "unchanged_false_positive_rate"] {
        metrics.0.shift_remove(name);
    }
    metrics.0.shift_remove(OperatingPoint::METRIC);
    let fractions = (metrics.0.into_iter())
        .filter(|(_, value)| value.is_f64() || value.is_null())
        .map(|(name, value)| (name, value.as_f64().map(round).into()));
    Metrics(fractions.collect())
}

fn redact_suite(suite: SuiteResult) -> SuiteResult {
    SuiteResult {
        corpus_sha256: suite.corpus_sha256,
        public: suite.public,
        cheap_score: suite.cheap_score,
        selected: suite.selected,
        metrics: fractions(suite.metrics),
        guard: suite.guard.map(|effect| GuardEffect {
            unguarded: fractions(effect.unguarded),
            ..GuardEffect::default()
        }),
        range: suite.range.map(round_interval),
        interval: suite.interval.map(round_interval),
        breakdown: suite.breakdown.into_iter().map(round_slice).collect(),
        variants: suite.variants.into_iter().map(round_slice).collect(),
        memorisation: suite.memorisation.map(|check| Memorisation {
            original: round(check.original),
            variants: round(check.variants),
            gap: round(check.gap),
            p_value: round(check.p_value),
            suspected: check.suspected,
        }),
        ..SuiteResult::default()
    }
}

fn round(score: f64) -> f64 {
    (score * 100.0).round() / 100.0
}

fn round_interval(interval: Interval) -> Interval {
    Interval {
        low: round(interval.low),
        high: round(interval.high),
    }
}

fn round_slice(slice: Slice) -> Slice {
    Slice {
        name: slice.name,
        score: slice.score.map(round),
        interval: slice.interval.map(round_interval),
        passed: None,
        total: slice.total,
    }
}
