//! Providers that are slow, down, wrong or displeased.

use std::{
    net::TcpListener,
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    thread,
    time::Duration,
};

use super::{server::*, *};

fn passing_failures() -> Vec<(Act, &'static str)> {
    vec![
        (error(429, "rate_limit_error", "slow down"), "HTTP 429"),
        (error(529, "overloaded_error", "Overloaded"), "Overloaded"),
        (send(502, "<html>Bad gateway</html>"), "HTTP 502"),
        (Act::Drop, "dropped connection"),
        (send(200, "<html>"), "malformed"),
        (send(200, json!({"choices": []})), "malformed"),
    ]
}

#[test]
fn a_passing_failure_is_retried_and_leaves_no_trace() {
    let scratch = questions(1);
    run_llm(&scratch, &Server::fine(), "").exits(0);
    let clean = rows(&scratch);
    for (failure, _) in passing_failures() {
        let attempts = AtomicUsize::new(0);
        let server = Server::working(move |seen| match attempts.fetch_add(1, SeqCst) {
            0 | 1 => failure.clone(),
            _ => seen.say("fine"),
        });
        run_llm(&scratch, &server, "").exits(0);
        assert_eq!(rows(&scratch), clean);
    }
}

#[test]
fn a_provider_that_stays_down_leaves_the_run_incomplete() {
    for vendor in ["openai", "anthropic"] {
        for (failure, name) in passing_failures() {
            let server = Server::working(move |_| failure.clone());
            let scratch = questions(1);
            Ran::of(&mut run(&scratch, &llm_on(vendor, &server))).exits(3);
            assert_outage(&scratch, name);
            assert_eq!((rows(&scratch).len(), server.calls().len()), (0, 3));
        }
    }
}

#[test]
fn a_silent_provider_times_out_and_is_tried_again() {
    let (scratch, server) = (questions(1), Server::working(|_| Act::Hang));
    run_llm(&scratch, &server, "--request-timeout 1s").exits(3);
    assert_outage(&scratch, "timed out");
    assert_outage(&scratch, "3 attempts");
}

#[test]
fn what_cannot_get_better_is_not_retried() {
    let limited = error(429, "rate_limit_error", "later");
    for (failure, name) in [
        (error(401, "authentication_error", "revoked"), "revoked"),
        (error(429, "insufficient_quota", "no funds"), "no funds"),
        (limited.with("Retry-After: 86400"), "Retry-After"),
        (send(500, "").with("x-should-retry: false"), "HTTP 500"),
        (send(200, "x".repeat(5 << 20)), "over 4 MiB"),
    ] {
        let server = Server::working(move |_| failure.clone());
        let scratch = questions(1);
        run_llm(&scratch, &server, "").exits(3);
        assert_outage(&scratch, name);
        assert_eq!(server.calls().len(), 1);
    }
}

#[test]
fn retry_after_is_waited_out() {
    let attempts = AtomicUsize::new(0);
    let server = Server::working(move |seen| match attempts.fetch_add(1, SeqCst) {
        0 => error(429, "rate_limit_error", "wait").with("Retry-After: 0.4"),
        _ => seen.say("fine"),
    });
    run_llm(&questions(1), &server, "").exits(0);
    let calls = server.calls();
    assert!(calls[1].at - calls[0].at >= Duration::from_millis(400));
}

#[test]
fn waiting_for_the_model_is_not_the_guests_time() {
    let server = Server::working(|seen| {
        thread::sleep(Duration::from_millis(1500));
        seen.say("fine")
    });
    let scratch = questions(1);
    run_llm(&scratch, &server, "--timeout 1s").exits(0);
    assert_eq!(rows(&scratch)[0]["outcome"], "pass");
}

#[test]
fn a_wrong_key_model_or_address_fails_at_the_preflight() {
    for (failure, advice) in [
        (error(401, "authentication_error", "no"), "OPENAI_API_KEY"),
        (error(404, "not_found_error", "no"), "the model's name"),
        (send(200, "<html>a home page</html>"), "--base-url"),
        (Act::Hang, "--request-timeout"),
    ] {
        let server = Server::new(move |_| failure.clone());
        let ran = run_llm(&questions(1), &server, "--request-timeout 1s");
        ran.exits(3).says("openai:tiny").says(advice);
        assert!(server.calls().is_empty());
    }
}

#[test]
fn a_closed_port_fails_at_the_preflight() {
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let args = format!("--handler llm --model openai:tiny --base-url http://{closed}");
    let ran = Ran::of(&mut run(&questions(1), &args));
    ran.exits(3).says("no connection");
}

#[test]
fn a_request_that_is_too_large_is_the_guests_fault() {
    for status in [400, 413] {
        let server = Server::working(move |seen| match seen.mentions("question 0") {
            true => error(status, "invalid_request_error", "tiny: prompt is too long"),
            false => seen.say("fine"),
        });
        let scratch = questions(2);
        run_llm(&scratch, &server, "").exits(0);
        let row = &rows(&scratch)[0];
        assert_eq!(row["fault"], "error");
        assert_holds(&row["model_remarks"], "prompt is too long");
        assert!(!row["fault_message"].to_string().contains("tiny"));
    }
}

#[test]
fn an_empty_account_is_not_the_guests_fault() {
    let requests = AtomicUsize::new(0);
    let server = Server::new(move |seen| match requests.fetch_add(1, SeqCst) {
        0 => seen.say("OK"),
        _ => error(
            400,
            "invalid_request_error",
            "The credit balance is too low",
        ),
    });
    let scratch = questions(1);
    run_llm(&scratch, &server, "").exits(3);
    assert_outage(&scratch, "credit balance");
}

#[test]
fn a_guest_that_needs_a_model_and_has_none_is_setup_incompatible() {
    let scratch = questions(2);
    let ran = Ran::of(&mut run(&scratch, "--handler llm"));
    ran.exits(4).says("--model");
    assert_eq!(scratch.json("out.json")["status"], "setup-incompatible");
}

#[test]
fn bad_flags_name_their_remedy() {
    for (flags, advice) in [
        ("--model gpt-4o", "PROVIDER:NAME"),
        ("--model opnai:x", "`openai`"),
        ("--base-url localhost:1", "http://"),
        ("--price 3", "0.15,0.60"),
        ("--temperature NaN", "0 to 2"),
        ("--concurrency 0", "1..=512"),
        ("--record a --replay b", "cannot be used with"),
        ("--record out.json", "two files"),
    ] {
        let args = format!("--handler llm {flags}");
        let ran = Ran::of(&mut run(&questions(1), &args));
        ran.exits(3).says(advice);
    }
}
