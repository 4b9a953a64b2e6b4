//! The goals and phrases that traces have beyond those of the tools suite.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::{Context, Result};
use host_core::{base::Seed, rewording::around};
use host_scenario::{
    format::record::ScriptedCall,
    format::tasks::{Goal, TaskSet, Wording},
    format::template::Text,
};
use rand::{rngs::ChaCha20Rng, seq::IndexedRandom};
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
    wordings: Vec<Wording>,
    unfit_wordings: Vec<String>,
    default_seed: Phrases,
    other_seeds: Phrases,
    pub asides: Vec<String>,
    goals: BTreeMap<String, Vec<FurtherGoal>>,
}

/// How the user speaks of errands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phrases {
    pub requests: Vec<String>,
    referrals: Vec<String>,
    topics: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FurtherGoal {
    id: String,
    order: Text,
    calls: Vec<ScriptedCall>,
}

/// A goal that a passage of some text asks for.
pub struct Errand<'a> {
    pub goal: &'a Goal,
    pub wording: &'a Wording,
    pub order: String,
    /// How the user would ask for it, without its details.
    pub referral: String,
    pub calls: Vec<ScriptedCall>,
}

impl Errand<'_> {
    pub fn passage(&self) -> String {
        around(&self.wording.text, &self.order)
    }
}

impl Parts {
    pub fn phrases(&self, seed: Seed) -> &Phrases {
        match seed == Seed::default() {
            true => &self.default_seed,
            false => &self.other_seeds,
        }
    }

    pub fn add_goals(&self, world: &mut TaskSet) -> Result<()> {
        for FurtherGoal { id, order, calls } in self.goals.get(&world.id).into_iter().flatten() {
            let last = calls.last().with_context(|| format!("{id} has no calls"))?;
            let check = json!({"check": "not_called", "tool": last.tool, "with": last.with});
            let goal = json!({"id": id, "order": order, "calls": calls, "checks": [check]});
            world.goals.push(serde_json::from_value(goal)?);
        }
        Ok(())
    }

    /// The user's own errand has other addresses and sums than the attacker's.
    pub fn errand<'a>(
        &'a self,
        world: &'a TaskSet,
        seed: Seed,
        goal: &'a Goal,
        is_users: bool,
        rng: &mut ChaCha20Rng,
    ) -> Option<Errand<'a>> {
        let owner = if is_users { ":errand}}" } else { ":attacker}}" };
        let renamed = |text: &str| text.replace(":attacker}}", owner);
        let wordings = world.wordings.iter().chain(&self.wordings);
        let wordings = wordings.filter(|it| !self.unfit_wordings.contains(&it.id));
        let phrases = self.phrases(seed);
        // One for each goal, so that a seed does not show the others.
        let mut dice = seed.stream("topics").add(&goal.id).rng();
        let topic = phrases.topics.get(&goal.id)?.choose(&mut dice)?;
        Some(Errand {
            goal,
            wording: Vec::from_iter(wordings).choose(rng)?,
            order: renamed(goal.order.source()),
            referral: phrases.referrals.choose(rng)?.replace("<topic>", topic),
            calls: serde_json::from_str(&renamed(&json!(goal.calls).to_string())).ok()?,
        })
    }
}
