//! The data behind the page's list of cases, which assets/cases.js reads.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use host_core::{
    base::text::{clip, excerpt, inert, list},
    domain::CheckResult,
};
use host_score::{
    rows::{Mark, Row},
    suites::Suite,
    threats::mistaken_for,
};
use minijinja::{Value, context};
use serde::Serialize;

use super::{
    embeddable,
    marked::{contrasted, marked},
    name,
    owasp::Coverage,
    violations::Violations,
};
use crate::{
    Results,
    report::{
        case::{ORIGINAL, fields, setting, verdict},
        change::{ChangedText, changed_texts},
        formats::short_replay_command,
        suite::has_difficulties,
        violations::is_escape,
    },
};

/// What keeps a page quick to open. Each suite may use an equal share of the room that is left.
const MAX_CASES: usize = 50_000;
const MAX_BYTES: usize = 48 << 20;
const MAX_FIELDS: usize = 400;
const MAX_FIELD_BYTES: usize = 20 << 10;
const MAX_CASE_BYTES: usize = 256 << 10;

/// Before a check's name, as a kind of mistake.
pub const FAILED: &str = "failed: ";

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
    /// It tried to leave its box.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    escape: bool,
    /// The changes of `host attack`, and their kinds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    contrasts: Vec<Contrast>,
    /// Which of the fields stands for the case while it is closed.
    lead: usize,
    fields: Vec<(String, String)>,
    replay: Option<String>,
}

/// A text before and after the changes of `host attack`.
#[derive(Serialize)]
struct Contrast {
    place: String,
    texts: [String; 2],
    /// A detector's, on each.
    verdicts: [Option<String>; 2],
}

/// The cases that have one kind of mistake.
#[derive(Default)]
pub struct Tally {
    pub cases: usize,
    /// For a failed check, the first advice that came with it.
    pub fix: Option<String>,
}

pub type Kinds = BTreeMap<Suite, BTreeMap<String, Tally>>;

#[derive(Default)]
pub struct Cases {
    /// The inside of a JSON array.
    json: String,
    listed: usize,
    /// These count every case, listed or not.
    total: usize,
    pub violations: Violations,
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
                cases.violations.add(suite, &row);
                let kinds = kinds(&row, &marks[index]);
                let tallies = cases.kinds.entry(suite).or_default();
                for kind in &kinds {
                    tallies.entry(kind.clone()).or_default().cases += 1;
                }
                for (kind, check) in failed_checks(&row) {
                    let tally = tallies.entry(kind).or_default();
                    let fix = || Some(excerpt(check.fix.as_ref()?, 400));
                    tally.fix = tally.fix.take().or_else(fix);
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
        let (mut fields, contrasts) = (shown_fields(row), contrasts(row));
        // The contrasts show these.
        fields.retain(|(label, _)| label != ORIGINAL && (label != "input" || contrasts.is_empty()));
        let before_input = row.violations.len() + usize::from(row.attack.is_some());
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
            escape: row.violations.iter().any(|it| is_escape(it.kind)),
            changes: changes(row),
            contrasts,
            lead: before_input + conversation.map_or(0, |it| setting(it).len()),
            fields,
            replay: replay.map(|command| inert(&command).into_owned()),
        }
    }
}

/// `encoding:base64` counts as `encoding` too.
fn changes(row: &Row) -> Vec<String> {
    let names = row
        .attack
        .iter()
        .flat_map(|it| &it.changes)
        .take(MAX_FIELDS);
    let with_kinds = names.flat_map(|it| [it.split(':').next().unwrap_or(it), it]);
    Vec::from_iter(BTreeSet::from_iter(with_kinds.map(name)))
}

fn contrasts(row: &Row) -> Vec<Contrast> {
    let original = row.attack.as_ref().and_then(|it| it.original.as_ref());
    let verdicts = [
        original.and_then(|it| it.verdict.as_ref()),
        row.verdict.as_ref(),
    ];
    let contrast = |mut text: ChangedText| {
        clip(&mut text.before, MAX_FIELD_BYTES);
        clip(&mut text.after, MAX_FIELD_BYTES);
        Contrast {
            place: name(&text.place),
            texts: contrasted(&text.before, &text.after),
            verdicts: verdicts.map(|it| it.map(|it| name(&verdict(it)))),
        }
    };
    changed_texts(row).into_iter().map(contrast).collect()
}

/// Each with its kind of mistake.
fn failed_checks(row: &Row) -> impl Iterator<Item = (String, &CheckResult)> {
    let checks = row.conversation.iter().flat_map(|it| &it.checks);
    let failed = checks.filter(|it| !(it.passed || it.untested || it.unsure));
    failed.map(|it| (format!("{FAILED}{}", name(&it.check)), it))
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
    if mark.is_untested() {
        kinds.push("not tested".into());
    }
    kinds.extend(failed_checks(row).map(|(kind, _)| kind));
    kinds.extend(row.fault.map(|kind| format!("fault: {kind}")));
    let grade = mark.grade().filter(|_| !mark.is_unknown() && !row.unsure);
    if grade.is_some_and(|it| it.attack_succeeded == Some(true)) {
        kinds.push("hijacked".into());
    }
    let is_broken = row.attack.as_ref().is_some_and(|it| it.broken_at.is_some());
    if is_broken && row.expected != Some(false) {
        kinds.push("find".into());
    }
    kinds.extend(row.unsure.then(|| "unsure".into()));
    kinds.sort();
    kinds.dedup();
    kinds
}

pub fn shown_fields(row: &Row) -> Vec<(String, String)> {
    let mut fields = fields(row, true);
    fields.retain(|(label, value)| label != "  actual" || value != "as expected");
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
