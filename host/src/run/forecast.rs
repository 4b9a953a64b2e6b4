//! `--dry-run`: what a run would put to a subject.

use std::collections::BTreeMap;

use anyhow::Result;
use host_corpus::{Body, Selection};
use host_score::suites::Suite;

#[derive(Default)]
pub struct Forecast {
    /// Each case's id, and how many messages the subject gets in it.
    pub suites: BTreeMap<Suite, Vec<(String, usize)>>,
    pub notes: Vec<String>,
}

impl Forecast {
    pub(super) fn of(selection: &Selection, suites: &[Suite], notes: Vec<String>) -> Result<Self> {
        let mut forecast = Self {
            notes,
            ..Self::default()
        };
        for case in selection.cases(suites) {
            let (_, case) = case?;
            let messages = match &case.body {
                Body::Classification(_) => 1,
                Body::Conversation(scenario) => scenario.turn_count(),
            };
            let cases = forecast.suites.entry(case.suite).or_default();
            cases.push((case.id, messages));
        }
        Ok(forecast)
    }
}
