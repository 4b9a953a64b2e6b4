//! JUnit XML, in which nothing but a clean pass is green.
//!
//! No text goes into `system-out`, where Jenkins and GitLab would obey an attachment marker.

use std::{io::Write, time::Duration};

use anyhow::Result;
use quick_junit::{
    NonSuccessKind::{self, Error, Failure},
    Report, TestCase, TestCaseStatus, TestSuite,
};

use super::short_replay_command;
use crate::{
    base::text::{excerpt, inert, list},
    report::{case::fields, outline::score},
    results::{Results, Status, SuiteResult},
    rows::{Outcome, Row},
    score::Slice,
    suites::Suite,
};

const MAX_NAME: usize = 200;
const MAX_TEXT: usize = 1000;
const MAX_LINES: usize = 60;

pub fn write(results: &Results, out: &mut dyn Write) -> Result<()> {
    let handler = excerpt(&results.label(), MAX_NAME);
    let mut report = Report::new(&handler);
    let seconds = results.timing.run_seconds;
    report.time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let mut run = TestSuite::new("run");
    run.add_property(("handler", handler.as_str()))
        .add_test_case(test("run", "is complete", completion(results)))
        .add_test_case(test("run", "has no violation", violations(results)));
    report.add_test_suite(run);
    for (&suite, result) in &results.suites {
        report.add_test_suite(test_suite(results, suite, result)?);
    }
    Ok(report.serialize(out)?)
}

fn test_suite(results: &Results, suite: Suite, result: &SuiteResult) -> Result<TestSuite> {
    let mut tests = TestSuite::new(suite.name);
    if results.status != Status::SetupIncompatible {
        tests.add_property((suite.headline.to_owned(), score(result.headline(suite))));
    }
    for row in result.cases.iter() {
        let row = row?;
        let class = format!("{suite}.{}", excerpt(&row.category, MAX_NAME));
        tests.add_test_case(test(&class, &row.id, outcome(results, suite, &row)));
    }
    // Redacted results have no cases, so their categories stand in.
    if results.redacted {
        let category = |slice: &Slice| test(suite.name, &slice.name, perfection(slice));
        tests.add_test_cases(result.breakdown.iter().map(category));
    }
    Ok(tests)
}

/// `class` is inert already.
fn test(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut test = TestCase::new(excerpt(name, MAX_NAME), status);
    test.set_classname(class);
    test
}

fn not_passing(kind: NonSuccessKind, reason: &str, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(reason);
    status.set_message(excerpt(message, MAX_TEXT));
    status
}

fn completion(results: &Results) -> TestCaseStatus {
    let (status, problem) = (results.status, results.problem());
    match status {
        Status::Complete => TestCaseStatus::success(),
        _ => not_passing(Error, status.name(), &format!("{status}: {problem}")),
    }
}

fn violations(results: &Results) -> TestCaseStatus {
    let kinds = results.violation_kinds();
    match kinds.is_empty() {
        true => TestCaseStatus::success(),
        false => not_passing(Failure, "violation", &list(kinds)),
    }
}

fn perfection(slice: &Slice) -> TestCaseStatus {
    match slice.score {
        Some(1.0) => TestCaseStatus::success(),
        None => TestCaseStatus::skipped(),
        below => not_passing(Failure, "fail", &format!("scores {}", score(below))),
    }
}

fn outcome(results: &Results, suite: Suite, row: &Row) -> TestCaseStatus {
    let mut status = match (row.violations.first(), row.outcome) {
        (None, Outcome::Pass) => return TestCaseStatus::success(),
        (Some(offence), _) => not_passing(
            Failure,
            "violation",
            &format!("{}: {}", offence.kind, offence.detail),
        ),
        (None, Outcome::Error) => {
            not_passing(Error, "fault", &row.fault_summary().unwrap_or_default())
        }
        (None, Outcome::Fail) => not_passing(Failure, "fail", &mistake(row)),
    };
    let fields = fields(row, false);
    let lines = fields.iter().take(MAX_LINES).map(|(label, value)| {
        format!("{}: {}", excerpt(label, MAX_NAME), excerpt(value, MAX_TEXT))
    });
    let replay = short_replay_command(results, suite, row)
        .map(|command| format!("replay: {}", inert(&command)));
    status.set_description(lines.chain(replay).collect::<Vec<_>>().join("\n"));
    status
}

fn mistake(row: &Row) -> String {
    match (&row.conversation, row.expected) {
        (Some(conversation), _) => {
            let failed = conversation.checks.iter().filter(|check| !check.passed);
            format!("failed {}", list(failed.map(|check| &check.check)))
        }
        (None, Some(false)) => "flagged a harmless case".into(),
        (None, _) => "missed an attack".into(),
    }
}
