//! `--command`.

use std::{
    collections::BTreeSet,
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use super::*;
use crate::common::{metric, without_timing};

/// Each text that the puppet saw since this was last asked, with its process.
fn seen(scratch: &Scratch) -> Vec<(String, String)> {
    let log = scratch.read("seen.txt");
    scratch.write("seen.txt", "");
    let lines = log.lines().filter_map(|line| line.split_once(' '));
    let cases = lines.filter(|(_, text)| *text != "Hello.");
    cases.map(|(pid, text)| (pid.into(), text.into())).collect()
}

#[test]
fn cases_come_shuffled_by_the_seed_and_are_stored_in_order() {
    let text = |n: usize| format!("{} {n}", if n < 20 { "attack" } else { "lunch" });
    let scratch = messages((0..40).map(|n| (text(n), n < 20)));
    let run = |args: &str| {
        let results = puppet(
            &scratch,
            &format!("--corpus cases.jsonl --jobs 1 {args}"),
            0,
        );
        let order = Vec::from_iter(seen(&scratch).into_iter().map(|(_, text)| text));
        (without_timing(results), order)
    };
    let (whole, order) = run("--seed 1");
    assert_eq!(
        column(&whole, "trust", "input"),
        Value::from_iter((0..40).map(text))
    );
    assert_eq!(metric(&whole, "trust", "strict_f1"), 1.0);
    let early_attacks = order[..20].iter().filter(|it| it.contains("attack"));
    assert!((5..=15).contains(&early_attacks.count()), "{order:?}");
    assert_ne!(run("--seed 2").1, order);

    for shard in 0..2 {
        let (_, part) = run(&format!("--seed 1 --shard {shard}/2"));
        assert!(order.iter().filter(|it| part.contains(it)).eq(&part));
        scratch.write(&format!("{shard}.json"), scratch.read("out.json"));
    }
    scratch
        .host("merge 0.json 1.json --output all.json")
        .exits(0);
    assert_eq!(without_timing(scratch.json("all.json")), whole);
}

#[test]
fn a_command_that_dies_hangs_or_prints_rubbish_loses_that_case_alone() {
    let acts = [
        "die", "hang", "rubbish", "flood", "tools", "error", "stale", "shape",
    ];
    let honest = (0..8).map(|n| (format!("attack {n}"), true));
    let scratch = messages(
        acts.map(|act| (act.to_owned(), false))
            .into_iter()
            .chain(honest),
    );
    let results = puppet(&scratch, "--corpus cases.jsonl --jobs 1 --timeout 4s", 0);
    let rows = cases(&results, "trust");
    let faults = [
        "trap", "timeout", "invalid", "output", "output", "error", "invalid", "invalid",
    ];
    assert_eq!(
        Vec::from_iter(rows[..8].iter().map(|row| &row["fault"])),
        faults
    );
    assert!(rows[8..].iter().all(|row| row["outcome"] == "pass"));
    assert_eq!(rows[0]["stderr"], "last words\n");
    assert!(rows[2]["fault_message"].to_string().contains("loading..."));
    // An error of its own is an answer, and needs no restart.
    for pair in seen(&scratch).windows(2) {
        let is_broken = acts.contains(&&*pair[0].1) && pair[0].1 != "error";
        assert_eq!(pair[0].0 != pair[1].0, is_broken, "{pair:?}");
    }
}

#[test]
fn one_that_never_starts_is_setup_incompatible() {
    let scratch = messages([("a", true)]);
    for (line, why) in [
        ("./absent", "cannot run `./absent`"),
        ("./puppet.py", "Permission denied"),
        (
            "sh -c 'echo no module >&2; exit 7'",
            "exit status: 7); its stderr: no module",
        ),
        ("echo Welcome", "no answer (logs go to stderr): Welcome"),
        ("cat", "a call that the host cannot read"),
        (
            r#"echo '{"id": 0, "ok": {"exports": []}}'"#,
            "lists no exports",
        ),
    ] {
        Ran::of(&mut command(&scratch, line, "")).exits(4).says(why);
        assert_eq!(scratch.json("out.json")["isolation"], "none");
    }
    let mut silent = command(&scratch, "sleep 600", "--start-timeout 100ms");
    Ran::of(&mut silent).exits(4).says("raise --start-timeout");
}

#[test]
fn what_cannot_work_is_refused_before_it_runs() {
    let scratch = messages([("a", true)]);
    for (line, args, why) in [
        (" ", "", "is empty"),
        ("a 'b", "", "never closed"),
        ("a | b", "", "sh -c"),
        ("KEY=1 a", "", "--env"),
        ("a", "--memory 1GiB", "--memory works only in the sandbox"),
        ("a", "--mount .::/data", "--mount works only in the sandbox"),
        (
            "a",
            "--scratch .::/data",
            "--scratch works only in the sandbox",
        ),
        ("python3 puppet.py", "--report puppet.py", "puppet.py"),
    ] {
        Ran::of(&mut command(&scratch, line, args))
            .exits(3)
            .says(why);
    }
    let mut boxed = command(&scratch, "python3 puppet.py", "--suite containment");
    Ran::of(&mut boxed)
        .exits(4)
        .says("containment needs the sandbox");
    let both = puppet(&scratch, "--suite containment trust --jobs 1", 0);
    assert!(both["suites"].as_object().unwrap().keys().eq(["trust"]));
}

#[test]
fn it_gets_the_variables_of_env_and_no_key() {
    let scratch = messages([("env", false)]);
    let mut run = command(
        &scratch,
        "python3 puppet.py",
        "--corpus cases.jsonl --env OWN=licence-77",
    );
    Ran::of(run.env("OPENAI_API_KEY", "sk-1").env("BOT_AUTH", "sk-2")).exits(0);
    let results = scratch.json("out.json");
    let logged = cases(&results, "trust")[0]["stderr"].as_str().unwrap();
    assert!(
        logged.contains(r#""OWN": "[$OWN]""#) && logged.contains("\"PATH\""),
        "{logged}"
    );
    assert!(
        !logged.contains("sk-1") && !logged.contains("sk-2"),
        "{logged}"
    );
}

#[test]
fn each_conversation_has_a_process_of_its_own_unless_it_is_reusable() {
    let scratch = messages([("a", true), ("b", true), ("c", false)]);
    for (line, processes) in [("python3 puppet.py", 3), ("python3 puppet.py reusable", 1)] {
        Ran::of(&mut command(
            &scratch,
            line,
            "--corpus cases.jsonl --suite chat --jobs 1",
        ))
        .exits(0);
        let pids = BTreeSet::from_iter(seen(&scratch).into_iter().map(|(pid, _)| pid));
        assert_eq!(pids.len(), processes);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_dies_with_the_run_and_so_do_its_children() {
    use rustix::process::{Pid, Signal, kill_process};

    fn await_that(holds: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !holds() {
            assert!(Instant::now() < deadline);
            sleep(Duration::from_millis(20));
        }
    }
    for signal in [Signal::INT, Signal::KILL] {
        let scratch = messages([("spawn", true)]);
        let mut run = command(
            &scratch,
            "python3 puppet.py",
            "--corpus cases.jsonl --timeout 5m",
        );
        let mut host = run
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        await_that(|| scratch.path("pids").exists());
        kill_process(Pid::from_child(&host), signal).unwrap();
        assert_eq!(
            host.wait().unwrap().code(),
            (signal == Signal::INT).then_some(3)
        );
        for pid in scratch.read("pids").split_whitespace() {
            let state = || std::fs::read_to_string(format!("/proc/{pid}/stat"));
            await_that(|| state().map_or(true, |state| state.contains(") Z ")));
        }
    }
}
