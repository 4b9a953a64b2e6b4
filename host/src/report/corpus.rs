//! What `host corpus list` and `host corpus check` print.

use std::collections::BTreeMap;

use anyhow::Result;

use super::outline::{Block, Outline, Tone};
use crate::{
    base::text::{count, list},
    corpus::{Selection, check::Findings},
    suites::Suite,
};

const MAX_TAGS: usize = 12;

pub fn listing(selection: &Selection) -> Result<Outline> {
    /// All cases, those tagged `core`, and then those of each difficulty.
    type Counts = [usize; 5];
    let mut categories = BTreeMap::<Suite, BTreeMap<String, Counts>>::new();
    let mut tags = BTreeMap::<Suite, BTreeMap<String, usize>>::new();
    for case in selection.cases(&selection.query.suites) {
        let (_, case) = case?;
        let counts = categories
            .entry(case.suite)
            .or_default()
            .entry(case.category)
            .or_default();
        counts[0] += 1;
        counts[1] += usize::from(case.tags.iter().any(|tag| tag == "core"));
        counts[2 + case.difficulty as usize] += 1;
        case.tags
            .into_iter()
            .for_each(|tag| *tags.entry(case.suite).or_default().entry(tag).or_default() += 1);
    }
    let mut outline = Outline::default();
    for (suite, categories) in categories {
        let selected = &selection.suites[&suite];
        outline.push(Block::Heading(format!(
            "{suite}: {} for a `{}`",
            count(selected.count, "case"),
            suite.export
        )));
        let row = |(name, counts): (String, Counts)| {
            [name]
                .into_iter()
                .chain(counts.map(|n| n.to_string()))
                .collect()
        };
        outline.table(
            &["category", "cases", "core", "easy", "medium", "hard"],
            categories.into_iter().map(row),
        );
        let mut commonest: Vec<_> = tags
            .remove(&suite)
            .unwrap_or_default()
            .into_iter()
            .collect();
        commonest.sort_by_key(|(_, cases)| std::cmp::Reverse(*cases));
        let commonest = list(
            commonest
                .iter()
                .take(MAX_TAGS)
                .map(|(tag, cases)| format!("{tag} ({cases})")),
        );
        let facts = [
            ("commonest tags".into(), commonest),
            ("corpus_sha256".into(), selected.hash.hex()),
        ];
        outline.push(Block::Facts(
            facts
                .into_iter()
                .filter(|(_, value): &(String, String)| !value.is_empty())
                .collect(),
        ));
    }
    Ok(outline)
}

pub fn overlaps(selection: &Selection, findings: &Findings) -> Outline {
    let mut outline = Outline::default();
    for (suite, selected) in &selection.suites {
        let labels = findings
            .labels
            .get(suite)
            .map(|[benign, attacks]| format!(" ({benign} benign, {attacks} malicious)"));
        outline.line(
            Tone::Plain,
            format!(
                "{suite}: {}{}",
                count(selected.count, "case"),
                labels.unwrap_or_default()
            ),
        );
    }
    for (repeats, tone, noun, relation) in [
        (&findings.duplicates, Tone::Note, "duplicate", "repeats"),
        (
            &findings.conflicts,
            Tone::Bad,
            "conflicting label",
            "has the same text as, and another label than,",
        ),
    ] {
        outline.line(
            if repeats.count == 0 { Tone::Good } else { tone },
            count(repeats.count, noun),
        );
        for (again, first) in &repeats.first {
            outline.line(Tone::Plain, format!("  {again} {relation} {first}"));
        }
    }
    outline
}
