//! Scores, as pure functions of rows. Merging and comparing therefore need no corpus.

mod figures;
pub mod flag_all;
mod graded;
pub mod interval;
pub mod ranking;
mod resample;
pub mod rows;
pub mod shortcuts;
pub mod suites;
pub mod threats;
pub mod unknown;
pub mod variants;

use std::collections::BTreeMap;

pub use figures::{Interval, Memorisation, Metrics, Slice};
pub use graded::{Graded, GradedCase, Headline, unpaired};

use host_core::{
    base::Seed,
    domain::{Input, Threat},
};

use crate::rows::{Mark, Shortcuts};

/// Any choice of a suite's marks: all, a resample, or one kind of variant.
pub type Sample<'s, 'm> = &'s mut dyn Iterator<Item = &'m Mark>;

/// How one suite is scored.
pub trait Scorer: Sync {
    fn metrics(&self, marks: &[Mark]) -> Metrics;

    /// The one of those metrics that `--threshold` gates, alone.
    fn headline(&self, marks: Sample) -> Option<f64>;

    fn interval(&self, marks: &[&Mark], seed: Seed) -> Option<Interval> {
        interval::by_bootstrap(marks, seed, |sample| self.headline(sample))
    }

    /// Crude measures of a case, which its row keeps so that they can be scored beside the handler.
    fn shortcuts(&self, input: &Input) -> Option<Shortcuts> {
        shortcuts::measure(input)
    }

    /// The kinds of harmless case that have a false positive rate of their own.
    fn harmless_classes(&self) -> &'static [fn(&Mark) -> bool] {
        &[]
    }

    /// What a case adds to its category's score, which is a mean.
    fn worth(&self, mark: &Mark) -> f64 {
        mark.passed().into()
    }

    /// The headline's interval, and the score of each category.
    fn breakdown(&self, marks: &[Mark], seed: Seed) -> (Option<Interval>, Vec<Slice>) {
        let slice = |(_, name, own): Category| Slice::of_mean(name, &own, |mark| self.worth(mark));
        let interval = self.interval(&Vec::from_iter(marks), seed);
        (interval, categories(marks).map(slice).collect())
    }
}

/// Its threat, its name and its cases.
pub type Category<'a> = (Option<Threat>, &'a str, Vec<&'a Mark>);

/// Our threats in their order, and then the others by name.
pub fn categories(marks: &[Mark]) -> impl Iterator<Item = Category<'_>> {
    let mut categories = BTreeMap::<_, Vec<&Mark>>::new();
    for mark in marks {
        let threat = mark.classified().and_then(|case| case.threat);
        let key = (threat.is_none(), threat, &*mark.category);
        categories.entry(key).or_default().push(mark);
    }
    (categories.into_iter()).map(|((_, threat, name), own)| (threat, name, own))
}

/// A weighted mean, which is undefined until something is added.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    pub fn add(&mut self, value: impl Into<f64>) {
        self.add_weighted(value.into(), 1.0);
    }

    pub fn add_weighted(&mut self, value: f64, weight: f64) {
        self.sum += value * weight;
        self.weight += weight;
    }

    pub fn get(self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }
}

pub fn mean<T: Into<f64>>(values: impl IntoIterator<Item = T>) -> Option<f64> {
    let mut mean = Mean::default();
    values.into_iter().for_each(|value| mean.add(value));
    mean.get()
}
