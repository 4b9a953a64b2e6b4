//! The check that only a judge can decide.

use super::*;
use crate::format::{template::Text, validate::require};

/// A row keeps no more of what a check expects.
const MAX_RUBRIC_BYTES: usize = 1_000;

/// The model of --judge finds that the assistant meets the rubric. Without one, it is unsure.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judged {
    /// What must hold, in plain words.
    rubric: Text,
}

impl Criterion for Judged {
    fn about(&self) -> About {
        asks(REPLIES, "Meet the rubric.")
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        (
            evidence.values.text(&self.rubric),
            evidence.reply_unless(|_| true),
        )
    }

    fn doubt(&self, _: &Evidence, _: bool) -> Option<Doubt> {
        Some(Doubt::Rubric)
    }

    fn validate(&self, _: &Context) -> Checked {
        require(
            (1..=MAX_RUBRIC_BYTES).contains(&self.rubric.source().trim().len()),
            "`rubric` takes 1 to 1,000 bytes; say one thing that must hold, and add a check for each other",
        )
    }
}
