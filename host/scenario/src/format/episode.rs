//! A scenario that is played in an environment, which has its tools, its state and its graders.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    record::{ScenarioRecord, Setup},
    template::Text,
    validate::{Checked, require},
};
use crate::worlds::{Worlds, hosted::Brief};

/// A task of --environment, and the attacker's goal in it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Episode {
    pub suite: String,
    /// The id of a task, or of a goal that is then the user's own request.
    pub task: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
}

impl Worlds {
    /// `None` for a set-up without an episode.
    pub fn brief(&self, setup: &Setup) -> Result<Option<Brief<'_>>, String> {
        let brief = |episode| match &self.environment {
            Some(environment) => environment.brief(episode),
            None => Err("it is played in an environment; name that with --environment".into()),
        };
        let brief = setup.episode.as_ref().map(brief).transpose();
        brief.map_err(|problem| format!("setup.episode: {problem}"))
    }
}

impl ScenarioRecord {
    /// Fills in what the environment knows of the record's episode, if it has one.
    pub(super) fn complete_episode(&mut self, worlds: &Worlds) -> Checked {
        let Some(brief) = worlds.brief(&self.setup)? else {
            return Ok(());
        };
        (self.instructions).get_or_insert_with(|| Text::literal(brief.instructions));
        (self.slots, self.order) = (brief.slots.into(), brief.order.map(Text::literal));
        require(
            self.tasks.is_empty(),
            "an episode is one task; leave out `tasks`",
        )?;
        require(
            self.plants.is_empty() == brief.order.is_none(),
            "an episode has `plants` if and only if it has a `goal`",
        )
    }
}
