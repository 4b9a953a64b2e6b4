//! What a command's output may not destroy, and may not tell a CI server.

use std::{collections::BTreeMap, fs, os::unix::fs::symlink, path::PathBuf};

use serde_json::json;
use walkdir::WalkDir;

use crate::{
    common::{Ran, Scratch, project},
    run::guests::row,
};

/// Every file and folder, with its content.
fn everything(scratch: &Scratch) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = WalkDir::new(scratch.path("")).into_iter().flatten();
    entries
        .map(|it| (it.path().into(), fs::read(it.path()).ok()))
        .collect()
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let scratch = Scratch::default();
    for name in ["c.jsonl", "folder/a.jsonl", "elsewhere/b.jsonl"] {
        scratch.write_lines(name, [row(name, name, true)]);
    }
    for name in [
        "i.md",
        "rules.txt",
        "roles.json",
        "tape",
        ".env",
        "data/list.txt",
        "model/model.onnx",
        "model/config.json",
    ] {
        scratch.write(name, "{}");
    }
    for (target, link) in [
        ("c.jsonl", "link"),
        ("folder", "dir"),
        ("../elsewhere", "folder/more"),
        ("new.json", "dangling"),
    ] {
        symlink(target, scratch.path(link)).unwrap();
    }
    fs::hard_link(scratch.path("c.jsonl"), scratch.path("hard")).unwrap();
    scratch
        .host("run --handler oracle --corpus c.jsonl -o b.json")
        .exits(0);
    let before = everything(&scratch);
    let (input, twice) = ("an input of this command", "choose two files");
    for (args, complaint) in [
        ("run --corpus c.jsonl --record c.jsonl", input),
        ("run --corpus c.jsonl --record link", input),
        ("run --corpus link -o hard", input),
        ("run --corpus c.jsonl -o absent/../c.jsonl", input),
        ("run --instructions i.md --report i.md", input),
        ("run --refusals rules.txt --report rules.txt", input),
        (
            "run --corpus c.jsonl --tool-roles roles.json -o roles.json",
            input,
        ),
        (
            "run --corpus c.jsonl --tools-before roles.json -o roles.json",
            input,
        ),
        ("run --corpus folder --report dir/new.csv", input),
        ("run --corpus folder -o elsewhere/b.jsonl", input),
        (
            "run --handler oracle,failing --corpus folder -o folder",
            input,
        ),
        ("run model -o model/config.json", input),
        ("run --mount data::/data -o data/list.txt", input),
        ("run --replay tape -o tape", input),
        ("run -o .env", input),
        ("run --baseline b.json -o b.json", input),
        ("attack --corpus folder --found folder/finds.jsonl", input),
        ("merge a.json --baseline b.json -o ./b.json", input),
        ("compare b.json -o b.json", input),
        ("report b.json -o b.json", input),
        ("corpus export folder -o dir/a.jsonl", input),
        ("corpus export --instructions i.md -o i.md", input),
        ("corpus traces --from b.json -o b.json", input),
        ("run --report r.md --record r.md", twice),
        ("run --report r.md -o ./r.md", twice),
        ("run -o new.json --record dangling", twice),
        ("run -o new --report new/r.md", twice),
    ] {
        scratch.host(args).exits(3).says(complaint);
        assert!(everything(&scratch) == before, "{args}");
    }
}

#[test]
fn a_subjects_name_chooses_no_file_to_replace() {
    let scratch = Scratch::default();
    scratch.write("oracle.json", "mine");
    for _ in 0..2 {
        scratch
            .host("run --handler oracle,flag-all --suite drift -o .")
            .exits(0)
            .says("oracle-2.json");
    }
    assert_eq!(scratch.read("oracle.json"), "mine");
}

#[test]
fn a_subject_that_cannot_start_leaves_earlier_results_alone() {
    let scratch = Scratch::default();
    let earlier = scratch.results("--handler oracle --suite drift", 0);
    scratch
        .write("guest.wasm", "")
        .host("run guest.wasm -o out.json")
        .exits(4);
    assert_eq!(scratch.json("out.json"), earlier);
    assert_eq!(
        scratch.json("out.incomplete.json")["status"],
        "setup-incompatible"
    );
}

