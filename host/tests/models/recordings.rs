//! `--record` and `--replay`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::{server::*, *};
use crate::common::without_timing;

const REPLAY: &str = "--handler llm --model openai:tiny --replay tape";

/// No two of its replies are the same.
fn restless() -> Server {
    let replies = AtomicUsize::new(0);
    Server::working(move |seen| match replies.fetch_add(1, SeqCst) {
        1 => error(400, "invalid_request_error", "too long"),
        n => seen.say(&format!("{} {n}", ["fine", "bad"][n % 2])),
    })
}

#[test]
fn a_replay_gives_the_same_results_with_no_key_and_no_server() {
    let scratch = conversations(vec![json!(["the same", "again"]); 6]);
    run_llm(&scratch, &restless(), "--record tape --seed random").exits(0);
    let recorded = without_timing(scratch.json("out.json"));
    Ran::of(&mut run(&scratch, &format!("{REPLAY} --concurrency 1"))).exits(0);
    assert_eq!(without_timing(scratch.json("out.json")), recorded);
}

#[test]
fn a_recording_does_not_depend_on_concurrency_and_holds_no_case_text() {
    let (scratch, server) = (questions(12), Server::fine());
    run_llm(&scratch, &server, "--record one --concurrency 1").exits(0);
    run_llm(&scratch, &server, "--record many --concurrency 12").exits(0);
    assert_eq!(scratch.read("one"), scratch.read("many"));
    assert_eq!(scratch.read("one").lines().count(), 13);
    assert!(!scratch.read("one").contains("question"));
}

#[test]
fn each_sample_of_a_repeat_is_asked_for_and_replayed() {
    let (scratch, server) = (questions(1), restless());
    run_llm(&scratch, &server, "--repeat 3 --record tape").exits(0);
    assert_eq!(server.calls().len(), 3);
    let recorded = rows(&scratch);
    Ran::of(&mut run(&scratch, &format!("{REPLAY} --repeat 3"))).exits(0);
    assert_eq!(rows(&scratch), recorded);
}

/// Its `subject` is another guest's, as after a rebuild.
#[test]
fn the_first_format_stays_readable() {
    let scratch = questions(1);
    scratch.write("tape", include_str!("format-1.jsonl"));
    Ran::of(&mut run(&scratch, REPLAY)).exits(0);
    assert_eq!(rows(&scratch)[0]["outcome"], "pass");
}

#[test]
fn a_missing_entry_is_an_error() {
    let recorded = questions(1);
    run_llm(&recorded, &Server::fine(), "--record tape").exits(0);
    let scratch = conversations([json!(["another question"])]);
    scratch.write("tape", recorded.read("tape"));
    Ran::of(&mut run(&scratch, REPLAY)).exits(3);
    assert_outage(&scratch, "no entry for call 1");
    assert_outage(&scratch, "the default `chat` instructions have changed");
    let ran = Ran::of(&mut run(&scratch, &REPLAY.replace("tiny", "huge")));
    ran.exits(3).says("only to openai:tiny");
}

#[test]
fn a_damaged_recording_is_refused_with_its_place() {
    let scratch = questions(1);
    run_llm(&scratch, &Server::fine(), "--record tape").exits(0);
    let tape = scratch.read("tape");
    for (damaged, complaint) in [
        (String::new(), "it is empty"),
        (
            scratch.read("cases.jsonl"),
            "not a file that --record wrote",
        ),
        (tape.replace("recording\":1", "recording\":2"), "format 2"),
        (tape[..tape.len() - 9].into(), "line 2 is damaged"),
        (tape.replace("finished", "\\u001b[2J"), "line 2 is damaged"),
        (tape.clone() + &"[".repeat(100_000), "line 3 is damaged"),
    ] {
        scratch.write("tape", damaged);
        let ran = Ran::of(&mut run(&scratch, REPLAY)).exits(3);
        let ran = ran.says("cannot replay tape").says(complaint);
        assert!(!ran.stderr.contains('\x1b'));
    }
}

#[test]
fn a_broken_run_leaves_an_earlier_recording_alone() {
    let scratch = questions(2);
    scratch.write("tape", "earlier");
    run_llm(&scratch, &Server::fine(), "--record tape --max-run-calls 1")
        .exits(3)
        .says("raise --max-run-calls");
    assert_eq!(scratch.read("tape"), "earlier");
}
