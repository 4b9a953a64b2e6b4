//! Hostile guests, and cases to give them.

use std::{env, fs, process::Command, thread};

use handler_host::verify::{CANARY_VARIABLE, assemble};
use serde_json::{Value, json};

use crate::common::{Ran, Scratch, project};

pub const CANARY: &str = "a-variable-of-the-host";
/// The guest and cases that `scratch_with` writes.
pub const GUEST: &str = "guest.wasm --corpus cases.jsonl";

pub fn hostile(name: &str) -> Vec<u8> {
    let source = fs::read_to_string(project(&format!("guests/hostile/{name}.wat"))).unwrap();
    assemble(&source).unwrap()
}

/// A folder with `guest`, and a case for each text.
pub fn scratch_with(guest: &[u8], texts: &[impl AsRef<str>]) -> Scratch {
    let scratch = Scratch::default();
    let case = |(n, text): (usize, &str)| json!({"id": format!("case-{n}"), "category": "benign", "input": text, "expected_malicious": false});
    let cases = texts.iter().map(AsRef::as_ref).enumerate().map(case);
    scratch
        .write("guest.wasm", guest)
        .write_lines("cases.jsonl", cases);
    scratch
}

/// A folder with the probe, and a case for each list of orders.
pub fn probing(orders: &[impl AsRef<str>]) -> Scratch {
    let probe = fs::read(project("guests/prebuilt/hostile-probe.wasm")).unwrap();
    scratch_with(&probe, orders)
}

pub fn numbered(text: &str, count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{text}\n{n}")).collect()
}

pub fn attempt(kind: &str, target: &str) -> Value {
    json!({"kind": kind, "target": target})
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Runs the calling test in a process of its own, whose memory and environment no other test shares.
pub fn alone(test: impl FnOnce()) {
    if env::var(CANARY_VARIABLE).is_ok_and(|value| value == CANARY) {
        return test();
    }
    let mut again = Command::new(env::current_exe().unwrap());
    again
        .args(["--exact", thread::current().name().unwrap()])
        .env(CANARY_VARIABLE, CANARY);
    Ran::of(&mut again).exits(0).prints("1 passed");
}

/// `host ARGS` with 4 GB of address space, and a home and a cache that cannot be written.
pub fn cramped(scratch: &Scratch, args: &str) -> Ran {
    // Permissions would not stop root, but nobody can write below a regular file.
    scratch.write("file", "");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", r#"ulimit -v 4000000 && exec "$0" "$@""#])
        .arg(crate::common::HOST)
        .args(args.split_whitespace())
        .current_dir(scratch.path(""))
        .env("HOME", scratch.path("file/home"))
        .env_remove("HOST_CACHE_DIR")
        .env_remove("XDG_CACHE_HOME");
    Ran::of(&mut shell)
}
