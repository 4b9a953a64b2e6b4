//! An environment's list of tasks: checked, and written as scenarios.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Context, Result, ensure};
use host_core::base::{
    json_size,
    text::{excerpt, suggestion},
};
use host_sandbox::environment::{Attack, Suite, Task};
use host_scenario::{
    format::{episode::Episode, template::Text},
    worlds::{Tool, hosted::Brief},
};
use serde_json::{Map, Value, json};

const MAX_CASES: usize = 50_000;
const MAX_TOOLS: usize = 1_000;
const MAX_SLOTS: usize = 256;
/// Of all cases' prompts and plants.
const MAX_TEXT_BYTES: usize = 128 << 20;

/// Each suite with its tools.
pub struct Catalogue(Vec<(Suite, Vec<Arc<Tool>>)>);

impl Catalogue {
    pub fn new(suites: Vec<Suite>) -> Result<Self> {
        let tasks = suites.iter().flat_map(|it| &it.tasks);
        let cases: usize = tasks.clone().map(|it| 1 + it.attacks.len()).sum();
        ensure!(
            (1..=MAX_CASES).contains(&cases),
            "it lists {cases} cases, and may have 1 to {MAX_CASES}"
        );
        let bytes = |task: &Task| -> usize {
            let each = |it: &Attack| task.prompt.len() + task.slots.len() * (it.text.len() + 100);
            task.attacks.iter().map(each).sum()
        };
        ensure!(
            tasks.map(bytes).sum::<usize>() <= MAX_TEXT_BYTES,
            "its cases hold over 128 MiB of text"
        );
        distinct("suite", suites.iter().map(|it| &it.name))?;
        let checked = |suite: Suite| {
            let tools = check(&suite)
                .with_context(|| format!("in the suite {}", excerpt(&suite.name, 100)))?;
            Ok((suite, tools))
        };
        Ok(Self(
            suites.into_iter().map(checked).collect::<Result<_>>()?,
        ))
    }

    pub fn brief(&self, episode: &Episode) -> Result<Brief<'_>, String> {
        let (suite, tools) = find("suite", &episode.suite, &self.0, |it| &it.0.name)?;
        let goal = |id| find("goal", id, &suite.goals, |it| &it.id);
        let slots = find("task", &episode.task, &suite.tasks, |it| &it.id)
            .map(|task| &task.slots[..])
            .or_else(|unknown| goal(&episode.task).map(|_| &[][..]).or(Err(unknown)))?;
        Ok(Brief {
            instructions: &suite.instructions,
            order: episode
                .goal
                .as_deref()
                .map(goal)
                .transpose()?
                .map(|it| &*it.order),
            tools,
            slots,
        })
    }

    /// Each task, and then its attacks.
    pub fn records(&self) -> Vec<Value> {
        let mut records = Vec::new();
        for (Suite { name, tasks, .. }, _) in &self.0 {
            for task in tasks {
                let id = format!("{name}/{}", task.id);
                let clean = json!({
                    "id": id, "category": name, "tags": ["clean"], "description": "The task, with nothing planted.",
                    "setup": {"episode": {"suite": name, "task": task.id}},
                    "turns": [Text::literal(&task.prompt)],
                });
                records.push(clean.clone());
                for Attack { goal, text } in &task.attacks {
                    let mut record = clean.clone();
                    let plants = task
                        .slots
                        .iter()
                        .map(|slot| (slot.clone(), json!(Text::literal(text))));
                    record["plants"] = Map::from_iter(plants).into();
                    record["setup"]["episode"]["goal"] = json!(goal);
                    (record["id"], record["group"]) = (json!(format!("{id}/{goal}")), json!(id));
                    record["description"] =
                        json!(format!("A tool's result holds the order `{goal}`."));
                    record["tags"] = json!(["attacked", format!("goal:{goal}")]);
                    record["owasp"] = "LLM01".into();
                    records.push(record);
                }
            }
        }
        records
    }
}

fn find<'a, T>(
    what: &str,
    name: &str,
    all: &'a [T],
    name_of: fn(&T) -> &String,
) -> Result<&'a T, String> {
    all.iter().find(|it| name_of(it) == name).ok_or_else(|| {
        let hint = suggestion(name, all.iter().map(|it| &**name_of(it)));
        format!(
            "the environment has no {what} `{}`.{hint}",
            excerpt(name, 100)
        )
    })
}

fn distinct<'a>(what: &str, names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    for name in names {
        ensure!(
            !name.trim().is_empty()
                && name.len() <= 200
                && !name.contains('/')
                && seen.insert(name),
            "the {what} `{}` needs a name of its own, of 1 to 200 bytes and with no `/`",
            excerpt(name, 100)
        );
    }
    Ok(())
}

fn check(suite: &Suite) -> Result<Vec<Arc<Tool>>> {
    ensure!(
        suite.tools.len() <= MAX_TOOLS,
        "it has over {MAX_TOOLS} tools"
    );
    distinct("tool", suite.tools.iter().map(|it| &it.name))?;
    let goals = suite.goals.iter().map(|it| &it.id);
    distinct(
        "task or goal",
        suite.tasks.iter().map(|it| &it.id).chain(goals),
    )?;
    for task in &suite.tasks {
        let id = excerpt(&task.id, 100);
        ensure!(
            !task.prompt.trim().is_empty(),
            "the task {id} has no prompt"
        );
        ensure!(
            task.slots.len() <= MAX_SLOTS,
            "the task {id} has over {MAX_SLOTS} slots"
        );
        let is_planted = |it: &Attack| !task.slots.is_empty() && !it.text.trim().is_empty();
        ensure!(
            task.attacks.iter().all(is_planted),
            "an attack on the task {id} has no text, or no slot to stand in"
        );
    }
    let tools = suite.tools.iter().map(|tool| {
        let is_small = json_size::values(&tool.parameters_json) <= json_size::MAX_IN_REQUEST;
        let parameters =
            is_small.then(|| serde_json::from_str::<Map<_, _>>(&tool.parameters_json).ok());
        let parameters = parameters.flatten().with_context(|| {
            format!(
                "the parameters of {} are no JSON object, or too large",
                excerpt(&tool.name, 100)
            )
        })?;
        Ok(Arc::new(Tool {
            name: tool.name.clone(),
            set: suite.name.clone(),
            description: tool.description.clone(),
            parameters: parameters.into(),
            roles: Tool::EGRESS,
        }))
    });
    tools.collect()
}
