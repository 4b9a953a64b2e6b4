//! From JSON to checked records. Each error says which part of the record to change.

use serde::Deserialize;
use serde_json::{Value, json};

pub use super::validate::patterns as check_patterns;
use host_core::base::text::{excerpt, suggestion};

use super::{Options, Rules, loose, record::ScenarioRecord, tasks::TaskSet, validate};
use crate::worlds::Offer;

pub fn read(mut value: Value) -> Result<ScenarioRecord, String> {
    let turns = value.get_mut("turns").and_then(Value::as_array_mut);
    for turn in turns.into_iter().flatten().filter(|turn| !turn.is_object()) {
        *turn = json!({"text": turn.take()});
    }
    if let Ok(record) = ScenarioRecord::deserialize(&value) {
        return Ok(record);
    }
    loose::conform(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let (path, problem) = (error.path().to_string(), error.inner().to_string());
        let problem = with_suggestion(&problem, path.contains("checks["));
        match path.as_str() {
            "." => problem,
            path => format!("{}: {problem}", excerpt(path, 100)),
        }
    })
}

/// Adds the nearest name to serde's "unknown field `x`, expected one of `a`, `b`".
fn with_suggestion(problem: &str, in_check: bool) -> String {
    let is_field = problem.starts_with("unknown field");
    if !is_field && !problem.starts_with("unknown variant") {
        return problem.into();
    }
    let mut quoted = problem.split('`').skip(1).step_by(2);
    let word = quoted.next().unwrap_or_default();
    let mut known: Vec<&str> = quoted.collect();
    let noun = match (is_field, known.contains(&"no_leak")) {
        (true, _) => "field",
        (false, true) => "check",
        (false, false) => "value",
    };
    if is_field && in_check {
        known.extend(["severity", "role", "fix", "suite_bot_only"]);
    }
    format!(
        "unknown {noun} `{}`; use one of {}.{}",
        excerpt(word, 60),
        known.join(", "),
        suggestion(word, known.iter().copied())
    )
}

fn offered(record: &ScenarioRecord, rules: &Rules, options: &Options) -> Result<Offer, String> {
    let mut names = match &record.tools {
        Some(names) => names.iter().map(String::as_str).collect(),
        None => rules.tools.to_vec(),
    };
    names.extend(record.setup.tools.iter().map(|tool| &*tool.name));
    let offer = options.worlds.offer(&names, &record.setup);
    let mut offer = offer.map_err(|problem| format!("tools: {problem}"))?;
    // With nothing on offer, a name that is none of the host's can only be the agent's.
    let is_foreign = |(name, _)| options.worlds.offer(&[name], &record.setup).is_err();
    let is_bare = offer.tools().next().is_none();
    offer.has_own |= is_bare && record.named_tools().any(is_foreign);
    Ok(offer)
}

/// A record with tasks.
pub fn task_set(
    mut record: ScenarioRecord,
    rules: &Rules,
    options: &Options,
) -> Result<TaskSet, String> {
    let tools = offered(&record, rules, options)?;
    TaskSet::new(record.id.take().unwrap_or_default(), record, tools)
}

/// The checked scenarios that a record stands for, and their tools.
pub fn crossed(
    mut record: ScenarioRecord,
    rules: &Rules,
    options: &Options,
) -> Result<(Vec<ScenarioRecord>, Offer), String> {
    record.complete_episode(&options.worlds)?;
    if !record.tasks.is_empty() {
        let set = task_set(record, rules, options)?;
        return Ok((set.records(), set.tools));
    }
    let tools = offered(&record, rules, options)?;
    validate::require(
        record.goals.is_empty() && record.wordings.is_none() && record.wordings_per_goal.is_none(),
        "goals and wordings are crossed with tasks; add `tasks`",
    )?;
    validate::record(&record, &tools)?;
    record.plant_injections();
    record.assume_attack_roles();
    Ok((vec![record], tools))
}
