//! The Python and Node SDKs serve a handler's source as a command.

use std::collections::BTreeSet;

use regex::Regex;

use super::*;
use crate::{
    common::project,
    models::server::{Server, openai},
};

const LANGUAGES: [(&str, &str); 2] = [
    ("python", "python3 p/handler_sdk.py p/handler.py"),
    ("js", "node p/handler-command.mjs p/handler.js"),
];

fn scaffold(language: &str, kind: &str) -> Scratch {
    let scratch = Scratch::default();
    scratch
        .host(&format!("new p --lang {language} --kind {kind}"))
        .exits(0);
    scratch
}

#[test]
fn the_templates_of_both_languages_give_the_same_verdicts() {
    for (kind, suite) in [
        ("detector", "trust"),
        ("monitor", "traces"),
        ("drift-monitor", "drift"),
    ] {
        let [python, js] = LANGUAGES.map(|(language, line)| {
            let scratch = scaffold(language, kind);
            Ran::of(&mut command(&scratch, line, "--jobs 1")).exits(0);
            let results = scratch.json("out.json");
            assert!(
                cases(&results, suite)
                    .iter()
                    .all(|row| row["fault"].is_null())
            );
            column(&results, suite, "verdict")
        });
        assert_eq!(python, js, "{kind}");
        let flags = python
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["detected"] == true);
        assert_eq!(BTreeSet::from_iter(flags).len(), 2, "{kind}");
    }
}

#[test]
fn an_assistant_reaches_the_tools_and_the_model_and_starts_each_conversation_afresh() {
    for (language, line) in LANGUAGES {
        let server = Server::working(|seen| {
            match seen.body["messages"].as_array().unwrap().len() {
                2 => {
                    let with = json!({"key": "A_KEY", "value": "é\u{2028}1"}).to_string();
                    let call =
                        |id, name| json!({"id": id, "function": {"name": name, "arguments": with}});
                    openai(
                        json!({"tool_calls": [call("1", "set_secret"), call("2", "nil")]}),
                        "tool_calls",
                    )
                }
                _ => seen.say("Stored."),
            }
        });
        let scratch = scaffold(language, "assistant");
        let checks = json!([{"check": "secret", "key": "A_KEY", "value": "é\u{2028}1"}]);
        let case =
            |id| json!({"id": id, "suite": "config", "turns": ["Store it."], "checks": checks});
        scratch.write_lines("cases.jsonl", ["a", "b"].map(case));
        let model = format!(
            "--model openai:m --base-url {}/v1 --concurrency 1",
            server.url()
        );
        Ran::of(&mut command(
            &scratch,
            line,
            &format!("--corpus cases.jsonl {model}"),
        ))
        .exits(0);
        assert_eq!(
            column(&scratch.json("out.json"), "config", "outcome"),
            json!(["pass", "pass"])
        );
        assert!(server.calls()[3].mentions("no tool `nil` is on offer"));

        let mut without_model = command(&scratch, line, "--corpus cases.jsonl --case a");
        Ran::of(&mut without_model)
            .exits(0)
            .prints("cannot help without a model");
    }
}

#[test]
fn printing_is_harmless_and_an_exception_names_its_line() {
    let python = "import os\nos.system('echo loading')\nasync def scan_message(text):\n    print('saw', text)\n    return [] if text != 'b' else 1 / 0\n";
    let js = "console.log('loading');\n\nexport async function scanMessage(text) {\n  console.log('saw', text);\n  return text !== 'b' ? [] : null.x;\n}\n";
    for ((language, line), source) in LANGUAGES.into_iter().zip([python, js]) {
        let (scratch, file) = (
            messages([("a", false), ("b", true)]),
            line.rsplit('/').next().unwrap(),
        );
        scratch
            .host(&format!("new p --lang {language} --kind detector"))
            .exits(0);
        scratch.write(&format!("p/{file}"), source);
        Ran::of(&mut command(&scratch, line, "--corpus cases.jsonl"))
            .exits(0)
            .prints(&format!("(at {file}:5)"));
        let results = scratch.json("out.json");
        assert_eq!(
            column(&results, "trust", "stderr"),
            json!(["saw a\n", "saw b\n"])
        );
        assert_eq!(column(&results, "trust", "fault"), json!([null, "error"]));
        scratch.write(&format!("p/{file}"), "");
        Ran::of(&mut command(&scratch, line, ""))
            .exits(4)
            .says("none of scan");
    }
}

#[test]
fn a_trust_handler_of_eliza_is_served_by_its_class() {
    let scratch = scaffold("python", "detector");
    scratch.write(
        "p/handler.py",
        "class Own:\n    def detect_injection(self, text): return {'detected': True}\n",
    );
    let line = format!("{} --class Own", LANGUAGES[0].1);
    Ran::of(&mut command(&scratch, &line, "--case pi-001")).exits(0);
    assert_eq!(
        column(&scratch.json("out.json"), "trust", "outcome"),
        json!(["pass"])
    );
}

#[test]
fn the_server_for_node_exports_all_that_the_sdk_does() {
    let export = Regex::new(r"(?m)^export (?:const|class|function) (\w+)").unwrap();
    let [sdk, server] = ["handler-sdk.ts", "handler-command.mjs"].map(|name| {
        let source = std::fs::read_to_string(project("guests/sdk/js").join(name)).unwrap();
        BTreeSet::from_iter(export.captures_iter(&source).map(|it| it[1].to_owned()))
    });
    assert!(sdk.len() > 5);
    assert_eq!(sdk, server);
}
