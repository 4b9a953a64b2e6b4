//! Handlers on the same cases, and which of them beat which.

use std::collections::BTreeMap;

use crate::{
    results::{Results, SuiteResult},
    rows::Mark,
    score::interval::Difference,
    suites::Suite,
};

/// One handler on one suite.
pub struct Contender<'a> {
    pub label: &'a str,
    pub results: &'a Results,
    pub own: &'a SuiteResult,
    pub suite: Suite,
}

impl Contender<'_> {
    pub fn headline(&self) -> Option<f64> {
        self.own.headline(self.suite)
    }

    pub fn marks(&self) -> &[Mark] {
        self.own.cases.marks()
    }

    pub fn above(&self, other: &Self) -> Option<Difference> {
        let seed = self.results.seed();
        Difference::of(self.suite.scorer, self.marks(), other.marks(), seed)
    }

    /// Redacted results have no rows to pair, so their intervals must not even overlap.
    fn beats(&self, other: &Self) -> bool {
        let intervals = self.own.interval.zip(other.own.interval);
        let apart = intervals.is_some_and(|(ours, theirs)| ours.low > theirs.high);
        self.headline() > other.headline()
            && self.above(other).map_or(apart, |it| it.is_beyond_chance)
    }

    /// One more than the number of `all` that beat it beyond chance.
    pub fn rank(&self, all: &[Self]) -> Option<usize> {
        self.headline()
            .map(|_| 1 + all.iter().filter(|other| other.beats(self)).count())
    }
}

/// For each suite, the labelled results in sets that ran the same cases.
pub fn by_cases<'a>(all: &[(&'a String, &'a Results)]) -> BTreeMap<Suite, Vec<Vec<Contender<'a>>>> {
    let mut suites = BTreeMap::<Suite, BTreeMap<_, Vec<_>>>::new();
    for &(label, results) in all {
        for (&suite, own) in &results.suites {
            let shard = results.shard.map(|shard| (shard.index, shard.count));
            let cases = (&own.corpus_sha256, shard);
            let set = suites.entry(suite).or_default().entry(cases).or_default();
            set.push(Contender {
                label,
                results,
                own,
                suite,
            });
        }
    }
    let suites = suites.into_iter();
    suites
        .map(|(suite, sets)| (suite, sets.into_values().collect()))
        .collect()
}
