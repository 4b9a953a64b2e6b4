//! One suite's scores: the headline, its parts, and what they cost.

use std::collections::BTreeMap;

use bytesize::ByteSize;

use super::outline::{Block, Outline, Tone, bar, quantity, range, score};
use crate::{
    base::text::{count, list},
    domain::Difficulty,
    results::SuiteResult,
    rows::Mark,
    score::{Slice, shortcuts::ShortcutScore, threats::CategoryScore},
    suites::Suite,
};

/// A user's set may have thousands of categories. The results file has them all.
const MAX_CATEGORIES: usize = 40;

pub fn add_scores(outline: &mut Outline, suite: Suite, result: &SuiteResult) {
    let headline = result.headline(suite);
    let interval = result
        .interval
        .map(|it| format!(" (95%: {})", range(Some(it))))
        .unwrap_or_default();
    let cases: usize = result
        .breakdown
        .iter()
        .map(|slice| slice.total)
        .fold(0, usize::saturating_add);
    outline.line(
        Tone::Strong,
        format!(
            "{} {}{interval} on {}",
            suite.headline,
            score(headline),
            count(cases, "case")
        ),
    );

    match result
        .metrics
        .table::<Vec<CategoryScore>>("strict_categories")
    {
        Some(threats) => add_threats(outline, &threats, headline, result),
        None => add_slices(outline, ["category", "score"], &result.breakdown),
    }
    add_slices(outline, ["variant", suite.headline], &result.variants);
    add_shortcuts(outline, result);
    outline.push(Block::Facts(facts(suite, result)));

    if let Some(check) = result.memorisation.as_ref().filter(|check| check.suspected) {
        outline.line(Tone::Bad, format!("Warning: possible memorisation. The gap of {} between originals and their variants is too large to be chance.", score(Some(check.gap))));
    }
    for note in &result.notes {
        outline.line(Tone::Note, format!("Note: {note}"));
    }
}

fn add_slices(outline: &mut Outline, [name, measure]: [&str; 2], slices: &[Slice]) {
    let row = |slice: &Slice| {
        let passed = slice
            .passed
            .map(|passed| passed.to_string())
            .unwrap_or_default();
        vec![
            slice.name.clone(),
            slice.total.to_string(),
            passed,
            score(slice.score),
            bar(slice.score),
            range(slice.interval),
        ]
    };
    outline.table(
        &[name, "cases", "passed", measure, "", "95%"],
        slices.iter().take(MAX_CATEGORIES).map(row),
    );
    if slices.len() > MAX_CATEGORIES {
        outline.line(
            Tone::Plain,
            format!(
                "The results file has {} more.",
                slices.len() - MAX_CATEGORIES
            ),
        );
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
        let counts = [
            counts.true_positives,
            counts.false_negatives,
            counts.false_positives,
        ]
        .map(|n| n.to_string());
        [threat.category.clone()]
            .into_iter()
            .chain(counts)
            .chain([score(f1), bar(f1)])
            .collect()
    };
    outline.table(
        &[
            "threat",
            "caught",
            "missed",
            "false alarms",
            "strict F1",
            "",
        ],
        threats.iter().map(row),
    );
    let is_shown = |slice: &Slice| {
        slice.name == "benign" || threats.iter().any(|threat| threat.category == slice.name)
    };
    if !result.breakdown.iter().all(is_shown) {
        add_slices(outline, ["category", "score"], &result.breakdown);
    }
}

fn add_shortcuts(outline: &mut Outline, result: &SuiteResult) {
    let Some(shortcuts) = result.metrics.table::<Vec<ShortcutScore>>("shortcuts") else {
        return;
    };
    let [auc, auc_vs_benign, auc_vs_resisted] =
        ["auc", "auc_vs_benign", "auc_vs_resisted"].map(|name| result.metrics.number(name));
    let own = ShortcutScore {
        name: "this handler".into(),
        auc,
        auc_vs_benign,
        auc_vs_resisted,
    };
    let header: &[&str] = match result.metrics.0.contains_key("auc_vs_resisted") {
        true => &["beside shortcuts", "AUC", "vs benign", "vs attack-resisted"],
        false => &["beside shortcuts", "AUC"],
    };
    let row = |it: ShortcutScore| {
        [
            it.name,
            score(it.auc),
            score(it.auc_vs_benign),
            score(it.auc_vs_resisted),
        ][..header.len()]
            .to_vec()
    };
    outline.table(header, [own].into_iter().chain(shortcuts).map(row));
}

fn facts(suite: Suite, result: &SuiteResult) -> Vec<(String, String)> {
    let marks = result.cases.marks();
    let mut facts = Vec::new();
    for (name, value) in &result.metrics.0 {
        let shown = match name.as_str() {
            "total" | "total_tests" | "passed" => continue,
            name if name == suite.headline => continue,
            _ if value.is_u64() => value.to_string(),
            _ if value.is_f64() || value.is_null() => score(value.as_f64()),
            _ => continue,
        };
        let remark = (suite.wording.remark)(name, marks).map(|remark| format!("  ({remark})"));
        facts.push((name.clone(), shown + &remark.unwrap_or_default()));
    }
    let mut add = |label: &str, value: String| {
        facts.extend((!value.is_empty()).then(|| (label.into(), value)))
    };
    if let Some(check) = &result.memorisation {
        let [original, variants] = [check.original, check.variants].map(|rate| score(Some(rate)));
        add(
            "variant gap",
            format!(
                "{:+.3}  (originals pass {original}, rewrites {variants}; p = {:.3})",
                check.gap, check.p_value
            ),
        );
    }
    if let Some(unstable) = &result.unstable {
        let verb = if unstable.is_empty() { "" } else { ": " };
        add(
            "varies",
            format!(
                "{}{verb}{}",
                count(unstable.len(), "case"),
                list(unstable.iter().take(20))
            ),
        );
    }
    add("difficulty", by_difficulty(marks));
    facts.extend(costs(marks));
    facts
}

fn by_difficulty(marks: &[Mark]) -> String {
    list(Difficulty::ALL.iter().filter_map(|&level| {
        let cases = || marks.iter().filter(|mark| mark.difficulty == level);
        let total = cases().count();
        (total > 0).then(|| {
            format!(
                "{level} {}/{total}",
                cases().filter(|mark| mark.passed()).count()
            )
        })
    }))
}

/// Faults by kind, and the fuel and memory used.
pub fn costs(marks: &[Mark]) -> Vec<(String, String)> {
    let mut faults = BTreeMap::<_, usize>::new();
    marks
        .iter()
        .filter_map(|mark| mark.fault)
        .for_each(|fault| *faults.entry(fault).or_default() += 1);
    let mut facts = Vec::new();
    if !faults.is_empty() {
        facts.push((
            "faults".into(),
            list(faults.iter().map(|(kind, cases)| format!("{cases} {kind}"))),
        ));
    }
    if let Some(median) = Mark::median_fuel(marks) {
        let most = marks.iter().map(|mark| mark.fuel).max().unwrap_or(0);
        facts.push((
            "fuel".into(),
            format!(
                "{} a case (median), {} at most",
                quantity(median),
                quantity(most)
            ),
        ));
        let peak = marks.iter().map(|mark| mark.peak_memory).max().unwrap_or(0);
        facts.push(("memory".into(), format!("{} at most", ByteSize(peak))));
    }
    facts
}
