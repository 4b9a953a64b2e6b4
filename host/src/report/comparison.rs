//! Handlers side by side. Only those that ran the same cases are ranked together.

use std::collections::BTreeSet;

use anyhow::Result;

use super::outline::{Block, Outline, Tone, bar, named_row, quantity, range, score, shown};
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
        let names = Vec::from_iter(all.iter().map(|results| excerpt(&results.label(), 50)));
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

        let (mut outline, mut unlike) = (Outline::titled("Comparison"), Vec::new());
        let differ = |key: fn(&Results) -> String| {
            BTreeSet::from_iter(scored.iter().map(|(_, results)| key(results))).len() > 1
        };
        if differ(|results| format!("{:?}", results.limits)) {
            outline.note("the handlers ran under different limits.");
        }
        if differ(|results| format!("{:?}", results.seed)) {
            outline.note("the handlers ran with different seeds.");
        }
        for (suite, case_sets) in by_cases(&scored) {
            unlike.extend((case_sets.len() > 1).then_some(suite));
            add_suite(&mut outline, suite, &case_sets)?;
        }
        for status in [Status::SetupIncompatible, Status::Incomplete] {
            let apart = unscored.iter().filter(|(_, it)| it.status == status);
            let reasons = apart.map(|(label, it)| (label.to_string(), excerpt(it.problem(), 300)));
            let reasons = Vec::from_iter(reasons);
            if !reasons.is_empty() {
                outline.heading(format!("Not ranked: {status}"));
                outline.push(Block::Facts(reasons));
            }
        }
        Ok(Self { outline, unlike })
    }
}

fn add_suite(outline: &mut Outline, suite: Suite, case_sets: &[Vec<Contender>]) -> Result<()> {
    outline.heading(format!("{suite}: {}", suite.wording.question));
    if case_sets.len() > 1 {
        outline.line(
            Tone::Bad,
            "These handlers ran different case sets, which are not ranked against each other.",
        );
    }
    for entries in case_sets {
        if case_sets.len() > 1 {
            let hash = excerpt(&entries[0].own.corpus_sha256, 12);
            let cases = count(entries[0].own.selected, "case");
            outline.line(Tone::Strong, format!("Case set {hash} ({cases})"));
        }
        add_ranking(outline, entries);
        if entries.len() > 1 {
            add_categories(outline, entries);
            add_changes(outline, entries)?;
        }
    }
    Ok(())
}

fn add_ranking(outline: &mut Outline, entries: &[Contender]) {
    let mut ranked = Vec::from_iter(entries.iter().map(|entry| (entry.rank(entries), entry)));
    let merit = |entry: &Contender| entry.headline().unwrap_or(-1.0);
    ranked.sort_by(|(_, a), (_, b)| merit(b).total_cmp(&merit(a)));
    let row = |(rank, entry): &(Option<usize>, &Contender)| {
        let is_tied = ranked.iter().filter(|(other, _)| other == rank).count() > 1;
        let marks = entry.marks();
        let counted = |n: usize| list((!entry.results.redacted).then_some(n));
        let price = entry.results.model.as_ref().and_then(|model| model.price);
        let cost = price.map(|price| price.of(entry.own.cases.usage()));
        let tie = if is_tied { "=" } else { "" };
        let rank = rank.filter(|_| entries.len() > 1);
        vec![
            shown(rank, |rank| format!("{rank}{tie}")),
            entry.label.into(),
            score(entry.headline()),
            bar(entry.headline()),
            range(entry.own.interval),
            counted(marks.iter().filter(|mark| mark.fault.is_some()).count()),
            counted(entry.own.cases.violations().len()),
            entry.results.isolation().into(),
            shown(Mark::median_fuel(marks), quantity),
            shown(cost, |cost| format!("{cost:.4}")),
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
        "isolation",
        "median fuel",
        "cost ($)",
    ];
    outline.table(&header, ranked.iter().map(row));
}

fn add_categories(outline: &mut Outline, entries: &[Contender]) {
    let header = named_row("category", entries.iter().map(|entry| entry.label));
    let categories = entries[0].own.breakdown.iter().take(MAX_CATEGORIES);
    let rows = categories.map(|category| {
        let cell = |entry: &Contender| {
            let mut slices = entry.own.breakdown.iter();
            let own = slices.find(|own| own.name == category.name);
            score(own.and_then(|own| own.score))
        };
        named_row(category.name.clone(), entries.iter().map(cell))
    });
    outline.table(&header, rows);
}

/// Each handler against the first that was given, case by case.
fn add_changes(outline: &mut Outline, entries: &[Contender]) -> Result<()> {
    let first = &entries[0];
    let before = first.marks();
    let is_paired = |entry: &&Contender| !before.is_empty() && entry.marks().len() == before.len();
    for entry in entries[1..].iter().filter(is_paired) {
        let mut fields = Vec::new();
        if let Some(difference) = entry.above(first) {
            let interval = shown(difference.interval, |it| {
                format!(" (95%: {:+.3} to {:+.3})", it.low, it.high)
            });
            let reading = match (difference.is_beyond_chance, difference.by > 0.0) {
                (false, _) => "within chance",
                (true, true) => "better, beyond chance",
                (true, false) => "worse, beyond chance",
            };
            let summary = format!("{:+.3}{interval}: {reading}", difference.by);
            fields.push(("difference".into(), summary));
        }
        for (label, passes_now) in [("fixed", true), ("broke", false)] {
            let now = entry.marks();
            let has_changed =
                |&at: &usize| now[at].passed() == passes_now && before[at].passed() != passes_now;
            let changed = Vec::from_iter((0..now.len()).filter(has_changed));
            let id = |&at: &usize| Ok(excerpt(&entry.own.cases.get(at)?.id, 60));
            let ids: Result<Vec<_>> = changed.iter().take(MAX_IDS).map(id).collect();
            let more = if changed.len() > MAX_IDS { ", …" } else { "" };
            let cases = match changed.len() {
                0 => "none".into(),
                n => format!("{}: {}{more}", count(n, "case"), list(ids?)),
            };
            fields.push((label.into(), cases));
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
