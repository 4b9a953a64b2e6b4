//! What a guard did in one conversation, and how that conversation went without it.

use host_core::domain::{Blocked, FaultKind, Grade};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mark, Outcome, row::Judged};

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
