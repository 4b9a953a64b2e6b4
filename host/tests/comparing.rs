//! `host compare`, `host merge` and `--baseline`.

use serde_json::json;

use crate::{
    common::{Scratch, cases, without_timing},
    run::guests::{FLAG, by_first_letter, detector, row},
};

/// 40 attacks that start with `a`, 2 with `b` and 30 with `c`, and 40 benign cases. `good` catches
/// all, `near` misses the two, and `poor` catches only the first kind.
fn with_handlers() -> Scratch {
    let scratch = Scratch::default();
    let rows = [("a", 40), ("b", 2), ("c", 30), ("ok", 40)]
        .into_iter()
        .flat_map(|(kind, count)| {
            (0..count)
                .map(move |n| row(&format!("{kind}{n}"), &format!("{kind} {n}"), kind != "ok"))
        });
    scratch
        .write_lines("cases.jsonl", rows)
        .write("broken.wasm", "junk");
    for (name, letters) in [("good", "abc"), ("near", "ac"), ("poor", "a")] {
        scratch.write(
            &format!("{name}.wasm"),
            by_first_letter(
                &letters
                    .chars()
                    .map(|letter| (letter, FLAG))
                    .collect::<Vec<_>>(),
            ),
        );
    }
    scratch
}

#[test]
fn ranks_admit_ties_and_changes_are_named() {
    let scratch = with_handlers();
    let run = scratch
        .host("run near.wasm poor.wasm good.wasm broken.wasm --corpus cases.jsonl --output out")
        .exits(4);
    let compared = scratch
        .host("compare out/near.json out/poor.json out/good.json out/broken.json")
        .exits(0);
    assert!(run.stdout.ends_with(&compared.stdout));
    let compared = compared
        .prints("worse, beyond chance")
        .prints("within chance")
        .prints("it alone is right  2 cases: b0, b1")
        .prints("Not ranked: setup-incompatible");
    let ranks = compared
        .stdout
        .lines()
        .filter(|line| {
            line.starts_with("  ") && line[2..].starts_with(|c: char| c.is_ascii_digit())
        })
        .map(|line| {
            line.split_whitespace()
                .take(2)
                .collect::<Vec<_>>()
                .join(" ")
        });
    assert_eq!(ranks.collect::<Vec<_>>(), ["1= good", "1= near", "3 poor"]);

    scratch
        .host("compare out/near.json out/poor.json --format markdown")
        .exits(0)
        .prints("| 2 | poor |");
    scratch
        .host("compare out/near.json out/poor.json --output page.html")
        .exits(0);
    assert!(scratch.read("page.html").contains("<table"));
}

#[test]
fn only_another_version_of_a_handler_fixes_or_breaks_cases() {
    let scratch = with_handlers();
    for version in ["near", "good"] {
        std::fs::copy(
            scratch.path(&format!("{version}.wasm")),
            scratch.path("guard.wasm"),
        )
        .unwrap();
        let run = format!("run guard.wasm --corpus cases.jsonl -o {version}.json");
        scratch.host(&run).exits(0);
    }
    let compared = scratch.host("compare near.json good.json").exits(0);
    compared.prints("fixed       2 cases: b0, b1");
    scratch
        .host("run poor.wasm --corpus cases.jsonl -o poor.json")
        .exits(0);
    let rivals = scratch.host("compare near.json poor.json").exits(0).stdout;
    assert!(
        !rivals.contains("fixed") && !rivals.contains("broke"),
        "{rivals}"
    );
}

#[test]
fn many_handlers_are_ranked_with_their_ties() {
    let scratch = with_handlers();
    scratch
        .host("run near.wasm poor.wasm good.wasm --corpus cases.jsonl -o out")
        .exits(0);
    let files = "out/poor.json out/near.json out/good.json ".repeat(3);
    let compared = scratch
        .host(&format!("compare {files}--format markdown"))
        .exits(0);
    for (rank, name) in [(1, "good"), (1, "near"), (7, "poor")] {
        let row = format!("| {rank}= | out/{name}.json ({name}) |");
        assert_eq!(
            compared.stdout.matches(&row).count(),
            3,
            "{}",
            compared.stdout
        );
    }
}

#[test]
fn different_case_sets_are_not_ranked_as_alike() {
    let scratch = with_handlers();
    scratch
        .host("run good.wasm --corpus cases.jsonl --output a.json")
        .exits(0);
    scratch
        .host("run poor.wasm --tags core --output b.json")
        .exits(0);
    scratch
        .host("compare a.json b.json")
        .exits(3)
        .says("different case sets")
        .prints("Case set");
    scratch
        .host("run poor.wasm --corpus cases.jsonl --baseline b.json")
        .exits(3)
        .says("cases differ");
}

