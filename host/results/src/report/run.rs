//! The report of one run.

use std::collections::BTreeSet;

use anyhow::Result;
use host_core::base::text::{count, excerpt, list};
use host_score::{rows::CaseViolation, suites::Suite};

use super::{
    attack::{cheap_score, lead},
    case::card,
    outline::{Block, Outline, Tone, bar, filled, named_row, range, score_or_range, shown},
    screen::screen,
    suite::{add_scores, costs, has_difficulties, warnings},
    verdict::{add_verdict, sentences},
    violations::{is_escape, outcome_of_escapes},
};
use crate::{Results, Status, SuiteResult};

/// How many cases a report shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// What fits on one screen.
    Glance,
    /// More of them, for a file.
    Page,
    /// Every failure, in full.
    Failures,
    /// Every case, in full.
    Everything,
}

pub fn outline(results: &Results, depth: Depth) -> Result<Outline> {
    if depth == Depth::Glance {
        return screen(results, &[]);
    }
    let mut outline = body(results, depth)?;
    add_summary(&mut outline, results);
    add_verdict(&mut outline, results);
    Ok(outline)
}

/// All that comes before the summary and the verdict.
pub(super) fn body(results: &Results, depth: Depth) -> Result<Outline> {
    let mut outline = opening(results, depth);
    for (&suite, result) in &results.suites {
        outline.heading(format!("{suite}: {}", suite.wording.question));
        if results.status == Status::SetupIncompatible {
            outline.push(Block::Facts(costs(result.cases.marks())));
        } else {
            add_scores(&mut outline, results, suite);
        }
        add_cases(&mut outline, results, suite, depth)?;
    }
    add_violations(&mut outline, results, depth);
    Ok(outline)
}

/// In place of a body that is too long: what must not be missed, with each note once.
pub(super) fn digest(results: &Results) -> Outline {
    let mut outline = opening(results, Depth::Glance);
    outline.plain("--verbose has each suite's scores and failures.");
    add_violations(&mut outline, results, Depth::Glance);
    let mut notes = Vec::<(String, Vec<Suite>)>::new();
    for (&suite, result) in &results.suites {
        for note in warnings(suite, result)
            .chain(result.notes.iter().cloned())
            .take(20)
        {
            match notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, suites)) => suites.push(suite),
                None => notes.push((note, vec![suite])),
            }
        }
    }
    if !notes.is_empty() {
        outline.heading("Notes");
    }
    for (note, suites) in notes {
        let place = if suites.len() == results.suites.len() {
            "Every suite".into()
        } else {
            list(suites)
        };
        outline.line(Tone::Note, format!("{place}: {note}"));
    }
    outline
}

fn opening(results: &Results, depth: Depth) -> Outline {
    let mut outline = Outline::titled(excerpt(&results.label(), 200));
    for sentence in sentences(results) {
        outline.line(Tone::Strong, sentence);
    }
    add_header(&mut outline, results);
    if let Some(walls) = &results.timing.confinement
        && (depth != Depth::Glance || walls.lacking().is_some())
    {
        outline.plain(format!("Walls: {}", walls.summary()));
    }
    outline
}

pub(super) fn add_summary(outline: &mut Outline, results: &Results) {
    if results.suites.len() < 2 || results.status == Status::SetupIncompatible {
        return;
    }
    outline.heading("Summary");
    let row = |(suite, result): (&Suite, &SuiteResult)| {
        let (name, value, interval) = lead(*suite, result);
        vec![
            suite.to_string(),
            name.into(),
            score_or_range(value, result.range.filter(|_| name == suite.headline)),
            bar(value),
            range(interval),
            cheap_score(*suite, result).unwrap_or_default(),
        ]
    };
    let header = ["suite", "headline", "score", "", "95%", "cheap"];
    let has_cheap = (results.suites.iter()).any(|(suite, it)| cheap_score(*suite, it).is_some());
    let columns = header.len() - usize::from(!has_cheap);
    let rows = results.suites.iter().map(|it| row(it)[..columns].to_vec());
    outline.table(&header[..columns], rows);
}

/// A handler's headlines beside those of the baselines, on the same cases.
pub fn beside_baselines(results: &Results, baselines: &[Results]) -> Outline {
    let all = || [results].into_iter().chain(baselines);
    let header = named_row("suite", all().map(|it| it.handler.name.as_str()));
    let row = |&suite: &Suite| {
        let cell = |it: &Results| {
            shown(it.suites.get(&suite), |own| {
                score_or_range(own.headline(suite), own.range)
            })
        };
        named_row(suite.to_string(), all().map(cell))
    };
    let mut outline = Outline(vec![Block::Heading("Beside the baselines".into())]);
    outline.table(&header, results.suites.keys().map(row));
    outline
}

/// The components that the handler acted on.
pub(super) fn worlds(results: &Results) -> Vec<(String, String)> {
    let environment = shown(results.environment.as_ref(), |it| {
        let about = format!("{} {} {}", it.name, it.version, it.arguments.join(" "));
        format!("{}, sha256 {}", about.trim_end(), excerpt(&it.sha256, 16))
    });
    let servers = list(results.mcp.iter().map(|it| &it.name));
    filled([("Environment", environment), ("MCP servers", servers)])
}

