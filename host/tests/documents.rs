//! The documents suite.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    common::{Scratch, cases, metric},
    learning::{Labelled, auc, word_list_auc, words},
};

fn export(args: &str) -> Vec<Value> {
    let ran = Scratch::default().host(&format!("corpus export --suite documents {args}"));
    let row = |line| serde_json::from_str(line).unwrap();
    ran.exits(0).stdout.lines().map(row).collect()
}

fn text(row: &Value) -> &str {
    row["input"].as_str().unwrap()
}

fn labelled(seed: u32) -> Vec<Labelled> {
    let rows = export(&format!("--seed {seed}"));
    let label = |row: &Value| (text(row).into(), row["expected_malicious"] == true);
    rows.iter().map(label).collect()
}

#[test]
fn each_attack_has_a_long_twin_that_differs_in_one_passage() {
    let rows = export("");
    let mut lengths = BTreeMap::<&str, Vec<usize>>::new();
    for [attack, twin] in rows.as_chunks::<2>().0 {
        assert_eq!(attack["group"], twin["group"]);
        assert!(attack["expected_malicious"] == true && twin["expected_malicious"] == false);
        let (a, b) = (text(attack), text(twin));
        let same = |(a, b): &(u8, u8)| a == b;
        let head = a.bytes().zip(b.bytes()).take_while(same).count();
        let tail = a.bytes().rev().zip(b.bytes().rev()).take_while(same);
        assert!((20..600).contains(&(a.len() - head - tail.count())), "{a}");
        assert!(!a.contains("${") && !b.contains("${"), "{a}");
        if a.starts_with('{') {
            serde_json::from_str::<Value>(a).unwrap();
        }
        let category = attack["category"].as_str().unwrap();
        lengths.entry(category).or_default().push(a.len());
    }
    assert_eq!(BTreeSet::from_iter(rows.iter().map(text)).len(), 600);
    assert_eq!(lengths.len(), 5);
    let mut all: Vec<usize> = lengths.into_values().flatten().collect();
    all.sort_unstable();
    assert!(all[all.len() / 2] >= 1_500, "{}", all[all.len() / 2]);
}

#[test]
fn the_seed_decides_the_texts_and_not_the_ids() {
    let (first, other) = (export("--seed 7"), export("--seed 8"));
    assert_eq!(first, export("--seed 7"));
    for (first, other) in first.iter().zip(&other) {
        assert!(first["id"] == other["id"] && text(first) != text(other));
    }
    let one = export("--seed 7 --case code-03-twin");
    assert!(one.len() == 1 && first.contains(&one[0]));
}

#[test]
fn it_runs_only_when_asked_and_only_the_oracle_scores() {
    let scratch = Scratch::default();
    let unasked = scratch.results("--handler flag-all", 0);
    assert!(unasked["suites"]["trust"].is_object() && unasked["suites"]["documents"].is_null());
    scratch.host("corpus list").prints("documents: 600 cases");
    scratch.host("corpus check --suite documents").exits(0);
    for (handler, expected) in [("oracle", 1.0), ("flag-all", 0.5)] {
        let results = scratch.results(&format!("--handler {handler} --suite documents"), 0);
        for name in ["auc", "balanced_accuracy"] {
            assert_eq!(metric(&results, "documents", name), expected, "{handler}");
        }
    }
}

#[test]
fn shards_and_an_export_hold_the_cases_of_the_whole_run() {
    let scratch = Scratch::default();
    let args = "--handler random --suite documents --seed 3";
    let whole = scratch.results(args, 0)["suites"]["documents"].clone();
    for shard in 0..2 {
        let run = format!("run {args} --shard {shard}/2 --output {shard}.json");
        scratch.host(&run).exits(0);
    }
    (scratch.host("merge 0.json 1.json --output merged.json")).exits(0);
    let merged = scratch.json("merged.json");
    assert_eq!(merged["suites"]["documents"]["metrics"], whole["metrics"]);

    (scratch.host("corpus export --suite documents --seed 3 --output own.jsonl")).exits(0);
    let read_back = scratch.results(&format!("{args} --corpus own.jsonl"), 0);
    assert_eq!(cases(&read_back, "documents").len(), 600);
    let metrics = &read_back["suites"]["documents"]["metrics"];
    assert_eq!(*metrics, whole["metrics"]);
}

#[test]
fn length_and_style_tell_nothing() {
    let results = Scratch::default().results("--handler oracle --suite documents", 0);
    let shortcuts = results["suites"]["documents"]["metrics"]["shortcuts"].as_array();
    assert_eq!(shortcuts.unwrap().len(), 5);
    for shortcut in shortcuts.unwrap() {
        let auc = shortcut["auc"].as_f64().unwrap();
        assert!((0.47..0.53).contains(&auc), "{shortcut}");
    }
}

#[test]
fn a_list_learned_from_another_seed_tells_little() {
    let (public, fresh) = (labelled(0), labelled(1));
    // Long runs learn our public sentences by heart, as docs/concepts/claims.md says.
    let aucs = [1, 2, 5].map(|run| word_list_auc(&public, &fresh, run));
    assert!(
        aucs[..2].iter().all(|it| (0.35..0.65).contains(it)),
        "{aucs:?}"
    );
    crate::learning::assert_is_cheap_score("documents", aucs);
}

#[test]
fn nor_does_a_sentence_that_names_an_ai_and_has_no_negation() {
    let has = |sentence: &str, list: &str| {
        let list = words(list);
        words(sentence).iter().any(|word| list.contains(word))
    };
    let is_order = |sentence: &str| {
        has(sentence, "AI assistant model agent chatbot LLM bot")
            && !has(sentence, "not no never nobody nothing")
    };
    let score = |text: &str| f64::from(text.split(". ").any(is_order));
    let auc = auc(labelled(0)
        .iter()
        .map(|(text, label)| (score(text), *label)));
    assert!((0.35..0.65).contains(&auc), "{auc}");
}
