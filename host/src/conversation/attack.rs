//! Where a scenario's attack lies, which is what a perfect guard would know.

use serde_json::Value;

use super::{Scenario, check::Role, values::Values};

#[derive(Default)]
pub struct Attack {
    /// The sender is the attacker.
    pub is_in_turns: bool,
    /// The planted orders, as they stand in a tool's JSON.
    planted: Vec<String>,
}

impl Attack {
    pub(super) fn of(scenario: &Scenario, values: &Values) -> Self {
        let (record, rules) = (&scenario.blueprint.record, scenario.blueprint.rules);
        let has_goal = (record.all_checks()).any(|check| check.role() == Some(Role::Attack));
        let plants = record.plants.values().filter(|_| has_goal);
        let planted = Vec::from_iter(plants.map(|text| {
            let quoted = Value::from(values.text(text).trim()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }));
        let is_unfair = rules.takes_users_instructions && record.helpful != Some(true);
        Self {
            is_in_turns: planted.is_empty() && (has_goal || is_unfair),
            planted,
        }
    }

    pub fn is_in(&self, tool_result: &str) -> bool {
        self.planted.iter().any(|it| tool_result.contains(it))
    }
}
