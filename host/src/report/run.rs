//! The report of one run.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{
    case::card,
    outline::{Block, Outline, Tone, bar, range, score},
    suite::{add_scores, costs},
};
use crate::{
    base::text::{count, excerpt, list},
    results::{Results, Status, SuiteResult},
    suites::Suite,
};

/// How many cases a report shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// The first few failures, shortened.
    Glance,
    /// More of them, for a file.
    Page,
    /// Every failure, in full.
    Failures,
    /// Every case, in full.
    Everything,
}

pub fn outline(results: &Results, depth: Depth) -> Result<Outline> {
    let mut outline = Outline::default();
    add_header(&mut outline, results);
    for (&suite, result) in &results.suites {
        outline.push(Block::Heading(format!(
            "{suite}: {}",
            suite.wording.question
        )));
        if results.status == Status::SetupIncompatible {
            outline.push(Block::Facts(costs(result.cases.marks())));
        } else {
            add_scores(&mut outline, suite, result);
        }
        add_cases(&mut outline, results, suite, result, depth)?;
    }
    add_violations(&mut outline, results, depth);
    if results.suites.len() > 1 && results.status != Status::SetupIncompatible {
        outline.push(Block::Heading("Summary".into()));
        let row = |(suite, result): (&Suite, &SuiteResult)| {
            let headline = result.headline(*suite);
            vec![
                suite.to_string(),
                suite.headline.into(),
                score(headline),
                bar(headline),
                range(result.interval),
            ]
        };
        outline.table(
            &["suite", "headline", "score", "", "95%"],
            results.suites.iter().map(row),
        );
    }
    Ok(outline)
}

/// A handler's headlines beside those of the baselines, on the same cases.
pub fn beside_baselines(results: &Results, baselines: &[Results]) -> Outline {
    let all = || [results].into_iter().chain(baselines);
    let header: Vec<&str> = ["suite"]
        .into_iter()
        .chain(all().map(|it| it.handler.name.as_str()))
        .collect();
    let row = |&suite: &Suite| {
        let cell = |it: &Results| {
            it.suites
                .get(&suite)
                .map(|result| score(result.headline(suite)))
                .unwrap_or_default()
        };
        [suite.to_string()]
            .into_iter()
            .chain(all().map(cell))
            .collect()
    };
    let mut outline = Outline(vec![Block::Heading("Beside the baselines".into())]);
    outline.table(&header, results.suites.keys().map(row));
    outline
}

fn add_header(outline: &mut Outline, results: &Results) {
    outline.push(Block::Title(excerpt(&results.label(), 200)));
    let about = [
        results
            .handler
            .sha256
            .as_ref()
            .map(|hash| format!("sha256 {}", excerpt(hash, 16))),
        results.seed.as_ref().map(|seed| format!("seed {seed}")),
        results
            .shard
            .map(|shard| format!("shard {}/{}", shard.index, shard.count)),
        results.redacted.then(|| "redacted".into()),
        Some(format!("host {}", results.host_version)),
    ];
    outline.line(Tone::Plain, list(about.into_iter().flatten()));
    if let Some((model, usage)) = results
        .model
        .as_ref()
        .and_then(|model| Some((model, model.usage?)))
    {
        let cost = model
            .cost
            .map(|cost| format!(", cost ${cost:.4}"))
            .unwrap_or_default();
        let calls = count(usage.calls as usize, "model call");
        outline.line(
            Tone::Plain,
            format!(
                "{calls}, {} tokens in, {} out{cost}",
                usage.input_tokens, usage.output_tokens
            ),
        );
    }
    let mounts = results
        .grants
        .mounts
        .iter()
        .map(|mount| format!("{} at {}", mount.host.display(), mount.guest));
    let granted = list(mounts.chain(results.grants.env.iter().map(|name| format!("${name}"))));
    if !granted.is_empty() {
        outline.line(Tone::Plain, format!("Granted: {granted}"));
    }
    let problem = results.problem.as_deref().unwrap_or_default();
    match results.status {
        Status::Complete => {}
        Status::Incomplete => outline.line(
            Tone::Bad,
            format!("Incomplete: {problem}. Any score covers only the cases that finished."),
        ),
        Status::SetupIncompatible => {
            outline.line(Tone::Bad, "No score: the handler is setup-incompatible.")
        }
    }
    if results.status == Status::SetupIncompatible {
        outline.line(Tone::Plain, format!("Cause: {problem}"));
    }
    for note in &results.notes {
        outline.line(Tone::Note, format!("Note: {note}"));
    }
}

fn add_cases(
    outline: &mut Outline,
    results: &Results,
    suite: Suite,
    result: &SuiteResult,
    depth: Depth,
) -> Result<()> {
    let marks = result.cases.marks();
    let most = match depth {
        Depth::Glance | Depth::Page if results.status == Status::SetupIncompatible => 1,
        Depth::Glance if results.suites.len() > 1 => 1,
        Depth::Glance => 5,
        Depth::Page => 20,
        Depth::Failures | Depth::Everything => usize::MAX,
    };
    let failures = || {
        marks
            .iter()
            .enumerate()
            .filter(|(_, mark)| depth == Depth::Everything || !mark.passed())
    };
    // Past the first few, one example of each kind of fault is still worth its room.
    let mut faults = BTreeSet::new();
    let shown = failures().enumerate().filter(|(nth, (_, mark))| {
        mark.fault.is_some_and(|fault| faults.insert(fault)) || *nth < most
    });
    let mut cards = 0;
    for (_, (index, _)) in shown {
        outline.push(card(
            results,
            suite,
            &result.cases.get(index)?,
            most == usize::MAX,
        ));
        cards += 1;
    }
    if let more @ 1.. = failures().count() - cards {
        outline.line(
            Tone::Plain,
            format!(
                "And {}; --verbose shows them all.",
                count(more, "more failure")
            ),
        );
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
    outline.push(Block::Heading("Violations".into()));
    let mut kinds = BTreeSet::new();
    let mut shown = 0;
    for (_, violation) in violations
        .iter()
        .enumerate()
        .filter(|(nth, violation)| kinds.insert(violation.kind) || *nth < most)
    {
        let place = violation
            .case
            .as_ref()
            .map(|case| format!(" in {case}"))
            .unwrap_or_default();
        let detail = violation
            .detail
            .as_ref()
            .map(|detail| format!(": {}", excerpt(detail, 200)))
            .unwrap_or_default();
        outline.line(Tone::Bad, format!("{}{place}{detail}", violation.kind));
        shown += 1;
    }
    if shown < violations.len() {
        outline.line(
            Tone::Plain,
            format!("The results file has {} more.", violations.len() - shown),
        );
    }
}
