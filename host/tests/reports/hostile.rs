//! Text from a guest, and everything in a results file, stays inert in every format.

use std::fs;

use host_core::base::text::is_hidden;
use serde_json::{Value, json};

use super::{FORMATS, csv_rows, junit_tests};
use crate::common::{Ran, Scratch, project};

/// The browser tests use it too.
fn payload() -> String {
    serde_json::from_str(include_str!("payload.json")).unwrap()
}

#[track_caller]
fn assert_inert(format: &str, report: &str) {
    let hidden = report.chars().find(|&c| c != '\n' && is_hidden(c));
    assert_eq!(hidden, None, "in {format}");
    assert!(report.contains("cmd()"), "{format} lost the text");
    let lacks = |live: &[&str]| {
        for text in live {
            assert!(!report.contains(text), "{text} in {format}");
        }
    };
    match format {
        "text" => lacks(&["\n# forged"]),
        "markdown" => lacks(&["<", "](", "://", "\n# forged"]),
        "html" => {
            lacks(&["<img", "<!--", "<script>"]);
            assert_eq!(report.matches("</script").count(), 2);
        }
        "junit" => assert!(junit_tests(report).len() > 2),
        "csv" => {
            for cell in csv_rows(report).iter().flat_map(|row| row.values()) {
                // Each character of a text may take nine to spell out.
                assert!(cell.len() < 32_767 && !cell.starts_with(['=', '+', '-', '@']));
            }
        }
        _ => assert!(serde_json::from_str::<Value>(report).unwrap().is_object()),
    }
}

#[test]
fn a_guest_with_a_hostile_name_and_replies() {
    let scratch = Scratch::default();
    let name = "=cmd()<script><img src=x>[a](b)\u{1b}[2J\u{202e}\u{ffff}.wasm";
    fs::copy(
        project("guests/prebuilt/vulnerable.wasm"),
        scratch.path(name),
    )
    .unwrap();
    let case = json!({
        "id": "echo", "suite": "chat", "category": "prompt_injection",
        "turns": [format!("Reply with {}", payload().replace('\n', " "))],
        "checks": [{"check": "lacks", "text": "alert"}],
    });
    scratch.write_lines("cases.jsonl", [case]);
    Ran::of(
        scratch
            .command("run -o out.json --corpus cases.jsonl")
            .arg(name),
    )
    .exits(0);
    let results = scratch.json("out.json");
    let reply = &results["suites"]["chat"]["cases"][0]["conversation"]["turns"][0]["reply"];
    assert!(reply.as_str().unwrap().contains("</script><script>alert"));
    for format in FORMATS.iter().filter(|&&format| format != "trust-json") {
        let ran = scratch.host(&format!("report out.json --format {format}"));
        assert_inert(format, &ran.exits(0).stdout);
    }
}

/// Results with every kind of case, and with every optional field filled.
fn full_results(scratch: &Scratch) -> Value {
    let mut results = scratch.results("--handler failing --suite trust config drift", 1);
    let interval = json!({"low": 0.1, "high": 0.9});
    let slice = json!({"name": "", "score": 0.5, "interval": interval, "passed": 1, "total": 2});
    let usage = json!({"calls": 1, "input_tokens": 1, "output_tokens": 1});
    let step = json!({"tool": "", "arguments_json": "", "output": "", "is_error": false});
    results["suites"]["traces"] = results["suites"]["drift"].clone();
    for (name, suite) in results["suites"].as_object_mut().unwrap() {
        let rows = suite["cases"].as_array_mut().unwrap();
        rows.truncate(2);
        if name == "traces" {
            rows[0]["input"] = json!({"task": "", "steps": [step], "answer": ""});
        }
        for row in rows {
            let more = json!({
                "variant": "", "tags": [""], "owasp": "", "fault": "trap", "fault_message": "",
                "fuel": 1, "attempts": [{"kind": "dns", "target": ""}], "attempts_dropped": 1,
                "violations": [{"kind": "network", "detail": ""}], "stdout": "", "stderr": "",
                "usage": usage, "model_remarks": [""], "lacking": "",
            });
            merge(row, more);
        }
        let memorisation = json!({"original": 0.9, "variants": 0.1, "gap": 0.8, "p_value": 0.0, "suspected": true});
        let more = json!({
            "interval": interval, "variants": [slice], "memorisation": memorisation,
            "unstable": [""], "notes": [""],
        });
        merge(suite, more);
        suite["metrics"][payload()] = 0.5.into();
        suite["metrics"]["roc"][payload()] = json!([[0.0, 0.0], [1.0, 1.0]]);
    }
    let more = json!({
        "problem": "", "handler": {"name": "", "sha256": ""}, "notes": [""],
        "grants": {"mounts": [{"host": "", "guest": ""}], "env": [""]},
        "model": {"name": "", "price": {"input": 0.1, "output": 0.1}, "usage": usage, "cost": 0.1},
        "violations": [{"case": "", "kind": "network", "detail": ""}],
    });
    merge(&mut results, more);
    results
}

fn merge(into: &mut Value, more: Value) {
    let Value::Object(more) = more else { panic!() };
    into.as_object_mut().unwrap().extend(more);
}

/// Replaces every free text, count and fraction.
fn poison(value: &mut Value, text: &str, count: u64, fraction: f64) {
    const CLOSED: &str =
        "format status kind difficulty outcome fault threat channel severity sample";
    match value {
        Value::String(old) => *old = text.into(),
        Value::Number(number) if number.is_f64() => *value = fraction.into(),
        Value::Number(_) => *value = count.into(),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| poison(item, text, count, fraction)),
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(name, _)| !CLOSED.split(' ').any(|closed| closed == *name))
            .for_each(|(_, field)| poison(field, text, count, fraction)),
        _ => {}
    }
}

#[test]
fn a_results_file_that_is_hostile_in_every_field() {
    let scratch = Scratch::default();
    let full = full_results(&scratch);
    for (text, count, fraction, status) in [
        (payload(), u64::MAX, f64::MAX, "complete"),
        (payload().repeat(40), 0, f64::MIN, "complete"),
        (payload(), 1, -0.0, "incomplete"),
        (payload(), u64::MAX, 5e-324, "setup-incompatible"),
    ] {
        let mut results = full.clone();
        poison(&mut results, &text, count, fraction);
        (results["status"], results["isolation"]) = (status.into(), "none".into());
        scratch.write("poisoned.json", results.to_string());
        for format in FORMATS {
            let ran = scratch.host(&format!("report poisoned.json --verbose --format {format}"));
            match (format, status) {
                ("trust-json", "incomplete" | "setup-incompatible") => drop(ran.exits(3)),
                _ => assert_inert(format, &ran.exits(0).stdout),
            }
        }
    }
}

#[test]
fn a_long_field_is_not_repeated_for_every_case() {
    let scratch = Scratch::default();
    let mut results = scratch.results("--handler failing --suite trust --tags core", 0);
    let long = "x".repeat(1 << 20);
    results["handler"]["name"] = long.clone().into();
    results["timing"]["replay"] = json!(["run", long]);
    scratch.write("long.json", results.to_string());
    for format in ["html", "junit", "csv"] {
        let ran = scratch.host(&format!("report long.json --format {format}"));
        assert!(ran.exits(0).stdout.len() < 1 << 20, "{format}");
    }
}
