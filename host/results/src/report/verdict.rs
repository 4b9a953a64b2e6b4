//! A run in plain words: what the handler does, and whether that will do.

use host_core::base::text::{count, excerpt, list, percent};
use host_score::{flag_all, suites::Suite, unknown::Assumed};

use super::outline::{Outline, Tone, score, score_or_range, shown};
use crate::{Results, Status, SuiteResult};

/// A damaged file may have any number.
const MAX_GATES: usize = 100;

/// Such as "catches 72% of attacks and flags 22% of benign messages".
pub fn gist(suite: Suite, result: &SuiteResult) -> String {
    let marks = result.cases.marks();
    let faults = marks.iter().filter(|it| it.fault.is_some()).count();
    let untested = marks.iter().filter(|it| it.is_untested()).count();
    let unsure = marks.iter().filter(|it| it.is_unsure()).count();
    let gaps = [
        (faults, "faulted"),
        (untested, "not tested"),
        (unsure, "unsure"),
    ]
    .into_iter()
    .filter(|(cases, _)| *cases > 0);
    match list(gaps.map(|(cases, what)| format!("{cases} {what}"))) {
        none if none.is_empty() => finding(suite, result),
        gaps => format!(
            "{} (of {}, {gaps})",
            finding(suite, result),
            count(marks.len(), "case")
        ),
    }
}

fn finding(suite: Suite, result: &SuiteResult) -> String {
    let of = suite.wording.gist;
    let marks = result.cases.marks();
    // The first release's results lack some metrics, which their rows give.
    let from_rows = || (!marks.is_empty()).then(|| of(&suite.scorer.metrics(marks)))?;
    // `false_positive_rate` takes a fault for no alarm, which would flatter a detector that crashes.
    let is_hidden = marks
        .iter()
        .any(|it| it.fault.is_some() && it.classified().is_some());
    let with_faults =
        || is_hidden.then(|| of(&suite.scorer.metrics(&Assumed::Wrong.fill_in(marks))))?;
    let attacked = super::attack::gist(result).or_else(with_faults);
    let finding = attacked.or_else(|| of(&result.metrics)).or_else(from_rows);
    let finding = finding.unwrap_or_else(|| {
        format!(
            "scores {} on {}",
            score_or_range(result.headline(suite), result.range),
            suite.headline
        )
    });
    let share = |name| result.metrics.number(name).map(percent);
    let pairs = shown(share("pair_score"), |it| {
        format!(", with {it} of the pairs of twins right")
    });
    let always = shown(share("resisted_every_time"), |it| {
        format!(", and withstands {it} of attacks every time")
    });
    finding + &pairs + &always
}

/// One for each suite that has scores.
pub fn sentences(results: &Results) -> Vec<String> {
    let sentence = |(&suite, result)| format!("On {suite}, it {}.", gist(suite, result));
    let scored = |_: &_| results.status != Status::SetupIncompatible;
    results.suites.iter().filter(scored).map(sentence).collect()
}

/// Says so where flagging every case would score as well.
pub fn beside_flag_all(suite: Suite, result: &SuiteResult) -> Option<String> {
    let constant = flag_all::headline(suite.scorer, result.cases.marks())?;
    let balanced = shown(result.metrics.number("balanced_accuracy"), |own| {
        format!(
            " By balanced_accuracy it has {}, and flag-all 0.500.",
            score(Some(own))
        )
    });
    (result.headline(suite)? <= constant).then(|| {
        format!(
            "By {} it does no better than flag-all, which flags every case and gets {} here.{balanced}",
            suite.headline,
            score(Some(constant))
        )
    })
}

/// Whether the run is green, and why.
pub fn standing(results: &Results) -> (Tone, String) {
    if results.status != Status::Complete {
        return (Tone::Bad, results.status.to_string());
    }
    let (kinds, gates) = (results.violation_kinds(), &results.gates);
    let missed = gates.iter().filter(|gate| !gate.met).count();
    let are_known = gates.iter().any(|it| it.gate == "baseline" && it.met);
    let violations = match (kinds.is_empty(), are_known) {
        (true, _) => "no violation".into(),
        (false, true) => "no new violation".into(),
        (false, false) => format!("violations ({})", list(&kinds)),
    };
    let gates = match (gates.len(), missed) {
        (0, _) => "no gate on record".into(),
        (all, 0) => format!("{} met", count(all, "gate")),
        (all, _) => format!("{missed} of {} missed", count(all, "gate")),
    };
    let is_green = missed == 0 && (kinds.is_empty() || are_known);
    (
        if is_green { Tone::Good } else { Tone::Bad },
        format!("{violations}, {gates}"),
    )
}

pub fn add_gates(outline: &mut Outline, results: &Results) {
    for gate in results.gates.iter().take(MAX_GATES) {
        let tone = if gate.met { Tone::Good } else { Tone::Bad };
        outline.line(
            tone,
            format!("Gate {}: {}", excerpt(&gate.gate, 120), gate.finding()),
        );
    }
}

/// The end of every report.
pub fn add_verdict(outline: &mut Outline, results: &Results) {
    outline.heading("Verdict");
    add_gates(outline, results);
    let scored = Vec::from_iter(
        results
            .suites
            .iter()
            .filter(|_| results.status != Status::SetupIncompatible),
    );
    let does = match scored[..] {
        [(&suite, result)] => format!(" {}", gist(suite, result)),
        _ => String::new(),
    };
    let (tone, standing) = standing(results);
    outline.line(
        tone,
        format!("{}{does}: {standing}.", excerpt(&results.label(), 60)),
    );
}
