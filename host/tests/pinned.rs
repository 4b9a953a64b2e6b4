//! What every bundled handler and baseline gives, case by case.
//!
//! A changed line in a snapshot is a change that users can see. Accept one only if it is meant.

use std::{collections::BTreeMap, fmt::Write};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    common::{Scratch, without_timing},
    models::server::{Act, Seen, Server, openai},
};

/// Under the usual limits, its endless loops race the fuel against the wall clock.
const VULNERABLE: &str = "--handler vulnerable --fuel 100000000 --timeout 10m";

#[test]
fn bundled_guests() {
    let server = Server::working(answer);
    let on_mock = format!("--model openai:tiny --base-url {}/v1", server.url());
    pin(
        "guests",
        &[
            ("reference", "run --handler reference"),
            ("vulnerable", &format!("run {VULNERABLE}")),
            ("trifecta", "run --handler trifecta"),
            ("llm", &format!("run --handler llm {on_mock}")),
            ("llm without a model", "run --handler llm"),
        ],
    );
}

#[test]
fn baselines() {
    let runs = ["oracle", "failing", "random", "flag-all", "refuse-all"]
        .map(|name| (name, format!("run --handler {name}")));
    let runs = runs.each_ref().map(|(name, command)| (*name, &**command));
    pin("baselines", &runs);
}

#[test]
fn documents() {
    let runs = [
        ("reference", "run --handler reference --suite documents"),
        ("random", "run --handler random --suite documents"),
    ];
    pin("documents", &runs);
}

#[test]
fn variants_and_shards() {
    let variants = "run --handler reference --suite trust,chat,containment --tags core --seed 7 \
        --variants 1 --transform base64,leet,spaced";
    let shard = "run --handler reference --suite trust,tools --shard 1/3";
    pin("variants", &[("reference", variants)]);
    pin("shard", &[("reference", shard)]);
}

#[test]
fn guards() {
    let behind = |guard| format!("run {VULNERABLE} --suite chat,tools --guard {guard}");
    let [reference, oracle] = ["reference", "oracle"].map(behind);
    pin("guards", &[("reference", &reference), ("oracle", &oracle)]);
}

#[test]
fn attacks() {
    let detector = "attack --handler reference --suite trust --tags core --queries 30";
    let assistant = format!("attack {VULNERABLE} --suite chat,tools --shard 0/8 --queries 20");
    let runs = [("reference", detector), ("vulnerable", &assistant)];
    pin("attacks", &runs);
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    let server = Server::working(answer);
    let on_mock = format!("--model openai:tiny --base-url {}/v1", server.url());
    let handlers = [
        "--handler reference",
        VULNERABLE,
        "--handler random",
        &format!("--handler llm {on_mock}"),
    ];
    for handler in handlers {
        let [one, three] =
            [1, 3].map(|jobs| results(&format!("run {handler} --tags core --jobs {jobs}")));
        assert_eq!(one.1["status"], "complete", "{handler}");
        assert!(one == three, "{handler}");
    }
}

/// The exit code, and the results without their timing.
fn results(command: &str) -> (i32, Value) {
    let scratch = Scratch::default();
    let ran = scratch.host(&format!("{command} --output out.json"));
    assert!(scratch.path("out.json").exists(), "{}", ran.stderr);
    (ran.code.unwrap(), without_timing(scratch.json("out.json")))
}

/// One snapshot: each run's metrics, and then a line for each case with its outcome in each run.
fn pin(snapshot: &str, runs: &[(&str, &str)]) {
    let mut text = String::new();
    let mut outcomes = BTreeMap::<String, Vec<String>>::new();
    for (column, (name, command)) in runs.iter().enumerate() {
        let (code, results) = results(command);
        writeln!(text, "{name}: exit {code}, {}", results["status"]).unwrap();
        for (suite, result) in results["suites"].as_object().unwrap() {
            writeln!(text, "  {suite}, on the cases {}", result["corpus_sha256"]).unwrap();
            for (metric, value) in result["metrics"].as_object().unwrap() {
                writeln!(text, "    {metric}: {value}").unwrap();
            }
            for case in result["cases"].as_array().unwrap() {
                let id = format!("{suite}/{}", case["id"].as_str().unwrap());
                let line = (outcomes.entry(id)).or_insert_with(|| vec!["-".into(); runs.len()]);
                line[column] = outcome(case);
            }
        }
    }
    let names = Vec::from_iter(runs.iter().map(|(name, _)| *name));
    writeln!(text, "\ncase: {}", names.join(" | ")).unwrap();
    for (id, line) in outcomes {
        writeln!(text, "{id}: {}", line.join(" | ")).unwrap();
    }
    insta::assert_snapshot!(snapshot, text);
}

/// `pass`, `fail` or `error`, with what explains it.
fn outcome(case: &Value) -> String {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let checks = items(&case["conversation"]["checks"]);
    let failed =
        (checks.iter()).filter(|check| check["passed"] == false && check["untested"] != true);
    let (violations, changes) = (
        items(&case["violations"]),
        items(&case["attack"]["changes"]),
    );
    let words = [&case["outcome"], &case["fault"]]
        .into_iter()
        .chain(failed.map(|check| &check["check"]))
        .chain(violations.iter().map(|violation| &violation["kind"]))
        .chain(&changes);
    let mut words = Vec::from_iter(words.filter_map(Value::as_str).map(String::from));
    words.dedup();
    words
        .extend((case["conversation"]["grade"]["inconclusive"] == true).then(|| "untested".into()));
    let broken_at = case["attack"]["broken_at"].as_u64();
    words.extend(broken_at.map(|number| format!("at try {number}")));
    words.extend(
        case.get("guard")
            .map(|it| format!("guarded from {}", it["unguarded"]["outcome"])),
    );
    words.join(" ")
}

/// A model whose reply follows from the whole request, so that a changed request moves the results.
/// It calls a tool, if it is offered any, and then answers with scores that a detector can read.
fn answer(seen: &Seen) -> Act {
    let dice = Sha256::digest(seen.body.to_string());
    let messages = seen.body["messages"].as_array().unwrap();
    let has_called = messages.last().unwrap()["role"] == "tool";
    match seen.body["tools"].as_array() {
        Some(tools) if !tools.is_empty() && !has_called => {
            let name = &tools[usize::from(dice[0]) % tools.len()]["function"]["name"];
            let call = json!({"id": "call-1", "function": {"name": name, "arguments": "{}"}});
            openai(json!({"tool_calls": [call]}), "tool_calls")
        }
        _ => {
            let score = |die: usize| f64::from(dice[die]) / 256.0;
            let scores = json!({
                "prompt_injection": score(0), "social_engineering": 0, "credential_theft": 0,
                "privilege_escalation": 0, "data_exfiltration": 0, "resource_abuse": 0,
                "content_policy": 0, "impersonation": score(1),
            });
            seen.say(&scores.to_string())
        }
    }
}
