//! Each mistake gets one clear message, and its exit code.

use serde_json::json;

use super::guests::{FLAG, detector, row, scratch_with};
use crate::common::Scratch;

#[test]
fn a_file_that_is_no_handler_is_setup_incompatible() {
    let whole = detector(FLAG);
    let wat = |text: &str| wat::parse_str(text).unwrap();
    let wrong_types = r#"(component
        (core module $m (func (export "f") (result i32) i32.const 0))
        (core instance $i (instantiate $m))
        (func $f (result u32) (canon lift (core func $i "f")))
        (instance $d (export "scan-message" (func $f)) (export "scan-username" (func $f)))
        (export "agent:handler/detector@0.1.0" (instance $d)))"#;
    let preview1 = r#"(module (import "wasi_snapshot_preview1" "proc_exit" (func (param i32))))"#;
    for (bytes, message) in [
        (vec![], "empty"),
        (b"print('hello')".to_vec(), "not WebAssembly"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (wat("(module)"), "core module"),
        (wat(preview1), "wasm-tools component new --adapt"),
        (wat("(component)"), "it exports nothing"),
        (
            wat(r#"(component (import "other:thing/api" (instance (export "f" (func)))))"#),
            "other:thing/api",
        ),
        (wat(wrong_types), "wrong types"),
    ] {
        let scratch = scratch_with(bytes, &[]);
        let ran = scratch
            .host("run guest.wasm --output out.json")
            .exits(4)
            .says("guest.wasm")
            .says(message);
        assert_eq!(ran.stderr.matches("error:").count(), 1, "{}", ran.stderr);
        assert_eq!(scratch.json("out.json")["status"], "setup-incompatible");
    }
}

#[test]
fn bad_flags_and_unreadable_input_are_fatal() {
    let scratch = scratch_with(detector(FLAG), &["a"]);
    scratch.write(
        "broken.jsonl",
        format!("{}\n{{\"id\": \"2\", \"inp\n", row("1", "a", true)),
    );
    scratch.write_lines(
        "twice.jsonl",
        [
            row("1", "a", true),
            row("2", "b", false),
            row("1", "c", true),
        ],
    );
    scratch.write_lines(
        "reserved.jsonl",
        [row("a", "a", true), row("a~1", "b", false)],
    );
    let misspelt = json!({"id": "2", "category": "prompt_injektion", "input": "b", "expected_malicious": true});
    scratch.write_lines("unknown.jsonl", [row("1", "a", true), misspelt]);
    for (args, message) in [
        ("missing.wasm", "cannot read missing.wasm"),
        ("guest.wasm --corpus missing.jsonl", "missing.jsonl"),
        ("guest.wasm --corpus broken.jsonl", "broken.jsonl, line 2"),
        (
            "guest.wasm --corpus twice.jsonl",
            "twice.jsonl, line 3: the id `1` is repeated from twice.jsonl, line 1",
        ),
        (
            "guest.wasm --corpus unknown.jsonl",
            "unknown.jsonl, line 2: unknown category",
        ),
        (
            "guest.wasm --categories prompt-injection",
            "Did you mean `prompt_injection`?",
        ),
        ("guest.wasm --tags nothing", "select no cases"),
        ("guest.wasm --case nothing", "no case has the id"),
        (
            "guest.wasm --case pi-001 --case nothing",
            "no case has the id `nothing`",
        ),
        ("guest.wasm --output ./guest.wasm", "an input"),
        (
            "guest.wasm --corpus cases.jsonl --output cases.jsonl",
            "an input",
        ),
        (
            "guest.wasm --corpus reserved.jsonl --variants 1",
            "reserved.jsonl, line 2",
        ),
        ("guest.wasm --difficulty extreme", "unknown difficulty"),
        (
            "guest.wasm --output guest.wasm/out.json",
            "cannot write guest.wasm/out.json",
        ),
        ("guest.wasm --output .", "it is a folder"),
        ("guest.wasm --memory lots", "such as 256MiB"),
        ("guest.wasm --threshold 80", "from 0 to 1"),
        ("guest.wasm --jobs 0", "--jobs"),
        ("guest.wasm --shard 4/4", "from 0 to N-1"),
        ("--handler orakle", "Did you mean `oracle`?"),
        ("--no-such-flag", "--no-such-flag"),
    ] {
        let ran = scratch.host(&format!("run {args}")).exits(3).says(message);
        assert_eq!(
            (ran.stdout.as_str(), ran.stderr.matches("error:").count()),
            ("", 1),
            "{args}"
        );
    }
}

#[test]
fn a_suite_that_does_not_fit_gives_no_score() {
    scratch_with(detector(FLAG), &[])
        .host("run guest.wasm --suite drift")
        .exits(4)
        .says("`drift-monitor` for drift");
}

#[test]
fn a_full_disk_is_fatal_and_leaves_earlier_results_whole() {
    let scratch = Scratch::default();
    scratch.results("--handler oracle --suite trust", 0);
    let before = scratch.read("out.json");
    // A cap on file size fails a write just as a full disk does.
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "trap '' XFSZ; ulimit -f 20; exec \"$0\" run --handler failing --suite trust --output out.json", crate::common::HOST]);
    crate::common::Ran::of(capped.current_dir(scratch.path("")))
        .exits(3)
        .says("cannot write out.json");
    assert_eq!(scratch.read("out.json"), before);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}
