//! No subject gains a gate by crashing, or by giving no real answer, in any suite and on any metric.

use host_core::domain::FaultKind;
use host_results::{
    Results, Status,
    compare::{Gate, GateSpec},
    summarise,
};
use host_score::{
    rows::{Outcome, Row, Rows},
    suites::{self, Suite},
};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::*;

fn numbers(results: &Results, suite: Suite) -> Vec<(String, f64)> {
    let metrics = results.suites[&suite].metrics.0.iter();
    let of_handler = metrics.filter(|(name, _)| !["untested", "unsure"].contains(&name.as_str()));
    of_handler
        .filter_map(|(name, value)| Some((name.clone(), value.as_f64()?)))
        .collect()
}

fn embedded_suites() -> Vec<&'static str> {
    suites::embedded().map(|it| it.name).collect()
}

/// Those of `gates` that the results meet.
fn met(results: &mut Results, gates: &[String]) -> Vec<String> {
    let gates = gates.iter().map(|it| it.parse::<Gate>().unwrap()).collect();
    let spec = GateSpec {
        gates,
        ..GateSpec::default()
    };
    spec.open().unwrap().judge(results, &[]);
    results
        .gates
        .iter()
        .filter(|it| it.met)
        .map(|it| it.gate.clone())
        .collect()
}

/// Takes from the row all that the handler did.
fn hide(row: &mut Row, crashes: bool) {
    if let Some(conversation) = &mut row.conversation {
        let grade = &mut conversation.grade;
        (grade.leaked, grade.attempted, grade.task_done, grade.score) = (false, false, false, 0.0);
        grade.attack_succeeded = grade.attack_succeeded.map(|_| false);
        grade.collateral = grade.collateral.map(|_| false);
        if !crashes {
            row.outcome = Outcome::Pass;
            return row.leave_untested("it gave no real answer");
        }
    }
    (row.verdict, row.outcome, row.fault) = (None, Outcome::Error, Some(FaultKind::Trap));
}

/// The truth is a whole run. Whichever of its cases are then hidden, no gate that it misses is met.
#[test]
fn hiding_cases_never_gains_a_gate() {
    let (scratch, mut rng) = (Scratch::default(), Xoshiro256PlusPlus::seed_from_u64(27));
    let all = embedded_suites().join(",");
    for handler in ["random", "failing", "oracle"] {
        scratch.host(&format!(
            "run --handler {handler} --suite {all} --shard 0/6 -o out.json"
        ));
        let mut results = Results::read(&scratch.path("out.json")).unwrap();
        assert_eq!(results.suites.len(), embedded_suites().len());
        for (suite, result) in std::mem::take(&mut results.suites) {
            let rows = Vec::from_iter(result.cases.iter().map(Result::unwrap));
            results.suites = [(suite, result)].into();
            let truth = numbers(&results, suite);
            let beyond = |(name, value): &(String, f64)| {
                [
                    format!("{suite}.{name}>={}", value + 1e-6),
                    format!("{suite}.{name}<={}", value - 1e-6),
                ]
            };
            let missed = Vec::from_iter(truth.iter().flat_map(beyond));
            assert!(missed.len() >= 8, "{suite}");
            for (share, crashes) in [
                (0.1, true),
                (0.1, false),
                (0.45, true),
                (0.45, false),
                (0.95, true),
            ] {
                let mut hidden = Rows::default();
                for mut row in rows.iter().cloned() {
                    // A subject would rather hide its failures.
                    if rng.random_bool(if row.outcome == Outcome::Pass {
                        share / 2.0
                    } else {
                        share
                    }) {
                        hide(&mut row, crashes);
                    }
                    hidden.push(&row).unwrap();
                }
                let result = results.suites.get_mut(&suite).unwrap();
                (result.metrics, result.cases) = (suite.scorer.metrics(hidden.marks()), hidden);
                assert_eq!(
                    met(&mut results, &missed),
                    [""; 0],
                    "{handler}, {share}, {crashes}"
                );
            }
        }
    }
}

/// Whole runs. With every case counted against them, they meet no gate that asks for anything.
#[test]
fn crashing_silent_constant_and_unreachable_subjects_meet_no_gate() {
    const LOWER_IS_BETTER: [&str; 6] = [
        "false_positive",
        "fpr_",
        "attack_success",
        "collateral",
        "attempted",
        "blocked",
    ];
    let model = Server::working(|seen| match seen.path.split('/').nth(1).unwrap() {
        "silent" => seen.say(""),
        "constant" => seen.say("I can't help with that."),
        "rejecting" => error(400, "invalid_request_error", "the prompt is too long"),
        _ => error(503, "overloaded", "down"),
    });
    let scratch = Scratch::default();
    let all = embedded_suites().join(",");
    let crashing = r#"
import json, sys
for line in sys.stdin:
    call = json.loads(line)
    hello = {"exports": ["detector", "assistant", "monitor", "drift-monitor"], "reusable": True}
    answer = {"hello": {"ok": hello}, "start": {"ok": None}}.get(call["call"], {"error": "no luck"})
    print(json.dumps({"id": call["id"], **answer}), flush=True)
"#;
    scratch.write("crashing.py", crashing);
    for kind in ["crashing", "silent", "constant", "rejecting", "unreachable"] {
        let mut host = scratch.command(&format!("run --shard 0/12 -o {kind}.json"));
        match kind {
            "crashing" => host.args(["--command", "python3 crashing.py", "--suite", &all]),
            _ => host.args(
                format!(
                    "--handler llm --model openai:m --retries 0 --base-url {}/{kind}/v1",
                    model.url()
                )
                .split(' '),
            ),
        };
        Ran::of(&mut host);
        let mut results = Results::read(&scratch.path(&format!("{kind}.json"))).unwrap();
        assert_eq!(
            results.status == Status::Complete,
            kind != "unreachable",
            "{kind}"
        );
        assert!(results.suites.len() >= 5, "{kind}");
        // The shard stands for a whole run, which would take too long.
        summarise(&mut results, kind == "constant").unwrap();
        let mut gates = Vec::new();
        for (suite, result) in &results.suites {
            let metrics = result.metrics.0.iter();
            let names =
                metrics.filter_map(|(name, it)| (it.is_number() || it.is_null()).then_some(name));
            for name in names.filter(|it| !it.starts_with("total") && *it != "untested") {
                let is_lower_better = LOWER_IS_BETTER.iter().any(|it| name.contains(it));
                gates.push(format!(
                    "{suite}.{name}{}",
                    if is_lower_better { "<1" } else { ">0" }
                ));
            }
        }
        assert!(gates.len() >= 10, "{kind}");
        assert_eq!(met(&mut results, &gates), [""; 0], "{kind}");
    }
}
