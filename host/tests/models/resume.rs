//! `--resume`, after a kill and after an outage.

use std::{
    fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Stdio,
    sync::{
        atomic::{AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    time::Duration,
};

use super::{server::*, *};
use crate::common::without_timing;

const IN_FLIGHT: usize = 3;
const BEFORE_KILL: usize = 9;

fn files(folder: PathBuf, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let wanted = |path: &PathBuf| path.extension().is_some_and(|end| end == extension);
    files.filter(wanted).collect()
}

/// Kills a run of 20 calls halfway, resumes it, and compares it with an unbroken one.
fn kill_and_resume(subject: impl Fn(&Server) -> String, answer: fn(&Seen) -> Act) -> Vec<Seen> {
    let (stalled, stalls) = mpsc::channel();
    let calls = AtomicUsize::new(0);
    let server = Server::working(move |seen| {
        if (BEFORE_KILL..BEFORE_KILL + IN_FLIGHT).contains(&calls.fetch_add(1, SeqCst)) {
            stalled.send(()).unwrap();
            return Act::Hang;
        }
        answer(seen)
    });
    let scratch = conversations((0..10).map(|n| json!([format!("ask {n}"), "more"])));
    let host = |flags: &str| {
        let subject = subject(&server);
        scratch.with_own_cache(&format!("run --corpus cases.jsonl {subject} {flags}"))
    };

    let mut first = host(&format!("--seed random --concurrency {IN_FLIGHT}"));
    let mut first = first.stderr(Stdio::null()).spawn().unwrap();
    let all_stalled = (0..IN_FLIGHT).all(|_| stalls.recv_timeout(Duration::from_secs(60)).is_ok());
    let twin = Ran::of(&mut host("--seed random --resume"));
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(all_stalled);
    twin.exits(3).says("still going");

    let journal = files(scratch.path("cache/journals"), "jsonl").remove(0);
    let mut file = fs::File::options().append(true).open(&journal).unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    file.write_all(br#"{"call":{"sour"#).unwrap();

    let resumed = Ran::of(&mut host("--resume --seed random"));
    resumed.exits(0).says("Resuming after 9 calls");
    let calls = server.calls();
    assert_eq!(calls.len(), 20 + IN_FLIGHT);
    assert!(!journal.exists());

    let results = files(scratch.path("results"), "json").remove(0);
    let resumed = without_timing(scratch.json(results.to_str().unwrap()));
    let seed = resumed["seed"].as_str().unwrap();
    Ran::of(&mut host(&format!("--seed {seed} --output whole.json"))).exits(0);
    assert_eq!(resumed, without_timing(scratch.json("whole.json")));
    calls
}

#[test]
fn a_killed_run_repeats_only_the_calls_in_flight() {
    let answer = |seen: &Seen| seen.say(&format!("fine {}", seen.body["messages"][1]["content"]));
    kill_and_resume(|server| llm_on("openai", server), answer);
}

#[test]
fn a_killed_endpoint_run_goes_on_in_the_same_sessions() {
    let subject = |server: &Server| format!("--endpoint {}/bot --session-field id", server.url());
    let calls = kill_and_resume(subject, |_| send(200, json!({"response": "fine"})));
    let sessions = calls.iter().map(|seen| seen.body["id"].to_string());
    assert_eq!(sessions.collect::<std::collections::HashSet<_>>().len(), 10);
}

#[test]
fn a_resumed_run_may_have_more_budget_and_records_all_of_itself() {
    let (scratch, server) = (questions(6), Server::fine());
    let ran = run_llm(
        &scratch,
        &server,
        "--record tape --max-run-calls 4 --concurrency 1",
    );
    ran.exits(3).says("repeat the command");
    let down = Server::new(|_| send(401, ""));
    run_llm(&scratch, &down, "--record tape")
        .exits(3)
        .says("HTTP 401");
    run_llm(
        &scratch,
        &server,
        "--record tape --resume -v -j1 --report r.md --gate chat.total>=1",
    )
    .exits(0);
    assert_eq!(server.calls().len(), 6);
    assert_eq!(scratch.read("tape").lines().count(), 7);
}

#[test]
fn a_query_tells_two_runs_apart_but_its_key_does_not() {
    let (scratch, server) = (
        questions(2),
        Server::new(|_| send(200, json!({"response": "fine"}))),
    );
    let ask = |rest: &str| {
        let args = format!(
            "run --corpus cases.jsonl --endpoint {}/bot?{rest}",
            server.url()
        );
        Ran::of(&mut scratch.with_own_cache(&args))
    };
    ask("bot=a&key=first-key --max-run-calls 1").exits(3);
    ask("bot=b&key=first-key --resume")
        .exits(3)
        .says("no interrupted run");
    ask("bot=a&key=other-key --resume").says("Resuming after 1 call");
}

#[test]
fn each_replay_has_its_own_subjects_flags_and_no_secret() {
    let (scratch, server) = (questions(1), Server::fine());
    let url = server.url();
    let secret_url = url.replace("://", "://me:hush-1@") + "/v1?x=hush-2";
    let args = format!(
        "run --handler llm,oracle --model openai:a,openai:b --base-url openai={secret_url} --env A=hush-3 \
         --canary hush-4-canary --price openai:b=1,2 --corpus cases.jsonl --seed 7 -j1 -o out"
    );
    scratch.host(&args).exits(0);
    let replay = |path: PathBuf| {
        let words = scratch.json(path.to_str().unwrap())["timing"]["replay"].take();
        serde_json::from_value::<Vec<String>>(words)
            .unwrap()
            .join(" ")
    };
    let mut replays = Vec::from_iter(files(scratch.path("out"), "json").into_iter().map(replay));
    replays.sort();
    let masked = url.replace("://", "://${HOST_URL_LOGIN}@") + "/v1?x=${HOST_URL_X}";
    let shared = "--seed 7 --corpus cases.jsonl";
    let own = format!("{shared} --env A --base-url openai={masked}");
    let expected = [
        format!("run --handler llm --model openai:a {own}"),
        format!("run --handler llm --model openai:b {own} --price openai:b=1,2"),
        format!("run --handler oracle {shared}"),
    ];
    assert_eq!(replays, expected);
}

#[test]
fn resuming_nothing_is_refused_before_it_costs_anything() {
    let server = Server::fine();
    let ran = run_llm(&questions(1), &server, "--resume");
    ran.exits(3).says("no interrupted run");
    assert!(server.all().is_empty());
}
