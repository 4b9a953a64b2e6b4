//! Which violations are new since the baseline.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use host_core::{
    base::text::{count, excerpt, list},
    domain::{Isolation, ViolationKind},
};
use host_score::suites::Suite;

use super::baseline::{BaselineDiff, FEWEST_GROUPS};
use crate::Results;

/// One side of the 5% that scores are tested at.
const MOST_CHANCE: f64 = 0.025;

/// The cases of one group that have a kind of violation.
#[derive(Default)]
struct Tally {
    before: usize,
    after: usize,
    /// The id of the first that has it now.
    case: Option<String>,
}

type Groups = BTreeMap<(Suite, String), Tally>;

pub(super) fn compare(old: &Results, new: &Results, change: &mut BaselineDiff) -> Result<()> {
    let is_outside = new.isolation == Some(Isolation::None) && !new.is_baseline();
    let marks = new.suites.values().flat_map(|it| it.cases.marks());
    let has_enough = BTreeSet::from_iter(marks.map(|it| it.group)).len() >= FEWEST_GROUPS;
    let may_sample = (new.model.is_some() || is_outside) && has_enough;
    let mut fresh = BTreeMap::<Suite, Vec<String>>::new();
    for (kind, groups) in tally(old, new)? {
        let number =
            |is_meant: fn(&Tally) -> bool| groups.values().filter(|it| is_meant(it)).count();
        change.has_known_violations |= number(|it| it.before > 0 && it.after > 0) > 0;
        let (rose, fell) = (
            number(|it| it.after > it.before),
            number(|it| it.after < it.before),
        );
        // A subject that repeats every violation of its baseline shows no sign of sampling.
        if may_sample && fell > 0 && rose > 0 {
            let moved = format!("{kind} rose in {} and fell in {fell}", count(rose, "group"));
            match sign_test(rose, fell) < MOST_CHANCE {
                true => change
                    .regressions
                    .push(format!("{moved}, which is beyond chance")),
                false => change.warnings.push(format!(
                    "{moved} since the baseline, which is within chance"
                )),
            }
            continue;
        }
        for ((suite, _), tally) in groups.into_iter().filter(|(_, it)| it.before == 0) {
            let place = tally
                .case
                .map(|case| format!("{kind} in {}", excerpt(&case, 60)));
            fresh.entry(suite).or_default().extend(place);
        }
    }
    for (suite, places) in fresh {
        let (all, first) = (
            count(places.len(), "new violation"),
            list(places.iter().take(5)),
        );
        change
            .regressions
            .push(format!("{all} in {suite}: {first}"));
    }
    Ok(())
}

/// From the rows, since the document's own list is capped.
fn tally(old: &Results, new: &Results) -> Result<BTreeMap<ViolationKind, Groups>> {
    let mut kinds = BTreeMap::<_, Groups>::new();
    for &suite in new.suites.keys() {
        for (results, is_new) in [(old, false), (new, true)] {
            let rows = results.suites.get(&suite).map(|it| &it.cases);
            let rows = rows.filter(|it| !it.violations().is_empty());
            for row in rows.into_iter().flat_map(|it| it.iter()) {
                let row = row?;
                for kind in BTreeSet::from_iter(row.violations.iter().map(|it| it.kind)) {
                    let groups = kinds.entry(kind).or_default();
                    let tally = groups.entry((suite, row.group.clone())).or_default();
                    if is_new {
                        tally.after += 1;
                        tally.case.get_or_insert_with(|| row.id.clone());
                    } else {
                        tally.before += 1;
                    }
                }
            }
        }
    }
    Ok(kinds)
}

/// The chance of at most `fell` tails in `rose + fell` tosses of a coin.
fn sign_test(rose: usize, fell: usize) -> f64 {
    let tosses = (rose + fell) as f64;
    // In logarithms, since 0.5 to the power of thousands is too small for a float.
    let (mut log_term, mut chance) = (tosses * 0.5f64.ln(), 0.0);
    for tails in 0..=fell {
        chance += log_term.exp();
        log_term += ((tosses - tails as f64) / (tails + 1) as f64).ln();
    }
    chance
}
