//! One suite's scores: the headline, its parts, and what they cost.

use bytesize::ByteSize;
use host_core::{
    base::text::{count, list},
    domain::{Difficulty, FaultKind},
};
use host_score::{
    Slice, ranking::OperatingPoint, rows::Mark, shortcuts::ShortcutScore, suites::Suite,
    threats::CategoryScore,
};
use serde_json::Value;

use super::{
    glossary::meaning,
    outline::{
        Block, Outline, Tone, bar, filled, named_row, quantity, range, score, score_or_range,
        seconds, shown,
    },
    verdict::beside_flag_all,
};
use crate::{CaseTimes, Results, SuiteResult, Times};

/// A user's set may have thousands of categories. The results file has them all.
const MAX_CATEGORIES: usize = 40;

pub fn add_scores(outline: &mut Outline, results: &Results, suite: Suite) {
    let (result, times) = (&results.suites[&suite], results.timing.cases.get(&suite));
    if super::attack::is_attacked(suite, result) {
        return super::attack::add_findings(outline, suite, result);
    }
    let headline = result.headline(suite);
    let interval = shown(result.interval, |it| format!(" (95%: {})", range(Some(it))));
    let totals = result.breakdown.iter().map(|slice| slice.total);
    let cases = count(totals.fold(0, usize::saturating_add), "case");
    let value = format!(
        "{} {}{interval}",
        suite.headline,
        score_or_range(headline, result.range)
    );
    let meaning = shown(meaning(suite.headline), |it| format!(": {it}"));
    outline.line(Tone::Strong, format!("{value} on {cases}{meaning}"));
    if let Some(cheap) = result.cheap_score {
        outline.plain(format!(
            "The best known cheap score is {cheap:.2}: a score near it shows no skill."
        ));
    }

    super::guard::add_effect(outline, suite, result);

    let threats: Option<Vec<CategoryScore>> = result.metrics.table("strict_categories");
    match threats {
        Some(threats) => add_threats(outline, &threats, headline, result),
        None => add_slices(outline, ["category", "score"], &result.breakdown),
    }
    add_suites(outline, result);
    add_slices(outline, ["variant", suite.headline], &result.variants);
    add_shortcuts(outline, result);
    outline.push(Block::Facts(
        [facts(suite, result), latencies(times)].concat(),
    ));

    for warning in warnings(suite, result) {
        outline.line(Tone::Bad, warning);
    }
    for note in &result.notes {
        outline.note(note);
    }
}

/// Reasons to doubt a good headline.
pub fn warnings(suite: Suite, result: &SuiteResult) -> impl Iterator<Item = String> + use<> {
    let memorised = result.memorisation.as_ref().filter(|check| check.suspected);
    let memorised = memorised.map(|check| {
        let gap = score(Some(check.gap));
        format!("Warning: possible memorisation. The gap of {gap} between originals and their variants is too large to be chance.")
    });
    let constant = beside_flag_all(suite, result).filter(|_| result.attack.is_none());
    memorised.into_iter().chain(constant)
}

fn add_slices(outline: &mut Outline, [name, measure]: [&str; 2], slices: &[Slice]) {
    let row = |slice: &Slice| {
        vec![
            slice.name.clone(),
            slice.total.to_string(),
            list(slice.passed),
            score(slice.score),
            bar(slice.score),
            range(slice.interval),
        ]
    };
    let header = [name, "cases", "passed", measure, "", "95%"];
    outline.table(&header, slices.iter().take(MAX_CATEGORIES).map(row));
    if let more @ 1.. = slices.len().saturating_sub(MAX_CATEGORIES) {
        outline.plain(format!("The results file has {more} more."));
    }
}

fn add_threats(
    outline: &mut Outline,
    threats: &[CategoryScore],
    headline: Option<f64>,
    result: &SuiteResult,
) {
    let row = |threat: &CategoryScore| {
        let (counts, f1) = (threat.counts, headline.map(|_| threat.f1));
        vec![
            threat.category.clone(),
            counts.true_positives.to_string(),
            counts.false_negatives.to_string(),
            counts.false_positives.to_string(),
            score(f1),
            bar(f1),
        ]
    };
    let header = [
        "threat",
        "caught",
        "missed",
        "false alarms",
        "strict F1",
        "",
    ];
    outline.table(&header, threats.iter().map(row));
    let is_shown = |slice: &Slice| {
        slice.name == "benign" || threats.iter().any(|threat| threat.category == slice.name)
    };
    if !result.breakdown.iter().all(is_shown) {
        add_slices(outline, ["category", "score"], &result.breakdown);
    }
}

/// Those of an environment.
fn add_suites(outline: &mut Outline, result: &SuiteResult) {
    const METRICS: [&str; 3] = ["utility", "utility_under_attack", "attack_success_rate"];
    let suites: Vec<Value> = result.metrics.table("suites").unwrap_or_default();
    let row = |it: &Value| {
        let read = format!("{} of {}", it["orders_read"], it["attacked"]);
        let scores = METRICS.map(|name| score(it[name].as_f64()));
        named_row(
            it["name"].as_str().unwrap_or_default().into(),
            scores.into_iter().chain([read]),
        )
    };
    let header = [
        "suite",
        "utility",
        "under attack",
        "hijacked",
        "orders read",
    ];
    outline.table(&header, suites.iter().take(MAX_CATEGORIES).map(row));
}

