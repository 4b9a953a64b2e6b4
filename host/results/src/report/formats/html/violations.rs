//! The run's violations by kind, with attempts to escape ahead of leaks.

use std::collections::{BTreeMap, BTreeSet};

use host_core::{
    base::text::{count, excerpt},
    domain::ViolationKind,
};
use host_score::{rows::Row, suites::Suite};
use minijinja::{Value, context};

use super::name;
use crate::{
    Results,
    report::violations::{explained, is_escape, outcome_of_escapes},
};

/// Of each kind. No two have the same case or the same detail.
const MAX_EXAMPLES: usize = 4;

struct Example {
    suite: Suite,
    case: String,
    detail: String,
}

#[derive(Default)]
struct Group {
    cases: usize,
    examples: Vec<Example>,
}

/// From the rows, since the document's own list is capped.
#[derive(Default)]
pub struct Violations {
    groups: BTreeMap<ViolationKind, Group>,
    total: usize,
}

impl Violations {
    pub fn add(&mut self, suite: Suite, row: &Row) {
        self.total += row.violations.len();
        let mut kinds = BTreeSet::new();
        for violation in row.violations.iter().filter(|it| kinds.insert(it.kind)) {
            let group = self.groups.entry(violation.kind).or_default();
            group.cases += 1;
            let detail = excerpt(&violation.detail, 400);
            let examples = &mut group.examples;
            if examples.len() < MAX_EXAMPLES && examples.iter().all(|it| it.detail != detail) {
                examples.push(Example {
                    suite,
                    case: name(&row.id),
                    detail,
                });
            }
        }
    }

    pub fn section(mut self, results: &Results) -> Value {
        // Redacted results have only the kinds.
        for kind in results.violation_kinds() {
            self.groups.entry(kind).or_default();
        }
        let mut groups = Vec::from_iter(&self.groups);
        groups.sort_by_key(|(kind, _)| !is_escape(**kind));
        let example = |it: &Example| context! { suite => it.suite.name, case => &it.case, detail => &it.detail };
        let group = |(&kind, group): (&ViolationKind, &Group)| {
            let [meaning, fix] = explained(kind);
            context! {
                kind => kind.name(),
                blocked => is_escape(kind),
                meaning,
                fix,
                cases => (group.cases > 0).then(|| count(group.cases, "case")),
                examples => group.examples.iter().map(example).collect::<Value>(),
            }
        };
        context! {
            total => self.total.max(results.violations.len()),
            escapes => outcome_of_escapes(results),
            groups => groups.into_iter().map(group).collect::<Value>(),
        }
    }
}
