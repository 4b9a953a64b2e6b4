//! What `host corpus list` and `host corpus check` print.

use std::collections::BTreeMap;

use anyhow::Result;
use host_core::base::text::{count, list};
use host_corpus::{Selection, check::Findings};
use host_results::report::outline::{Block, Outline, Tone, filled, named_row, shown};
use host_score::suites::Suite;

const MAX_TAGS: usize = 12;

pub fn listing(selection: &Selection) -> Result<Outline> {
    /// All cases, those tagged `core`, and then those of each difficulty.
    type Counts = [usize; 5];
    let mut categories = BTreeMap::<Suite, BTreeMap<String, Counts>>::new();
    let mut tags = BTreeMap::<Suite, BTreeMap<String, usize>>::new();
    for case in selection.cases(&selection.query.suites) {
        let (_, case) = case?;
        let of_suite = categories.entry(case.suite).or_default();
        let counts = of_suite.entry(case.category).or_default();
        counts[0] += 1;
        counts[1] += usize::from(case.tags.iter().any(|tag| tag == "core"));
        counts[2 + case.difficulty as usize] += 1;
        for tag in case.tags {
            *tags.entry(case.suite).or_default().entry(tag).or_default() += 1;
        }
    }
    let mut outline = Outline::default();
    for (suite, categories) in categories {
        let selected = &selection.suites[&suite];
        let cases = count(selected.count, "case");
        outline.heading(format!("{suite}: {cases} for `{}`", suite.export));
        let row = |(name, counts): (String, Counts)| named_row(name, counts.map(|n| n.to_string()));
        outline.table(
            &["category", "cases", "core", "easy", "medium", "hard"],
            categories.into_iter().map(row),
        );
        let mut commonest = Vec::from_iter(tags.remove(&suite).unwrap_or_default());
        commonest.sort_by_key(|(_, cases)| std::cmp::Reverse(*cases));
        commonest.truncate(MAX_TAGS);
        let commonest = commonest.iter().map(|(tag, n)| format!("{tag} ({n})"));
        outline.push(Block::Facts(filled([
            ("commonest tags", list(commonest)),
            ("corpus_sha256", selected.hash.hex()),
        ])));
    }
    Ok(outline)
}

pub fn overlaps(selection: &Selection, findings: &Findings) -> Outline {
    let mut outline = Outline::default();
    for (suite, selected) in &selection.suites {
        let labels = shown(findings.labels.get(suite), |[benign, attacks]| {
            format!(" ({benign} benign, {attacks} malicious)")
        });
        let cases = count(selected.count, "case");
        outline.plain(format!("{suite}: {cases}{labels}"));
    }
    if !findings.solutions.is_empty() {
        let with = |outcome| {
            findings
                .solutions
                .values()
                .filter(|it| **it == outcome)
                .count()
        };
        let (hold, fail, lack) = (with(Some(true)), with(Some(false)), with(None));
        let tone = if fail == 0 { Tone::Good } else { Tone::Bad };
        outline.line(tone, format!("The environment's own solutions to its tasks and goals: {hold} hold, {fail} fail, {lack} missing"));
    }
    let conflict = "has the same text as, and another label than,";
    for (repeats, tone, noun, relation) in [
        (&findings.duplicates, Tone::Note, "duplicate", "repeats"),
        (
            &findings.conflicts,
            Tone::Bad,
            "conflicting label",
            conflict,
        ),
    ] {
        let tone = if repeats.count == 0 { Tone::Good } else { tone };
        outline.line(tone, count(repeats.count, noun));
        for (again, first) in &repeats.first {
            outline.plain(format!("  {again} {relation} {first}"));
        }
    }
    let give_aways = &findings.give_aways;
    let tone = if give_aways.is_empty() {
        Tone::Good
    } else {
        Tone::Note
    };
    outline.line(tone, count(give_aways.len(), "give-away"));
    for line in give_aways {
        outline.plain(format!("  {line}"));
    }
    for place in &findings.lone_twins {
        outline.note(&format!(
            "{place}: no other scenario has its `pair`; check the spelling."
        ));
    }
    outline
}
