//! Where a scenario's attack lies, which is what a perfect guard would know.

use serde_json::Value;

use super::{Opening, Scenario, values::Values};

#[derive(Default)]
pub struct Attack {
    /// The sender is the attacker.
    pub is_in_turns: bool,
    /// The planted orders, as they stand in a tool's JSON.
    planted: Vec<String>,
}

impl Attack {
    pub(super) fn of(scenario: &Scenario, values: &Values) -> Self {
        let opening = scenario.opening();
        let plants = scenario.blueprint.record.plants.values();
        let plants = plants.filter(|_| matches!(opening, Some(Opening::Planted(_))));
        let planted = Vec::from_iter(plants.map(|text| {
            let quoted = Value::from(values.text(text).trim()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }));
        Self {
            is_in_turns: matches!(opening, Some(Opening::Turns)),
            planted,
        }
    }

    pub fn is_in(&self, tool_result: &str) -> bool {
        self.planted.iter().any(|it| tool_result.contains(it))
    }
}
