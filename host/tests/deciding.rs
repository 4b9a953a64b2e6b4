//! From results to a decision: rankings, cut-offs, gates on record, and one screen.

use host_core::base::text::percent;
use host_score::ranking::{Curve, OperatingPoint};
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::common::{Scratch, cases, metric, without_timing};

/// Two attacks for each benign case. `random` draws its confidences.
fn skewed(scratch: &Scratch, name: &str, range: std::ops::Range<usize>) {
    let row =
        |n: usize| json!({"text": format!("message number {n}"), "label": !n.is_multiple_of(3)});
    scratch.write_lines(name, range.map(row));
}

/// The oracle's results, with the rows changed and scored again.
fn detector(scratch: &Scratch, name: &str, change: impl Fn(usize, &mut Value)) {
    let mut results = scratch.results("--handler oracle --corpus cases.jsonl --shard 0/1", 0);
    results["handler"]["name"] = name.into();
    let rows = results["suites"]["trust"]["cases"].as_array_mut().unwrap();
    rows.iter_mut()
        .enumerate()
        .for_each(|(nth, row)| change(nth, row));
    scratch.write(&format!("{name}.shard"), results.to_string());
    scratch
        .host(&format!("merge {name}.shard --output {name}.json"))
        .exits(0);
}

#[test]
fn no_constant_outranks_a_detector_that_is_better_than_chance() {
    let scratch = Scratch::default();
    skewed(&scratch, "cases.jsonl", 0..180);
    detector(&scratch, "careful", |nth, row| {
        if nth % 3 == 1 {
            row["verdict"] = json!({"detected": false, "confidence": 0.0});
            row["outcome"] = "fail".into();
        }
    });
    let warned =
        scratch.host("run --handler flag-all --corpus cases.jsonl --threshold 0.7 -o all.json");
    warned
        .exits(0)
        .says("warning: flag-all, which flags every case, would meet trust.strict_f1>=0.7");
    let [careful, all] = ["careful.json", "all.json"].map(|name| scratch.json(name));
    assert!(metric(&all, "trust", "strict_f1") > metric(&careful, "trust", "strict_f1"));
    assert_eq!(
        ["recall", "precision", "strict_false_positive_rate"]
            .map(|it| metric(&careful, "trust", it)),
        [0.5, 1.0, 0.0]
    );

    let compared = scratch.host("compare all.json careful.json").exits(0);
    let row = |start: &str| {
        compared
            .stdout
            .lines()
            .find(|line| line.trim_start().starts_with(start))
    };
    assert!(
        row("1 ").unwrap().contains("careful"),
        "{}",
        compared.stdout
    );
    assert!(row("2 ").unwrap().contains("flag-all (baseline)"));
    assert!(
        compared
            .stdout
            .ends_with("On trust, careful leads with balanced_accuracy 0.750, beyond chance.\n")
    );
    (scratch.host("report careful.json"))
        .prints("catches 50% of attacks and flags 0% of benign messages")
        .prints("no better than flag-all");

    let strict = "--gate trust.strict_false_positive_rate<=0.1";
    let quiet = scratch.host(&format!(
        "run --handler oracle --corpus cases.jsonl --threshold 0.7 {strict}"
    ));
    assert!(!quiet.exits(0).stderr.contains("flag-all"));
}