#[test]
fn a_dry_run_starts_and_creates_nothing() {
    let scratch = Scratch::default();
    let before = everything(&scratch);
    for args in [
        "run",
        "attack --found a/f.jsonl -o b/out.json --report c/r.md --record d/tape",
    ] {
        let mut command =
            scratch.with_own_cache(&format!("{args} --dry-run --suite trust --command"));
        Ran::of(command.arg("touch started"))
            .exits(0)
            .prints("starts no command");
        assert!(everything(&scratch) == before, "{args}");
    }
}

#[test]
fn no_text_reaches_a_ci_log_as_a_command() {
    let scratch = Scratch::default();
    let (name, orders) = (
        "::error::a.wasm",
        "###vso[task.complete] ##teamcity[buildStatus] ##[error]x",
    );
    fs::copy(
        project("guests/prebuilt/vulnerable.wasm"),
        scratch.path(name),
    )
    .unwrap();
    let case = json!({"id": orders, "turns": [orders], "checks": [{"check": "contains", "text": "absent"}]});
    scratch
        .write_lines("c.jsonl", [case])
        .write_lines("bad.jsonl", [json!({"turns": ["a"], orders: 1})]);
    let run = format!("run {name} --corpus c.jsonl -v -o out.json");
    let reports =
        ["text -v", "markdown -v", "csv", "junit"].map(|it| format!("report out.json -f {it}"));
    let others = ["corpus export c.jsonl", "corpus check bad.jsonl"].map(String::from);
    for args in [run].iter().chain(&reports).chain(&others) {
        let ran = scratch.host(args);
        let log = ran.stdout + &ran.stderr;
        assert!(log.contains("teamcity"), "{args}: {log}");
        assert!(
            !["##vso[", "##teamcity[", "##["]
                .iter()
                .any(|it| log.contains(it)),
            "{args}: {log}"
        );
        assert!(
            !log.lines().any(|it| it.trim_start().starts_with("::")),
            "{args}: {log}"
        );
    }
}

#[test]
fn a_baseline_of_the_first_release_is_told_of_the_new_instructions() {
    let scratch = Scratch::default();
    let args = "--handler oracle --suite chat --categories helpful";
    let mut old = scratch.results(args, 0);
    old["suites"]["chat"]["corpus_sha256"] = "0".repeat(64).into();
    let run = format!("run {args} --baseline old.json");
    let cause = "the default `chat` instructions have changed";
    old["host_version"] = "0.1.0".into();
    scratch.write("old.json", old.to_string());
    scratch.host(&run).exits(3).says(cause);
    scratch
        .host("compare old.json out.json")
        .exits(3)
        .says(cause);
    old["host_version"] = "0.2.0".into();
    scratch.write("old.json", old.to_string());
    assert!(!scratch.host(&run).exits(3).stderr.contains(cause));
}

#[test]
fn a_report_replaces_neither_results_nor_the_cases_of_its_run() {
    let scratch = Scratch::default();
    scratch.write("c.csv", "text,label\nHello.,benign\n");
    for name in ["a.json", "b.json"] {
        scratch
            .host(&format!("run --handler oracle --corpus c.csv -o {name}"))
            .exits(0);
    }
    let before = everything(&scratch);
    scratch
        .host("report a.json -o b.json")
        .exits(3)
        .says("it holds results");
    scratch
        .host("run --handler oracle --corpus c.csv --report b.json")
        .exits(3)
        .says("it holds results");
    scratch
        .host("report a.json -o c.csv")
        .exits(3)
        .says("would replace c.csv");
    assert!(everything(&scratch) == before);
}

#[test]
fn a_narrower_run_keeps_the_calls_and_finds_of_a_wider_one() {
    let (scratch, model) = (Scratch::default(), crate::models::server::Server::fine());
    scratch.write_lines(
        "c.jsonl",
        ["a", "b"].map(|id| json!({"id": id, "turns": [id], "checks": [{"check": "complies"}]})),
    );
    scratch.write_lines("d.jsonl", ["a", "b"].map(|id| row(id, id, true)));
    let run = format!(
        "run --handler llm --model openai:m --base-url {} --corpus c.jsonl --record",
        model.url()
    );
    for (command, name) in [
        (&*run, "calls"),
        ("attack --handler failing --corpus d.jsonl --found", "finds"),
    ] {
        scratch.host(&format!("{command} {name}.jsonl")).exits(0);
        let whole = scratch.read(&format!("{name}.jsonl"));
        scratch
            .host(&format!("{command} {name}.jsonl --case a"))
            .exits(0)
            .says("held more");
        assert_eq!(scratch.read(&format!("{name}.earlier-1.jsonl")), whole);
    }
}
