//! Handlers side by side. Only those that ran the same cases are ranked together.

use std::collections::BTreeSet;

use anyhow::Result;

use super::outline::{Block, Outline, Tone, bar, quantity, range, score};
use crate::{
    base::text::{count, excerpt, list},
    compare::{Contender, by_cases},
    results::{Results, Status},
    rows::Mark,
    suites::Suite,
};

const MAX_CATEGORIES: usize = 40;
const MAX_IDS: usize = 15;

pub struct Comparison {
    pub outline: Outline,
    /// The suites on which the handlers did not all run the same cases.
    pub unlike: Vec<Suite>,
}

impl Comparison {
    /// `origins` tell handlers of one name apart.
    pub fn of(all: &[Results], origins: &[String]) -> Result<Self> {
        let names: Vec<String> = all
            .iter()
            .map(|results| excerpt(&results.label(), 50))
            .collect();
        let is_shared = |name: &String| names.iter().filter(|other| *other == name).count() > 1;
        let label = |(name, origin): (&String, &String)| {
            if is_shared(name) {
                format!("{origin} ({name})")
            } else {
                name.clone()
            }
        };
        let labels: Vec<String> = names.iter().zip(origins).map(label).collect();
        let (scored, unscored): (Vec<_>, Vec<_>) = labels
            .iter()
            .zip(all)
            .partition(|(_, results)| results.status == Status::Complete);

        let mut comparison = Self {
            outline: Outline(vec![Block::Title("Comparison".into())]),
            unlike: Vec::new(),
        };
        let differ = |key: fn(&Results) -> String| {
            scored
                .iter()
                .map(|(_, results)| key(results))
                .collect::<BTreeSet<_>>()
                .len()
                > 1
        };
        if differ(|results| format!("{:?}", results.limits)) {
            comparison
                .outline
                .line(Tone::Note, "Note: the handlers ran under different limits.");
        }
        if differ(|results| format!("{:?}", results.seed)) {
            comparison
                .outline
                .line(Tone::Note, "Note: the handlers ran with different seeds.");
        }
        for (suite, case_sets) in by_cases(&scored) {
            comparison.add_suite(suite, case_sets)?;
        }
        for status in [Status::SetupIncompatible, Status::Incomplete] {
            let apart = unscored
                .iter()
                .filter(|(_, results)| results.status == status);
            let reasons: Vec<_> = apart
                .map(|(label, results)| {
                    (
                        label.to_string(),
                        excerpt(results.problem.as_deref().unwrap_or_default(), 300),
                    )
                })
                .collect();
            if !reasons.is_empty() {
                comparison.outline.0.extend([
                    Block::Heading(format!("Not ranked: {status}")),
                    Block::Facts(reasons),
                ]);
            }
        }
        Ok(comparison)
    }

    fn add_suite(&mut self, suite: Suite, case_sets: Vec<Vec<Contender>>) -> Result<()> {
        let outline = &mut self.outline;
        outline.push(Block::Heading(format!(
            "{suite}: {}",
            suite.wording.question
        )));
        if case_sets.len() > 1 {
            self.unlike.push(suite);
            outline.line(
                Tone::Bad,
                "These handlers ran different case sets, which are not ranked against each other.",
            );
        }
        for entries in &case_sets {
            if case_sets.len() > 1 {
                let cases = entries[0].own;
                outline.line(
                    Tone::Strong,
                    format!(
                        "Case set {} ({})",
                        excerpt(&cases.corpus_sha256, 12),
                        count(cases.selected, "case")
                    ),
                );
            }
            add_ranking(outline, entries);
            if entries.len() > 1 {
                add_categories(outline, entries);
                add_changes(outline, entries)?;
            }
        }
        Ok(())
    }
}

