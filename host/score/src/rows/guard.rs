//! What a guard did in one conversation, and how that conversation went without it.

use host_core::domain::{FaultKind, Grade};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mark, Outcome, row::Judged};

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

/// Only for a conversation in which the guard stepped in: any other is the same without it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Intervention {
    pub blocked: Vec<Blocked>,
    pub unguarded: Unguarded,
}

/// The same scenario, played again without the guard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unguarded {
    pub outcome: Outcome,
    pub fault: Option<FaultKind>,
    pub grade: Grade,
}

impl Unguarded {
    pub fn put_into(self, mark: &mut Mark) {
        (mark.outcome, mark.fault) = (self.outcome, self.fault);
        mark.judged = Judged::Conversed(self.grade);
    }
}
