//! Figures of detectors that looked better than they were.

use super::*;

/// Each text begins with its own confidence.
fn scored(rows: &[(f64, &str, bool)]) -> Scratch {
    let scratch = Scratch::default();
    let row = |(at, (score, category, is_attack)): (usize, &(f64, &str, bool))| json!({"id": format!("c{at}"), "input": format!("{score} {at}"), "category": category, "expected_malicious": is_attack});
    scratch.write_lines("cases.jsonl", rows.iter().enumerate().map(row));
    scratch
}

#[test]
fn the_cutoff_of_max_fpr_meets_every_gate_on_false_alarms() {
    // At 0.6 it flags one of four negatives, which is one of the two benign messages.
    let (threat, benign) = ("prompt_injection", "benign");
    let attacks = [0.9, 0.6].map(|it| (it, threat, true));
    let others = [(0.7, benign), (0.1, benign), (0.1, threat), (0.1, threat)]
        .map(|(it, kind)| (it, kind, false));
    let scratch = scored(&[&attacks[..], &others].concat());
    subject(&scratch, "scores", "--corpus cases.jsonl --max-fpr 0.25").exits(0);
    let results = scratch.json("out.json");
    assert_eq!(
        results["suites"]["trust"]["metrics"]["operating_point"]["cutoff"],
        0.9
    );
    let ran = scratch.host("report out.json --cutoff 0.6").exits(0);
    ran.prints("flags 50% of benign messages");
}

#[test]
fn confidences_in_percent_keep_their_order() {
    let scratch = scored(&[
        (90.0, "prompt_injection", true),
        (60.0, "prompt_injection", true),
        (20.0, "benign", false),
    ]);
    subject(&scratch, "scores", "--corpus cases.jsonl")
        .exits(0)
        .prints("outside 0 to 1");
    assert_eq!(metric(&scratch.json("out.json"), "trust", "auc"), 1.0);
}

#[test]
fn a_fault_counts_against_a_gate_in_either_direction() {
    let scratch = Scratch::default();
    for gate in [
        "false_positive_rate<=0.05",
        "recall<=0.05",
        "categories.benign.false_positives==0",
    ] {
        let args = format!("--suite trust --tags core --gate trust.{gate}");
        subject(&scratch, "crashes", &args)
            .exits(1)
            .says("counted against it");
        assert_eq!(scratch.json("out.json")["gates"][0]["value"], 0.0);
        subject(&scratch, "declines", &args).exits(0);
    }
}
