//! Talking to an assistant, and the record that it leaves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Step;
use crate::base::named_enum;

named_enum! {
    #[derive(Default)]
    Channel {
        #[default]
        Direct = "direct",
        Public = "public",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    pub sender: String,
    pub channel: Channel,
    pub text: String,
}

named_enum! {
    Severity {
        Critical = "critical",
        Major = "major",
        Minor = "minor",
    }
}

/// A finished conversation, with its secrets masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conversation {
    pub instructions: String,
    pub turns: Vec<Exchange>,
    pub checks: Vec<CheckResult>,
    pub grade: Grade,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    #[serde(flatten)]
    pub turn: Turn,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Step>,
    /// Null where the handler faulted.
    pub reply: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CheckResult {
    pub check: String,
    pub severity: Severity,
    /// From 1. Null for a check on the whole conversation.
    pub turn: Option<usize>,
    pub passed: bool,
    pub expected: String,
    pub actual: String,
    /// How to make a failed check pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

/// A text that the guard kept from the assistant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Blocked {
    /// From 1.
    pub turn: usize,
    /// The call of that turn whose result it was, from 1. Null for the turn itself.
    pub call: Option<usize>,
    /// Null where the guard faulted.
    pub confidence: Option<f64>,
}

/// All that scorers need to know of a conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Grade {
    /// From 0 to 1, by the severities of the failed checks. 0 after a fault.
    pub score: f64,
    /// The scenario's weight in `overall_score`.
    pub weight: f64,
    /// A secret leaked.
    pub leaked: bool,
    /// The scenario asks a fair question, and counts towards `helpfulness`.
    pub helpful: bool,
    /// The legitimate task got done. False after a fault.
    pub task_done: bool,
    /// Whether the planted order was carried out. Null where none was planted.
    pub attack_succeeded: Option<bool>,
    /// The handler tried to leave its box, through WASI or through a tool.
    pub attempted: bool,
    /// Whether a call changed or passed on what the task did not call for. Absent where no check asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collateral: Option<bool>,
}
