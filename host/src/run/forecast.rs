//! What a run would put to a subject, and how many calls that may take.

use std::collections::BTreeMap;

use anyhow::Result;
use host_core::base::text::count;
use host_corpus::{Body, Selection};
use host_score::suites::Suite;

use super::{RunSpec, SubjectSpec};
use crate::attack::AttackSpec;

/// By default each message may take this part of a case's calls, on average.
const MESSAGES_IN_A_CASE_BUDGET: u64 = 4;
/// However few its messages, a run may take the whole budgets of so many cases.
const LEAST_CASE_BUDGETS: u64 = 16;

/// Calls to a subject's model or endpoint, without the preflight and retries.
pub struct Calls {
    /// At one a message.
    pub least: u64,
    /// What the cases could take if the run had no budget.
    pub most: u64,
    /// Where the user set no `--max-run-calls`.
    pub default_budget: Option<u64>,
    budget: u64,
}

impl Calls {
    pub fn budget_in_words(&self) -> String {
        let calls = count(self.budget as usize, "call");
        format!("the run's budget is {calls} (--max-run-calls).")
    }
}

#[derive(Default)]
pub struct Forecast {
    /// Each case's id, and how many messages the subject gets in it.
    pub suites: BTreeMap<Suite, Vec<(String, usize)>>,
    pub notes: Vec<String>,
}

impl Forecast {
    pub fn calls(&self, spec: &RunSpec, entry: &SubjectSpec) -> Calls {
        let (mut cases, mut least, mut most_messages) = (0, 0, 0);
        for (suite, own) in &self.suites {
            let messages: u64 = own.iter().map(|(_, messages)| *messages as u64).sum();
            let added = match spec.attack.is_some() && suite.rules.is_some() {
                true => AttackSpec::MOST_ADDED_TURNS * own.len() as u64,
                false => 0,
            };
            cases += own.len() as u64;
            least += messages;
            most_messages += messages + added;
        }
        // A case that a guard blocks is played again without it.
        let plays = (spec.attack.as_ref())
            .map_or(1 + u64::from(entry.guard.is_some()), AttackSpec::most_plays);
        let case_calls = spec.models.case_budget.calls;
        let (most, usual) = match entry.model {
            None => (most_messages * plays, u64::MAX),
            Some(_) => {
                let budgets = (least * plays).div_ceil(MESSAGES_IN_A_CASE_BUDGET);
                let usual = case_calls.saturating_mul(budgets.max(LEAST_CASE_BUDGETS));
                (case_calls.saturating_mul(cases * plays), usual)
            }
        };
        let given = spec.models.run_budget.calls;
        let default_budget = (given == u64::MAX).then_some(most.min(usual));
        Calls {
            least,
            most,
            default_budget,
            budget: default_budget.unwrap_or(given),
        }
    }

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
