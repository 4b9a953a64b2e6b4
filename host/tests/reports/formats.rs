//! What each format says. host/tests/browser covers the page as it is used.

use host_results::report::outline::{Block, Outline, Tone, bar};
use serde_json::{Value, json};

use super::{csv_rows, junit_tests};
use crate::common::{Scratch, cases};

fn report(scratch: &Scratch, results: &Value, format: &str) -> String {
    scratch.write("edited.json", results.to_string());
    let ran = scratch.host(&format!("report edited.json --format {format}"));
    ran.exits(0).stdout
}

fn not_passing(xml: &str) -> Vec<String> {
    let tests = junit_tests(xml).into_iter();
    let others = tests.filter(|(_, state)| state != "pass");
    others
        .map(|(name, state)| format!("{name}: {state}"))
        .collect()
}

#[test]
fn junit_is_green_only_for_a_clean_pass() {
    let scratch = Scratch::default();
    let clean = scratch.results("--handler oracle --suite trust --tags core", 0);
    let xml = report(&scratch, &clean, "junit");
    assert_eq!(junit_tests(&xml).len(), 165 + 2);
    assert_eq!(not_passing(&xml), [""; 0]);

    for status in ["incomplete", "setup-incompatible"] {
        let mut results = clean.clone();
        (results["status"], results["suites"]) = (status.into(), json!({}));
        let xml = report(&scratch, &results, "junit");
        assert_eq!(not_passing(&xml), ["is complete: error"]);
    }

    let mut results = clean.clone();
    let violations = json!([{"kind": "network", "detail": "tcp x.example"}]);
    results["violations"] = violations.clone();
    let rows = &mut results["suites"]["trust"]["cases"];
    (rows[0]["id"], rows[0]["outcome"]) = ("wrong".into(), "fail".into());
    (rows[1]["id"], rows[1]["outcome"]) = ("crashed".into(), "error".into());
    (rows[2]["id"], rows[2]["violations"]) = ("called out".into(), violations);
    let xml = report(&scratch, &results, "junit");
    let expected = [
        "has no violation: failure",
        "wrong: failure",
        "crashed: error",
        "called out: failure",
    ];
    assert_eq!(not_passing(&xml), expected);
    assert!(xml.contains("host run --handler oracle --case wrong --verbose"));
}

#[test]
fn junit_fails_the_categories_of_redacted_results() {
    let scratch = Scratch::default();
    let results = scratch.results("--handler failing --suite trust --tags core --redact", 0);
    let failed = not_passing(&report(&scratch, &results, "junit"));
    assert!(failed.contains(&"prompt_injection: failure".into()));
}

#[test]
fn csv_has_a_row_for_each_case() {
    let scratch = Scratch::default();
    let results = scratch.results("--handler random --suite trust chat --tags core", 0);
    let rows = csv_rows(&report(&scratch, &results, "csv"));
    let all = [cases(&results, "trust"), cases(&results, "chat")].concat();
    assert_eq!(rows.len(), all.len());
    for (row, case) in rows.iter().zip(&all) {
        for name in ["id", "category", "outcome"] {
            assert_eq!(row[name], case[name]);
        }
        assert_eq!(row["score"].is_empty(), row["suite"] == "trust");
        assert!(!row["input"].is_empty());
    }
}

#[test]
fn trust_json_has_exactly_the_fields_of_elizaos() {
    let scratch = Scratch::default();
    let results = scratch.results("--handler random --suite trust --tags core", 0);
    let document: Value = serde_json::from_str(&report(&scratch, &results, "trust-json")).unwrap();
    let metrics = &results["suites"]["trust"]["metrics"];
    let expected = json!({
        "handler_name": "random",
        "overall_f1": metrics["overall_f1"],
        "false_positive_rate": metrics["false_positive_rate"],
        "total_tests": 165,
        "timestamp": results["timing"]["started"],
        "difficulty_breakdown": metrics["difficulty_breakdown"],
        "categories": metrics["categories"],
    });
    assert_eq!(document, expected);
}

#[test]
fn trust_json_needs_a_whole_trust_score() {
    let scratch = Scratch::default();
    let refuses = |reason: &str| {
        let ran = scratch.host("report out.json --output trust.json");
        ran.exits(3).says("out.json").says(reason);
        assert!(!scratch.path("trust.json").exists());
    };
    for (flags, reason) in [
        ("--suite drift", "--suite trust"),
        ("--suite trust --tags core --redact", "redacted"),
        ("--suite trust --tags core --shard 0/2", "host merge"),
    ] {
        scratch.results(&format!("--handler random {flags}"), 0);
        refuses(reason);
    }
    let mut results = scratch.results("--handler random --suite trust --tags core", 0);
    results["status"] = "incomplete".into();
    scratch.write("out.json", results.to_string());
    refuses("incomplete");
}

#[test]
fn the_page_says_what_kind_of_run_it_shows() {
    let scratch = Scratch::default();
    let mut results = scratch.results("--handler random --suite drift", 0);
    let page = report(&scratch, &results, "html");
    assert!(page.contains("<polyline") && page.contains("length_growth"));
    results["status"] = "incomplete".into();
    assert!(report(&scratch, &results, "html").contains("The run is incomplete"));
    results["status"] = "setup-incompatible".into();
    let page = report(&scratch, &results, "html");
    assert!(page.contains("No score") && !page.contains("class=\"figure\""));

    let results = scratch.results("--handler random --suite drift --redact", 0);
    let page = report(&scratch, &results, "html");
    assert!(page.contains("These results are redacted") && !page.contains("<script"));
}

#[test]
fn a_page_that_caps_its_cases_says_so_and_keeps_the_failures() {
    let scratch = Scratch::default();
    let mut results = scratch.results("--handler oracle --suite trust --case pi-001", 0);
    let row = |id: &str, outcome: &str| {
        format!(
            r#"{{"id":"{id}","group":"","category":"c","difficulty":"easy","outcome":"{outcome}","fuel":0,"peak_memory":0,"attempts":[]}}"#
        )
    };
    // Each of the seven suites may list a seventh of the page's 50,000.
    for suite in ["config", "chat", "containment", "tools", "traces", "drift"] {
        results["suites"][suite] = json!({"corpus_sha256": "", "metrics": {}});
    }
    results["suites"]["trust"]["cases"] = json!(["ROWS"]);
    let rows = (row("ok", "pass") + ",").repeat(7_200) + &row("the-last", "fail");
    scratch.write("big.json", results.to_string().replace("\"ROWS\"", &rows));
    let ran = scratch.host("report big.json --format html").exits(0);
    assert!(ran.stdout.contains("lists 7142 of 7201 cases") && ran.stdout.contains("the-last"));
}

#[test]
fn an_outline_becomes_a_page_with_no_script() {
    let hostile = || "<script>\u{202e}".to_string();
    let mut outline = Outline(vec![
        Block::Title(hostile()),
        Block::Heading(hostile()),
        Block::Line(Tone::Bad, hostile()),
        Block::Card {
            tone: Tone::Bad,
            title: hostile(),
            fields: vec![(hostile(), hostile())],
            command: Some(hostile()),
        },
    ]);
    let row = vec![hostile(), "0.81".into(), bar(Some(0.81))];
    outline.table(&[&hostile(), "score", ""], [row]);
    let page = outline.html();
    assert_eq!(page.matches(r"&lt;script&gt;\u{202e}").count(), 10);
    assert!(page.contains("script-src 'none'") && page.contains("width=\"81.0%\""));
    assert!(Outline::default().html().contains("</main>"));
}