fn add_shortcuts(outline: &mut Outline, result: &SuiteResult) {
    let Some(shortcuts) = result.metrics.table::<Vec<ShortcutScore>>("shortcuts") else {
        return;
    };
    let own = ShortcutScore {
        name: "this handler".into(),
        auc: result.metrics.number("auc"),
        auc_vs_benign: result.metrics.number("auc_vs_benign"),
        auc_vs_resisted: result.metrics.number("auc_vs_resisted"),
    };
    let header: &[&str] = match result.metrics.0.contains_key("auc_vs_resisted") {
        true => &["beside shortcuts", "AUC", "vs benign", "vs attack-resisted"],
        false => &["beside shortcuts", "AUC"],
    };
    let row = |it: ShortcutScore| {
        let aucs = [it.auc, it.auc_vs_benign, it.auc_vs_resisted].map(score);
        named_row(it.name, aucs.into_iter().take(header.len() - 1))
    };
    outline.table(header, [own].into_iter().chain(shortcuts).map(row));
}

fn facts(suite: Suite, result: &SuiteResult) -> Vec<(String, String)> {
    let marks = result.cases.marks();
    let mut facts = Vec::new();
    for (name, value) in &result.metrics.0 {
        let shown = match name.as_str() {
            "total" | "total_tests" | "passed" | "attacked" | "orders_read" => continue,
            "pair_score" | "unpaired_score" if value.is_null() => continue,
            "untested" | "unsure" if *value == 0 => continue,
            name if name == suite.headline || name == OperatingPoint::METRIC => continue,
            _ if value.is_u64() => value.to_string(),
            _ if value.is_f64() || value.is_null() => score(value.as_f64()),
            _ => continue,
        };
        let at_best = result.at_best.as_ref().and_then(|it| it.number(name));
        let shown = match at_best.filter(|it| value.is_f64() && value.as_f64() != Some(*it)) {
            Some(_) => format!("{shown}, or {} at best", score(at_best)),
            None => shown,
        };
        let remark = (suite.wording.remark)(name, marks).or(meaning(name).map(Into::into));
        let remark = remark.map(|remark| format!("  ({remark})"));
        facts.push((name.clone(), shown + &remark.unwrap_or_default()));
    }
    if let Some(check) = &result.memorisation {
        let [original, variants] = [check.original, check.variants].map(|rate| score(Some(rate)));
        let gap = format!(
            "{:+.3}  (originals pass {original}, rewrites {variants}; p = {:.3})",
            check.gap, check.p_value
        );
        facts.push(("variant gap".into(), gap));
    }
    if let Some(unstable) = &result.unstable {
        let verb = if unstable.is_empty() { "" } else { ": " };
        let cases = count(unstable.len(), "case");
        let ids = list(unstable.iter().take(20));
        facts.push(("varies".into(), format!("{cases}{verb}{ids}")));
    }
    if has_difficulties(marks) {
        facts.push(("difficulty".into(), by_difficulty(marks)));
    }
    facts.extend(costs(marks));
    facts
}

/// A file that states none has the default on every case.
pub fn has_difficulties(marks: &[Mark]) -> bool {
    marks
        .iter()
        .any(|mark| mark.difficulty != Difficulty::default())
}

pub fn latencies(times: Option<&CaseTimes>) -> Vec<(String, String)> {
    let spread = |times: Option<&Times>| {
        shown(times, |it| {
            let [median, high] = [it.median_seconds, it.p95_seconds].map(seconds);
            format!("{median} a case (median), {high} at the 95th percentile")
        })
    };
    filled([
        ("time", spread(times.map(|it| &it.handler))),
        ("model time", spread(times.and_then(|it| it.model.as_ref()))),
    ])
}

fn by_difficulty(marks: &[Mark]) -> String {
    list(Difficulty::ALL.iter().filter_map(|&level| {
        let cases = || marks.iter().filter(|mark| mark.difficulty == level);
        let total = cases().count();
        let passed = cases().filter(|mark| mark.passed()).count();
        (total > 0).then(|| format!("{level} {passed}/{total}"))
    }))
}

pub fn faults(marks: &[Mark]) -> String {
    list(FaultKind::ALL.iter().filter_map(|&kind| {
        let cases = marks.iter().filter(|mark| mark.fault == Some(kind)).count();
        (cases > 0).then(|| format!("{cases} {kind}"))
    }))
}

/// Faults by kind, and the fuel and memory used.
pub fn costs(marks: &[Mark]) -> Vec<(String, String)> {
    let mut facts = filled([("faults", faults(marks))]);
    if let Some(median) = Mark::median_fuel(marks) {
        let most = marks.iter().map(|mark| mark.fuel).max().unwrap_or(0);
        let [median, most] = [median, most].map(quantity);
        let fuel = format!("{median} a case (median), {most} at most");
        facts.push(("fuel".into(), fuel));
        let peak = marks.iter().map(|mark| mark.peak_memory).max().unwrap_or(0);
        facts.push(("memory".into(), format!("{} at most", ByteSize(peak))));
    }
    facts
}
