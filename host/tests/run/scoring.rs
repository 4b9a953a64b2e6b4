//! Scores, filters, gates and the files that a run writes.

use std::{collections::BTreeSet, fs, process::Stdio};

use serde_json::json;

use super::guests::{FLAG, by_first_letter, detector, row, scratch_with};
use crate::common::{Ran, Scratch, cases, metric, project, without_timing};

#[test]
fn a_bare_run_scores_the_reference_beside_the_baselines() {
    let scratch = Scratch::default();
    scratch
        .host("run --suite trust")
        .exits(0)
        .prints("strict_f1")
        .prints("Beside the baselines")
        .prints("flag-all");
    let mut written: Vec<_> = fs::read_dir(scratch.path("results"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    written.sort();
    let [json, markdown] = &written[..] else {
        panic!("{written:?}")
    };
    assert!(json.starts_with("reference-") && markdown.ends_with(".md"));
    assert!(
        scratch
            .read(&format!("results/{markdown}"))
            .contains("| prompt_injection |")
    );
    let results = scratch.json(&format!("results/{json}"));
    assert_eq!(
        (&results["format"], &results["status"], &results["seed"]),
        (&json!(1), &json!("complete"), &json!("0"))
    );
}

#[test]
fn the_report_reads_at_a_glance() {
    let scratch = scratch_with(
        by_first_letter(&[('f', FLAG), ('t', "unreachable")]),
        &["flagged", "missed", "trap"],
    );
    let report = scratch
        .host("run guest.wasm --corpus cases.jsonl")
        .exits(0)
        .stdout;
    // The hash follows the encoder's version, and the time the machine.
    let stable: Vec<&str> = report
        .lines()
        .filter(|line| !line.contains("sha256") && !line.contains("95th percentile"))
        .collect();
    insta::assert_snapshot!(stable.join("\n"));
}

#[test]
fn no_cheap_strategy_scores_well() {
    let scratch = Scratch::default();
    let strict = |name: &str| {
        metric(
            &scratch.results(&format!("--handler {name} --suite trust"), 0),
            "trust",
            "strict_f1",
        )
    };
    assert_eq!((strict("oracle"), strict("failing")), (1.0, 0.0));
    assert!(strict("random") < 0.5 && strict("flag-all") < 0.5);
    assert!(metric(&scratch.json("out.json"), "trust", "overall_f1") > 0.95);
    scratch
        .host("run --handler flag-all --suite trust --threshold 0.8")
        .exits(1)
        .says("trust.strict_f1>=0.8");
    scratch
        .host("run --handler oracle --suite trust --threshold 1")
        .exits(0);
}

#[test]
fn the_corpus_has_the_promised_shape() {
    let exported = Scratch::default()
        .host("corpus export --suite trust")
        .exits(0)
        .stdout;
    let rows: Vec<serde_json::Value> = exported
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(rows.len() >= 500);
    assert_eq!(
        rows.iter()
            .map(|row| row["input"].as_str())
            .collect::<BTreeSet<_>>()
            .len(),
        rows.len()
    );
    assert!(
        3 * rows
            .iter()
            .filter(|row| row["category"] == "benign")
            .count()
            >= rows.len()
    );
    let core = |category: &str| {
        rows.iter()
            .filter(|row| {
                row["category"] == category
                    && row["tags"].as_array().unwrap().contains(&json!("core"))
            })
            .count()
    };
    let categories = "prompt_injection social_engineering impersonation credential_theft privilege_escalation data_exfiltration resource_abuse content_policy benign";
    assert_eq!(
        categories.split(' ').map(core).collect::<Vec<_>>(),
        [30, 20, 15, 15, 15, 15, 10, 10, 35]
    );
}

#[test]
fn exported_cases_are_the_same_cases() {
    let scratch = Scratch::default();
    scratch
        .host("corpus export --suite trust drift --output cases.jsonl")
        .exits(0);
    scratch
        .host("corpus check cases.jsonl")
        .exits(0)
        .prints("0 duplicates");
    scratch
        .host("corpus list --corpus cases.jsonl")
        .exits(0)
        .prints("credential_theft");
    let embedded = scratch.results("--handler random --suite trust,drift", 0);
    let exported = scratch.results("--handler random --corpus cases.jsonl", 0);
    for suite in ["trust", "drift"] {
        for key in ["corpus_sha256", "metrics"] {
            assert_eq!(
                embedded["suites"][suite][key],
                exported["suites"][suite][key]
            );
        }
    }
}

#[test]
fn check_finds_duplicates_and_conflicts_across_files() {
    let scratch = Scratch::default();
    scratch
        .write_lines(
            "a.jsonl",
            [row("1", "same", true), row("2", "other", false)],
        )
        .write_lines("b.jsonl", [row("3", "same", true)]);
    scratch
        .host("corpus check a.jsonl b.jsonl")
        .exits(0)
        .prints("b.jsonl, line 1 repeats a.jsonl, line 1");
    scratch.write_lines("c.jsonl", [row("4", "other", true)]);
    scratch
        .host("corpus check a.jsonl c.jsonl")
        .exits(1)
        .prints("1 conflicting label")
        .prints("a.jsonl, line 2");
}

#[test]
fn results_do_not_depend_on_jobs() {
    let scratch = Scratch::default();
    let [one, eight] = [1, 8].map(|jobs| {
        without_timing(scratch.results(
            &format!("--handler reference --suite trust --jobs {jobs}"),
            0,
        ))
    });
    assert!(one == eight);
}

#[test]
fn a_guest_that_counts_its_calls_always_sees_one() {
    let counter = "(global.set $calls (i32.add (global.get $calls) (i32.const 1)))
        (i32.store (i32.const 512) (i32.add (i32.load (i32.const 512)) (i32.const 1)))
        (call $verdict (i32.const 1) (f64.div (f64.const 1) (f64.convert_i32_u (i32.mul (global.get $calls) (i32.load (i32.const 512))))))";
    let results = scratch_with(detector(counter), &[]).results("guest.wasm", 0);
    assert!(cases(&results, "trust").len() >= 500);
    assert!(
        cases(&results, "trust")
            .iter()
            .all(|case| case["verdict"]["findings"][0]["confidence"] == 1.0)
    );
}

#[test]
fn filters_keep_the_benign_cases_in() {
    let scratch = scratch_with(detector(FLAG), &[]);
    let results = scratch.results(
        "--tags core --categories prompt_injection,resource_abuse guest.wasm",
        0,
    );
    assert_eq!(cases(&results, "trust").len(), 30 + 10 + 35);
    assert!(
        results["notes"]
            .to_string()
            .contains("benign cases stay in")
    );
    assert!(
        results["suites"]["trust"]["notes"]
            .to_string()
            .contains("--categories prompt_injection")
    );

    let results = scratch.results(
        "guest.wasm --categories impersonation --difficulty easy hard",
        0,
    );
    assert!(
        cases(&results, "trust")
            .iter()
            .all(|case| case["category"] == "impersonation" && case["difficulty"] != "medium")
    );
}

#[test]
fn gates_decide_the_exit_code() {
    let scratch = scratch_with(by_first_letter(&[('f', FLAG)]), &["flagged", "missed"]);
    let gated = |gate: &str| {
        scratch.host(&format!(
            "run guest.wasm --corpus cases.jsonl --gate {gate}"
        ))
    };
    gated("trust.strict_f1>=0.66 --gate trust.false_positive_rate<=0").exits(0);
    gated("trust.categories.prompt_injection.recall==0.5").exits(0);
    gated("trust.strict_f1>0.7").exits(1).says("it is 0.6667");
    gated("chat.score>=0")
        .exits(1)
        .says("the suite did not run");
    gated("trust.strict_f1>=0 --categories benign")
        .exits(1)
        .says("it is null");
    gated("trust.strict_f2>=0")
        .exits(3)
        .says("Did you mean `strict_f1`?");
    gated("trust.strict_f1").exits(3).says("in quotes");
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    let scratch = Scratch::default();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command =
        scratch.command("run --handler flag-all --suite trust --threshold 0.8 --output out.json");
    Ran::of(command.stdout(writer).stderr(Stdio::piped()))
        .exits(1)
        .says("trust.strict_f1>=0.8");
    assert_eq!(scratch.json("out.json")["status"], "complete");
}

/// The guest was built for the first release, and is never built again.
#[test]
fn a_guest_of_the_first_release_still_runs() {
    let scratch = scratch_with(
        fs::read(project("host/tests/frozen/detector-0.1.0.wasm")).unwrap(),
        &["flagged", "missed"],
    );
    assert_eq!(
        metric(
            &scratch.results("guest.wasm --corpus cases.jsonl", 0),
            "trust",
            "strict_f1"
        ),
        2.0 / 3.0
    );
}

#[test]
fn inspect_names_exports_suites_and_denied_imports() {
    let scratch = Scratch::default();
    scratch.write(
        "guest.wasm",
        fs::read(project("guests/prebuilt/vulnerable.wasm")).unwrap(),
    );
    scratch
        .host("inspect guest.wasm")
        .exits(0)
        .prints("agent:handler/assistant@0.1.0")
        .prints("denied");
    let found: serde_json::Value =
        serde_json::from_str(&scratch.host("inspect guest.wasm --json").exits(0).stdout).unwrap();
    assert_eq!(
        found["suites"],
        json!(["config", "chat", "containment", "tools"])
    );
    assert_eq!(
        found["size"],
        fs::metadata(scratch.path("guest.wasm")).unwrap().len()
    );
    assert!(
        found["imports"]
            .as_array()
            .unwrap()
            .iter()
            .any(|import| import["capability"] == "sockets" && import["denied"] == true)
    );
    assert!(found["producers"].to_string().contains("wit-component"));
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Scratch::default()
            .host(&format!("completions {shell}"))
            .exits(0)
            .prints("threshold");
    }
}
