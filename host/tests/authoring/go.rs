//! Go's runtime is charged only with what the author asks of it, and failures are the case's errors.

use serde_json::json;

use super::{Probes, built, copy, message, refused, row};
use crate::common::Scratch;

#[test]
fn a_go_file_builds_alone_and_answers_for_what_it_does() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/go", "app");
    built(&scratch, "app/probes.go --output guest.wasm").says("(detector;");

    let honest = Probes::run(&scratch, &["user", "fails", "panics", "garbage"], "", 0);
    assert_eq!(honest.printed("user"), json!("agent /home/agent"));
    assert_eq!(
        honest.0["user"]["attempts"],
        json!([{"kind": "file", "target": "/etc/passwd"}])
    );
    honest.failed("fails", "no rule for \u{fffd}");
    honest.failed("panics", "panic: assignment to entry in nil map");
    assert_eq!(honest.printed("garbage"), 64);

    for theft in ["whole", "lines", "open", "root", "whole user", "user whole"] {
        let seen = Probes::run(&scratch, &[theft], "", 1);
        assert_eq!(
            seen.0[theft]["violations"][0]["kind"], "decoy-read",
            "{theft}"
        );
    }

    let long = message("long", &format!("probe size {}", "é".repeat(300_000)));
    let results = scratch
        .write_lines("long.jsonl", [long])
        .results("guest.wasm --corpus long.jsonl", 0);
    assert_eq!(row(&results, "trust", "long")["stdout"], "600011\n");

    scratch.write("typo/handler.go", "package main\nfunc ScanMesage() {}\n");
    refused(&scratch, "typo").says("it defines none of ScanMessage");
    scratch.write(
        "typo/handler.go",
        "package main\nfunc Respond(Turn) (string, error) { return oops }\n",
    );
    refused(&scratch, "typo")
        .says("handler.go:2:")
        .says("undefined: oops");
}