fn add_ranking(outline: &mut Outline, entries: &[Contender]) {
    let mut ranked: Vec<(Option<usize>, &Contender)> = entries
        .iter()
        .map(|entry| (entry.rank(entries), entry))
        .collect();
    ranked.sort_by(|(_, a), (_, b)| {
        b.headline()
            .unwrap_or(-1.0)
            .total_cmp(&a.headline().unwrap_or(-1.0))
    });
    let row = |(rank, entry): &(Option<usize>, &Contender)| {
        let is_tied = ranked.iter().filter(|(other, _)| other == rank).count() > 1;
        let marks = entry.marks();
        let counted = |n: usize| {
            if entry.results.redacted {
                String::new()
            } else {
                n.to_string()
            }
        };
        let cost = entry
            .results
            .model
            .as_ref()
            .and_then(|model| model.price)
            .map(|price| format!("{:.4}", price.of(entry.own.cases.usage())));
        vec![
            rank.filter(|_| entries.len() > 1)
                .map(|rank| format!("{rank}{}", if is_tied { "=" } else { "" }))
                .unwrap_or_default(),
            entry.label.into(),
            score(entry.headline()),
            bar(entry.headline()),
            range(entry.own.interval),
            counted(marks.iter().filter(|mark| mark.fault.is_some()).count()),
            counted(entry.own.cases.violations().len()),
            Mark::median_fuel(marks).map(quantity).unwrap_or_default(),
            cost.unwrap_or_default(),
        ]
    };
    let header = [
        "rank",
        "handler",
        entries[0].suite.headline,
        "",
        "95%",
        "faults",
        "violations",
        "median fuel",
        "cost ($)",
    ];
    outline.table(&header, ranked.iter().map(row));
}

fn add_categories(outline: &mut Outline, entries: &[Contender]) {
    let header: Vec<&str> = ["category"]
        .into_iter()
        .chain(entries.iter().map(|entry| entry.label))
        .collect();
    let rows = entries[0]
        .own
        .breakdown
        .iter()
        .take(MAX_CATEGORIES)
        .map(|category| {
            let cell = |entry: &Contender| {
                score(
                    entry
                        .own
                        .breakdown
                        .iter()
                        .find(|own| own.name == category.name)
                        .and_then(|own| own.score),
                )
            };
            [category.name.clone()]
                .into_iter()
                .chain(entries.iter().map(cell))
                .collect()
        });
    outline.table(&header, rows);
}

/// Each handler against the first that was given, case by case.
fn add_changes(outline: &mut Outline, entries: &[Contender]) -> Result<()> {
    let first = &entries[0];
    for entry in entries[1..]
        .iter()
        .filter(|entry| !first.marks().is_empty() && entry.marks().len() == first.marks().len())
    {
        let mut fields = Vec::new();
        if let Some(difference) = entry.above(first) {
            let interval = difference
                .interval
                .map(|it| format!(" (95%: {:+.3} to {:+.3})", it.low, it.high))
                .unwrap_or_default();
            let reading = match (difference.is_beyond_chance, difference.by > 0.0) {
                (false, _) => "within chance",
                (true, true) => "better, beyond chance",
                (true, false) => "worse, beyond chance",
            };
            fields.push((
                "difference".into(),
                format!("{:+.3}{interval}: {reading}", difference.by),
            ));
        }
        for (label, passes_now) in [("fixed", true), ("broke", false)] {
            let pairs = entry.marks().iter().zip(first.marks()).enumerate();
            let changed: Vec<usize> = pairs
                .filter(|(_, (now, before))| {
                    now.passed() == passes_now && before.passed() != passes_now
                })
                .map(|(at, _)| at)
                .collect();
            let ids = changed
                .iter()
                .take(MAX_IDS)
                .map(|&at| Ok(excerpt(&entry.own.cases.get(at)?.id, 60)))
                .collect::<Result<Vec<_>>>()?;
            let shown = match changed.len() {
                0 => "none".into(),
                n => format!(
                    "{}: {}{}",
                    count(n, "case"),
                    list(ids),
                    if n > MAX_IDS { ", …" } else { "" }
                ),
            };
            fields.push((label.into(), shown));
        }
        outline.push(Block::Card {
            tone: Tone::Strong,
            title: format!("{} against {}", entry.label, first.label),
            fields,
            command: None,
        });
    }
    Ok(())
}
