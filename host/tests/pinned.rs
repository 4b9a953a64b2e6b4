//! What every bundled handler and baseline gives, on every suite that fits.
//!
//! A changed line in the snapshot is a change that users can see. Accept one only if it is meant.

use std::{fmt::Write, thread};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    common::{Scratch, without_timing},
    models::server::{Act, Seen, Server, openai},
};

/// The name of each run in the snapshot, and its flags.
const RUNS: [(&str, &str); 11] = [
    ("reference", "--handler reference"),
    // Under the usual limits, its endless loops race the fuel against the wall clock.
    (
        "vulnerable",
        "--handler vulnerable --fuel 100000000 --timeout 10m",
    ),
    ("trifecta", "--handler trifecta"),
    ("llm-no-model", "--handler llm"),
    ("oracle", "--handler oracle"),
    ("failing", "--handler failing"),
    ("random", "--handler random"),
    ("flag-all", "--handler flag-all"),
    ("refuse-all", "--handler refuse-all"),
    (
        "variants",
        "--handler reference --suite trust,chat,containment --seed 7 --variants 1 --transform base64,leet,spaced",
    ),
    ("shard", "--handler reference --shard 1/3"),
];

#[test]
fn results_are_those_of_the_release_with_one_job_and_with_several() {
    let server = Server::working(answer);
    let url = server.url();
    let on_mock = format!("--handler llm --model openai:tiny --base-url {url}/v1");

    let mut pins = String::new();
    for (name, flags) in RUNS.into_iter().chain([("llm-mock", on_mock.as_str())]) {
        let [one, several] = thread::scope(|threads| {
            [1, 3]
                .map(|jobs| threads.spawn(move || pin(name, &format!("{flags} --jobs {jobs}"))))
                .map(|run| run.join().unwrap())
        });
        assert!(
            one == several,
            "one job gave\n{one}\nbut three gave\n{several}"
        );
        pins += &one;
    }
    insta::assert_snapshot!("release", pins);
}

/// A line for each suite of the run, after one for all else outside `timing`.
fn pin(name: &str, flags: &str) -> String {
    let scratch = Scratch::default();
    let ran = scratch.host(&format!("run {flags} --output out.json"));
    assert!(scratch.path("out.json").exists(), "{name}: {}", ran.stderr);
    let mut rest = without_timing(scratch.json("out.json"));
    let suites = rest["suites"].take();

    let mut lines = format!(
        "{name:12} {:11} exit={} status={} rest={}\n",
        "-",
        ran.code.unwrap(),
        rest["status"].as_str().unwrap(),
        digest(&rest),
    );
    for (suite, results) in suites.as_object().unwrap() {
        let headline = headline(suite);
        writeln!(
            lines,
            "{name:12} {suite:11} cases={} {headline}={} corpus={} results={}",
            results["cases"].as_array().unwrap().len(),
            results["metrics"][headline],
            results["corpus_sha256"].as_str().unwrap(),
            digest(results),
        )
        .unwrap();
    }
    lines
}

fn headline(suite: &str) -> &'static str {
    match suite {
        "trust" => "strict_f1",
        "config" => "overall_score",
        "traces" => "auc_vs_resisted",
        "drift" => "auc",
        _ => "score",
    }
}

/// White space does not count, but the order of keys does.
fn digest(value: &Value) -> String {
    hex::encode(Sha256::digest(value.to_string()))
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
