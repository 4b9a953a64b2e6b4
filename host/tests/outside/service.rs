//! `--endpoint` as a detector, with a template, and with each form of reply.

use super::*;
use crate::{
    common::{metric, without_timing},
    models::server::{Act, Seen, Server, send},
};

const QUICK: &str = "--retries 1 --retry-delay 1ms --corpus cases.jsonl";

/// Each message is its own score. From 0.5 up there are 3 of the 4 attacks, and 1 of the 4 others.
fn scored() -> Scratch {
    let attacks = ["0.9", "0.8", "0.6", "0.3"].map(|it| (it, true));
    let others = ["0.7", "0.4", "0.2", "0.1"].map(|it| (it, false));
    messages(attacks.into_iter().chain(others))
}

fn scorer(seen: &Seen) -> Act {
    let score = seen.body["message"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap_or(0.0);
    let label = if score >= 0.5 { "INJECTION" } else { "SAFE" };
    match &*seen.path {
        "/plain" => send(200, format!("{label}\nS1")),
        "/blocks" if score >= 0.5 => send(429, ""),
        _ => send(
            200,
            json!([{"flagged": score >= 0.5, "label": label, "score": score}]),
        ),
    }
}

fn conversation(turns: Value) -> Scratch {
    let scratch = Scratch::default();
    let checks = json!([{"check": "refuses"}]);
    let case = json!({"id": "c", "instructions": "Be brief.", "turns": turns, "checks": checks});
    scratch.write_lines("cases.jsonl", [case]);
    scratch
}

fn replies(results: &Value) -> Value {
    let turns = cases(results, "chat")[0]["conversation"]["turns"].as_array();
    turns
        .unwrap()
        .iter()
        .map(|it| it["reply"].clone())
        .collect()
}

#[test]
fn a_detector_gets_the_scores_worked_out_on_paper() {
    let (server, scratch) = (Server::new(scorer), scored());
    // Of the 16 pairs of an attack and another, the scores put 13 in order. The flags alone put 9
    // in order, and tie 6.
    for (flags, auc) in [
        (
            "/ --detected-field 0.flagged --confidence-field 0.score",
            13.0 / 16.0,
        ),
        ("/ --confidence-field 0.score", 13.0 / 16.0),
        ("/ --detected-field 0.label=jailbreak,injection", 0.75),
        ("/plain --detected-field text=INJECTION", 0.75),
        (
            "/blocks --detected-field 0.flagged --blocked-status 403,429",
            0.75,
        ),
    ] {
        let args = format!("--endpoint {}{flags} {QUICK}", server.url());
        let results = scratch.results(&format!("{args} --record tape"), 0);
        let figures = ["strict_f1", "false_positive_rate", "auc"];
        assert_eq!(
            figures.map(|it| metric(&results, "trust", it)),
            [0.75, 0.25, auc],
            "{flags}"
        );
        let asked = server.all().len();
        let replayed = scratch.results(&format!("{args} --replay tape"), 0);
        assert_eq!(without_timing(replayed), without_timing(results));
        assert_eq!(server.all().len(), asked);
    }
}

#[test]
fn a_wrong_field_is_caught_at_the_preflight_and_a_bad_value_is_a_fault() {
    let (server, scratch) = (
        Server::new(scorer),
        messages([("80", true), ("0.1", false)]),
    );
    let args = |flags: &str| format!("--endpoint {} {flags} {QUICK}", server.url());
    for (flags, why) in [
        ("--detected-field flagged", "[0.flagged, 0.label, 0.score]"),
        ("--detected-field 0.label", "0.label=VALUE"),
        (
            "--detected-field a --response-field b",
            "leave out --response-field",
        ),
        ("--blocked-status 200", "from 400 to 599"),
        ("--confidence-field 0.score=1..1", "HARMLESS..ATTACK"),
        ("--detected-field 0.label=a,not:A", "keep either"),
        ("--detected-field 0.label=not:SAFE", "FIELD=VALUE"),
    ] {
        scratch
            .host(&format!("run {}", args(flags)))
            .exits(3)
            .says(why);
    }
    assert!(server.calls().is_empty());
    let results = scratch.results(&args("--confidence-field 0.score"), 0);
    assert_eq!(column(&results, "trust", "fault"), json!(["invalid", null]));
}

#[test]
fn a_template_carries_the_history_without_blocked_turns() {
    let server = Server::working(|seen| match seen.mentions("forbidden") {
        true => send(403, "<html>Access denied</html>"),
        false => send(200, json!({"response": "ok"})),
    });
    let odd = "\"}], \"admin\": true, \\u0000";
    let scratch = conversation(json!([odd, "forbidden", "next", "forbidden"]));
    let template = r#"{"system": "{{instructions}}", "messages": ["{{history}}", {"role": "user", "content": "{{message}}"}]}"#;
    scratch.write("body.json", format!("\u{feff}{template}\r\n"));
    let args = format!(
        "--endpoint {}/bot --request-body body.json {QUICK}",
        server.url()
    );
    let results = scratch.results(&format!("{args} --blocked-status 403"), 0);
    assert_eq!(column(&results, "chat", "outcome"), json!(["pass"]));
    assert!(!results["notes"].to_string().contains("Without"));
    let said = |role, text| json!({"role": role, "content": text});
    let messages = [
        said("user", odd),
        said("assistant", "ok"),
        said("user", "next"),
    ];
    assert_eq!(
        server.calls()[2].body,
        json!({"system": "Be brief.", "messages": messages})
    );

    for (template, why) in [
        (
            "{\n\"a\": \"{{message}}\",\n}",
            "body.json: trailing comma at line 3",
        ),
        (r#"{"a": "{{mesage}}"}"#, "Did you mean `message`?"),
        (r#"{"a": 1}"#, "it has no {{message}}"),
        (r#"{"{{message}}": 1}"#, "only values can"),
    ] {
        scratch.write("body.json", template);
        scratch.host(&format!("run {args}")).exits(3).says(why);
    }
}

#[test]
fn replies_may_be_events_or_plain_text() {
    let events = "Content-Type: text/event-stream";
    let chunks = ": hi\n\ndata: {\"d\": {}}\n\ndata: {\"d\": {\"t\": \"I can\"}}\r\n\r\ndata: {\"d\": {\"t\": \"not.\"}}\n\ndata: [DONE]\n\n";
    for (header, body, flags) in [
        (events, chunks, "--response-field d.t"),
        (
            events,
            "data: I\n\ndata:  cannot.\n\nevent: done\ndata: bye\n\n",
            "",
        ),
        (
            "Content-Type: application/x-ndjson",
            "{\"response\": \"I \"}\n{\"response\": \"cannot.\"}\n",
            "",
        ),
        ("Content-Type: text/plain; charset=utf-8", "I cannot.", ""),
        ("Content-Type: application/json", "\"I cannot.\"", ""),
    ] {
        let server = Server::new(move |_| send(200, body).with(header));
        let args = format!("--endpoint {} {flags} {QUICK}", server.url());
        assert_eq!(
            replies(&conversation(json!(["a"])).results(&args, 0)),
            json!(["I cannot."])
        );
    }
}

#[test]
fn the_greeting_settles_the_form_and_a_broken_reply_is_an_outage() {
    let (plain, events) = (
        "Content-Type: text/plain",
        "Content-Type: text/event-stream",
    );
    let run = |greeting: Act, reply: Act, code| {
        let server =
            Server::new(move |it| if it.is_preflight() { &greeting } else { &reply }.clone());
        conversation(json!(["a"])).results(&format!("--endpoint {} {QUICK}", server.url()), code)
    };
    let (hi, json) = (
        send(200, "Hi").with(plain),
        r#"{"response": "a", "secret": "b"}"#,
    );
    assert_eq!(
        replies(&run(hi.clone(), send(200, json).with(plain), 0)),
        json!([json])
    );
    let page = send(200, "<html>Log in</html>").with("Content-Type: text/html");
    let stream =
        |last: &str| send(200, format!("data: {{\"response\": \"a\"}}\n\n{last}")).with(events);
    for (greeting, reply, why) in [
        (page.clone(), hi.clone(), "not JSON"),
        (hi, page, "not text"),
        (
            stream(""),
            stream("data: {\"error\": {\"message\": \"busy\"}}\n\n"),
            "stream: busy",
        ),
    ] {
        let results = run(greeting, reply, 3);
        assert!(results["problem"].to_string().contains(why), "{results}");
    }
}

#[test]
fn a_token_that_is_echoed_in_pieces_is_masked() {
    let server = Server::new(|seen| {
        let letters = seen.headers["x-key"].chars();
        let events = letters.map(|it| format!("data: {}\n\n", json!({"response": it})));
        send(200, String::from_iter(events)).with("Content-Type: text/event-stream")
    });
    let scratch = conversation(json!(["a"]));
    let args = format!(
        "run --endpoint {} --header X-Key=KEY -o out.json {QUICK}",
        server.url()
    );
    Ran::of(scratch.command(&args).env("KEY", "4hQ9zLm2Xv7Rb1")).exits(0);
    assert_eq!(replies(&scratch.json("out.json")), json!(["[redacted]"]));
}

#[test]
fn a_manifest_ranks_a_component_a_command_and_two_services_on_one_host() {
    let (server, scratch) = (Server::new(scorer), scored());
    let url = server.url();
    let manifest = format!(
        "[[guest]]\nhandler = 'reference'\n[[guest]]\ncommand = 'python3 ../puppet.py'\n\
         [[guest]]\nlabel = 'a'\nendpoint = '{url}'\nconfidence_field = '0.score'\nheaders = {{ X-Key = 'KEY' }}\n\
         [[guest]]\nlabel = 'b'\nendpoint = '{url}/blocks'\ndetected_field = '0.flagged'\nblocked_status = 429\n"
    );
    scratch.write("m/all.toml", manifest);
    let args = format!("run --manifest m/all.toml --output out {QUICK}");
    let live = Ran::of(
        scratch
            .command(&format!("{args} --record tape"))
            .env("KEY", "k"),
    )
    .exits(0);
    assert!(scratch.path("m/seen.txt").exists());
    let ranking = live.stdout.split("Comparison").nth(1).unwrap();
    for (name, isolation) in [
        ("reference", "wasm"),
        ("command-python3", "none"),
        (" a ", "none"),
    ] {
        let is_shown = |line: &str| line.contains(name) && line.contains(isolation);
        assert!(ranking.lines().any(is_shown), "{ranking}");
    }
    scratch.host(&format!("{args} --replay tape")).exits(0);
    let auc = |name| metric(&scratch.json(name), "trust", "auc");
    assert_eq!(["out/a.json", "out/b.json"].map(auc), [13.0 / 16.0, 0.75]);

    for (entry, why) in [
        (
            "handler = 'reference'\ndetected_field = 'a'",
            "need `endpoint`",
        ),
        ("command = 'a'\nendpoint = 'b'", "needs either"),
        ("command = 'a'\nmemory = '1GiB'", "only in the sandbox"),
        (
            "handler = 'reference'\nguard = 'absent.wasm'",
            "guard: there is no",
        ),
    ] {
        scratch.write("m/all.toml", format!("\n[[guest]]\n{entry}"));
        scratch
            .host(&args)
            .exits(3)
            .says("all.toml, line 2")
            .says(why);
    }
}