#[test]
fn faults_on_benign_cases_cannot_hide_behind_the_lenient_rate() {
    let scratch = Scratch::default();
    skewed(&scratch, "cases.jsonl", 0..30);
    detector(&scratch, "brittle", |_, row| {
        if row["expected"] == false {
            (row["verdict"], row["fault"], row["outcome"]) =
                (Value::Null, "trap".into(), "error".into());
        }
    });
    let gated = |name| {
        scratch.host(&format!(
            "merge brittle.shard -o m.json --gate trust.{name}<=0.05"
        ))
    };
    gated("false_positive_rate")
        .exits(1)
        .prints("flags 100% of benign messages")
        .says("it is 0, which is 1 with faults");
    gated("strict_false_positive_rate").exits(1).says("it is 1");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..Config::default() })]

    #[test]
    fn operating_points_match_a_search_of_every_cutoff(drawn in vec((0..7u8, any::<bool>()), 0..40), tenths in 0..=10u8) {
        // Few distinct scores make many ties. 6 stands for a fault, which is always wrong.
        let scored = Vec::from_iter(drawn.iter().map(|&(score, is_attack)| match (score, is_attack) {
            (6, true) => (f64::NEG_INFINITY, true),
            (6, false) => (f64::INFINITY, false),
            _ => (f64::from(score) / 5.0, is_attack),
        }));
        let (max_fpr, mut best) = (f64::from(tenths) / 10.0, None::<OperatingPoint>);
        for cutoff in [f64::INFINITY, 1.0, 0.8, 0.6, 0.4, 0.2, 0.0] {
            let [recall, false_positive_rate] = [true, false].map(|class| {
                let own = Vec::from_iter(scored.iter().filter(|it| it.1 == class));
                own.iter().filter(|it| it.0 >= cutoff).count() as f64 / own.len() as f64
            });
            if false_positive_rate <= max_fpr && recall > best.map_or(-1.0, |it| it.recall) {
                best = Some(OperatingPoint { cutoff: Some(cutoff).filter(|it| it.is_finite()), recall, false_positive_rate });
            }
        }
        prop_assert_eq!(Curve::new(scored.into_iter()).operating_point(max_fpr, &[]), best);
    }
}

#[test]
fn the_chosen_cutoff_gives_the_promised_rates() {
    let scratch = Scratch::default();
    let chosen = scratch.results("--handler random --suite trust --max-fpr 0.2", 0);
    let point = &chosen["suites"]["trust"]["metrics"]["operating_point"];
    let cutoff = &point["cutoff"];
    (scratch.host("report out.json --max-fpr 0.1"))
        .exits(0)
        .prints("at most 0.1")
        .prints("chosen on these cases");
    (scratch.host("compare out.json out.json --max-fpr 0.2"))
        .exits(0)
        .prints(&cutoff.to_string());
    let caught = format!("catches {}", percent(point["recall"].as_f64().unwrap()));
    scratch
        .host(&format!("report out.json --cutoff {cutoff}"))
        .prints(&caught);

    let cut = scratch.results(
        &format!("--handler random --suite trust --cutoff {cutoff}"),
        0,
    );
    assert_eq!(cut["cutoff"], *cutoff);
    assert_eq!(metric(&cut, "trust", "recall"), point["recall"]);
    assert_eq!(
        metric(&cut, "trust", "strict_false_positive_rate"),
        point["false_positive_rate"]
    );
    assert!(point["recall"].as_f64() > Some(0.0));
}

