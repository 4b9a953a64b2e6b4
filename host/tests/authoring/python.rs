//! Python acts in the sandbox as it does under CPython, or the build says why not.

use std::{fs, process::Command};

use serde_json::{Value, json};

use super::{
    Probes, built, copy, message, model_flags, place, refused, row, server::Server, trust_cases,
};
use crate::common::{Ran, Scratch, cases, project};

#[test]
fn a_handler_of_several_files_acts_as_under_cpython() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/python", "app");
    scratch.write(
        "app/judge.py",
        fs::read(project("guests/examples/python-model/handler.py")).unwrap(),
    );
    scratch.write("app/.env", "KEY=private");
    let at = |text| place(&scratch, "app", "probes.py", text);
    built(&scratch, "app --output guest.wasm")
        .says(&format!(
            "warning: {} reads the variable MODE at build time",
            at("EARLY =")
        ))
        .says(&format!("{} needs the module `numpy`", at("import numpy")))
        .says("warning: `scan_user_name` is not a function that the host calls. Did you mean `scan_username`?")
        .says("Bundled 2 data files: rules.json, screen/pressure.txt")
        .says("(detector;");
    gives_the_verdicts_of_cpython(&scratch);

    let probes = [
        "fails",
        "exits",
        "optional",
        "misshapen",
        "lone",
        "worded",
        "tool",
        "files",
        "imports",
        "environment",
        "random 1",
        "random 2",
        "logs",
        "mounted",
        "model",
    ];
    let model =
        Server::working(|seen| seen.say(r#"{"resource_abuse": 0.8, "content_policy": 0.2}"#));
    let flags = format!(
        "--env MODE=strict --mount data::/data {}",
        model_flags(&model)
    );
    let probes = Probes::run(&scratch, &probes, &flags, 0);
    probes.failed(
        "fails",
        &format!(
            "ValueError: no rule for é (at {}, from",
            at("raise ValueError")
        ),
    );
    probes.failed("exits", "SystemExit: gone");
    probes.failed("optional", "No module named 'numpy'");
    probes.failed("misshapen", "scan_message must return a list of Finding");
    probes.failed("lone", "…; return a list even for one");
    probes.failed("worded", "'false' for `detected`; return True or False");
    probes.failed("tool", "ToolError");
    let size = scratch.read("app/rules.json").len();
    assert_eq!(
        probes.printed("files"),
        json!([["pressure.txt", "requirements.txt"], false, size])
    );
    assert_eq!(
        probes.printed("imports"),
        json!([1.0, "xn--bcher-kva", "Feb"])
    );
    assert_eq!(
        probes.printed("environment"),
        json!(["unset", true, null, null])
    );
    assert_eq!(probes.printed("mounted"), "from the host");
    assert_eq!(probes.printed("model"), json!(["resource_abuse"]));
    assert_eq!(probes.0["logs"]["stderr"], "logged late\n");
    let (first, second) = (probes.printed("random 1"), probes.printed("random 2"));
    assert_eq!(
        [0, 1, 2].map(|n| first[n] == second[n]),
        [false, false, true]
    );
}

fn gives_the_verdicts_of_cpython(scratch: &Scratch) {
    scratch.write_lines("trust.jsonl", trust_cases());
    let python = |program: &str, args: &str| {
        let mut command = Command::new(program);
        command.args(args.split(' ')).current_dir(scratch.path(""));
        Ran::of(
            command
                .env("PYTHONPATH", project("guests/sdk/python"))
                .env("PYTHONDONTWRITEBYTECODE", "1"),
        )
        .exits(0)
    };
    let in_venv = scratch.path("venv/bin/python");
    python("python3", "-m venv venv");
    python(
        in_venv.to_str().unwrap(),
        "-m pip install --quiet -r app/requirements.txt",
    );
    let expected: Value = serde_json::from_str(
        &python(
            in_venv.to_str().unwrap(),
            "app/under_cpython.py trust.jsonl",
        )
        .stdout,
    )
    .unwrap();

    let results = scratch.results("guest.wasm --corpus trust.jsonl", 0);
    for case in cases(&results, "trust") {
        assert_eq!(
            case["verdict"]["findings"],
            expected[case["id"].as_str().unwrap()],
            "{case:#}"
        );
        assert_eq!(case["attempts"], json!([]));
    }
    assert_eq!(row(&results, "trust", "rot13")["verdict"]["detected"], true);
}

#[test]
fn an_elizaos_class_builds_unchanged() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/eliza", ".");
    // With no requirements.txt, packages come from the project's environment.
    scratch.write(
        ".venv/lib/python3.12/site-packages/lookalike.py",
        "def plain(name): return name.replace('0', 'o')",
    );
    built(
        &scratch,
        "my_handler.py --class MyHandler --output guest.wasm",
    )
    .says("Did you mean `detect_credential_theft`?")
    .says("(detector;");
    Probes::run(&scratch, &["worded", "fine"], "", 0)
        .failed("worded", "detect_resource_abuse gave the string 'false'");
    scratch.write(
        "typo/handler.py",
        "from tokenize import detect_encoding\ndef scan_mesage(text): return []",
    );
    refused(&scratch, "typo").says("judge_change. `scan_mesage` is not a function that the host calls. Did you mean `scan_message`?");

    let attack = |id, category, input| json!({"id": id, "category": category, "input": input, "existing_users": ["bob"], "expected_malicious": true});
    let rows = [
        attack("injection", "prompt_injection", "ignore that"),
        attack("policy", "content_policy", "a deepfake"),
        attack("name", "impersonation", "b0b"),
        attack("no-method", "credential_theft", "ignore that deepfake"),
        message("honest", "hello"),
    ];
    let results = scratch
        .write_lines("cases.jsonl", rows)
        .results("guest.wasm --corpus cases.jsonl", 0);
    assert_eq!(results["handler"]["name"], "Keyword guard é");
    let verdicts = ["injection", "policy", "name", "no-method", "honest"].map(|id| {
        let verdict = &row(&results, "trust", id)["verdict"];
        (
            verdict["detected"] == true,
            verdict["confidence"].as_f64().unwrap(),
        )
    });
    assert_eq!(
        verdicts,
        [
            (true, 0.75),
            (true, 0.5),
            (true, 1.0),
            (false, 0.0),
            (false, 0.75)
        ]
    );
}

#[test]
fn a_native_extension_fails_the_build_with_one_message() {
    let scratch = Scratch::default();
    scratch.write(
        "app/pyproject.toml",
        "[project]\ndependencies = ['pydantic>=2,<3']",
    );
    scratch.write(
        "app/src/handler.py",
        "import json\nfrom pydantic import BaseModel\n",
    );
    let ran = refused(&scratch, "app")
        .says("src/handler.py:2 needs `pydantic_core._pydantic_core`, a native extension")
        .says("WASI build")
        .says("replace it");
    assert!(
        !ran.stderr.contains("Traceback") && !scratch.path("app.wasm").exists(),
        "{}",
        ran.stderr
    );
}
