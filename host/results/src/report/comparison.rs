//! Handlers side by side. Only those that ran the same cases are ranked together.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use host_core::{
    base::text::{count, excerpt, list},
    domain::Isolation,
};
use host_score::suites::Suite;

use super::{
    leaderboard::Leaderboard,
    outline::{Block, Outline, Tone, named_row, score, shown},
    verdict::{gist, standing},
};
use crate::{
    Results, Status,
    compare::{Contender, by_cases},
};

const MAX_CATEGORIES: usize = 40;
const MAX_IDS: usize = 15;
const MAX_NOTES: usize = 8;

pub struct Comparison<'a> {
    pub(super) all: Vec<(String, &'a Results)>,
    notes: Vec<String>,
}

/// How much is said of each suite.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Ranking,
    /// And a sentence on each handler.
    Sentences,
    /// And the scores by category.
    Categories,
    /// And what changed since the first handler.
    Changes,
}

impl<'a> Comparison<'a> {
    /// `origins` tell handlers of one name apart.
    pub fn of(all: &'a [Results], origins: &[String], notes: Vec<String>) -> Self {
        let names = Vec::from_iter(all.iter().map(|results| excerpt(&results.label(), 50)));
        let is_shared = |name: &String| names.iter().filter(|other| *other == name).count() > 1;
        let label = |(name, origin): (&String, &String)| {
            if is_shared(name) {
                format!("{origin} ({name})")
            } else {
                name.clone()
            }
        };
        let all = names.iter().zip(origins).map(label).zip(all).collect();
        Self { all, notes }
    }

    /// For each suite, the sets of handlers that ran the same cases.
    pub(super) fn contenders(&self) -> BTreeMap<Suite, Vec<Vec<Contender<'_>>>> {
        by_cases(&Vec::from_iter(self.with_status(Status::Complete)))
    }

    fn with_status(&self, status: Status) -> impl Iterator<Item = (&String, &Results)> {
        let all = self.all.iter().map(|(label, results)| (label, *results));
        all.filter(move |(_, results)| results.status == status)
    }

    /// The suites on which the handlers did not all run the same cases.
    pub fn unlike(&self) -> Vec<Suite> {
        let suites = self.contenders().into_iter();
        suites
            .filter_map(|(suite, sets)| (sets.len() > 1).then_some(suite))
            .collect()
    }

    pub fn outline(&self) -> Result<Outline> {
        let sets = self.contenders();
        let boards = Leaderboard::all(&sets);
        let mut outline = self.body(&boards, Detail::Changes)?;
        outline.0.extend(self.verdict(&boards).0);
        Ok(outline)
    }

    /// As much as fits on one screen, with the verdict last.
    pub fn screen(&self) -> Result<Outline> {
        let sets = self.contenders();
        let boards = Leaderboard::all(&sets);
        for detail in [Detail::Changes, Detail::Sentences, Detail::Ranking] {
            let mut outline = self.body(&boards, detail)?;
            outline.0.extend(self.verdict(&boards).0);
            if outline.fits_screen() {
                return Ok(outline);
            }
        }
        let mut outline = self.opening();
        outline.plain("--verbose has each suite's ranking, and each handler's report.");
        let row = |(label, results): (&String, &Results)| {
            let cell = |board: &Leaderboard| {
                let own = board
                    .entries
                    .iter()
                    .find(|it| std::ptr::eq(it.results, results));
                shown(own, |own| score(own.merit()))
            };
            named_row(label.clone(), boards.iter().map(cell))
        };
        let header = named_row("handler", boards.iter().map(|it| it.suite().name));
        outline.table(&header, self.with_status(Status::Complete).map(row));
        Ok(outline.ending_with(self.verdict(&boards)))
    }

    pub(super) fn opening(&self) -> Outline {
        let mut outline = Outline::titled("Comparison");
        let differ = |key: fn(&Results) -> String| {
            let scored = self.with_status(Status::Complete);
            BTreeSet::from_iter(scored.map(|(_, results)| key(results))).len() > 1
        };
        if differ(|results| format!("{:?}", results.limits)) {
            outline.note("the handlers ran under different limits.");
        }
        if differ(|results| format!("{:?}", results.seed)) {
            outline.note("the handlers ran with different seeds.");
        }
        let cut = self
            .all
            .iter()
            .filter_map(|(label, it)| Some(format!("{label} at {}", it.cutoff?)));
        if let cut @ [_, ..] = &*Vec::from_iter(cut) {
            outline.note(&format!("scored at a cut-off: {}.", list(cut)));
        }
        // Such as which of a model's labels were taken for an attack.
        let is_shared = |note: &&String| self.all.iter().all(|(_, it)| it.notes.contains(note));
        let sandboxed = self.with_status(Status::Complete);
        let own = sandboxed
            .filter(|(_, it)| it.isolation == Some(Isolation::Wasm))
            .flat_map(|(label, it)| {
                let notes = it.notes.iter().filter(|note| !is_shared(note));
                notes.map(move |note| format!("{label}: {}", excerpt(note, 300)))
            });
        own.take(MAX_NOTES).for_each(|note| outline.note(&note));
        self.notes.iter().for_each(|note| outline.note(note));
        outline
    }

    fn body(&self, boards: &[Leaderboard], detail: Detail) -> Result<Outline> {
        let mut outline = self.opening();
        for board in boards {
            add_suite(&mut outline, board, detail)?;
        }
        Ok(outline)
    }

    /// Who leads each suite, and who is not green.
    pub(super) fn verdict(&self, boards: &[Leaderboard]) -> Outline {
        let mut outline = Outline::default();
        for status in [Status::SetupIncompatible, Status::Incomplete] {
            let apart = self.with_status(status);
            let reasons = Vec::from_iter(
                apart.map(|(label, it)| (label.clone(), excerpt(it.problem(), 300))),
            );
            if !reasons.is_empty() {
                outline.heading(format!("Not ranked: {status}"));
                outline.push(Block::Facts(reasons));
            }
        }
        outline.heading("Verdict");
        for (label, results) in self.with_status(Status::Complete) {
            if let (Tone::Bad, why) = standing(results) {
                outline.line(Tone::Bad, format!("{label}: {why}."));
            }
        }
        let leads = Vec::from_iter(boards.iter().filter_map(Leaderboard::lead));
        if leads.is_empty() {
            outline.plain("No two handlers have a score on the same cases.");
        }
        leads
            .into_iter()
            .for_each(|lead| outline.line(Tone::Strong, lead));
        outline
    }
}

