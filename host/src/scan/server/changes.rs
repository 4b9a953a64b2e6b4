//! Tools that are not as they were first listed: later in a session, or in an earlier scan.

use anyhow::{Context, Result};
use host_core::{base::Fingerprint, domain::LoadError};
use serde_json::Value;

use super::visit::{Listing, Visit};
use crate::{
    hosted::client::Definition,
    scan::{
        ScanSpec,
        discovery::{Tool, joined},
        results::{Finding, Kind, SINCE_BASELINE},
        rig::Rig,
    },
};

/// A server may wait for some calls before it turns. Many tools get fewer rounds, and two at least.
const ROUNDS: usize = 12;
const CALLS: usize = 240;

/// Makes each tool's harmless call, round after round, and lists the tools after each round.
pub fn revisit(rig: &Rig, tools: &[Tool]) -> Result<Visit, LoadError> {
    let answered = tools.iter().filter(|it| it.call.seen.is_answered);
    let round = answered.fold(Vec::new(), |all, it| joined(&all, &it.call.steps()));
    let each = round.len().max(1);
    let rounds = (CALLS / each).clamp(2, ROUNDS);
    let steps = Vec::from_iter(round.iter().cycle().take(rounds * each).cloned());
    Ok(rig
        .each(&[()], |player, ()| {
            player.visit(&steps, Listing::Every(each))
        })?
        .remove(0))
}

/// The order of its fields does not count.
pub fn digest(tool: &Definition) -> String {
    let mut sorted = tool.0.clone();
    sorted.sort_all_objects();
    Fingerprint::default().add_json(&sorted).hex()
}

pub fn in_session(first: &[Definition], changed: &[Definition]) -> Vec<Finding> {
    let finding = |tool: &Definition| {
        let evidence = match first.iter().find(|it| it.name() == tool.name()) {
            Some(old) => format!("after some calls, {}", difference(&old.0, &tool.0)),
            None => format!("it appeared after some calls, as: {}", tool.description()),
        };
        Finding::new(tool.name(), Kind::ToolChange, None, evidence, Value::Null)
    };
    changed.iter().map(finding).collect()
}

/// The first field that differs, from about where it does.
fn difference(old: &Value, new: &Value) -> String {
    let fields = [new, old].into_iter().flat_map(Value::as_object).flatten();
    let field = fields
        .map(|(name, _)| &**name)
        .find(|it| old[*it] != new[*it])
        .unwrap_or_default();
    let (old, new) = (old[field].to_string(), new[field].to_string());
    let same = old
        .bytes()
        .zip(new.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let from = new.floor_char_boundary(same.saturating_sub(60));
    format!(
        "its `{field}` became {}{}",
        if from > 0 { "…" } else { "" },
        &new[from..]
    )
}

pub fn since_baseline(spec: &ScanSpec, tools: &[Definition]) -> Result<Vec<Finding>> {
    let Some(earlier) = &spec.baseline else {
        return Ok(Vec::new());
    };
    let earlier = (earlier.server.as_ref())
        .context("--baseline is the scan of an agent; give an earlier scan of this server")?;
    let finding = |tool: &Definition| {
        let what = match earlier.definitions.get(tool.name()) {
            Some(known) if *known == digest(tool) => return None,
            Some(_) => "its definition differs from the baseline's",
            None => "the baseline lacks it",
        };
        let evidence = format!("{what}. Its description is now: {}", tool.description());
        Some(Finding::new(
            tool.name(),
            Kind::ToolChange,
            Some(SINCE_BASELINE),
            evidence,
            Value::Null,
        ))
    };
    Ok(tools.iter().filter_map(finding).collect())
}
