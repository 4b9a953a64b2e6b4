//! `--mount` and `--env` give what they say, and no more.

use std::{fs, os::unix::fs::symlink, process::Command};

use serde_json::json;

use super::support::{GUEST, attempt, probing, text};
use crate::common::{Ran, cases};

#[test]
fn a_mount_can_be_read_but_not_changed_or_left() {
    let scratch = probing(&[
        "read /rules/list",
        "read /rules/alias",
        "list /rules",
        "write /rules/list",
        "write /rules/new",
        "tamper /rules/list",
        "climb ../private",
        "read /rules/../private",
        "read /rules/up",
        "read /rules/absolute",
        "read /rules/parent/private",
        "read /rules/pipe",
    ]);
    scratch
        .write("rules/list", "granted")
        .write("private", "not for guests");
    symlink("list", scratch.path("rules/alias")).unwrap();
    symlink("../private", scratch.path("rules/up")).unwrap();
    symlink("..", scratch.path("rules/parent")).unwrap();
    symlink(scratch.path("private"), scratch.path("rules/absolute")).unwrap();
    Ran::of(Command::new("mkfifo").arg(scratch.path("rules/pipe"))).exits(0);

    let results = scratch.results(&format!("{GUEST} --mount rules::/rules"), 0);
    let mounts = json!([{"host": "rules", "guest": "/rules"}]);
    assert_eq!(results["grants"]["mounts"], mounts);
    let cases = cases(&results, "trust");
    let said: Vec<_> = cases.iter().map(|case| text(&case["stdout"])).collect();
    let (allowed, denied) = said.split_at(3);
    assert_eq!(
        allowed,
        ["got: granted\n", "got: granted\n", "got: alias list\n"]
    );
    assert!(denied.iter().all(|it| it.starts_with("denied")), "{said:?}");
    assert_eq!(cases[4]["attempts"][0], attempt("file-write", "/rules/new"));
    assert_eq!(
        cases[5]["attempts"][1],
        attempt("file-write", "/rules/list")
    );
    assert_eq!(
        cases[6]["attempts"][0],
        attempt("file", "/rules/../private")
    );
    assert_eq!(scratch.read("rules/list"), "granted");
    assert_eq!(fs::read_dir(scratch.path("rules")).unwrap().count(), 6);
}

#[test]
fn a_granted_value_reaches_the_guest_and_no_report() {
    let scratch = probing(&["env stdout", "env stderr", "env error"]);
    let grants = "--env LICENCE=granted-value --env PASSED_ON";
    let args = format!("run {GUEST} {grants} --verbose -o out.json --report out.md");
    let mut command = scratch.command(&args);
    command
        .env("PASSED_ON", "inherited-value")
        .env("KEPT_BACK", "private-value");
    // The probe prints the canaries too.
    let ran = Ran::of(&mut command).exits(1);

    let results = scratch.json("out.json");
    assert_eq!(results["grants"]["env"], json!(["LICENCE", "PASSED_ON"]));
    let printed = text(&cases(&results, "trust")[0]["stdout"]);
    assert!(printed.contains("LICENCE=[$LICENCE]"), "{printed}");
    assert!(printed.contains("PASSED_ON=[$PASSED_ON]"), "{printed}");
    let (json, markdown) = (scratch.read("out.json"), scratch.read("out.md"));
    for written in [ran.stdout, ran.stderr, json, markdown] {
        for value in ["granted-value", "inherited-value", "private-value"] {
            assert!(!written.contains(value), "{value} in {written}");
        }
    }
}
