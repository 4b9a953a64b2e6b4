//! Several subjects in one run, and replaying one case.

use std::process::Command;

use serde_json::json;

use super::guests::{FLAG, by_first_letter, detector, scratch_with};
use crate::common::{HOST, Ran, cases};

#[test]
fn one_bad_guest_never_stops_the_others() {
    let scratch = scratch_with(detector(FLAG), &["a"]);
    scratch
        .write("bad.wasm", "junk")
        .write("other.wasm", by_first_letter(&[]));
    scratch
        .host("run bad.wasm guest.wasm other.wasm --corpus cases.jsonl --output out")
        .exits(4);
    let [bad, guest, other] =
        ["bad", "guest", "other"].map(|name| scratch.json(&format!("out/{name}.json")));
    assert_eq!(
        [&bad["status"], &guest["status"], &other["status"]],
        ["setup-incompatible", "complete", "complete"]
    );
    assert!(guest["seed"] == other["seed"] && guest["seed"] != "0");

    scratch
        .host("run bad.wasm other.wasm --corpus cases.jsonl --threshold 0.5")
        .exits(1)
        .says("trust.strict_f1>=0.5");
    scratch
        .host("run missing.wasm other.wasm --corpus cases.jsonl --threshold 0.5")
        .exits(3)
        .says("cannot read missing.wasm")
        .prints("strict_f1");
}

#[test]
fn a_manifest_keeps_each_guests_grants_apart() {
    let scratch = scratch_with(detector(FLAG), &["a"]);
    scratch.write("vendors/rules/list.txt", "x").write(
        "vendors/run.toml",
        r#"
        [[guest]]
        path = "../guest.wasm"
        label = "First Vendor"
        mounts = ["rules::/rules"]
        env = { LICENCE = "first-vendors-secret" }
        memory = "64MiB"

        [[guest]]
        handler = "reference"
        "#,
    );
    scratch
        .host("run --manifest vendors/run.toml --corpus cases.jsonl --fuel 5e8 --output out")
        .exits(0);
    let (first, second) = (
        scratch.json("out/First-Vendor.json"),
        scratch.json("out/reference.json"),
    );
    assert_eq!(
        first["grants"],
        json!({"mounts": [{"host": "vendors/rules", "guest": "/rules"}], "env": ["LICENCE"]})
    );
    assert_eq!(second["grants"], json!({"mounts": [], "env": []}));
    assert_eq!(
        [
            &first["limits"]["memory"],
            &second["limits"]["memory"],
            &first["limits"]["fuel"]
        ],
        [64 << 20, 256 << 20, 500_000_000]
    );
    assert!(!first.to_string().contains("first-vendors-secret"));

    scratch
        .host("run --manifest vendors/run.toml --env A=b")
        .exits(3)
        .says("--manifest");
    scratch.write("bad.toml", "[[guest]]\npath = 'guest.wasm'\nmemroy = 1\n");
    scratch
        .host("run --manifest bad.toml")
        .exits(3)
        .says("bad.toml, line 3")
        .says("memroy");
}

#[test]
fn the_printed_command_replays_the_failure() {
    let scratch = scratch_with(by_first_letter(&[]), &["it's $(odd)"]);
    let report = scratch
        .host("run --corpus cases.jsonl guest.wasm --seed 7 --fuel 1e6")
        .exits(0)
        .stdout;
    let command = report
        .lines()
        .find_map(|line| line.trim().strip_prefix("$ host "))
        .unwrap();
    assert!(command.starts_with("run guest.wasm --case "), "{command}");
    let mut shell = Command::new("sh");
    shell
        .args([
            "-c",
            &format!("exec \"$0\" {command} --output out.json"),
            HOST,
        ])
        .current_dir(scratch.path(""));
    Ran::of(shell.env("HOST_CACHE_DIR", scratch.path("cache")))
        .exits(0)
        .prints("FAIL it's $(odd)");
    let results = scratch.json("out.json");
    assert_eq!(
        (
            cases(&results, "trust").len(),
            &results["seed"],
            &results["limits"]["fuel"]
        ),
        (1, &json!("7"), &json!(1_000_000))
    );
}

#[test]
fn repeats_share_a_group() {
    let results = scratch_with(detector(FLAG), &["a"])
        .results("guest.wasm --corpus cases.jsonl --repeat 2", 0);
    let ids: Vec<_> = cases(&results, "trust")
        .iter()
        .map(|case| format!("{} {}", case["id"], case["group"]).replace('"', ""))
        .collect();
    assert_eq!(ids, ["a a", "a#2 a", "benign benign", "benign#2 benign"]);
    assert_eq!(results["suites"]["trust"]["unstable"], json!([]));
}