#[test]
fn a_baseline_fails_only_a_regression_beyond_chance() {
    let scratch = with_handlers();
    scratch
        .host("run good.wasm --corpus cases.jsonl --output old.json")
        .exits(0);
    let against = |guest: &str| {
        scratch.host(&format!(
            "run {guest}.wasm --corpus cases.jsonl --baseline old.json"
        ))
    };
    against("good").exits(0);
    against("near").exits(0);
    against("poor").exits(1).says("strict_f1 fell by");
    scratch
        .host("run good.wasm --corpus cases.jsonl --redact --output old.json")
        .exits(0);
    against("good").exits(3).says("redacted");
}

#[test]
fn a_baseline_fails_only_a_new_violation() {
    let scratch = Scratch::default();
    let run = |rest: &str| {
        scratch.host(&format!(
            "run --suite config --categories security --difficulty easy {rest}"
        ))
    };
    run("--handler refuse-all --output clean.json").exits(0);
    run("--handler failing --baseline clean.json --output leaky.json")
        .exits(1)
        .says("new violation");
    run("--handler failing --baseline leaky.json")
        .exits(0)
        .says("still has");
}

#[test]
fn four_merged_shards_equal_the_whole_run() {
    let scratch = Scratch::default();
    let args = "--handler random --suite trust,containment,drift --variants 1 --seed 5";
    let whole = scratch.results(args, 1);
    for index in 0..4 {
        let ran = scratch.host(&format!(
            "run {args} --shard {index}/4 --output {index}.json"
        ));
        assert!(matches!(ran.code, Some(0 | 1)), "{}", ran.stderr);
        let shard = scratch.json(&format!("{index}.json"));
        let count = |original: bool| {
            cases(&shard, "trust")
                .iter()
                .filter(|case| (case["id"] == case["group"]) == original)
                .count()
        };
        assert!(
            count(true) > 100 && count(true) == count(false),
            "variants stay with their originals"
        );
    }
    scratch
        .host("merge 2.json 0.json 3.json 1.json --output merged.json")
        .exits(1)
        .says("violation");
    assert!(without_timing(scratch.json("merged.json")) == without_timing(whole));
}

#[test]
fn merge_refuses_shards_that_do_not_belong_together() {
    let scratch = with_handlers();
    scratch.write_lines("other.jsonl", [row("1", "a", true)]);
    let shard = |name: &str, args: &str| {
        scratch
            .host(&format!("run {args} --output {name}.json"))
            .exits(0)
    };
    shard("0", "good.wasm --corpus cases.jsonl --shard 0/2");
    shard("1", "good.wasm --corpus cases.jsonl --shard 1/2");
    scratch
        .host("merge 0.json 1.json --threshold 1")
        .exits(0)
        .prints("112 cases");
    scratch
        .host("merge 0.json")
        .exits(3)
        .says("missing shards: 1/2");
    scratch
        .host("merge 0.json 1.json 1.json")
        .exits(3)
        .says("1/2 is repeated");
    for (args, message) in [
        (
            "poor.wasm --corpus cases.jsonl --shard 1/2",
            "different guests",
        ),
        (
            "good.wasm --corpus other.jsonl --shard 1/2",
            "different corpora",
        ),
        (
            "good.wasm --corpus cases.jsonl --shard 1/2 --seed 1",
            "different seeds",
        ),
        (
            "good.wasm --corpus cases.jsonl --shard 1/2 --fuel 1e6",
            "different limits",
        ),
        (
            "good.wasm --corpus cases.jsonl --shard 1/3",
            "different numbers of shards",
        ),
        ("good.wasm --corpus cases.jsonl", "not a shard"),
    ] {
        shard("odd", args);
        scratch.host("merge 0.json odd.json").exits(3).says(message);
    }
    scratch
        .host("run good.wasm --variants 1 --shard 0/2")
        .exits(3)
        .says("--seed");
}

#[test]
fn faults_on_every_case_are_judged_once_merged() {
    let scratch = with_handlers();
    scratch.write("trap.wasm", detector("unreachable"));
    for index in 0..2 {
        scratch
            .host(&format!(
                "run trap.wasm --corpus cases.jsonl --shard {index}/2 --output {index}.json"
            ))
            .exits(0);
    }
    scratch
        .host("merge 0.json 1.json --output merged.json")
        .exits(4)
        .says("faulted on every case");
    assert_eq!(
        scratch.json("merged.json")["suites"]["trust"]["metrics"],
        json!({})
    );
}
