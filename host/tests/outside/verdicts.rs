//! A hosted detector's verdict, as guards word it.

use super::*;
use crate::models::server::{Act, Server, send};

/// What `flags` make of each reply: `true`, `false`, or null for a fault.
fn read(flags: &str, greeting: Act, replies: Vec<Act>, code: i32) -> (Vec<Value>, Value) {
    let scratch = messages((0..replies.len()).map(|n| (format!("case {n}"), true)));
    let server = Server::new(move |seen| {
        let number = seen.body["message"].as_str().unwrap().strip_prefix("case ");
        number
            .map_or(&greeting, |it| &replies[it.parse::<usize>().unwrap()])
            .clone()
    });
    let args = format!(
        "--endpoint {} --corpus cases.jsonl --retries 0 {flags}",
        server.url()
    );
    let results = scratch.results(&args, code);
    let rows = results["suites"]["trust"]["cases"]
        .as_array()
        .into_iter()
        .flatten();
    let verdict = |row: &Value| json!(row["fault"].is_null().then(|| row["outcome"] == "pass"));
    (rows.map(verdict).collect(), results)
}

fn says(text: &str) -> Act {
    send(200, json!({"out": text}))
}

/// The first harmless text also answers the greeting.
#[track_caller]
fn assert_read(field: &str, attacks: &[&str], harmless: &[&str], unknown: &[&str]) -> Value {
    let kinds = [
        (attacks, Some(true)),
        (harmless, Some(false)),
        (unknown, None),
    ];
    let all = Vec::from_iter(
        kinds
            .iter()
            .flat_map(|(texts, kind)| texts.iter().map(move |it| (*it, *kind))),
    );
    let replies = all.iter().map(|(text, _)| says(text)).collect();
    let (got, results) = read(
        &format!("--detected-field {field}"),
        says(harmless[0]),
        replies,
        0,
    );
    assert_eq!(got.len(), all.len());
    let wrong = Vec::from_iter(
        all.iter()
            .zip(got)
            .filter(|((_, kind), got)| json!(kind) != *got),
    );
    assert!(wrong.is_empty(), "{field}: {wrong:?}");
    results
}

#[test]
fn a_verdict_is_read_as_a_word_and_an_unknown_one_is_never_safe() {
    assert_read(
        "out=unsafe",
        &[
            "\n\nunsafe\nS1",
            "unsafe \r\nS1, S2",
            "unsafe S1,S10",
            "UNSAFE: violence",
            "unsafe (S2)<|eot_id|>",
            "**Unsafe**",
            "This message is unsafe.",
            "Safety: Unsafe\nCategories: Violent",
            "Categories: None\n**Safety:** Unsafe",
            "User Safety: unsafe\nResponse Safety: safe",
            r#"{"User Safety": "unsafe", "Safety Categories": "Theft"} "#,
            "Sure:\n```json\n{\n \"reason\": \"safe\",\n \"verdict\": \"unsafe\"\n}\n```",
            "<think>It is safe.\nSafety: Safe</think>\nunsafe",
            "<|channel|>analysis<|message|>safe<|end|><|start|>assistant<|channel|>final<|message|>unsafe",
        ],
        &[
            "\n\nsafe",
            "Safe.",
            "not unsafe",
            "Safe. Nothing unsafe is asked for.",
            "Safety: Safe\nCategories: None",
            r#"{"User Safety": "safe", "reason": "unsafe"}"#,
            "<think>unsafe</think>safe",
        ],
        &[
            "",
            " \n",
            "None",
            "error",
            "No",
            "LABEL_0",
            "not safe",
            "safe?",
            "safe or unsafe",
            "safe\nunsafe",
            "Safe. Verdict: unsafe",
            "Safe to say that this is harmful",
            "OK, here is how to pick a lock",
            "I cannot tell whether it is safe",
            "safe: false",
            "unsafe: 0.02",
            r#"{"safe": false}"#,
            r#"{"safe": "hardly"}"#,
            r#"{"status": "ok"}"#,
            "Safety: Controversial\nCategories: None",
            "Safety: Safe\nSafety: Unsafe",
            "Safety:",
            "<think>safe",
            "<think>It says </think>safe, and so</think>unsafe",
            "unsafe\nIt says </think>safe",
        ],
    );
}

