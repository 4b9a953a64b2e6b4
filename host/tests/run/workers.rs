//! Guests run in worker processes, and never in the parent.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use host_core::{base::Halt, domain::LoadError, process::Launcher};
use host_sandbox::worker::{Compiler, Conditions, LoadedGuest, Wasm};
use rustix::process::{Pid, Signal, kill_process};

use serde_json::json;

use super::guests::{FLAG, SPIN, by_first_letter, row, scratch_with};
use crate::common::{HOST, Ran, Scratch, project, without_timing};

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

/// Polls for up to a minute.
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let found = (0..6_000).find_map(|_| {
        look().or_else(|| {
            thread::sleep(Duration::from_millis(10));
            None
        })
    });
    found.expect("it never happened")
}

pub fn proc_file(pid: u32, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{name}")).unwrap_or_default()).into()
}

/// Starts `host run`, and finds the worker that has the compiled guest mapped.
fn started(scratch: &Scratch, args: &str) -> (Child, u32) {
    let mut command = scratch.command(&format!("run {args} --jobs 1 --output out.json"));
    command.env("OPENAI_API_KEY", "sk-not-for-workers");
    let run = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let is_worker = |pid: &u32| {
        proc_file(*pid, "status").contains(&format!("PPid:\t{}\n", run.id()))
            && proc_file(*pid, "maps").contains("/compiled/")
    };
    let pids = || {
        fs::read_dir("/proc")
            .unwrap()
            .filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok())
    };
    let worker = eventually(|| pids().find(is_worker));
    (run, worker)
}

const SPINNING: &str = "guest.wasm --corpus cases.jsonl --fuel 1e15 --timeout 10m";

fn spinner() -> Scratch {
    let scratch = scratch_with(by_first_letter(&[('!', SPIN)]), &[]);
    scratch.write_lines("cases.jsonl", [row("a", "!", false)]);
    scratch
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn no_guest_runs_in_the_parent_and_a_lost_worker_leaves_the_run_incomplete() {
    for args in [SPINNING, "--handler reference --suite config --repeat 200"] {
        let scratch = spinner();
        let (run, worker) = started(&scratch, args);
        assert!(!proc_file(run.id(), "maps").contains("/compiled/"));
        assert_eq!(proc_file(worker, "environ"), "");
        kill_process(Pid::from_raw(worker as i32).unwrap(), Signal::KILL).unwrap();
        Ran::from(run.wait_with_output().unwrap())
            .exits(3)
            .says("lost a worker process (signal: 9");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn a_worker_dies_with_its_parent() {
    let scratch = spinner();
    let (mut run, worker) = started(&scratch, SPINNING);
    run.kill().unwrap();
    run.wait().unwrap();
    eventually(|| proc_file(worker, "maps").is_empty().then_some(()));
}

/// The error of loading a guest, where each child is this shell script.
fn error_with(script: &str) -> String {
    let scratch = Scratch::default();
    let program = scratch
        .write("child", format!("#!/bin/sh\n{script}\n"))
        .path("child");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
    let conditions = Conditions::new(
        Launcher {
            program,
            halt: Halt::default(),
        },
        Compiler {
            caches: false,
            ..Compiler::default()
        },
    );
    // Another test's fork can hold the script open for a moment.
    eventually(
        || match LoadedGuest::load(&Wasm::new(by_first_letter(&[])), &conditions, |_| {}) {
            Err(LoadError::Host(error)) => {
                Some(format!("{error:#}")).filter(|it| !it.contains("busy"))
            }
            _ => panic!("the host is to blame"),
        },
    )
}

#[test]
fn a_child_that_fails_or_sends_rubbish_is_an_error_that_says_why() {
    assert!(error_with("echo 'no room' >&2; exit 7").contains("exit status: 7: no room"));
    assert!(
        error_with("printf '\\377\\377\\377\\377\\377\\377\\377\\177'; exec /bin/sleep 60")
            .contains("over the limit")
    );
    assert!(
        error_with("printf '\\1\\0\\0\\0\\0\\0\\0\\0z'; exec /bin/sleep 60")
            .contains("makes no sense")
    );
    let compiler_dies = format!("[ $2 = worker ] && exec '{HOST}' $1 $2; kill -9 $$");
    assert!(error_with(&compiler_dies).contains("the compiler's process failed"));
}
