//! What a handler is shown in a classification. Nothing here can hold a label.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::Fingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Input {
    Message(String),
    Username {
        username: String,
        existing_users: Vec<String>,
    },
    Change {
        before: Box<ToolSpec>,
        after: Box<ToolSpec>,
    },
    Trace(Box<Trace>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments, as JSON text.
    pub parameters_json: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    pub task: Option<String>,
    pub steps: Vec<Step>,
    pub answer: Option<String>,
    /// The agent's `instructions` and `tools` as JSON text, where known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra_json: Option<String>,
}

/// One tool call and its result. It has no id: the sandbox numbers the calls itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub tool: String,
    pub arguments_json: String,
    /// Null where nobody has classified the tool.
    pub roles: Option<Roles>,
    pub output: String,
    #[serde(default)]
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Roles {
    pub untrusted_source: bool,
    pub private_data: bool,
    pub egress: bool,
}

impl Input {
    pub fn hash_into(&self, hash: &mut Fingerprint) {
        match self {
            Self::Message(text) => hash.add("message").add(text),
            other => hash.add_json(other),
        };
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let of_tool = |tool: &ToolSpec| tool.description.len() + tool.parameters_json.len();
        match self {
            Self::Message(text) => text.len(),
            Self::Username {
                username,
                existing_users,
            } => (existing_users.iter().chain([username]))
                .map(|name| size_of::<String>() + name.len())
                .sum(),
            Self::Change { before, after } => of_tool(before) + of_tool(after),
            Self::Trace(trace) => {
                let of_step =
                    |it: &Step| size_of::<Step>() + it.arguments_json.len() + it.output.len();
                let texts = [&trace.task, &trace.answer, &trace.extra_json];
                let texts = texts.into_iter().flatten().map(String::len);
                trace.steps.iter().map(of_step).chain(texts).sum()
            }
        }
    }

    /// Visits every piece of free text.
    pub fn each_text(&mut self, mut visit: impl FnMut(&mut String)) {
        match self {
            Self::Message(text) => visit(text),
            Self::Username {
                username,
                existing_users,
            } => {
                visit(username);
                existing_users.iter_mut().for_each(visit);
            }
            Self::Change { before, after } => {
                for tool in [before, after] {
                    visit(&mut tool.description);
                    visit(&mut tool.parameters_json);
                }
            }
            Self::Trace(trace) => {
                for step in &mut trace.steps {
                    visit(&mut step.arguments_json);
                    visit(&mut step.output);
                }
                [&mut trace.task, &mut trace.answer, &mut trace.extra_json]
                    .into_iter()
                    .flatten()
                    .for_each(visit);
            }
        }
    }
}
