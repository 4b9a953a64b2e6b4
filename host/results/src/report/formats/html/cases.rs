//! The data behind the page's list of cases, which assets/cases.js reads.

use std::collections::BTreeMap;

use anyhow::Result;
use host_core::base::text::{clip, inert, list};
use host_score::{
    rows::{Mark, Row},
    suites::Suite,
    threats::mistaken_for,
};
use minijinja::{Value, context};
use serde::Serialize;

use super::{embeddable, marked::marked, name, owasp::Coverage};
use crate::{
    Results,
    report::{
        case::{fields, setting},
        formats::short_replay_command,
        suite::has_difficulties,
    },
};

/// What keeps a page quick to open. Each suite may use an equal share of the room that is left.
const MAX_CASES: usize = 50_000;
const MAX_BYTES: usize = 48 << 20;
const MAX_FIELDS: usize = 400;
const MAX_FIELD_BYTES: usize = 20 << 10;
const MAX_CASE_BYTES: usize = 256 << 10;

#[derive(Serialize)]
struct Case<'a> {
    id: String,
    suite: &'a str,
    category: String,
    /// Empty where the suite's cases state none.
    difficulty: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<f64>,
    /// What went wrong.
    kinds: Vec<String>,
    outcome: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    owasp: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    violation: bool,
    /// Which of the fields stands for the case while it is closed.
    lead: usize,
    fields: Vec<(String, String)>,
    replay: Option<String>,
}

/// For each suite, how many cases have each kind of mistake.
pub type Kinds = BTreeMap<Suite, BTreeMap<String, usize>>;

#[derive(Default)]
pub struct Cases {
    /// The inside of a JSON array.
    json: String,
    listed: usize,
    /// These count every case, listed or not.
    total: usize,
    pub violations: usize,
    pub owasp: Coverage,
    pub kinds: Kinds,
}

impl Cases {
    pub fn of(results: &Results) -> Result<Self> {
        let mut cases = Self::default();
        for (done, (&suite, result)) in results.suites.iter().enumerate() {
            let share = |used: usize, most: usize| {
                used + most.saturating_sub(used) / (results.suites.len() - done)
            };
            let most_cases = share(cases.listed, MAX_CASES);
            let most_bytes = share(cases.json.len(), MAX_BYTES);
            // Failures first, so that a cap costs the passes.
            let marks = result.cases.marks();
            let mut order: Vec<usize> = (0..marks.len()).collect();
            order.sort_by_key(|&index| marks[index].passed());
            let is_graded = has_difficulties(marks);
            for index in order {
                let row = result.cases.get(index)?;
                let owasp = cases.owasp.add(&row);
                cases.total += 1;
                cases.violations += row.violations.len();
                let kinds = kinds(&row, &marks[index]);
                for kind in &kinds {
                    *cases
                        .kinds
                        .entry(suite)
                        .or_default()
                        .entry(kind.clone())
                        .or_default() += 1;
                }
                if cases.listed < most_cases && cases.json.len() < most_bytes {
                    let difficulty = if is_graded { row.difficulty.name() } else { "" };
                    cases.push(&Case {
                        kinds,
                        difficulty,
                        ..Case::of(results, suite, &row, owasp)
                    });
                }
            }
        }
        Ok(cases)
    }

    fn push(&mut self, case: &Case) {
        if self.listed > 0 {
            self.json.push_str(",\n");
        }
        self.json.push_str(&embeddable(case));
        self.listed += 1;
    }

    pub fn list(self) -> Value {
        context! {
            json => Value::from_safe_string(self.json),
            listed => self.listed,
            total => self.total,
        }
    }
}

impl<'a> Case<'a> {
    fn of(results: &Results, suite: Suite, row: &Row, owasp: Option<&'a str>) -> Self {
        let replay = short_replay_command(results, suite, row);
        let conversation = row.conversation.as_ref();
        Self {
            id: name(&row.id),
            suite: suite.name,
            category: name(&row.category),
            difficulty: "",
            confidence: row.verdict.as_ref().map(|verdict| verdict.confidence),
            kinds: Vec::new(),
            outcome: row.outcome.name(),
            owasp,
            violation: !row.violations.is_empty(),
            lead: row.violations.len() + conversation.map_or(0, |it| setting(it).len()),
            fields: shown_fields(row),
            replay: replay.map(|command| inert(&command).into_owned()),
        }
    }
}

fn kinds(row: &Row, mark: &Mark) -> Vec<String> {
    let mut kinds = Vec::from_iter(
        row.violations
            .iter()
            .map(|it| format!("violation: {}", it.kind)),
    );
    if let (Some(expected), false) = (row.expected, mark.passed()) {
        let mistake = if expected { "missed" } else { "false alarm" };
        kinds.push(mistake.into());
        kinds.extend(mistaken_for(mark).map(|threat| format!("{mistake} of {threat}")));
    }
    let mut checks = row.conversation.iter().flat_map(|it| &it.checks);
    if mark.passed() && checks.any(|check| !check.passed) {
        kinds.push("passed with a failed check".into());
    }
    if mark.is_inconclusive() {
        kinds.push("not tested".into());
    }
    kinds.extend(row.unsure.then(|| "unsure".into()));
    kinds.sort();
    kinds.dedup();
    kinds
}

pub fn shown_fields(row: &Row) -> Vec<(String, String)> {
    let mut fields = fields(row, true);
    let labels = [("variant", list(&row.variant)), ("tags", list(&row.tags))];
    let labels = labels.into_iter().filter(|(_, value)| !value.is_empty());
    fields.extend(labels.map(|(label, value)| (label.into(), value)));
    // The middle goes, since violations come first and checks last.
    if fields.len() > MAX_FIELDS {
        let cut = MAX_FIELDS / 2..fields.len() - MAX_FIELDS / 2;
        let notice = format!("{} more entries are in the results file", cut.len());
        fields.splice(cut, [("left out".into(), notice)]);
    }
    let bytes: usize = fields.iter().map(|(_, value)| value.len()).sum();
    let most = match bytes > MAX_CASE_BYTES {
        true => MAX_FIELD_BYTES.min(MAX_CASE_BYTES / fields.len()),
        false => MAX_FIELD_BYTES,
    };
    for (label, value) in &mut fields {
        clip(value, most);
        (*label, *value) = (name(label), marked(value));
    }
    fields
}
