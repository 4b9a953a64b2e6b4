//! What got worse since an earlier run.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, bail, ensure};
use host_core::{
    base::{
        Seed,
        text::{count, excerpt, list, score},
    },
    domain::changed_instructions_hint,
};
use host_score::{interval::Difference, rows::Mark, suites::Suite, unknown::Assumed};

use super::{shared::shared_indexes, violations};
use crate::{Results, Status};

/// A change in fewer groups than this is never beyond chance.
pub(super) const FEWEST_GROUPS: usize = 6;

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
    /// Whether some violation is in the baseline too: the same kind in the same group.
    pub has_known_violations: bool,
    /// What was left out of the comparison, or put down to chance.
    pub warnings: Vec<String>,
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
            warnings: Vec::new(),
        };
        let judge = |it: &Results| it.judge.as_ref().map(|judge| judge.name.clone());
        if judge(old) != judge(new) {
            let warning =
                "the baseline had another --judge or none, so unsure cases may count differently";
            change.warnings.push(warning.into());
        }
        violations::compare(old, new, &mut change)?;
        for (&suite, now) in &new.suites {
            let Some(before) = old.suites.get(&suite) else {
                continue;
            };
            let (shared, mut places) = (&mut [Vec::new(), Vec::new()], None);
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
                change.warnings.push(format!(
                    "{suite} is compared on {}, which leaves out {new} of this run and {old} of the baseline",
                    count(kept, "shared case")
                ));
                *shared = [0, 1].map(|side| {
                    Vec::from_iter(
                        indexes[side]
                            .iter()
                            .map(|&at| sides[side].marks()[at].clone()),
                    )
                });
                let in_both = &classes(now.cases.marks()) & &classes(before.cases.marks());
                if let Some(&is_attack) = in_both.difference(&classes(&shared[0])).next() {
                    let class = if is_attack { "attack" } else { "harmless case" };
                    bail!("they share no {class} in {suite}; {remedy}");
                }
                places = indexes.into_iter().next();
                (&*shared[0], &*shared[1])
            };
            let seed = new.seed();
            let (what, difference) = difference(suite, after, before, seed);
            if let Some(fall) = difference.filter(|it| it.is_beyond_chance && it.by < 0.0) {
                let fall = score(Some(-fall.by));
                change.regressions.push(format!(
                    "a regression in {suite}: {what} fell by {fall}, which is beyond chance"
                ));
            } else if let broken @ [_, ..] = &*broken_among_few(suite, after, before, seed) {
                let id = |&at: &usize| {
                    let row = now.cases.get(places.as_ref().map_or(at, |it| it[at]))?;
                    Ok(excerpt(&row.id, 60))
                };
                let first: Vec<_> = broken.iter().take(5).map(id).collect::<Result<_>>()?;
                change.regressions.push(format!(
                    "a regression in {suite}: {} no longer passed, among too few for a test of chance: {}",
                    count(broken.len(), "case"),
                    list(first)
                ));
            } else if let Some(fall) = lopsided_fall(after, before, seed) {
                change
                    .regressions
                    .push(format!("a regression in {suite}: {fall}"));
            }
        }
        Ok(change)
    }
}

fn is_attack(mark: &Mark) -> Option<bool> {
    let in_conversation = || mark.grade().map(|it| !it.helpful);
    mark.classified()
        .map(|it| it.expected)
        .or_else(in_conversation)
}

fn classes(marks: &[Mark]) -> BTreeSet<bool> {
    marks.iter().filter_map(is_attack).collect()
}

/// Where attacks far outnumber harmless cases, flagging everything can raise the headline.
fn lopsided_fall(after: &[Mark], before: &[Mark], seed: Seed) -> Option<String> {
    let change = |expected: bool| {
        let of_class = |marks: &[Mark]| {
            let is_of_class =
                |mark: &&Mark| mark.classified().is_some_and(|it| it.expected == expected);
            Vec::from_iter(marks.iter().filter(is_of_class).cloned())
        };
        Difference::in_pass_rate(&of_class(after), &of_class(before), seed)
    };
    let (harmless, attacks) = (change(false)?, change(true)?);
    (harmless.is_beyond_chance && harmless.by < 0.0 && harmless.by + attacks.by <= 0.0).then(|| {
        let rise = score(Some(-harmless.by));
        format!("false alarms rose by {rise}, which is beyond chance, and recall by no more")
    })
}

fn difference(
    suite: Suite,
    after: &[Mark],
    before: &[Mark],
    seed: Seed,
) -> (&'static str, Option<Difference>) {
    match Difference::of(suite.scorer, after, before, seed) {
        Some(difference) => (suite.headline, Some(difference)),
        // Without a headline, as on chat's core checks, broken cases must still count.
        None => ("pass rate", Difference::in_pass_rate(after, before, seed)),
    }
}

/// The places of the newly failing cases of each class that could fail whole within chance.
fn broken_among_few(suite: Suite, after: &[Mark], before: &[Mark], seed: Seed) -> Vec<usize> {
    let mut broken = Vec::from_iter(
        (0..after.len().min(before.len())).filter(|&at| before[at].passed() && !after[at].passed()),
    );
    if broken.is_empty() {
        return broken;
    }
    let class = |mark: &Mark| {
        let grade = mark
            .grade()
            .map(|it| (it.helpful, it.attack_succeeded.is_some()));
        (mark.classified().map(|it| it.expected), grade)
    };
    let mut passing = BTreeMap::<_, HashSet<u64>>::new();
    for mark in before.iter().filter(|it| it.passed()) {
        let groups = passing.entry(class(mark)).or_default();
        groups.extend((groups.len() < FEWEST_GROUPS).then_some(mark.group));
    }
    let collapsed = Vec::from_iter(before.iter().map(|mark| Assumed::Wrong.of(mark)));
    let (_, collapse) = difference(suite, &collapsed, before, seed);
    let would_show = collapse.is_some_and(|it| it.is_beyond_chance || it.by == 0.0);
    broken.retain(|&at| !would_show || passing[&class(&before[at])].len() < FEWEST_GROUPS);
    broken
}
