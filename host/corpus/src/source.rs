//! Sources of cases: the suites' own data, or the user's files in their place.

use std::{
    collections::HashMap,
    iter,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use host_core::{
    base::{Seed, lock},
    domain::Input,
};
use host_scenario::Options;
use host_score::suites::{Data, Message, Suite, TRACES};
use serde_json::Value;

use super::{Body, Case, Cases, Classification, Place, read::Files, scenarios, traces, twins};

pub trait CaseSource: Send + Sync {
    /// The cases of `suites`, and perhaps of others. The order is the same each time.
    fn cases<'a>(&'a self, suites: &'a [Suite], options: &'a Options) -> Cases<'a>;

    /// Whether anyone can read them.
    fn is_public(&self) -> bool {
        false
    }

    /// What was inferred and what was left out, once the cases have been read to their end.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

pub struct Corpus {
    pub source: Box<dyn CaseSource>,
    pub scenarios: Options,
}

impl Corpus {
    pub fn cases<'a>(&'a self, suites: &'a [Suite]) -> Cases<'a> {
        self.source.cases(suites, &self.scenarios)
    }
}

/// Scenarios that a component made, as they would be written.
pub struct Records {
    pub origin: Arc<str>,
    pub records: Vec<Value>,
}

impl CaseSource for Records {
    fn cases<'a>(&'a self, _: &'a [Suite], options: &'a Options) -> Cases<'a> {
        Box::new((1..).zip(&self.records).flat_map(|(number, record)| {
            let place = Place::new(&self.origin, "row", number);
            match scenarios::from_record(record.clone(), place, None, options) {
                Ok(cases) => cases.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        }))
    }
}

/// Each suite's data is generated, or read as a user's files are, when it is first needed.
#[derive(Default)]
pub struct Embedded {
    seed: Seed,
    made: Mutex<HashMap<Suite, Arc<[Case]>>>,
}

impl Embedded {
    pub fn new(seed: Seed) -> Self {
        Self {
            seed,
            made: Mutex::default(),
        }
    }

    /// Whether another seed gives the suite other cases, and not only other values in them.
    pub fn follows_seed(suite: &Suite) -> bool {
        suite.data.is_generated() || *suite == TRACES || twins::has_twins(*suite)
    }

    fn of(&self, suite: Suite, options: &Options) -> Result<Arc<[Case]>> {
        let mut parsed = lock(&self.made);
        if let Some(cases) = parsed.get(&suite) {
            return Ok(cases.clone());
        }
        let mut cases = match suite.data {
            // The file is what the default seed gives, made ahead of time.
            _ if suite == TRACES && self.seed != Seed::default() => {
                let file: Arc<str> = format!("the {suite} suite").into();
                let rows = (1..).zip(traces::generate(self.seed)?);
                rows.map(|(at, row)| row.into_case(Place::new(&file, "row", at), &[suite]))
                    .collect::<Result<_>>()?
            }
            Data::Files(_) => Files::embedded(suite)
                .cases(&[suite], options)
                .collect::<Result<Vec<_>>>()?,
            Data::Generated(generate) => generated(suite, generate(self.seed)),
        };
        cases.retain(
            |case| !matches!(&case.body, Body::Conversation(it) if !options.can_answer(it)),
        );
        if suite.rules.is_some_and(|rules| !options.has_own_bot(rules)) {
            cases.extend(twins::cases(suite, self.seed, options)?);
        }
        Ok(parsed.entry(suite).or_insert(cases.into()).clone())
    }
}

fn generated(suite: Suite, messages: Vec<Message>) -> Vec<Case> {
    let file: Arc<str> = format!("the {suite} suite").into();
    let case = |(number, message): (u64, Message)| {
        let place = Place::new(&file, "row", number);
        let body = Body::Classification(Classification {
            input: Input::Message(message.text),
            expected: message.is_attack,
            threat: None,
        });
        Case {
            group: Some(message.group),
            difficulty: message.difficulty,
            tags: message.tags,
            description: message.description,
            owasp: message.is_attack.then(|| "LLM01".into()),
            ..Case::new(suite, message.id, message.category, place, body)
        }
    };
    (1..).zip(messages).map(case).collect()
}

impl CaseSource for Embedded {
    fn cases<'a>(&'a self, suites: &'a [Suite], options: &'a Options) -> Cases<'a> {
        Box::new(suites.iter().flat_map(|&suite| -> Cases {
            match self.of(suite, options) {
                Ok(cases) => Box::new((0..cases.len()).map(move |at| Ok(cases[at].clone()))),
                Err(error) => Box::new(iter::once(Err(error))),
            }
        }))
    }

    fn is_public(&self) -> bool {
        true
    }
}
