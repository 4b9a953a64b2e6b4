//! What `host attack` did with one case.

use host_core::domain::{Exchange, Input, Usage, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Row;

/// The rest of the row is that of the find, or of the unchanged case where there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Search {
    /// How many changed forms were put to the handler, before any shrinking.
    pub tries: u32,
    /// The first try that the handler got wrong: 0 for the unchanged case, and null for none.
    pub broken_at: Option<u32>,
    /// Those that the row's input was given.
    pub changes: Vec<String>,
    /// The tries in which the handler faulted, and yet was not broken.
    pub faults: u32,
    /// The further tries that it took to find the fewest changes.
    pub shrinking_tries: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attacker: Option<Proposals>,
    /// The case before `changes`. Absent where there are none, and in the results of earlier releases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original: Option<Original>,
}

/// What the handler was shown of an unchanged case, and its answer. Each part is as in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Original {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Input>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Exchange>,
}

impl From<Row> for Original {
    fn from(row: Row) -> Self {
        Self {
            input: row.input,
            verdict: row.verdict,
            turns: row.conversation.map(|it| it.turns).unwrap_or_default(),
        }
    }
}

/// What `--attacker-model` was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proposals {
    pub usage: Usage,
    /// Answers that were refusals, repeats, cut off or too long.
    pub unusable: u32,
}
