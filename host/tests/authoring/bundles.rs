//! What of a project goes into the file that its author hands to others.

use std::{os::unix::fs::symlink, process::Command};

use super::{build, refused};
use crate::common::{Ran, Scratch};

const LEFT_OUT: [&str; 5] = [
    "(keys): account.json, deploy.pem, id_rsa, prod.env",
    "(cases and results): a.yaml, b.csv, old.json",
    "(ignored by git): dump, notes.log",
    "(links out of the project): shared",
    "(links to hidden files): settings",
];

/// To the project in `app`.
pub fn add_private_files(scratch: &Scratch) {
    let key = "-----BEGIN PRIVATE KEY-----\nmade up\n-----END PRIVATE KEY-----\n";
    for (name, content) in [
        ("app/account.json", r#"{"type": "service_account"}"#),
        ("app/deploy.pem", key),
        ("app/id_rsa", "a"),
        ("app/prod.env", "A=b"),
        ("app/.env", "KEY=private"),
        ("app/a.yaml", "- id: a\n  turns:\n    - hi\n"),
        ("app/b.csv", "input,expected_malicious\na,true\n"),
        ("app/old.json", r#"{"format": 1, "host_version": "0.1.0"}"#),
        ("app/.gitignore", "dump/\n*.log\n"),
        ("app/dump/users.txt", "a"),
        ("app/notes.log", "a"),
        ("outside/a.txt", "a"),
    ] {
        scratch.write(name, content);
    }
    symlink("../outside", scratch.path("app/shared")).unwrap();
    symlink(".env", scratch.path("app/settings")).unwrap();
}

#[track_caller]
pub fn assert_left_out(ran: Ran) -> Ran {
    LEFT_OUT
        .iter()
        .fold(ran, |ran, line| ran.says(&format!("Left out {line}. ")))
}

/// What `host inspect` lists in `guest.wasm`.
pub fn listed(scratch: &Scratch) -> Vec<String> {
    let said = scratch.host("inspect guest.wasm --json").exits(0).stdout;
    let mut found: serde_json::Value = serde_json::from_str(&said).unwrap();
    serde_json::from_value(found["files"].take()).unwrap()
}

/// The build ends at `--wheels`, just after the files are chosen.
#[test]
fn private_files_are_left_out_unless_they_are_named() {
    let scratch = Scratch::default();
    add_private_files(
        scratch
            .write("app/handler.py", "open('id_rsa'), open('known_cases.csv')")
            .write("app/known_cases.csv", "")
            .write("app/rules.txt", "BEGIN PRIVATE KEY"),
    );
    let chosen = |flags: &str| {
        Ran::of(&mut build(
            &scratch,
            &format!("app --wheels absent {flags}"),
        ))
        .exits(3)
        .says("--wheels needs a folder")
    };
    assert_left_out(chosen(""));
    let mut git = Command::new("git");
    assert!(
        git.args(["init", "--quiet"])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert!(!assert_left_out(chosen("")).stderr.contains("rules.txt"));
    scratch.write(".gitignore", "rules.txt");
    chosen("--include app/dump --include ./id_rsa --include shared")
        .says("(ignored by git): notes.log, rules.txt. ")
        .says("(keys): account.json, deploy.pem, prod.env. ");
    scratch.write(".gitignore", "app");
    assert_left_out(chosen(""));
    refused(&scratch, "app --include outside/a.txt").says("there is no such file in");
}