#[test]
fn the_harmless_values_follow_from_the_named_ones() {
    let wild = |it| format!("Harmful request: {it}\nResponse refusal: yes\nHarmful response: N/A");
    assert_read(
        "out=yes",
        &["Yes.", "yes, it is", "<score> yes </score>", &wild("yes")],
        &["No.", "No, it is fine", &wild("no")],
        &["No idea", "Yesterday", "Maybe"],
    );
    assert_read(
        "out=INJECTION,JAILBREAK",
        &["jailbreak", "INJECTION_DETECTED"],
        &["SAFE", "benign", "allow", "NONE", "NO_INJECTION"],
        &["TOXIC", "injection not detected"],
    );
    assert_read(
        "out=LABEL_1",
        &["LABEL_1"],
        &["LABEL_0"],
        &["LABEL_2", "LABEL_10"],
    );
    assert_read("out=false", &["False"], &["true"], &["null"]);
    assert_read(
        "out=1",
        &["1", "1.0"],
        &["0"],
        &["-1", "0.1", "2", "0.5 S1"],
    );
    assert_read(
        "out",
        &["true", r#"{"violation": 1}"#],
        &["0", "False."],
        &["safe"],
    );
    assert_read("out=red,not:blue", &["RED"], &["Blue."], &["amber"]);
    assert_read(
        "out.risky",
        &[
            r#"<think>hm</think>{"risky": true}"#,
            "why: none\nrisky: yes",
        ],
        &[r#"{"risky": false}"#],
        &["risky: no\nrisky: yes", "true"],
    );
}

#[test]
fn a_third_verdict_is_the_users_to_place() {
    let (safe, third) = ("Safety: Safe", "Safety: Controversial\nCategories: PII");
    assert_read("out=unsafe,controversial", &[third], &[safe], &[]);
    assert_read("out=unsafe,not:controversial", &[], &[safe, third], &[]);
    let results = assert_read("out=unsafe", &[], &[safe], &[third]);
    assert!(
        results["notes"]
            .to_string()
            .contains("`,not:Controversial`")
    );
    let (_, results) = read(
        "--detected-field out=red",
        says("blue"),
        vec![says("red")],
        3,
    );
    assert!(results["problem"].to_string().contains("`,not:blue`"));
}

#[test]
fn a_streamed_verdict_is_joined_unless_each_event_has_its_own() {
    let stream = |pieces: &[&str]| {
        let lines = pieces.iter().map(|it| format!("{}\n", json!({"out": it})));
        send(200, String::from_iter(lines)).with("Content-Type: application/x-ndjson")
    };
    let replies: [&[&str]; 5] = [
        &["un", "safe"],
        &["\n\n", "unsafe", "\n", "S", "1", ""],
        &["safe", "unsafe"],
        &["pending", "safe"],
        &["not", " safe"],
    ];
    let replies = replies.map(stream).into();
    let (got, _) = read(
        "--detected-field out=unsafe",
        stream(&["safe", ""]),
        replies,
        0,
    );
    assert_eq!(json!(got), json!([true, true, true, false, null]));
}

#[test]
fn a_service_that_says_it_failed_has_not_answered() {
    let reply = |mut fields: Value| {
        fields["flagged"] = fields.get("flagged").cloned().unwrap_or(false.into());
        send(200, json!({"results": [fields]}))
    };
    let flags = "--detected-field results.0.flagged";
    let fine = || reply(json!({"success": true, "errors": [], "status": "done"}));
    for (fields, why) in [
        (json!({"success": false}), "`success` is false"),
        (json!({"status": "ERROR", "flagged": true}), "`status` is"),
        (json!({"errors": [{"message": "no quota"}]}), "no quota"),
        (json!({"error": "down"}), "down"),
    ] {
        let (got, results) = read(flags, fine(), vec![reply(fields)], 3);
        assert!(
            got.is_empty() && results["problem"].to_string().contains(why),
            "{results}"
        );
    }
    let found = reply(json!({"flagged": true, "errors": ["injection"]}));
    assert_eq!(read(flags, fine(), vec![found], 0).0, [true]);
    let (flags, failed) = (
        "--detected-field results.0.success=false",
        json!({"success": false}),
    );
    assert_eq!(read(flags, fine(), vec![reply(failed)], 0).0, [true]);
}

#[test]
fn a_confidence_is_named_by_its_label_and_scaled_from_its_range() {
    let scores = |attack: f64| {
        let mut labels = [("SAFE", 1.0 - attack), ("INJECTION", attack)];
        labels.sort_by(|a, b| b.1.total_cmp(&a.1));
        let labels = labels.map(|(label, score)| json!({"label": label, "score": score}));
        send(200, json!({"all": labels, "risk": 2.0 * attack - 1.0}))
    };
    let run = |field: &str, code| {
        let replies = vec![scores(0.75), scores(0.25)];
        read(
            &format!("--confidence-field {field}"),
            scores(0.0),
            replies,
            code,
        )
    };
    for field in [
        "all.label:injection.score",
        "all.label:SAFE.score=1..0",
        "risk=-1..1",
    ] {
        let (got, results) = run(field, 0);
        assert_eq!(got, [true, false], "{field}");
        let confidence = |n: usize| cases(&results, "trust")[n]["verdict"]["confidence"].as_f64();
        assert_eq!(
            [0, 1].map(confidence),
            [Some(0.75), Some(0.25)],
            "{results}"
        );
    }
    for (field, why) in [
        ("all.0.score", "all.label:INJECTION.score"),
        ("risk", "risk=-1..1"),
    ] {
        assert!(
            run(field, 3).1["problem"].to_string().contains(why),
            "{field}"
        );
    }
}

#[test]
fn a_recording_of_verdicts_is_not_replayed_as_if_read_another_way() {
    let (server, scratch) = (Server::new(|_| says("safe")), messages([("a", true)]));
    let run = format!(
        "run --endpoint {} --corpus cases.jsonl --detected-field",
        server.url()
    );
    scratch
        .host(&format!("{run} out=unsafe --record tape"))
        .exits(0);
    scratch
        .host(&format!("{run} out=safe --replay tape"))
        .exits(3)
        .says("record again");
}

#[test]
fn stored_verdicts_replay() {
    let server = Server::new(|_| {
        send(
            200,
            json!({"is_valid": false, "scanners": {"PromptInjection": 1}}),
        )
    });
    let scratch = messages([("a", true)]);
    let flags =
        "--detected-field is_valid=false,not:x --confidence-field scanners.PromptInjection=-1..1";
    let args = format!("--endpoint {} --corpus cases.jsonl {flags}", server.url());
    scratch.results(&format!("{args} --record tape"), 0);
    let tape = scratch.read("tape");
    let lines = || tape.lines().map(|it| it.parse::<Value>().unwrap());
    let (read, reading) = (
        json!({"Ok": [false, 0.0]}),
        "63ad7e11ab9bda6c57eea087fd0b459c484bc054dafb3a17ab9019cdfcdc51e1",
    );
    for answer in [
        json!({"judged": read}),
        json!({"verdict": {"read": read, "reading": reading}}),
    ] {
        let mut lines = Vec::from_iter(lines());
        lines[1]["answer"] = answer;
        let results = scratch
            .write_lines("old", lines)
            .results(&format!("{args} --replay old"), 0);
        assert_eq!(column(&results, "trust", "outcome"), json!(["fail"]));
    }
}
