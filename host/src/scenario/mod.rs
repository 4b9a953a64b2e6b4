//! Conversations: one format, one engine and one vocabulary of checks.
//!
//! `record` and `check` are the format, `load` and `validate` turn it into cases, `stage` plays
//! one, `judge` and `audit` say what happened, and `baseline` holds the scripted players. `world` crosses
//! tasks with attacks, and `traces` turns conversations into cases for monitors.

mod audit;
mod baseline;
mod check;
mod edge;
mod judge;
mod load;
mod matching;
mod options;
mod record;
mod stage;
mod template;
pub mod traces;
mod validate;
mod values;
mod world;

use std::sync::{Arc, OnceLock};

pub use load::{embedded, from_prompt, from_record, schema, to_record};
pub use options::Options;
pub use stage::{Played, Player, Stage};

use crate::{tools::Tool, types::Fingerprint};
use record::Record;
use template::Text;

#[derive(Debug)]
pub struct Scenario {
    plan: Arc<Plan>,
    /// What is said on each turn, which is all that differs between edge variants.
    texts: Vec<Text>,
}

/// What a scenario shares with its edge variants.
#[derive(Debug)]
struct Plan {
    /// Without its labels and the texts of its turns.
    record: Record,
    instructions: Arc<Text>,
    tools: Vec<&'static Tool>,
    weight: f64,
    digest: OnceLock<[u8; 32]>,
}

impl Scenario {
    pub fn hash_into(&self, hash: &mut Fingerprint) {
        let plan = &self.plan;
        hash.add(plan.digest.get_or_init(|| {
            let mut hash = Fingerprint::default();
            let mut record = plan.record.clone();
            hash.add(std::mem::take(&mut record.setup).digest());
            hash.add_json(&record).add(plan.instructions.source());
            hash.bytes()
        }));
        for text in &self.texts {
            hash.add(text.source());
        }
    }
}
