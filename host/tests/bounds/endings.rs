//! A signal, a deadline or a changed file ends a run cleanly, whatever it is doing.

use std::{
    fs,
    io::Write,
    os::unix::{fs::FileExt, process::CommandExt},
    process::{Child, Command, Stdio},
};

use host_core::base::{Halt, Seed};
use host_corpus::{CaseSpec, Selection};
use host_score::suites::TRUST;
use rustix::process::{Pid, Signal, kill_process};

use crate::{
    common::{HOST, Ran, Scratch},
    run::{
        guests::{SPIN, by_first_letter, row, scratch_with},
        workers::{eventually, proc_file},
    },
};

/// `host ARGS` after the shell commands `first`, with a stdin that stays open.
fn started(scratch: &Scratch, first: &str, args: &str) -> Child {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{first}; exec \"$0\" {args}"), HOST]);
    shell
        .current_dir(scratch.path(""))
        .env("HOST_CACHE_DIR", scratch.path("cache"));
    shell
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    // The tests may run under nohup, and a shell cannot undo that.
    // SAFETY: `signal` is async-signal-safe, and installs no handler here.
    unsafe {
        shell.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    };
    shell.spawn().unwrap()
}

fn ended(mut run: Child) -> Ran {
    let _still_open = run.stdin.take();
    eventually(|| run.try_wait().unwrap());
    run.wait_with_output().unwrap().into()
}

#[test]
fn a_stalled_pipe_obeys_the_deadline() {
    for input in [
        "--handler oracle --corpus -",
        "--handler oracle --corpus pipe",
        "--handler oracle --instructions pipe",
        "pipe",
    ] {
        let scratch = Scratch::default();
        let run = started(
            &scratch,
            "mkfifo pipe",
            &format!("run {input} --deadline 50ms"),
        );
        ended(run).exits(3).says("the deadline of 50ms passed");
    }
}

#[test]
fn a_stalled_pipe_obeys_sigterm() {
    let scratch = Scratch::default();
    let mut run = started(&scratch, ":", "run --handler oracle --corpus -");
    // More than a pipe holds, so the run is reading once this returns.
    run.stdin
        .as_mut()
        .unwrap()
        .write_all(&vec![b'\n'; 2 << 20])
        .unwrap();
    kill_process(Pid::from_child(&run), Signal::TERM).unwrap();
    ended(run).exits(3).says("interrupted by SIGTERM");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn sighup_leaves_results_and_no_worker_unless_it_is_ignored() {
    for (first, is_ignored) in [(":", false), ("trap '' HUP", true)] {
        let scratch = scratch_with(by_first_letter(&[('!', SPIN)]), &["!"]);
        let args =
            "run guest.wasm --corpus cases.jsonl --fuel 1e15 --timeout 10m --output out.json";
        let run = started(&scratch, first, args);
        let is_worker = |pid: &u32| {
            proc_file(*pid, "status").contains(&format!("PPid:\t{}\n", run.id()))
                && proc_file(*pid, "maps").contains("/compiled/")
        };
        let worker = eventually(|| {
            let entries = fs::read_dir("/proc").unwrap();
            let mut pids = entries.filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
            pids.find(is_worker)
        });
        kill_process(Pid::from_child(&run), Signal::HUP).unwrap();
        if is_ignored {
            kill_process(Pid::from_child(&run), Signal::TERM).unwrap();
        }
        ended(run).exits(3).says(if is_ignored {
            "by SIGTERM"
        } else {
            "by SIGHUP"
        });
        assert_eq!(scratch.json("out.json")["status"], "incomplete");
        assert_eq!(proc_file(worker, "maps"), "");
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_that_leaves_no_file() {
    let scratch = Scratch::default();
    scratch.results("--handler failing --suite drift", 0);
    let run = started(
        &scratch,
        "ulimit -f 2",
        "report out.json --format html --output out/page.html",
    );
    ended(run).exits(3).says("File too large");
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 0);
}

#[test]
fn a_label_edited_in_place_during_a_run_is_an_error() {
    let scratch = Scratch::default();
    let rows = (0..3_000).map(|n| row(&n.to_string(), &"text ".repeat(100), n == 0));
    let path = scratch.write_lines("cases.jsonl", rows).path("cases.jsonl");
    let mut spec = CaseSpec {
        suites: vec![TRUST],
        ..CaseSpec::default()
    };
    spec.files.paths.push((path.clone(), None));
    let (corpus, query) = (
        spec.corpus(Seed::default()).unwrap().into(),
        spec.query(Seed::default()),
    );
    let selection = Selection::new(corpus, query, &Halt::default()).unwrap();
    assert_eq!(selection.cases(&[TRUST]).map(Result::unwrap).count(), 3_000);

    let suites = [TRUST];
    let mut cases = selection.cases(&suites);
    cases.next().unwrap().unwrap();
    let text = scratch.read("cases.jsonl");
    let at = text.rfind("\"category\"").unwrap();
    let edited = text[at..]
        .replace("benign", "prompt_injection")
        .replace("false", "true");
    let file = fs::File::options().write(true).open(path).unwrap();
    file.write_all_at(edited.as_bytes(), at as u64).unwrap();
    let error = cases.find_map(Result::err).unwrap().to_string();
    assert!(error.contains("changed during the run"), "{error}");
}