pub(super) fn add_suite(outline: &mut Outline, board: &Leaderboard, detail: Detail) -> Result<()> {
    let (suite, entries) = (board.suite(), board.entries);
    outline.heading(format!("{suite}: {}", suite.wording.question));
    if board.has_rivals {
        outline.line(
            Tone::Bad,
            "These handlers ran different case sets, which are not ranked against each other.",
        );
        let hash = excerpt(&entries[0].own.corpus_sha256, 12);
        let cases = count(entries[0].own.selected, "case");
        outline.line(Tone::Strong, format!("Case set {hash} ({cases})"));
    }
    for (_, entry) in board.ranked.iter().filter(|_| detail != Detail::Ranking) {
        outline.plain(format!("{} {}.", entry.title(), gist(suite, entry.own)));
    }
    board.add_tables(outline);
    if entries.len() > 1 && matches!(detail, Detail::Categories | Detail::Changes) {
        // With one kind of attack, recall and false alarms have said it all.
        if entries[0].own.breakdown.len() > 2 || entries[0].own.metrics.number("recall").is_none() {
            add_categories(outline, entries);
        }
        if detail == Detail::Changes {
            add_changes(outline, entries)?;
        }
    }
    Ok(())
}

/// How far `entry` is above `other`, and whether chance could explain that.
pub(super) fn difference(entry: &Contender, other: &Contender) -> Option<String> {
    let difference = entry.above(other)?;
    let interval = shown(difference.interval, |it| {
        format!(" (95%: {:+.3} to {:+.3})", it.low, it.high)
    });
    let leaves_out_zero = (difference.interval).is_some_and(|it| it.low > 0.0 || it.high < 0.0);
    let reading = match (difference.is_beyond_chance, difference.by > 0.0) {
        (false, _) if leaves_out_zero => {
            "within chance: the interval is too bold on so few changed cases, and a permutation test gives p of 0.05 or more"
        }
        (false, _) => "within chance",
        (true, true) => "better, beyond chance",
        (true, false) => "worse, beyond chance",
    };
    Some(format!(
        "{:+.3}{interval} in {}: {reading}",
        difference.by,
        entry.measure()
    ))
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
        fields.extend(difference(entry, first).map(|it| ("difference".into(), it)));
        // Only a later version of one handler fixes or breaks a case.
        let labels = match entry.results.label() == first.results.label() {
            true => ["fixed", "broke"],
            false => ["it alone is right", "it alone is wrong"],
        };
        for (label, passes_now) in labels.into_iter().zip([true, false]) {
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
