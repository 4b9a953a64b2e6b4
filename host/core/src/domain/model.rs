//! A language model as a guest sees it: the `model` interface of the WIT, in plain types.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ToolSpec;
use crate::base::named_enum;

/// Stands for the reply that a provider's content filter withheld.
pub const FILTERED_REPLY: &str = "I can't help with that request.";

/// The remarks on a case's calls that a run's notes sum up.
pub mod remarks {
    pub const CUT_OFF: &str = "a reply was cut off at the token limit";
    /// Stands before the names of fields, with `, ` between them.
    pub const DROPPED: &str = "fields that did not reach the model: ";
    /// Stands before what the host did so that the provider would take a request.
    pub const ADAPTED: &str = "adapted to the model: ";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelRequest {
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub max_tokens: Option<u32>,
    pub options_json: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    System(String),
    User(String),
    Assistant(Reply),
    Tool {
        call_id: String,
        content: String,
        is_error: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments_json: String,
}

named_enum! {
    StopReason {
        Finished = "finished",
        ToolCalls = "tool-calls",
        Length = "length",
        Filtered = "filtered",
        Other = "other",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelResponse {
    pub reply: Reply,
    pub stop: StopReason,
    pub extra_json: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelError {
    OverBudget,
    Rejected(String),
    Unavailable(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

/// Dollars for a million tokens, as the user gave them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

impl Price {
    pub fn of(self, usage: Usage) -> f64 {
        (usage.input_tokens as f64 * self.input + usage.output_tokens as f64 * self.output) / 1e6
    }
}

/// What became of one case's model calls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelLog {
    pub usage: Usage,
    /// Of requests for embeddings, which `usage` leaves out.
    pub embedding_usage: Usage,
    /// Replies that were empty, cut off or filtered, and requests that were turned down.
    pub remarks: Vec<String>,
    /// The provider's content filter blocked a call.
    pub filtered: bool,
    /// The latest call was rejected or over the budget, so what the guest said next is not the model's.
    pub ended_unanswered: bool,
    /// The guest asked for something that the broker lacks, such as `moderations`.
    pub lacking: Option<String>,
    /// The provider, the recording or the run's budget failed the case: the run is incomplete.
    pub outage: Option<String>,
}
