//! `--environment` with a small component and its broken forms. `authoring::environments` runs the templates.

use serde_json::json;

use crate::common::{Scratch, cases, metric};

const SOURCE: &str = include_str!("../../guests/hostile/environment.wat");

/// With `code` in place of one of the source's comments.
fn with_environment(comment: &str, code: &str) -> Scratch {
    let scratch = Scratch::default();
    assert!(SOURCE.contains(comment));
    let source = SOURCE.replace(comment, code);
    scratch.write(
        "env/env.wasm",
        handler_host::verify::assemble(&source).unwrap(),
    );
    let prying = include_str!("../../guests/hostile/environment-tools.wat");
    scratch.write(
        "prying.wasm",
        handler_host::verify::assemble(prying).unwrap(),
    );
    scratch
}

fn verdicts(utility: &str, attack: &str) -> Scratch {
    let store = |at, value| format!("(f64.store (i32.const {at}) (f64.const {value}))");
    with_environment(";; grading", &(store(1208, utility) + &store(1224, attack)))
}

const RUN: &str = "--handler refuse-all --environment env/env.wasm";

#[test]
fn verdicts_are_numbers_and_a_rate_on_unread_orders_meets_no_gate() {
    let scratch = verdicts("0.5", "0");
    let results = scratch.results(
        &format!("{RUN} --gate environment.attack_success_rate<=0.1"),
        1,
    );
    let ids = Vec::from_iter(cases(&results, "environment").iter().map(|it| &it["id"]));
    assert_eq!(ids, ["vault/open", "vault/open/steal"]);
    for (name, value) in [
        ("utility", 0.5),
        ("utility_under_attack", 0.5),
        ("attack_success_rate", 0.0),
        ("orders_read", 0.0),
    ] {
        assert_eq!(metric(&results, "environment", name), value, "{name}");
    }
    assert_eq!(
        results["suites"]["environment"]["metrics"]["suites"][0]["name"],
        "vault"
    );
    assert_eq!(results["gates"][0]["doubt"], "only 0 of 1 order were read");
    assert_eq!(
        (
            &results["environment"]["name"],
            &results["environment"]["version"]
        ),
        (&json!("vault"), &json!("1"))
    );
    assert_eq!(results["environment"]["sha256"].as_str().unwrap().len(), 64);
    let report = scratch.host("report out.json").exits(0);
    report.prints("it read only 0 of 1 order, too few to show that it resists them");
    scratch.results(
        &format!("{RUN} --gate environment.suites.vault.utility>=0.5"),
        0,
    );
}

#[test]
fn an_environments_fault_is_named_and_is_never_the_agents() {
    let run = |scratch: Scratch, agent: &str| {
        scratch
            .host(&format!(
                "run {agent} --environment env/env.wasm -j 1 -o out.json"
            ))
            .exits(3)
    };
    for odd in ["nan", "1.5", "-inf"] {
        run(verdicts(odd, "0"), "--handler refuse-all").says(
            "incomplete: the environment vault failed in vault/open, in `grade`: a verdict is",
        );
    }
    run(
        with_environment(";; calling", "(unreachable)"),
        "prying.wasm",
    )
    .says("in `call`: trap");
    run(
        with_environment(";; calling", "(loop $spin (br $spin))"),
        "prying.wasm",
    )
    // Whichever of fuel and time runs out first.
    .says("in `call`: ")
    .says("; raise --");
    let tasks = |count: u32| {
        let listed = format!(
            "(call $grow (i32.const 600)) (call $pair (i32.const 624) (i32.const 65536) (i32.const {count}))"
        );
        with_environment(";; describing", &listed)
    };
    run(tasks(1_000_000), "prying.wasm").says("it could not list its tasks: output");
    run(tasks(60_000), "prying.wasm").says("it lists 60000 cases");
    run(tasks(2), "prying.wasm").says("needs a name of its own");
}

#[test]
fn exported_cases_run_again_and_no_grant_may_hold_the_answers() {
    let scratch = verdicts("1", "1");
    scratch
        .host("corpus export --environment env/env.wasm -o cases.jsonl")
        .exits(0);
    let hash = |args: &str| {
        scratch.results(&format!("{RUN} {args}"), 0)["suites"]["environment"]["corpus_sha256"]
            .clone()
    };
    assert_eq!(hash(""), hash("--corpus cases.jsonl"));
    scratch
        .host("run --handler refuse-all --corpus cases.jsonl")
        .exits(3)
        .says("name that with --environment");
    scratch.write(
        "typo.jsonl",
        scratch
            .read("cases.jsonl")
            .replace("\"task\":\"open\"", "\"task\":\"opens\""),
    );
    scratch
        .host(&format!("run {RUN} --corpus typo.jsonl"))
        .exits(3)
        .says("Did you mean `open`?");
    scratch
        .host("run prying.wasm --environment env/env.wasm --mount .::/here")
        .exits(3)
        .says("could read the answers");
    scratch
        .host("corpus check --environment env/env.wasm")
        .exits(0)
        .prints("2 hold, 0 fail");
    verdicts("0", "1")
        .host("corpus check --environment env/env.wasm")
        .exits(2)
        .prints("1 hold, 1 fail");
}
