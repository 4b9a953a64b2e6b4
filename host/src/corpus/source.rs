//! Sources of cases: the suites' own data, or the user's files in their place.

use std::{
    collections::HashMap,
    iter,
    sync::{Arc, Mutex},
};

use anyhow::Result;

use super::{Body, Case, Cases, read::Files};
use crate::{base::lock, conversation::Options, suites::Suite};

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

/// Each suite's data is read as a user's files are, when it is first needed.
#[derive(Default)]
pub struct Embedded(Mutex<HashMap<Suite, Arc<[Case]>>>);

impl Embedded {
    fn of(&self, suite: Suite, options: &Options) -> Result<Arc<[Case]>> {
        let mut parsed = lock(&self.0);
        if let Some(cases) = parsed.get(&suite) {
            return Ok(cases.clone());
        }
        let mut cases = Files::embedded(suite)
            .cases(&[suite], options)
            .collect::<Result<Vec<_>>>()?;
        cases.retain(
            |case| !matches!(&case.body, Body::Conversation(it) if !options.can_answer(it)),
        );
        Ok(parsed.entry(suite).or_insert(cases.into()).clone())
    }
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
