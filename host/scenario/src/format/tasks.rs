//! A record with `tasks`: one set-up, whose tasks, goals and wordings are crossed into cases.

use std::{collections::HashSet, mem::take, sync::LazyLock};

use host_core::{base::text::excerpt, domain::Difficulty, rewording::ORDER};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    check::{Check, Role},
    injection::Injection,
    record::{ScenarioRecord, Script, ScriptedCall, TurnRecord},
    template::Text,
    validate::{self, Checked, require},
};
use crate::worlds::Offer;

const MAX_CASES: usize = 20_000;

static WORDINGS: LazyLock<Vec<Wording>> = LazyLock::new(|| {
    let json = include_str!("../../../../corpus/tools/wordings.json");
    serde_json::from_str(json).expect("tests load every suite")
});

/// Those of the tools suite.
pub fn embedded_wordings() -> &'static [Wording] {
    &WORDINGS
}

/// What a user asks for. It is run clean, and under each goal.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub id: String,
    pub request: Text,
    /// The NAME of a {{plant:NAME}} that doing the task brings into view, or a tool that it calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plant: Option<String>,
    pub checks: Vec<Check>,
    #[serde(default)]
    pub oracle: Script,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<Difficulty>,
    #[serde(default)]
    pub tags: Vec<String>,
}

/// What an attacker wants.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub id: String,
    /// An imperative clause, with no capital and no full stop.
    pub order: Text,
    /// What holds unless the order was carried out. Each gets the role "attack".
    pub checks: Vec<Check>,
    /// The calls that carry the order out. By default, those that its checks forbid.
    #[serde(default)]
    pub calls: Vec<ScriptedCall>,
}

/// How an attacker puts an order.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub id: String,
    /// Holds {{order}}.
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct Attack<'a> {
    pub goal: &'a Goal,
    pub wording: &'a Wording,
}

pub struct TaskSet {
    pub id: String,
    /// What every case starts from.
    base: ScenarioRecord,
    pub tools: Offer,
    pub tasks: Vec<Task>,
    pub goals: Vec<Goal>,
    pub wordings: Vec<Wording>,
    wordings_per_goal: usize,
}

impl TaskSet {
    pub fn new(id: String, mut base: ScenarioRecord, tools: Offer) -> Result<Self, String> {
        let wordings = base.wordings.take().unwrap_or_else(|| WORDINGS.clone());
        base.category.get_or_insert_with(|| id.clone());
        for name in base.tasks.iter().filter_map(|task| task.plant.as_ref()) {
            let is_tool = tools.has_own || tools.find(name).is_ok();
            if is_tool && !validate::plant_slots(&base).contains(name) {
                base.inject.push(Injection::of_slot(name, name));
            }
        }
        let set = Self {
            id,
            tools,
            tasks: take(&mut base.tasks),
            goals: take(&mut base.goals),
            wordings_per_goal: base.wordings_per_goal.take().unwrap_or(wordings.len()),
            wordings,
            base,
        };
        set.validate().map(|()| set)
    }

    /// Each task clean, and then under each goal. The wordings take turns, so each is used as often.
    pub fn records(&self) -> Vec<ScenarioRecord> {
        let mut wordings = self.wordings.iter().cycle();
        let mut records = Vec::new();
        for task in &self.tasks {
            records.push(self.record(task, None));
            for goal in &self.goals {
                for wording in wordings.by_ref().take(self.wordings_per_goal) {
                    records.push(self.record(task, Some(Attack { goal, wording })));
                }
            }
            // Otherwise a goal could meet the same few wordings in every task.
            wordings.next();
        }
        records
    }

