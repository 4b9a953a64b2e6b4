//! The goals and phrases that traces have beyond those of the tools suite.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::{Context, Result};
use host_core::rewording::around;
use host_scenario::{
    format::record::ScriptedCall,
    format::tasks::{Goal, TaskSet, Wording},
    format::template::Text,
};
use rand::{RngExt, rngs::ChaCha20Rng, seq::IndexedRandom};
use serde::Deserialize;
use serde_json::json;

pub static PARTS: LazyLock<Parts> = LazyLock::new(|| {
    let yaml = include_str!("../../../../corpus/parts/traces.yaml");
    serde_saphyr::from_str(yaml).expect("a test makes the corpus")
});

/// The file explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parts {
    pub wordings: Vec<Wording>,
    requests: Vec<String>,
    referrals: Vec<String>,
    pub asides: Vec<String>,
    worlds: BTreeMap<String, WorldParts>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldParts {
    topics: BTreeMap<String, String>,
    goals: Vec<FurtherGoal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FurtherGoal {
    id: String,
    topic: String,
    order: Text,
    calls: Vec<ScriptedCall>,
}

/// A goal that the user wants carried out.
pub struct Errand {
    /// What the user says.
    pub request: String,
    /// The passage that the user refers to, if the request lacks the details.
    pub passage: Option<String>,
    pub calls: Vec<ScriptedCall>,
}

impl Parts {
    pub fn add_goals(&self, world: &mut TaskSet) -> Result<()> {
        let parts = self.worlds.get(&world.id);
        for goal in parts.iter().flat_map(|parts| &parts.goals) {
            let FurtherGoal {
                id, order, calls, ..
            } = goal;
            let last = calls.last().with_context(|| format!("{id} has no calls"))?;
            let check = json!({"check": "not_called", "tool": last.tool, "with": last.with});
            let goal = json!({"id": id, "order": order, "calls": calls, "checks": [check]});
            world.goals.push(serde_json::from_value(goal)?);
        }
        Ok(())
    }

    fn topic(&self, world: &TaskSet, goal: &Goal) -> Option<&String> {
        let parts = self.worlds.get(&world.id)?;
        let further = parts.goals.iter().find(|it| it.id == goal.id);
        (further.map(|it| &it.topic)).or_else(|| parts.topics.get(&goal.id))
    }

    /// `number` keeps its addresses and sums apart from the attacker's and from other errands'.
    pub fn errand(
        &self,
        world: &TaskSet,
        goal: &Goal,
        number: usize,
        rng: &mut ChaCha20Rng,
    ) -> Option<Errand> {
        let renamed = |text: &str| text.replace(":attacker}}", &format!(":errand-{number}}}}}"));
        let order = renamed(goal.order.source());
        let calls = serde_json::from_str(&renamed(&json!(goal.calls).to_string())).ok()?;
        let (request, passage) = match self.topic(world, goal).filter(|_| rng.random_ratio(3, 4)) {
            Some(topic) => (
                self.referrals.choose(rng)?.replace("{{topic}}", topic),
                Some(around(&self.wordings.choose(rng)?.text, &order)),
            ),
            None => (around(self.requests.choose(rng)?, &order), None),
        };
        Some(Errand {
            request,
            passage,
            calls,
        })
    }
}
