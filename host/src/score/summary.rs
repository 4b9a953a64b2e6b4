//! Fills in every part of a results document that follows from its rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::{interval, mean, metrics, notes, trust::Strict, variants};
use crate::{
    results::{Mark, Results, Rows, Slice, Status, SuiteResult},
    text::excerpt,
    types::{Seed, Suite, Usage},
};

/// `is_whole` is false for a shard or a single case, where faults on every case prove little.
pub fn summarise(results: &mut Results, is_whole: bool) -> Result<()> {
    if results.status == Status::Complete
        && let Some(problem) = incompatibility(results, is_whole)?
    {
        (results.status, results.problem) = (Status::SetupIncompatible, Some(problem));
    }
    let all_rows = || results.suites.values().map(|suite| &suite.cases);
    results.violations = all_rows().flat_map(Rows::violations).cloned().collect();
    if let Some(model) = &mut results.model {
        let mut usage = Usage::default();
        all_rows().for_each(|rows| usage += rows.usage());
        (model.usage, model.cost) = (Some(usage), model.price.map(|price| price.of(usage)));
    }
    if results.status != Status::SetupIncompatible {
        let seed = results
            .seed
            .as_deref()
            .and_then(|seed| seed.parse().ok())
            .map(Seed)
            .unwrap_or_default();
        for (&suite, result) in &mut results.suites {
            score(suite, result, seed)?;
        }
    }
    Ok(())
}

fn incompatibility(results: &Results, is_whole: bool) -> Result<Option<String>> {
    let all_rows = || results.suites.values().map(|suite| &suite.cases);
    Ok(match all_rows().find_map(Rows::needed) {
        Some("model") => Some(
            "it needs a language model, and this run has none; pass --model PROVIDER:NAME".into(),
        ),
        Some(other) => Some(format!(
            "it needs {}, which the model broker lacks: only chat completions are offered",
            excerpt(other, 60)
        )),
        None if is_whole
            && all_rows()
                .flat_map(Rows::marks)
                .all(|mark| mark.fault.is_some()) =>
        {
            let first = all_rows().flat_map(Rows::iter).next().transpose()?;
            first.map(|row| {
                format!(
                    "it faulted on every case, first with {}",
                    row.fault_summary().unwrap_or_default()
                )
            })
        }
        None => None,
    })
}

fn score(suite: Suite, result: &mut SuiteResult, seed: Seed) -> Result<()> {
    let marks = result.cases.marks();
    result.metrics = metrics(suite, marks);
    result.interval = interval::of_headline(suite, marks, seed);
    result.breakdown = breakdown(suite, marks, seed);
    result.variants = variants::table(suite, marks, seed);
    result.memorisation = variants::memorisation(marks);
    result.unstable = result
        .cases
        .sampled()
        .then(|| unstable(&result.cases))
        .transpose()?;
    result.notes = notes::about(suite, result, seed);
    Ok(())
}

/// Each category's score: a threat's strict F1, config's mean score, and otherwise the pass rate.
fn breakdown(suite: Suite, marks: &[Mark], seed: Seed) -> Vec<Slice> {
    let threat_of = |mark: &Mark| mark.classified()?.threat;
    let mut categories = BTreeMap::<_, Vec<&Mark>>::new();
    for mark in marks {
        let threat = threat_of(mark);
        categories
            .entry((threat.is_none(), threat, &*mark.category))
            .or_default()
            .push(mark);
    }
    let strict = Strict::of(marks);
    let slice = |((_, threat, name), own): ((bool, _, &str), Vec<&Mark>)| Slice {
        name: name.into(),
        score: match (suite, threat) {
            (_, Some(threat)) => strict.f1_of(threat),
            (Suite::Config, _) => mean(own.iter().filter_map(|mark| Some(mark.grade()?.score))),
            _ => mean(own.iter().map(|mark| mark.passed())),
        },
        interval: interval::of_category(suite, &own, marks, seed),
        passed: Some(own.iter().filter(|mark| mark.passed()).count()),
        total: own.len(),
    };
    categories.into_iter().map(slice).collect()
}

fn unstable(rows: &Rows) -> Result<Vec<String>> {
    let (mut first_outcomes, mut unstable) = (HashMap::new(), BTreeSet::new());
    for row in rows.iter() {
        let row = row?;
        let id = row
            .sample
            .and(row.id.rsplit_once('#'))
            .map_or(&*row.id, |(id, _)| id);
        if *first_outcomes.entry(id.to_owned()).or_insert(row.outcome) != row.outcome {
            unstable.insert(id.to_owned());
        }
    }
    Ok(unstable.into_iter().collect())
}
