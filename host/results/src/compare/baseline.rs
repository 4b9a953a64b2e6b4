//! What got worse since an earlier run.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use host_core::{
    base::text::{count, excerpt, list, score},
    domain::{ViolationKind, changed_instructions_hint},
};
use host_score::{interval::Difference, rows::Rows, suites::Suite};

use super::shared::shared_indexes;
use crate::{Results, Status};

/// Fails when `old` cannot serve as the baseline of any run.
pub fn check_baseline(old: &Results) -> Result<()> {
    ensure!(
        old.status == Status::Complete,
        "its run is {}; give the results of a complete run",
        old.status
    );
    ensure!(
        !old.redacted,
        "it is redacted, and has no cases to compare; give the full results"
    );
    Ok(())
}

pub struct BaselineDiff {
    /// New violations and regressions beyond chance, a line each.
    pub regressions: Vec<String>,
    /// Whether some violation is in the baseline too: the same kind in the same case.
    pub has_known_violations: bool,
    /// For each suite that was compared on a part of its cases.
    pub left_out: Vec<String>,
}

impl BaselineDiff {
    /// `asked` are the suites of `--suite`. Fails when the two runs had different cases, unless
    /// those that they share will do.
    pub fn since(old: &Results, new: &Results, asked: &[Suite], on_shared: bool) -> Result<Self> {
        let remedy = "use the same --corpus, filters, --variants, --transform and seed, or make a new baseline";
        let shares_a_suite = new.suites.keys().any(|it| old.suites.contains_key(it));
        ensure!(shares_a_suite, "they share no suite; {remedy}");
        ensure!(
            old.shard == new.shard,
            "they are of different shards; give --baseline to `host merge` instead"
        );
        ensure!(
            old.attack == new.attack,
            "they were not attacked alike; use the same command, --queries and attacker, or make a new baseline"
        );
        let dropped = old.suites.keys().filter(|suite| {
            !new.suites.contains_key(suite) && (asked.is_empty() || asked.contains(suite))
        });
        let mut change = Self {
            regressions: dropped
                .map(|suite| format!("{suite} no longer runs"))
                .collect(),
            has_known_violations: false,
            left_out: Vec::new(),
        };
        for (&suite, now) in &new.suites {
            let before = old.suites.get(&suite);
            let known = before.map(|it| violations(&it.cases)).transpose()?;
            let known: HashSet<_> = known.into_iter().flatten().collect();
            let (known, fresh): (Vec<_>, Vec<_>) = violations(&now.cases)?
                .into_iter()
                .partition(|it| known.contains(it));
            change.has_known_violations |= !known.is_empty();
            if !fresh.is_empty() {
                let place = |(case, kind): &(String, _)| format!("{kind} in {}", excerpt(case, 60));
                let first = list(fresh.iter().take(5).map(place));
                let fresh = count(fresh.len(), "new violation");
                let regression = format!("{fresh} in {suite}: {first}");
                change.regressions.push(regression);
            }
            let Some(before) = before else { continue };
            let shared;
            let (after, before) = if before.corpus_sha256 == now.corpus_sha256 {
                (now.cases.marks(), before.cases.marks())
            } else {
                ensure!(
                    on_shared,
                    "their {suite} cases differ; {remedy}, or pass --shared-cases{}",
                    match old.predates_instructions() {
                        true => changed_instructions_hint(suite.name),
                        false => String::new(),
                    }
                );
                let sides = [&now.cases, &before.cases];
                let indexes = shared_indexes(&sides)?;
                let kept = indexes[0].len();
                ensure!(kept > 0, "they share no {suite} case; {remedy}");
                let [new, old] = sides.map(|rows| rows.len() - kept);
                change.left_out.push(format!(
                    "{suite} is compared on {}, which leaves out {new} of this run and {old} of the baseline",
                    count(kept, "shared case")
                ));
                shared = [0, 1].map(|side| {
                    Vec::from_iter(
                        indexes[side]
                            .iter()
                            .map(|&at| sides[side].marks()[at].clone()),
                    )
                });
                (&*shared[0], &*shared[1])
            };
            let seed = new.seed();
            let (what, difference) = match Difference::of(suite.scorer, after, before, seed) {
                Some(difference) => (suite.headline, Some(difference)),
                // Without a headline, as on chat's core checks, broken cases must still count.
                None => ("pass rate", Difference::in_pass_rate(after, before, seed)),
            };
            if let Some(fall) = difference.filter(|it| it.is_beyond_chance && it.by < 0.0) {
                let fall = score(Some(-fall.by));
                change.regressions.push(format!(
                    "a regression in {suite}: {what} fell by {fall}, which is beyond chance"
                ));
            }
        }
        Ok(change)
    }
}

/// From the rows, since the document's own list is capped.
fn violations(rows: &Rows) -> Result<Vec<(String, ViolationKind)>> {
    let mut found = Vec::new();
    for row in rows.iter().take_while(|_| !rows.violations().is_empty()) {
        let row = row?;
        found.extend(row.violations.iter().map(|it| (row.id.clone(), it.kind)));
    }
    found.dedup();
    Ok(found)
}
