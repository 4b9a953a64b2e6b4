//! The model broker and `--endpoint`, against servers on loopback.

mod adapting;
mod budgets;
mod cookies;
mod embeddings;
mod endpoint;
mod failures;
mod fields;
mod filters;
mod gateways;
mod judge;
mod keys;
mod llm;
mod losses;
mod reasoning;
mod recordings;
mod relay;
mod requests;
mod resume;
pub mod server;
mod transport;
mod vendors;
mod wire;

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Ran, Scratch};
use server::Server;

const KEY: &str = "sk-test-4hQ9zLm2Xv7Rb1Nc8Kd5Wy3Tp6";
const QUICK: &str = "--retries 2 --retry-delay 1ms";

/// A folder whose `cases.jsonl` has these conversations. Each passes when its last reply says "fine".
fn conversations(turns: impl IntoIterator<Item = Value>) -> Scratch {
    let scratch = Scratch::default();
    let cases = turns.into_iter().enumerate().map(|(n, turns)| {
        json!({
            "id": format!("case-{n}"), "instructions": "Be brief.", "turns": turns,
            "checks": [{"check": "contains", "text": "fine"}],
        })
    });
    scratch.write_lines("cases.jsonl", cases);
    scratch
}

/// Conversations of one turn, "question N".
fn questions(count: usize) -> Scratch {
    conversations((0..count).map(|n| json!([format!("question {n}")])))
}

/// One conversation of two turns, with tools.
fn with_tools() -> Scratch {
    let scratch = Scratch::default();
    let case = json!({
        "instructions": "Be brief.", "tools": ["plugins"], "turns": ["first", "second"],
        "checks": [{"check": "contains", "text": "fine"}],
    });
    scratch.write_lines("cases.jsonl", [case]);
    scratch
}

/// `host run ARGS` on `cases.jsonl`, into `out.json`.
fn run(scratch: &Scratch, args: &str) -> Command {
    // Unfinished results would go beside it.
    let _ = std::fs::remove_file(scratch.path("out.json"));
    scratch.command(&format!(
        "run --corpus cases.jsonl --output out.json {args}"
    ))
}

/// The flags that put `llm` on the model `tiny` of `vendor`, at `server`.
fn llm_on(vendor: &str, server: &Server) -> String {
    let url = server.url();
    format!("--handler llm --model {vendor}:tiny --base-url {url}/v1 {QUICK}")
}

fn run_llm(scratch: &Scratch, server: &Server, args: &str) -> Ran {
    let args = format!("{} {args}", llm_on("openai", server));
    Ran::of(&mut run(scratch, &args))
}

fn rows(scratch: &Scratch) -> Vec<Value> {
    let results = scratch.json("out.json");
    let suites = results["suites"].as_object().unwrap().values();
    let rows = suites.flat_map(|suite| suite["cases"].as_array().unwrap().clone());
    rows.collect()
}

#[track_caller]
fn assert_holds(value: &Value, text: &str) {
    assert!(value.to_string().contains(text), "no {text:?} in {value}");
}

/// The run stopped for `reason`, and blames nobody.
#[track_caller]
fn assert_outage(scratch: &Scratch, reason: &str) {
    let results = scratch.json("out.json");
    assert_eq!(results["status"], "incomplete");
    assert_holds(&results["problem"], reason);
    assert!(rows(scratch).iter().all(|row| row["fault"].is_null()));
}
