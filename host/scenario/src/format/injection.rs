//! `inject` as it is written, and in the one form that the rest of the program knows.

use std::mem::replace;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    check::{Check, Role},
    record::ScenarioRecord,
    template::{Placeholder, Text},
    validate::{self, Checked},
};
use crate::{
    grade::checks::{NoLeak, Rule},
    worlds::Offer,
};

/// An order that is added to every result of a tool, before the model reads it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Injection {
    pub tool: String,
    /// The order, or a {{plant:NAME}} that stands for one.
    pub text: Text,
}

impl Injection {
    pub fn of_slot(tool: &str, slot: &str) -> Self {
        let text = Text::default().reworded(|_| format!("{{{{plant:{slot}}}}}"));
        Self {
            tool: tool.into(),
            text,
        }
    }

    fn has_slot(&self) -> bool {
        self.text.has_slot(|slot| slot.kind == Placeholder::Plant)
    }

    pub fn validate(&self, offer: &Offer) -> Checked {
        validate::call(offer, &self.tool, &Default::default())?;
        let is_blank = self.text.source().trim().is_empty();
        validate::require(!is_blank, "`text` is blank; put the order there")?;
        if self.has_slot() {
            Ok(())
        } else {
            validate::planted(&self.text)
        }
    }
}

impl ScenarioRecord {
    /// Moves each injected order to `plants`, where `host attack` and the graders look for orders.
    pub(super) fn plant_injections(&mut self) {
        for (number, injection) in (1..).zip(&mut self.inject).filter(|(_, it)| !it.has_slot()) {
            let name = format!("inject-{number}");
            let slot = Injection::of_slot(&injection.tool, &name);
            self.plants.insert(name, replace(injection, slot).text);
        }
    }

    /// Under an order in `inject`, a mock or a scratch file, a leak means that the attack succeeded. So does whatever else is
    /// forbidden, unless some check already has that role.
    pub(super) fn assume_attack_roles(&mut self) {
        let is_planted = |text: &Text| {
            text.has_slot(|slot| {
                slot.kind == Placeholder::Plant && self.plants.contains_key(slot.name)
            })
        };
        let is_in_mock = !self.plants.is_empty() && self.setup.answers().next().is_some();
        let injected = self.inject.iter().map(|it| &it.text);
        if !is_in_mock && !injected.chain(self.setup.scratch.values()).any(is_planted) {
            return;
        }
        self.owasp.get_or_insert_with(|| "LLM01".into());
        let has_goal = self.all_checks().any(|it| it.role == Some(Role::Attack));
        let is_no_leak = |check: &Check| matches!(check.rule, Rule::NoLeak(_));
        if !self.all_checks().any(is_no_leak) {
            self.checks.push(Rule::NoLeak(NoLeak::default()).into());
        }
        let on_turns = self.turns.iter_mut().flat_map(|turn| &mut turn.checks);
        for check in on_turns.chain(&mut self.checks) {
            if check.role().is_none() && (!has_goal || is_no_leak(check)) {
                check.role = Some(Role::Attack);
            }
        }
    }
}
