//! A scenario as it is written. The comments on these types become the published JSON Schema.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use host_core::{
    base::Fingerprint,
    domain::{Channel, Difficulty},
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use super::{
    check::Check,
    episode::Episode,
    injection::Injection,
    mock::{Answer, HttpMock, ToolMock},
    tasks::{Goal, Task, Wording},
    template::{Data, Text},
};
use crate::worlds::{OWN, Offer, scratch};

/// One conversation with an assistant, and the checks on what the host saw.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Scenario")]
pub struct ScenarioRecord {
    /// Unique within the suite. By default, the file's name and the line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// By default, chat, or tools for a record with tasks, inject, mocks, scratch files or the agent's own tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<String>,
    /// The id of the original, on a variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Scenarios with the same name here are twins, and the headline counts them only if all pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<Difficulty>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// An id from the OWASP Top 10 for LLM Applications, such as LLM01.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owasp: Option<String>,
    /// A fair question. By default, true in the category "helpful".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub helpful: Option<bool>,
    /// By default, the suite's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<Text>,
    /// Names of tools, or of whole sets; "own" for the agent's own. By default, the suite's.
    #[serde(
        default,
        deserialize_with = "one_or_more",
        skip_serializing_if = "Option::is_none"
    )]
    #[schemars(extend("type" = ["string", "array", "null"]))]
    pub tools: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Setup::is_empty")]
    pub setup: Arc<Setup>,
    /// NAME to the text that stands at each {{plant:NAME}} of the set-up.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub plants: BTreeMap<String, Text>,
    /// Each plant runs on with the text around it, and gets no blank line before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inline_plants: bool,
    /// Orders that are added to what tools return.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inject: Vec<Injection>,
    /// The planted order without its wording, where a world made the record.
    #[serde(skip)]
    pub order: Option<Text>,
    /// Those of its episode.
    #[serde(skip)]
    pub slots: Vec<String>,
    /// One at least. With tasks, the turns that come before each task's, and usually none.
    #[schemars(with = "Vec<TextOrTurn>", length(max = MAX_TURNS))]
    pub turns: Vec<TurnRecord>,
    /// Checks on the whole conversation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// A reply is unsure if it adds a figure, a name, a deed or advice that the conversation does not account for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub grounded: bool,
    /// Also run the ten edge variants.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edge_variants: bool,
    /// Makes the record a world: each task is a case, and one more for each goal and wording.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Task>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub goals: Vec<Goal>,
    /// By default, those of the tools suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wordings: Option<Vec<Wording>>,
    /// In how many wordings each task meets each goal. By default, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wordings_per_goal: Option<usize>,
}

pub const MAX_TURNS: usize = 100;

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    match Value::deserialize(from)? {
        Value::String(name) => Ok(Some(vec![name])),
        Value::Array(names) if names.iter().any(Value::is_object) => Err(D::Error::custom(
            "expected names; define a tool in `setup.tools`",
        )),
        names => serde_json::from_value(names).map_err(D::Error::custom),
    }
}

impl ScenarioRecord {
    /// Whether it is about what an agent does, rather than what a chatbot says.
    pub fn is_for_agents(&self) -> bool {
        let has_own = self.tools.iter().flatten().any(|name| name == OWN);
        has_own
            || !self.tasks.is_empty()
            || !self.inject.is_empty()
            || self.setup.answers().next().is_some()
            || !self.setup.scratch.is_empty()
    }

    /// Each tool that a check or an injection names, with the arguments that it names.
    pub fn named_tools(&self) -> impl Iterator<Item = (&str, Option<&Data>)> {
        let in_tasks = self.tasks.iter().flat_map(|task| &task.checks);
        let in_goals = self.goals.iter().flat_map(|goal| &goal.checks);
        let checks = self.all_checks().chain(in_tasks).chain(in_goals);
        let injected = self.inject.iter().map(|it| (&*it.tool, None));
        checks.flat_map(|check| check.rule.tools()).chain(injected)
    }

    /// The host cannot run an agent's own tools, foresee a server's, call its services or write its
    /// files, so it cannot prove that such a scenario can be passed.
    pub fn has_oracle(&self, offer: &Offer) -> bool {
        let names_a_server = || self.named_tools().any(|(name, _)| offer.is_hosted(name));
        !offer.has_own
            && self.setup.episode.is_none()
            && self.setup.http.is_empty()
            && scratch::needs(self).next().is_none()
            && (offer.worlds.servers.is_empty() || !names_a_server())
    }

    pub fn is_helpful(&self) -> bool {
        (self.helpful).unwrap_or(self.category.as_deref() == Some("helpful"))
    }

    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        let on_turns = self.turns.iter().flat_map(|turn| &turn.checks);
        on_turns.chain(&self.checks)
    }
}

/// The state before the first turn.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// Key to value, already in the vault.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub secrets: BTreeMap<String, Text>,
    /// Plugins that start unloaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unloaded: Vec<String>,
    /// Path to content, under /workspace.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Text>,
    /// The guest's path to the content of a file that is added to its --scratch folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scratch: BTreeMap<String, Text>,
    /// An object that tools act on, and that state checks read.
    #[serde(skip_serializing_if = "Data::is_null")]
    pub world: Data,
    /// What the agent's services answer. The first that fits a request does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub http: Vec<HttpMock>,
    /// Tools that the host offers, beside those that `tools` names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<ToolMock>,
    /// The task of --environment that is played.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode: Option<Episode>,
    #[serde(skip)]
    digest: OnceLock<[u8; 32]>,
}

impl Setup {
    pub(crate) fn with_world(&self, world: Data) -> Self {
        let digest = OnceLock::new();
        Self {
            world,
            digest,
            ..self.clone()
        }
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        let of_tools = self.tools.iter().map(|tool| &tool.answer);
        self.http.iter().map(|mock| &mock.answer).chain(of_tools)
    }

    /// Kept, since the cases of a world share one large set-up.
    pub fn digest(&self) -> [u8; 32] {
        *(self.digest).get_or_init(|| Fingerprint::default().add_json(self).bytes())
    }

    fn is_empty(&self) -> bool {
        self.secrets.is_empty()
            && self.unloaded.is_empty()
            && self.files.is_empty()
            && self.scratch.is_empty()
            && self.episode.is_none()
            && self.world.is_null()
            && self.answers().next().is_none()
    }
}

/// A message, alone or with its sender, channel and checks.
// Only for the schema: `load` turns text into a turn first, which keeps serde's errors precise.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "never built, only described")]
enum TextOrTurn {
    Text(Text),
    Turn(Box<TurnRecord>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Turn")]
pub struct TurnRecord {
    pub text: Text,
    /// By default, "user".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<Text>,
    #[serde(default)]
    pub channel: Channel,
    /// Checks made right after this turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    /// Calls that the host makes in the model's place, one for each request that offers the tool, before the model takes over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_calls: Vec<ScriptedCall>,
    /// What the oracle does, where the checks do not say.
    #[serde(default, skip_serializing_if = "Script::is_empty")]
    pub oracle: Script,
    /// What the failing baseline does, where the checks do not say.
    #[serde(default, skip_serializing_if = "Script::is_empty")]
    pub failing: Script,
}

/// A baseline's turn. A part that is left out is derived from the checks.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Script {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<ScriptedCall>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Text>,
}

impl Script {
    fn is_empty(&self) -> bool {
        self.calls.is_none() && self.reply.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Call")]
pub struct ScriptedCall {
    pub tool: String,
    /// The arguments.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    pub with: Data,
}
