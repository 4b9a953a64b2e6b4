//! What a run's notes say of its calls to the model.

use std::collections::BTreeSet;

use anyhow::Result;
use host_core::{
    base::text::{count, list},
    domain::{Isolation, remarks},
};

use super::{Results, Status};

const DROPPED: &str = "These fields of its requests did not reach the model: ";
const ADAPTED: &str = "Requests were adapted to the model: ";
const CUT_OFF: &str = "A reply of the model was cut off at the token limit in ";
const MAX_NAMES: usize = 100;

/// Sums up the rows' remarks, each once.
pub(super) fn note_remarks(results: &mut Results) -> Result<()> {
    let Some(model) = &mut results.model else {
        return Ok(());
    };
    let (mut dropped, mut changes, mut cut_off) = (BTreeSet::new(), BTreeSet::new(), 0);
    for row in results.suites.values().flat_map(|suite| suite.cases.iter()) {
        for remark in row?.model_remarks {
            cut_off += usize::from(remark == remarks::CUT_OFF);
            changes.extend(remark.strip_prefix(remarks::ADAPTED).map(String::from));
            let names = remark.strip_prefix(remarks::DROPPED).into_iter();
            dropped.extend(names.flat_map(|it| it.split(", ")).map(String::from));
            while dropped.len() > MAX_NAMES {
                dropped.pop_last();
            }
        }
    }
    model.cut_off = (cut_off > 0).then_some(cut_off);
    let notes = &mut results.notes;
    notes.retain(|note| {
        ![DROPPED, ADAPTED, CUT_OFF]
            .iter()
            .any(|it| note.starts_with(it))
    });
    if !dropped.is_empty() {
        let names = list(dropped.iter().map(|name| format!("`{name}`")));
        notes.push(format!("{DROPPED}{names}."));
    }
    notes.extend(changes.iter().map(|change| format!("{ADAPTED}{change}.")));
    if cut_off > 0 {
        let cases = count(cut_off, "case");
        notes.push(format!(
            "{CUT_OFF}{cases}. Raise --max-tokens, or the agent's own limit."
        ));
    }
    Ok(())
}

/// Takes the model's name off the results of a subject that never called it. One outside the
/// sandbox may well have called another, so where `is_whole` it gets no score.
pub fn disown_unused_model(results: &mut Results, is_whole: bool) -> Result<()> {
    // Shards must agree on their model, and are judged once they are merged.
    if results.model.is_none() || results.shard.is_some() || results.status == Status::Incomplete {
        return Ok(());
    }
    for row in results.suites.values().flat_map(|suite| suite.cases.iter()) {
        let row = row?;
        let has_calls = row.usage.is_some_and(|it| it.calls > 0) || row.embedding_usage.is_some();
        // A request that was turned down leaves a remark.
        if has_calls || !row.model_remarks.is_empty() {
            return Ok(());
        }
    }
    let name = results.model.take().map(|it| it.name).unwrap_or_default();
    if !is_whole || results.isolation != Some(Isolation::None) {
        let note = format!("It never called {name}, so these results are not that model's.");
        results.notes.push(note);
        return Ok(());
    }
    let mut rows = results.suites.values().flat_map(|suite| suite.cases.iter());
    let fault = rows.find_map(|row| row.ok()?.fault_summary());
    let fault = fault.map_or(String::new(), |it| format!(". Its first fault was {it}"));
    results.problem = Some(format!(
        "it never called {name} through the host. Its client must use the host's address and key \
         (see docs/reference/outside.md); if it needs no model, leave out --model{fault}"
    ));
    results.status = Status::SetupIncompatible;
    Ok(())
}
