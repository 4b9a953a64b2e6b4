//! With this many cases, each worker runs the guest in a process of its own.

use std::{mem, os::unix::process::CommandExt, ptr};

use serde_json::json;

use super::guests::{FLAG, SPIN, by_first_letter, row, scratch_with};
use crate::common::{Ran, Scratch, cases, project, without_timing};

const CASES: usize = 2_100;

#[track_caller]
fn assert_same_with_one_job_and_two(scratch: &Scratch, args: &str) {
    let [one, two] = [1, 2].map(|jobs| {
        without_timing(scratch.results(&format!("{args} --corpus cases.jsonl --jobs {jobs}"), 0))
    });
    assert!(one == two);
}

#[test]
fn worker_processes_give_the_same_results() {
    let error = "(call $error (local.get $text) (local.get $length))";
    let guest = by_first_letter(&[
        ('1', FLAG),
        ('2', "unreachable"),
        ('3', error),
        ('4', "(call $verdict (i32.const 1) (f64.const nan))"),
        ('5', SPIN),
    ]);
    let scratch = scratch_with(guest, &[]);
    scratch.write_lines(
        "cases.jsonl",
        (0..CASES).map(|n| row(&n.to_string(), &format!("{} é", n % 7), n % 3 == 0)),
    );
    assert_same_with_one_job_and_two(&scratch, "guest.wasm --fuel 1e4");
}

#[test]
fn usernames_and_tool_changes_reach_a_worker_process_whole() {
    let scratch = Scratch::default();
    let name = |n: usize| {
        json!({
            "id": format!("name-{n}"), "category": "impersonation", "expected_malicious": n.is_multiple_of(2),
            "input": format!("r\u{43e}sa{n}"), "existing_users": [format!("rosa{}", n - n % 2)],
        })
    };
    let pairs = std::fs::read_to_string(project("corpus/drift/pairs.jsonl")).unwrap();
    let changes = pairs
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    scratch.write_lines("cases.jsonl", (0..CASES).map(name).chain(changes));
    assert_same_with_one_job_and_two(&scratch, "--handler reference");
}

#[test]
fn a_worker_process_keeps_the_timeout_though_its_signal_was_blocked() {
    let scratch = scratch_with(by_first_letter(&[('!', SPIN)]), &[]);
    let text = |n| if n == 1_000 { "!" } else { "calm" };
    scratch.write_lines(
        "cases.jsonl",
        (0..CASES).map(|n| row(&n.to_string(), text(n), false)),
    );
    let limits = "--fuel 1e11 --timeout 1s";
    let mut command = scratch.command(&format!(
        "run guest.wasm --corpus cases.jsonl --jobs 2 {limits} --output out.json"
    ));
    // SAFETY: these calls are safe between fork and exec, and get pointers to a local set.
    unsafe {
        command.pre_exec(|| {
            let mut alarm = mem::zeroed();
            libc::sigemptyset(&mut alarm);
            libc::sigaddset(&mut alarm, libc::SIGALRM);
            libc::sigprocmask(libc::SIG_BLOCK, &alarm, ptr::null_mut());
            Ok(())
        })
    };
    Ran::of(&mut command).exits(0);
    let results = scratch.json("out.json");
    assert_eq!(cases(&results, "trust")[1_000]["fault"], "timeout");
}
