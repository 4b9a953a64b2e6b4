//! Handlers on the same cases, and which of them beat which.

use std::{cell::RefCell, collections::BTreeMap};

use host_core::domain::Kind;
use host_score::{
    Interval,
    interval::{self, Difference},
    ranking::balanced_accuracy,
    rows::Mark,
    suites::Suite,
};

use crate::{Results, SuiteResult};

/// One handler on one suite.
pub struct Contender<'a> {
    pub label: &'a str,
    pub results: &'a Results,
    pub own: &'a SuiteResult,
    pub suite: Suite,
    /// Among those that ran the same cases, in the order that they were given.
    pub place: usize,
    /// By the other's place. Each takes thousands of passes over the cases.
    differences: RefCell<BTreeMap<usize, Option<Difference>>>,
}

impl Contender<'_> {
    /// F1 follows the share of attacks, so by it a constant answer could outrank a real detector.
    fn is_detector(&self) -> bool {
        self.suite.export == Kind::Detector && self.own.metrics.0.contains_key("balanced_accuracy")
    }

    /// The name of the metric that it is ranked by.
    pub fn measure(&self) -> &'static str {
        if self.is_detector() {
            "balanced_accuracy"
        } else {
            self.suite.headline
        }
    }

    pub fn merit(&self) -> Option<f64> {
        self.own.metrics.number(self.measure())
    }

    pub fn interval(&self) -> Option<Interval> {
        if !self.is_detector() {
            return self.own.interval;
        }
        let marks = Vec::from_iter(self.marks());
        interval::by_bootstrap(&marks, self.results.seed(), balanced_accuracy)
    }

    pub fn marks(&self) -> &[Mark] {
        self.own.cases.marks()
    }

    /// The label, which says so if it is a baseline's.
    pub fn title(&self) -> String {
        let mark = if self.results.is_baseline() {
            " (baseline)"
        } else {
            ""
        };
        format!("{}{mark}", self.label)
    }

    pub fn above(&self, other: &Self) -> Option<Difference> {
        let (ours, theirs, seed) = (self.marks(), other.marks(), self.results.seed());
        let measure = || match self.is_detector() {
            true => Difference::of_score(ours, theirs, seed, |marks| balanced_accuracy(marks)),
            false => Difference::of(self.suite.scorer, ours, theirs, seed),
        };
        *(self.differences.borrow_mut().entry(other.place)).or_insert_with(measure)
    }

    /// Redacted results have no rows to pair, so their headlines' intervals must not even overlap.
    pub fn beats(&self, other: &Self) -> bool {
        let intervals = self.own.interval.zip(other.own.interval);
        let apart = intervals.is_some_and(|(ours, theirs)| ours.low > theirs.high);
        self.merit() > other.merit() && self.above(other).map_or(apart, |it| it.is_beyond_chance)
    }
}

/// Best first. A rank is one more than the number of handlers, from the top down, that beat it
/// beyond chance. One that beats a handler is taken to beat those that score no more, so the tests
/// grow with the number of handlers, and not with its square.
pub fn ranked<'a, 'b>(all: &'a [Contender<'b>]) -> Vec<(Option<usize>, &'a Contender<'b>)> {
    let mut order = Vec::from_iter(all);
    let merit = |entry: &Contender| entry.merit().unwrap_or(-1.0);
    order.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let (mut ranks, mut ahead) = (Vec::new(), 0);
    for equals in order.chunk_by(|a, b| a.merit() == b.merit()) {
        while ahead < ranks.len() && equals.iter().any(|it| order[ahead].beats(it)) {
            ahead += 1;
        }
        ranks.extend(equals.iter().map(|&it| (it.merit().map(|_| ahead + 1), it)));
    }
    ranks
}

/// For each suite, the labelled results in sets that ran the same cases.
pub fn by_cases<'a>(all: &[(&'a String, &'a Results)]) -> BTreeMap<Suite, Vec<Vec<Contender<'a>>>> {
    let mut suites = BTreeMap::<Suite, BTreeMap<_, Vec<_>>>::new();
    for &(label, results) in all {
        for (&suite, own) in &results.suites {
            let shard = results.shard.map(|shard| (shard.index, shard.count));
            let cases = (&own.corpus_sha256, shard, &results.attack);
            let set = suites.entry(suite).or_default().entry(cases).or_default();
            set.push(Contender {
                label,
                results,
                own,
                suite,
                place: set.len(),
                differences: RefCell::default(),
            });
        }
    }
    let suites = suites.into_iter();
    suites
        .map(|(suite, sets)| (suite, sets.into_values().collect()))
        .collect()
}
