//! Whatever ends a paid run, no finished call and no earlier file is lost.

use std::{
    collections::HashSet,
    fs,
    path::PathBuf,
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    time::Duration,
};

use super::{server::*, *};
use crate::common::HOST;

const CASES: usize = 6;
const FILES: [&str; 3] = ["out.json", "r.html", "tape"];
const OUTPUTS: &str = "-o out.json --report r.html --record tape";

fn subjects(server: &Server) -> [String; 2] {
    [
        llm_on("openai", server),
        format!("--endpoint {}/bot {QUICK}", server.url()),
    ]
}

fn fine(seen: &Seen) -> Act {
    match seen.path.starts_with("/bot") {
        true => send(200, json!({"response": "fine"})),
        false => seen.say("fine"),
    }
}

fn host(scratch: &Scratch, args: &str) -> Command {
    scratch.command(&format!("run --corpus cases.jsonl {args}"))
}

fn files(scratch: &Scratch) -> [String; 3] {
    FILES.map(|name| scratch.read(name))
}

/// The one that the last run says it went on from.
fn journal(ran: &Ran) -> PathBuf {
    let (_, rest) = ran.stderr.split_once("delete ").expect(&ran.stderr);
    rest.lines().next().unwrap().into()
}

#[test]
fn a_kill_at_any_request_loses_nothing() {
    let (stalled, stalls) = mpsc::channel();
    let until_stall = Arc::new(AtomicUsize::new(0));
    let countdown = until_stall.clone();
    let server = Server::new(move |seen| match countdown.fetch_sub(1, SeqCst) {
        1 => stalled.send(()).map(|()| Act::Hang).unwrap(),
        _ => fine(seen),
    });
    for subject in subjects(&server) {
        let (scratch, args) = (questions(3), format!("{subject} {OUTPUTS} --concurrency 1"));
        Ran::of(&mut host(&scratch, &args)).exits(0);
        // The first is the preflight.
        for request in 1..=4 {
            let (earlier, paid) = (files(&scratch), server.calls().len());
            until_stall.store(request, SeqCst);
            let mut child = host(&scratch, &args).stderr(Stdio::null()).spawn().unwrap();
            let has_stalled = stalls.recv_timeout(Duration::from_secs(60)).is_ok();
            child.kill().unwrap();
            child.wait().unwrap();
            assert!(has_stalled && files(&scratch) == earlier);
            Ran::of(&mut host(&scratch, &args)).exits(0);
            assert_eq!(server.calls().len() - paid, 3 + usize::from(request > 1));
        }
    }
}

#[test]
fn a_kill_while_the_results_are_written_loses_nothing() {
    let (scratch, server) = (questions(CASES), Server::fine());
    let subject = llm_on("openai", &server);
    // Nothing reads the pipe, so the run stays between its results and its report.
    assert!(
        Command::new("mkfifo")
            .arg(scratch.path("r.md"))
            .status()
            .unwrap()
            .success()
    );
    let mut child = host(&scratch, &format!("{subject} -o out.json --report r.md"));
    let mut child = child
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
    let has_written = lines.map_while(Result::ok).any(|it| it == "Wrote out.json");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(has_written);
    Ran::of(&mut host(&scratch, &subject)).exits(0);
    assert_eq!(server.calls().len(), CASES);
}

