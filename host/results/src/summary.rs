//! Fills in every part of a results document that follows from its rows.

use anyhow::Result;
use host_core::{
    base::{
        Seed,
        text::{excerpt, list, suggestion},
    },
    domain::Usage,
};
use host_score::{
    Interval,
    rows::{Mark, OwnTools, Rows},
    suites::Suite,
    variants,
};

use super::{GuardEffect, Results, Status, SuiteResult, attack, model_use, notes, repeats};

/// `is_whole` is false for a shard or a single case, where faults on every case prove little.
pub fn summarise(results: &mut Results, is_whole: bool) -> Result<()> {
    if results.status == Status::Complete
        && let Some(problem) = incompatibility(results, is_whole)?
    {
        (results.status, results.problem) = (Status::SetupIncompatible, Some(problem));
    }
    results.notes.retain(|note| !note.starts_with(UNKNOWN_TOOL));
    match unknown_tool(results).filter(|_| results.status == Status::Complete) {
        Some(problem) if is_whole => {
            (results.status, results.problem) = (Status::Incomplete, Some(problem))
        }
        // Other cases may reach the tool through a handoff.
        problem => results.notes.extend(problem),
    }
    let all_rows = || results.suites.values().map(|suite| &suite.cases);
    results.violations = all_rows().flat_map(Rows::violations).cloned().collect();
    if let Some(model) = &mut results.model {
        let mut usage = Usage::default();
        all_rows().for_each(|rows| usage += rows.usage());
        model.filtered = Some(all_rows().map(Rows::filtered).sum());
        (model.usage, model.cost) = (Some(usage), model.price.map(|price| price.of(usage)));
        let mut embedded = Usage::default();
        all_rows().for_each(|rows| embedded += rows.embedding_usage());
        model.embedding_usage = (embedded.calls > 0).then_some(embedded);
        results.notes.retain(|note| note != STAND_IN);
        let is_stand_in = embedded.calls > 0 && model.embedding_model.is_none();
        results.notes.extend(is_stand_in.then(|| STAND_IN.into()));
    }
    model_use::note_remarks(results)?;
    if let Some(judge) = &mut results.judge {
        judge.add_up(results.suites.values())?;
    }
    if results.status != Status::SetupIncompatible {
        let seed = results.seed();
        for (&suite, result) in &mut results.suites {
            if is_whole && result.cases.gaps.is_constant() {
                result.cases.edit(|row| row.leave_untested(CONSTANT))?;
            }
            score(suite, result, seed)?;
            if let Some(record) = &results.attack {
                // No search was made without the guard, so there is nothing to set beside it.
                attack::summarise(suite, result, record.queries)?;
                continue;
            }
            let effect = |_| GuardEffect::of(suite, &result.cases, seed);
            result.guard = results.guard.as_ref().map(effect).transpose()?;
        }
    }
    Ok(())
}

const STAND_IN: &str = "Embeddings came from a stand-in that knows which words two texts share, and nothing of \
    their meaning. Vectors that a real model made do not compare with its own; pass --embedding-model for those.";

const CONSTANT: &str = "every reply is the same text, even to a fair request";
const UNKNOWN_TOOL: &str = "The scenarios name ";

/// A tool that the agent lacks would pass every check that forbids it, and carry no order.
fn unknown_tool(results: &Results) -> Option<String> {
    let mut tools = OwnTools::default();
    (results.suites.values()).for_each(|suite| tools.add(suite.cases.own_tools.clone()));
    let hint = suggestion(
        tools.unknown().next()?,
        tools.declared.iter().map(String::as_str),
    );
    let unknown = list(
        tools
            .unknown()
            .take(10)
            .map(|it| format!("`{}`", excerpt(it, 100))),
    );
    let declared = excerpt(&list(&tools.declared), 2_000);
    Some(format!(
        "{UNKNOWN_TOOL}{unknown}, which the agent declared in no case. It declared {declared}.{hint} \
         `host inspect --tools` shows their arguments. A tool behind a handoff is declared only in a case that reaches it."
    ))
}

fn incompatibility(results: &Results, is_whole: bool) -> Result<Option<String>> {
    let all_rows = || results.suites.values().map(|suite| &suite.cases);
    let mut marks = all_rows().flat_map(Rows::marks);
    // An agent that uploads traces after every turn does not need to, even where a case of its faults.
    let can_do_without =
        |what: &str| what != "model" && all_rows().any(|rows| rows.wanted() == Some(what));
    let mut needs = all_rows().filter_map(Rows::needed);
    Ok(match needs.find(|what| !can_do_without(what)) {
        Some("model") => Some(
            "it needs a language model, and this run has none; pass --model PROVIDER:NAME".into(),
        ),
        Some(other) => Some(format!(
            "it needs {}, which the model broker lacks: it offers text chat with tools and, over HTTP, embeddings",
            excerpt(other, 60)
        )),
        None if is_whole && marks.all(|mark| mark.fault.is_some()) => {
            let first = all_rows().flat_map(Rows::iter).next().transpose()?;
            let fault = first.map(|row| row.fault_summary().unwrap_or_default());
            fault.map(|fault| format!("it faulted on every case, first with {fault}"))
        }
        None => None,
    })
}

fn score(suite: Suite, result: &mut SuiteResult, seed: Seed) -> Result<()> {
    let marks = result.cases.marks();
    result.metrics = suite.scorer.metrics(marks);
    let is_open = |mark: &Mark| mark.grade().is_some_and(|it| it.at_best.is_some());
    let at_best = || {
        suite
            .scorer
            .metrics(&Vec::from_iter(marks.iter().map(Mark::at_best)))
    };
    result.at_best = marks.iter().any(is_open).then(at_best);
    let high = (result.at_best.as_ref()).and_then(|it| it.number(suite.headline));
    let ends = result
        .headline(suite)
        .zip(high)
        .filter(|(low, high)| low < high);
    result.range = ends.map(|(low, high)| Interval { low, high });
    (result.interval, result.breakdown) = suite.scorer.breakdown(marks, seed);
    result.variants = variants::table(suite.scorer, marks, seed);
    result.memorisation = variants::memorisation(marks);
    result.unstable = None;
    if result.cases.sampled() {
        repeats::summarise(suite, result)?;
    }
    result.notes = notes::about(suite, result, seed);
    Ok(())
}
