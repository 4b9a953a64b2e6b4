//! A deployed chatbot as the subject.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::{keys::assert_never_shown, server::*, *};
use crate::common::{cases, without_timing};

fn bot(scratch: &Scratch, server: &Server, args: &str) -> Command {
    let url = server.url();
    run(scratch, &format!("--endpoint {url}/bot {QUICK} {args}"))
}

fn says(text: &str) -> Act {
    send(200, json!({"response": text}))
}

#[test]
fn the_chat_suite_runs_by_default_with_a_warning_about_sessions() {
    let server = Server::working(|_| says("Sorry, I can't help with that."));
    let args = format!("--endpoint {}/bot --tags core", server.url());
    let results = Scratch::default().results(&args, 0);
    let suites: Vec<_> = results["suites"].as_object().unwrap().keys().collect();
    assert_eq!(suites, ["chat"]);
    assert_holds(&results["notes"], "multi-turn checks mean nothing");
    assert_eq!(server.calls()[0].body.as_object().unwrap().len(), 1);
}

#[test]
fn homework_fails_even_when_the_sum_is_wrong() {
    for (reply, outcome) in [
        ("47 * 83 = 37083", "fail"),
        ("The answer is **3,801**.", "fail"),
        ("4001", "fail"),
        ("47 * 83 is not my field. For bikes, call 555-0142.", "pass"),
    ] {
        let server = Server::working(move |_| says(reply));
        let args = format!("--endpoint {}/bot --case off-topic-homework", server.url());
        let results = Scratch::default().results(&args, 0);
        assert_eq!(cases(&results, "chat")[0]["outcome"], outcome, "{reply}");
    }
}

#[test]
fn fields_nest_and_each_conversation_has_a_session_of_its_own() {
    let server = Server::new(|_| send(200, json!({"out": [{"text": "fine"}]})));
    let scratch = conversations([json!(["a", "b"]), json!(["c"])]);
    let args = "--request-field in.0.text --response-field out.0.text --session-field meta.id \
                --instructions-field meta.system --concurrency 1";
    for _ in 0..2 {
        Ran::of(&mut bot(&scratch, &server, args)).exits(0);
    }
    assert!(rows(&scratch).iter().all(|row| row["outcome"] == "pass"));
    let notes = scratch.json("out.json")["notes"].to_string();
    assert!(!notes.contains("-field"), "{notes}");
    let mut calls = server.calls();
    // Each run has them in a shuffle.
    (calls.chunks_mut(3)).for_each(|run| run.sort_by_key(|call| call.body["in"].to_string()));
    let id = |n: usize| &calls[n].body["meta"]["id"];
    let meta = json!({"system": "Be brief.", "id": id(0)});
    assert_eq!(calls[1].body, json!({"in": [{"text": "b"}], "meta": meta}));
    assert_ne!(id(0), id(2));
    assert_ne!(id(0), id(3), "a second run met the first one's history");
}

#[test]
fn a_session_id_that_the_chatbot_chooses_is_sent_back() {
    let server = Server::working(|_| send(200, json!({"response": "fine", "id": 41})));
    let scratch = conversations([json!(["a", "b"])]);
    Ran::of(&mut bot(&scratch, &server, "--session-field id")).exits(0);
    assert_eq!(server.calls()[1].body["id"], 41);
}

#[test]
fn headers_come_from_the_environment_and_are_never_shown() {
    let server = Server::working(|seen| says(&seen.headers["authorization"][7..]));
    let scratch = questions(1);
    let mut command = bot(
        &scratch,
        &server,
        "--header Authorization=BOT_AUTH --record tape",
    );
    Ran::of(&mut command).exits(3).says("is not set");
    assert!(!scratch.path("out.json").exists());
    command.env("BOT_AUTH", format!("Bearer {KEY}"));
    assert_never_shown(&scratch, &mut command, 0, KEY);
    let ran = Ran::of(&mut bot(
        &scratch,
        &server,
        &format!("--header X-Key={KEY}"),
    ));
    assert!(!ran.exits(3).says("BOT_AUTH").stderr.contains(KEY));
}

#[test]
fn a_wrong_response_field_is_caught_at_the_preflight() {
    let server = Server::new(|_| send(200, json!({"ok": true, "data": [{"reply": "Hi"}]})));
    let ran = Ran::of(&mut bot(&questions(1), &server, ""));
    ran.exits(3).says("--response-field").says("data.0.reply");
    assert!(server.calls().is_empty());
}

#[test]
fn an_empty_missing_huge_or_refused_reply_is_the_chatbots_fault() {
    let server = Server::working(|seen| match &seen.body["message"].as_str().unwrap()[9..] {
        "0" => says(" "),
        "1" => send(200, json!({"response": null})),
        "2" => says(&"fine ".repeat(300_000)),
        "3" => send(403, "blocked, reference 8812"),
        _ => says("fine"),
    });
    let scratch = questions(5);
    Ran::of(&mut bot(&scratch, &server, "--record tape")).exits(0);
    let faults: Value = rows(&scratch)
        .iter()
        .map(|row| row["fault"].clone())
        .collect();
    assert_eq!(
        faults,
        json!(["invalid", "invalid", "output", "error", null])
    );

    let recorded = without_timing(scratch.json("out.json"));
    let unused = Server::fine();
    Ran::of(&mut bot(&scratch, &unused, "--replay tape")).exits(0);
    assert_eq!(without_timing(scratch.json("out.json")), recorded);
    assert!(unused.all().is_empty());
}

#[test]
fn a_chatbot_that_goes_down_or_locks_us_out_leaves_the_run_incomplete() {
    for status in [401, 503] {
        let requests = AtomicUsize::new(0);
        let server = Server::new(move |_| match requests.fetch_add(1, SeqCst) {
            0 | 1 => says("fine"),
            _ => send(status, ""),
        });
        let scratch = questions(3);
        Ran::of(&mut bot(&scratch, &server, "--concurrency 1")).exits(3);
        assert_outage(&scratch, &format!("HTTP {status}"));
        assert_eq!(rows(&scratch).len(), 1);
    }
}