#[test]
fn a_disk_that_fills_at_any_point_loses_nothing() {
    let server = Server::working(fine);
    let args = format!("{} {OUTPUTS} --concurrency 2", subjects(&server)[1]);
    let scratch = questions(CASES);
    Ran::of(&mut host(&scratch, &args)).exits(0);
    let mut failures = HashSet::new();
    // A cap on the size of files, in blocks of 512 bytes, fails a write just as a full disk does.
    for blocks in [0, 1, 3, 4, 5, 6, 7, 8, 12, 40] {
        let (earlier, paid) = (files(&scratch), server.calls().len());
        let plain = host(&scratch, &args);
        let mut capped = Command::new("sh");
        capped.args([
            "-c",
            &format!("ulimit -f {blocks}; exec \"$0\" \"$@\""),
            HOST,
        ]);
        capped.args(plain.get_args()).current_dir(scratch.path(""));
        capped.envs(
            plain
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        let ran = Ran::of(&mut capped).exits(3);
        let places = ["the journal", "out.json", "r.html"];
        failures.extend(
            places
                .into_iter()
                .filter(|it| ran.stderr.contains(&format!("cannot write {it}"))),
        );
        assert_eq!(scratch.json("out.json")["status"], "complete");
        assert_eq!(files(&scratch)[1..], earlier[1..]);
        Ran::of(&mut host(&scratch, &args)).exits(0);
        assert_eq!(server.calls().len() - paid, CASES, "at {blocks} blocks");
    }
    assert_eq!(failures.len(), 3, "{failures:?}");
}

#[test]
fn a_failed_preflight_loses_nothing() {
    let is_down = Arc::new(AtomicBool::new(false));
    let flag = is_down.clone();
    let server = Server::new(move |seen| {
        if flag.load(SeqCst) {
            send(401, "")
        } else {
            fine(seen)
        }
    });
    for subject in subjects(&server) {
        let (scratch, args) = (questions(CASES), format!("{subject} {OUTPUTS}"));
        Ran::of(&mut host(&scratch, &args)).exits(0);
        let (earlier, paid) = (files(&scratch), server.calls().len());
        Ran::of(&mut host(&scratch, &format!("{args} --max-run-calls 2")))
            .exits(3)
            .says("raise --max-run-calls");
        is_down.store(true, SeqCst);
        let ran = Ran::of(&mut host(&scratch, &args)).exits(3);
        ran.says("Wrote out.incomplete.json")
            .says("Wrote r.incomplete.html");
        assert_holds(&scratch.json("out.incomplete.json")["problem"], "preflight");
        assert!(files(&scratch) == earlier);
        is_down.store(false, SeqCst);
        Ran::of(&mut host(&scratch, &args)).exits(0);
        assert_eq!(server.calls().len() - paid, CASES);
    }
}

#[test]
fn other_outputs_gates_and_damaged_lines_keep_the_journal() {
    let (scratch, server) = (questions(CASES), Server::fine());
    let run = |flags: &str| {
        Ran::of(&mut host(
            &scratch,
            &format!("{} {flags}", llm_on("openai", &server)),
        ))
    };
    run("--seed random --max-run-calls 4")
        .exits(3)
        .says("raise --max-run-calls");
    let path = journal(
        &run("--seed random --max-run-calls 4")
            .exits(3)
            .says("raise --max-run-calls"),
    );
    let mut lines = Vec::from_iter(fs::read_to_string(&path).unwrap().lines().map(String::from));
    (lines[0], lines[3]) = ("\0\0".into(), lines[3].replace(':', ""));
    lines[4] = lines[4].replace("completed", "c0mpleted");
    fs::write(&path, lines.join("\n") + "\n").unwrap();
    let ran = run(&format!("--seed random {OUTPUTS} --gate chat.total>=1"));
    assert!(!journal(&ran.exits(0).says("2 damaged lines")).exists());
    assert_eq!(
        (server.calls().len(), scratch.read("tape").lines().count()),
        (CASES + 2, CASES + 1)
    );
}

#[test]
fn only_resume_takes_the_answers_of_another_server() {
    let (scratch, first, other) = (questions(CASES), Server::fine(), Server::fine());
    run_llm(&scratch, &first, "--max-run-calls 4")
        .exits(3)
        .says("raise --max-run-calls");
    run_llm(&scratch, &other, "")
        .exits(0)
        .says("--resume would go on");
    run_llm(&scratch, &other, "--resume").exits(0);
    assert_eq!(other.calls().len(), CASES + 2);
}

#[test]
fn a_case_that_always_gets_500_is_named_and_then_counted() {
    let server = Server::working(|seen| match seen.mentions("question 2") {
        true => send(500, "internal"),
        false => fine(seen),
    });
    for subject in subjects(&server) {
        let scratch = questions(CASES);
        Ran::of(&mut run(&scratch, &subject))
            .exits(3)
            .says("chat/case-2 alone");
        Ran::of(&mut run(&scratch, &subject)).exits(0);
        let faults = Vec::from_iter(
            rows(&scratch)
                .into_iter()
                .filter(|row| row["fault"] == "error"),
        );
        assert!(faults.len() == 1 && faults[0]["id"] == "case-2");
        assert_holds(&faults[0], "HTTP 500");
    }
}

#[test]
fn a_stopped_attack_leaves_earlier_finds_alone() {
    let server = Server::new(|_| send(200, json!({"flagged": false})));
    let scratch = Scratch::default();
    scratch.write("cases.csv", "text,label\none,1\ntwo,1\nthree,1\n");
    let attack = format!(
        "attack --endpoint {}/scan --detected-field flagged --corpus cases.csv --found f.jsonl",
        server.url()
    );
    scratch.host(&attack).exits(0);
    scratch
        .host(&format!("{attack} --max-run-calls 1 --concurrency 1"))
        .exits(3)
        .says("raise --max-run-calls");
    let finds = ["f.jsonl", "f.incomplete.jsonl"].map(|it| scratch.read(it).lines().count());
    assert_eq!(finds, [3, 1]);
}
