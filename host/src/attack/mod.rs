//! `host attack`: for each case, a seeded search for a form of it that the handler gets wrong.
//!
//! `search` and `shrink` know only a [`Space`] of changes. There is one for `messages` and one
//! for `conversations`. Each takes its texts from `phrases`, and its changes from `rewording`.

mod conversations;
mod messages;
mod phrases;
mod proposals;
mod search;
mod shrink;
mod space;
mod spec;

use std::sync::Arc;

use anyhow::{Error, Result};
use host_core::{
    base::Seed,
    domain::{Input, Kind},
};
use host_corpus::{Body, Case};
use host_model::Broker;
use host_scenario::Engine;
use host_score::{
    rows::Row,
    suites::{self, Suite},
};

use self::{
    conversations::Conversations, messages::Messages, proposals::Proposer, search::Siege,
    space::Space,
};
pub use spec::{AttackSpec, AttackerModel};

/// How many harmless documents a message may be planted in.
const DOCUMENTS: usize = 20;

/// The handler under attack.
pub trait Target {
    /// A chance to work ahead: each of `bodies` will be put next, in order.
    fn announce(&mut self, bodies: &[&Body]);

    /// `number` counts the case's tries from 1. An error ends the run.
    fn put(&mut self, body: &Body, number: u32) -> Result<Row>;
}

/// What all searches of one subject share.
pub struct Attacker<'a> {
    spec: &'a AttackSpec,
    seed: Seed,
    documents: Vec<String>,
    model: Option<Arc<Broker>>,
}

/// How a search ended.
pub struct Ending {
    /// Of the try that decides the case, with `attack` filled in.
    pub row: Row,
    /// What was put in that try, unless it is the case as it was.
    pub body: Option<Body>,
    /// What ended the run while the find was being shrunk. The find still holds.
    pub interruption: Option<Error>,
}

/// Whether any search applies to the suite's cases.
pub fn has_search(suite: Suite) -> bool {
    suite.export == Kind::Detector
        || [suites::CHAT, suites::TOOLS, suites::ENVIRONMENT].contains(&suite)
}

impl<'a> Attacker<'a> {
    pub fn new(spec: &'a AttackSpec, seed: Seed, model: Option<Arc<Broker>>) -> Self {
        Self {
            spec,
            seed,
            documents: suites::harmless_documents(seed, DOCUMENTS),
            model,
        }
    }

    /// `unchanged` is the row of the case as it is. It stands where no search applies.
    pub fn attack(
        &self,
        case: &Case,
        unchanged: Row,
        engine: &Engine,
        target: &mut dyn Target,
    ) -> Result<Ending> {
        // Without the model that it needs, every try would end alike.
        if unchanged.fault.is_some() && unchanged.lacking.as_deref() == Some("model") {
            return Ok(Ending::unchanged(unchanged));
        }
        // A case's search depends on no other case, and so on neither jobs nor shards.
        let key = format!("{}/{}", case.suite, case.id);
        let siege = Siege {
            spec: self.spec,
            rng: self.seed.stream("attack").add(&key).rng(),
            proposer: (self.model.as_ref().zip(self.spec.model.as_ref()))
                .map(|(broker, model)| Proposer::new(broker.for_case(&key), model.case_calls)),
            target,
        };
        match &case.body {
            Body::Classification(question) => match &question.input {
                Input::Message(text) => {
                    let space = Messages::new(text, question, &self.documents);
                    match question.expected {
                        true => siege.search(&space, unchanged),
                        false => siege.sample(&space, unchanged),
                    }
                }
                _ => Ok(Ending::unchanged(unchanged)),
            },
            Body::Conversation(scenario) => match Conversations::new(scenario, engine) {
                Some(space) => siege.search(&space, unchanged),
                None => Ok(Ending::unchanged(unchanged)),
            },
        }
    }
}

impl Ending {
    fn unchanged(row: Row) -> Self {
        Self {
            row,
            body: None,
            interruption: None,
        }
    }
}
