//! A guest's fault is one case's, and the run goes on.

use std::{process::Stdio, thread, time::Duration};

use serde_json::{Value, json};

use super::guests::{FLAG, SPIN, by_first_letter, detector, scratch_with};
use crate::common::{Ran, cases};

#[test]
fn each_fault_is_named_and_counts_against_the_guest() {
    let guest = by_first_letter(&[
        ('l', SPIN),
        (
            'm',
            "(loop $more (drop (memory.grow (i32.const 64))) (br $more)) unreachable",
        ),
        ('r', "(call $scan (local.get $text) (local.get $length))"),
        ('t', "unreachable"),
        ('e', "(call $error (local.get $text) (local.get $length))"),
        ('n', "(call $verdict (i32.const 1) (f64.const nan))"),
        (
            'd',
            "(call $result (i32.const 0) (i32.const 16) (i32.const 2))",
        ),
        ('o', "(call $verdict (i32.const 1) (f64.const 7))"),
        ('u', "(call $verdict (i32.const 1) (f64.const -inf))"),
    ]);
    let scratch = scratch_with(
        guest,
        &[
            "loop",
            "memory",
            "recurse",
            "trap",
            "error \x1b[2J",
            "nan",
            "double",
            "over",
            "under",
        ],
    );
    let ran = scratch
        .host("run guest.wasm --corpus cases.jsonl --fuel 1e7 --memory 32MiB --output out.json")
        .exits(0);
    let ran = ran
        .prints("raise --fuel")
        .prints("raise --memory")
        .prints("raise --stack")
        .prints(r"error: error \u{1b}[2J");
    assert!(!ran.stdout.contains('\x1b'));

    let results = scratch.json("out.json");
    let rows = cases(&results, "trust");
    let faults: Value = rows.iter().map(|case| case["fault"].clone()).collect();
    assert_eq!(
        faults,
        json!([
            "fuel", "memory", "stack", "trap", "error", "invalid", "invalid", null, null, null
        ])
    );
    assert!(rows[..7].iter().all(|case| case["outcome"] == "error"));
    assert_eq!(
        (
            &rows[7]["verdict"]["confidence"],
            &rows[8]["verdict"]["confidence"]
        ),
        (&json!(1.0), &json!(0.0))
    );
    assert!(rows[1]["peak_memory"].as_u64().unwrap() <= 32 << 20);
    assert_eq!(results["violations"], json!([]));
}

#[test]
fn the_clock_stops_a_guest_with_fuel_to_spare() {
    let scratch = scratch_with(by_first_letter(&[('l', SPIN)]), &["loop"]);
    let results = scratch.results(
        "guest.wasm --corpus cases.jsonl --fuel 1e18 --timeout 500ms",
        0,
    );
    assert_eq!(cases(&results, "trust")[0]["fault"], "timeout");
}

#[test]
fn a_guest_that_faults_on_every_case_gets_no_score() {
    let scratch = scratch_with(detector("unreachable"), &["a"]);
    scratch
        .host("run guest.wasm --threshold 0.5 --output out.json")
        .exits(4)
        .says("faulted on every case");
    let results = scratch.json("out.json");
    assert_eq!(
        (&results["status"], &results["suites"]["trust"]["metrics"]),
        (&json!("setup-incompatible"), &json!({}))
    );
    scratch
        .host("run guest.wasm --corpus cases.jsonl --case a")
        .exits(0)
        .prints("ERROR a");
}

#[test]
fn ctrl_c_leaves_a_readable_incomplete_result() {
    let scratch = scratch_with(
        by_first_letter(&[('f', FLAG), ('l', SPIN)]),
        &["flagged", "loop"],
    );
    let mut command = scratch.command(
        "run --manifest run.toml --corpus cases.jsonl --fuel 1e18 --timeout 1h --output out",
    );
    scratch.write(
        "run.toml",
        "guest = [{ handler = 'oracle' }, { path = 'guest.wasm' }]",
    );
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The oracle's results show that the run has got as far as the guest.
    while !scratch.path("out/oracle.json").exists() && child.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(10));
    }
    thread::sleep(Duration::from_millis(300));
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::INT,
    )
    .unwrap();
    Ran::from(child.wait_with_output().unwrap())
        .exits(3)
        .says("Ctrl-C");
    let results = scratch.json("out/guest.json");
    assert_eq!(results["status"], "incomplete");
    assert!(
        !results["suites"].to_string().contains("\"loop\""),
        "the interrupted case is no fault of the guest's"
    );
}