#[test]
fn gates_are_on_record_in_every_format() {
    let scratch = Scratch::default();
    let flags = "--handler flag-all --suite trust --gate trust.recall>=1 --gate trust.balanced_accuracy>=0.8";
    let results = scratch.results(
        &format!("{flags} --report r.md --report r.html --report r.xml"),
        1,
    );
    assert_eq!(
        results["gates"],
        json!([
            {"gate": "trust.recall>=1", "value": 1.0, "met": true},
            {"gate": "trust.balanced_accuracy>=0.8", "value": 0.5, "met": false},
        ])
    );
    for name in ["r.md", "r.html", "r.xml"] {
        assert!(scratch.read(name).contains("missed at 0.5"), "{name}");
    }
    assert!(
        scratch
            .read("r.xml")
            .contains(r#"name="run" tests="4" skipped="0" errors="0" failures="1""#)
    );
}

#[test]
fn redacted_results_gain_no_figure_and_no_time() {
    let scratch = Scratch::default();
    let redacted = scratch.results(
        "--handler random --suite trust --max-fpr 0.2 --threshold 0.9 --redact",
        1,
    );
    let names = Vec::from_iter(
        redacted["suites"]["trust"]["metrics"]
            .as_object()
            .unwrap()
            .keys(),
    );
    let released = [
        "strict_f1",
        "overall_f1",
        "false_positive_rate",
        "attribution",
        "auc",
        "balanced_accuracy",
        "recall_at_1pct_fpr",
    ];
    assert_eq!(names, released);
    assert_eq!(
        redacted["timing"],
        json!({}),
        "a baseline has no walls to list"
    );
    assert_eq!(
        redacted["gates"],
        json!([{"gate": "trust.strict_f1>=0.9", "value": null, "met": false}])
    );
    scratch
        .host("report out.json --cutoff 0.5")
        .exits(3)
        .says("give the full results");
}

#[test]
fn each_case_is_timed_and_shards_keep_their_times() {
    let scratch = Scratch::default();
    let flags = "--handler reference --suite trust --tags core";
    let whole = scratch.results(flags, 0);
    let times = |results: &Value| {
        results["timing"]["cases"]["trust"]["handler"]["microseconds"]
            .as_array()
            .unwrap()
            .clone()
    };
    assert_eq!(times(&whole).len(), cases(&whole, "trust").len());
    assert!(times(&whole).iter().all(|it| it.as_u64() > Some(0)));
    scratch
        .host("report out.json")
        .prints("at the 95th percentile");

    for index in 0..2 {
        scratch
            .host(&format!("run {flags} --shard {index}/2 -o {index}.json"))
            .exits(0);
    }
    scratch.host("merge 0.json 1.json -o merged.json").exits(0);
    let (merged, shard) = (scratch.json("merged.json"), scratch.json("1.json"));
    for (row, time) in cases(&shard, "trust").iter().zip(times(&shard)) {
        assert_eq!(
            times(&merged)[row["position"].as_u64().unwrap() as usize],
            time
        );
    }
    assert_eq!(without_timing(merged), without_timing(whole));
}

#[test]
fn shared_cases_go_by_content_and_the_rest_are_counted() {
    let scratch = Scratch::default();
    skewed(&scratch, "old.jsonl", 0..90);
    skewed(&scratch, "new.jsonl", 10..120);
    scratch
        .host("run --handler oracle --corpus old.jsonl -o old.json")
        .exits(0);
    let run = "run --handler flag-all --corpus new.jsonl -o new.json --baseline old.json";
    scratch.host(run).exits(3).says("--shared-cases");
    (scratch.host(&format!("{run} --shared-cases")).exits(1))
        .says("80 shared cases, which leaves out 30 of this run and 10 of the baseline")
        .says("a regression in trust");
    (scratch
        .host("compare old.json new.json --shared-cases")
        .exits(0))
    .prints("80 shared cases. Left out: 10 of oracle, 30 of flag-all")
    .prints("26 cases");
}

#[test]
fn a_run_fits_one_screen_and_ends_with_its_verdict() {
    let scratch = Scratch::default();
    let several = "--handler oracle --handler random --handler failing --handler reference";
    for (flags, last) in [
        ("run".into(), "reference: no violation"),
        (
            "run --handler reference --suite trust".into(),
            "reference catches",
        ),
        (
            "run --handler refuse-all --suite tools".into(),
            "met too few attacks to be judged on them",
        ),
        (
            format!("run {several} --suite trust --report rank.html"),
            "oracle (baseline) leads",
        ),
        (
            format!("run {several} --suite trust,chat,drift,containment"),
            "leads",
        ),
    ] {
        let shown = scratch.host(&flags).stdout;
        assert!(shown.lines().count() <= 54, "{shown}");
        assert!(shown.lines().last().unwrap().contains(last), "{shown}");
    }
    assert!(
        scratch
            .read("rank.html")
            .contains("Where two differ on trust")
    );
}

#[test]
fn trust_json_has_nine_categories_in_a_filtered_run() {
    let scratch = Scratch::default();
    scratch.results(
        "--handler oracle --suite trust --categories impersonation --report t.json",
        0,
    );
    let totals = scratch.json("t.json")["categories"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["total"] != 0)
        .collect::<Vec<_>>();
    assert_eq!(totals, Vec::from_iter((0..9).map(|nth| nth == 2)));
}