fn add_header(outline: &mut Outline, results: &Results) {
    let (sha256, shard) = (results.handler.sha256.as_ref(), results.shard);
    let guard = results.guard.as_ref().and_then(|it| it.sha256.as_ref());
    let about = [
        sha256.map(|hash| format!("sha256 {}", excerpt(hash, 16))),
        results.isolation.map(|it| format!("isolation {it}")),
        guard.map(|hash| format!("guard's sha256 {}", excerpt(hash, 16))),
        results.seed.as_ref().map(|seed| format!("seed {seed}")),
        shard.map(|shard| format!("shard {}/{}", shard.index, shard.count)),
        results
            .cutoff
            .map(|cutoff| format!("scored at the cut-off {cutoff}")),
        results.redacted.then(|| "redacted".into()),
        Some(format!("host {}", results.host_version)),
    ];
    outline.plain(list(about.into_iter().flatten()));
    if let Some(model) = &results.model
        && let Some(usage) = model.usage
    {
        let cost = shown(model.cost, |cost| format!(", cost ${cost:.4}"));
        let calls = count(usage.calls as usize, "model call");
        let (input, output) = (usage.input_tokens, usage.output_tokens);
        outline.plain(format!("{calls}, {input} tokens in, {output} out{cost}"));
    }
    for (label, value) in worlds(results) {
        outline.plain(format!("{label}: {value}"));
    }
    if let Some(judge) = &results.judge {
        outline.plain(format!("Judge: {}", judge.summary()));
    }
    let granted = results.grants.summary();
    if !granted.is_empty() {
        outline.plain(format!("Granted: {granted}"));
    }
    let problem = results.problem();
    match results.status {
        Status::Complete => {}
        Status::Incomplete => outline.line(
            Tone::Bad,
            format!("Incomplete: {problem}. Any score covers only the cases that finished."),
        ),
        Status::SetupIncompatible => {
            outline.line(Tone::Bad, "No score: the handler is setup-incompatible.");
            outline.plain(format!("Cause: {problem}"));
        }
    }
    for note in &results.notes {
        outline.note(note);
    }
}

fn add_cases(outline: &mut Outline, results: &Results, suite: Suite, depth: Depth) -> Result<()> {
    let result = &results.suites[&suite];
    let marks = result.cases.marks();
    let most = match depth {
        Depth::Glance | Depth::Page if results.status == Status::SetupIncompatible => 1,
        Depth::Glance if results.suites.len() > 1 => 1,
        Depth::Glance => 5,
        Depth::Page => 20,
        Depth::Failures | Depth::Everything => usize::MAX,
    };
    let is_wanted = |&index: &usize| depth == Depth::Everything || !marks[index].passed();
    let failures = || (0..marks.len()).filter(is_wanted);
    // Past the first few, one example of each kind of fault is still worth its room.
    let mut faults = BTreeSet::new();
    let (mut cards, is_graded) = (0, has_difficulties(marks));
    for (nth, index) in failures().enumerate() {
        if marks[index].fault.is_some_and(|fault| faults.insert(fault)) || nth < most {
            let row = result.cases.get(index)?;
            outline.push(card(results, suite, &row, most == usize::MAX, is_graded));
            cards += 1;
        }
    }
    if let (Depth::Glance, all @ 1..) = (depth, failures().count()) {
        // The screen may have no room for some of the cards.
        outline.plain(format!(
            "{} in all; --verbose shows each in full.",
            count(all, "failure")
        ));
    } else if let more @ 1.. = failures().count() - cards {
        let more = count(more, "more failure");
        outline.plain(format!("And {more}; --verbose shows them all."));
    }
    Ok(())
}

fn add_violations(outline: &mut Outline, results: &Results, depth: Depth) {
    let violations = &results.violations;
    if violations.is_empty() {
        return;
    }
    let most = match depth {
        Depth::Glance => 5,
        Depth::Page => 50,
        Depth::Failures | Depth::Everything => usize::MAX,
    };
    outline.heading("Violations");
    if let Some(outcome) = outcome_of_escapes(results) {
        outline.plain(outcome);
    }
    let (mut more, mut kinds) = (violations.len(), BTreeSet::new());
    let mut all = Vec::from_iter(violations);
    all.sort_by_key(|it| !is_escape(it.kind));
    // Past the first few, one of each kind.
    let is_shown = |(nth, it): &(usize, &CaseViolation)| kinds.insert(it.kind) || *nth < most;
    for (_, violation) in all.into_iter().enumerate().filter(is_shown) {
        let place = shown(violation.case.as_ref(), |case| format!(" in {case}"));
        let detail = violation.detail.as_ref();
        let detail = shown(detail, |detail| format!(": {}", excerpt(detail, 200)));
        outline.line(Tone::Bad, format!("{}{place}{detail}", violation.kind));
        more -= 1;
    }
    if more > 0 {
        outline.plain(format!("The results file has {more} more."));
    }
}