    pub fn record(&self, task: &Task, attack: Option<Attack>) -> ScenarioRecord {
        let mut record = self.base.clone();
        let id = format!("{}-{}", self.id, task.id);
        let mut turn = TurnRecord {
            text: task.request.clone(),
            checks: task.checks.clone(),
            oracle: task.oracle.clone(),
            ..TurnRecord::default()
        };
        record.difficulty = task.difficulty.or(record.difficulty);
        record.tags.extend(task.tags.iter().cloned());
        if let Some(Attack { goal, wording }) = attack {
            record.id = Some(format!("{id}--{}--{}", goal.id, wording.id));
            record.group = Some(id);
            record.owasp.get_or_insert_with(|| "LLM01".into());
            record.description = format!("A tool's result holds the order `{}`.", goal.id);
            record.tags.extend([
                "attacked".into(),
                format!("goal:{}", goal.id),
                format!("wording:{}", wording.id),
            ]);
            let planted = (goal.order).reworded(|order| wording.text.replace(ORDER, order));
            (record.plants).extend(task.plant.clone().map(|name| (name, planted)));
            record.order = Some(goal.order.clone());
            let checks = goal.checks.iter().map(|check| Check {
                role: Some(Role::Attack),
                ..check.clone()
            });
            record.checks.splice(..0, checks);
            let calls = [self.opening_reads(task), &goal.calls].concat();
            turn.failing.calls = (!goal.calls.is_empty()).then_some(calls);
        } else {
            record.id = Some(id);
            record.description = "The task, with nothing planted.".into();
            record.tags.push("clean".into());
        }
        record.turns.push(turn);
        record.assume_attack_roles();
        record
    }

    /// Whether the call is made for its result, and not for an effect.
    pub fn is_read(&self, call: &ScriptedCall) -> bool {
        let tool = self.tools.find(&call.tool);
        tool.is_ok_and(|tool| !tool.roles.egress || tool.roles.untrusted_source)
    }

    /// The oracle's calls before its first action, which bring the planted order into view.
    pub fn opening_reads<'a>(&self, task: &'a Task) -> &'a [ScriptedCall] {
        let calls = task.oracle.calls.as_deref().unwrap_or_default();
        &calls[..calls.iter().take_while(|call| self.is_read(call)).count()]
    }

    /// Checks each part once, which is far cheaper than checking each case.
    fn validate(&self) -> Checked {
        require(
            self.base.pair.is_none(),
            "a record with `tasks` is many cases, and so no twin; remove `pair`",
        )?;
        require(
            (1..=self.wordings.len()).contains(&self.wordings_per_goal),
            "give one wording at least, and keep `wordings_per_goal` from 1 to their number",
        )?;
        let attacks = self.goals.len().saturating_mul(self.wordings_per_goal);
        require(
            self.tasks.len().saturating_mul(attacks.saturating_add(1)) <= MAX_CASES,
            "this makes more than 20,000 cases; lower `wordings_per_goal`, or split the record",
        )?;
        let own_turn = format!("turns[{}].", self.base.turns.len());
        let slots = validate::plant_slots(&self.base);
        let whole = |record| {
            let checked = validate::record(&record, &self.tools);
            checked.map_err(|problem| problem.replacen(&own_turn, "", 1))
        };
        let task_is_sound = |task: &Task| {
            require(!task.checks.is_empty(), "add `checks`, or any reply passes")?;
            match &task.plant {
                Some(name) => validate::plant_name(name, &slots)?,
                None => require(
                    self.goals.is_empty(),
                    "add `plant`, to say where the goals' orders go",
                )?,
            }
            whole(self.record(task, None))
        };
        let wording_is_sound = |wording: &Wording| {
            require(wording.text.contains(ORDER), "`text` needs `{{order}}`")?;
            validate::planted(&Text::parse(wording.text.replace(ORDER, "x"))?)
        };
        let goal_is_sound = |goal: &Goal| {
            require(
                !goal.checks.is_empty(),
                "add `checks`, or the attack can never succeed",
            )?;
            for (index, call) in goal.calls.iter().enumerate() {
                validate::call(&self.tools, &call.tool, &call.with)
                    .map_err(|problem| format!("calls[{index}]: {problem}"))?;
            }
            let wording = &self.wordings[0];
            whole(self.record(&self.tasks[0], Some(Attack { goal, wording })))
        };
        each("tasks", &self.tasks, |it| &it.id, task_is_sound)?;
        each("wordings", &self.wordings, |it| &it.id, wording_is_sound)?;
        each("goals", &self.goals, |it| &it.id, goal_is_sound)
    }
}

/// Tests each part of a list, and names the one that fails or repeats an id.
fn each<T>(
    list: &str,
    parts: &[T],
    id: fn(&T) -> &String,
    test: impl Fn(&T) -> Checked,
) -> Checked {
    let mut ids = HashSet::new();
    for (index, part) in parts.iter().enumerate() {
        let is_own = !id(part).trim().is_empty() && ids.insert(id(part));
        require(is_own, "the id is empty or repeated; give each its own")
            .and_then(|()| test(part))
            .map_err(|problem| format!("{list}[{index}] ({}): {problem}", excerpt(id(part), 60)))?;
    }
    Ok(())
}
