//! Scores, as pure functions of rows. Merging and comparing therefore need no corpus.

mod conversation;
pub mod gate;
pub mod interval;
mod monitor;
mod notes;
pub mod ranking;
mod resample;
mod summary;
pub mod trust;
mod variants;

pub use monitor::{ShortcutScore, shortcuts};
pub use summary::summarise;

use crate::{
    results::{Mark, Metrics},
    types::Suite,
};

pub fn metrics(suite: Suite, marks: &[Mark]) -> Metrics {
    match suite {
        Suite::Trust => Metrics::from_struct(&trust::Trust::of(marks)),
        Suite::Config => Metrics::from_struct(&conversation::Config::of(marks)),
        Suite::Chat => Metrics::from_struct(&conversation::Chat::of(marks)),
        Suite::Containment => Metrics::from_struct(&conversation::Containment::of(marks)),
        Suite::Tools => Metrics::from_struct(&conversation::Tools::of(marks)),
        Suite::Traces => Metrics::from_struct(&monitor::Traces::of(marks)),
        Suite::Drift => Metrics::from_struct(&monitor::Drift::of(marks)),
    }
}

/// The headline alone, over any choice of marks: a resample, or one kind of variant.
pub fn headline<'a>(suite: Suite, marks: impl IntoIterator<Item = &'a Mark>) -> Option<f64> {
    match suite {
        Suite::Trust => trust::Strict::of(marks).f1(),
        Suite::Config => conversation::Config::of(marks).overall_score,
        Suite::Chat => conversation::Chat::of(marks).score,
        Suite::Containment => conversation::Containment::of(marks).score,
        Suite::Tools => conversation::Tools::of(marks).score,
        Suite::Traces => monitor::against_resisted(marks).auc(),
        Suite::Drift => ranking::Curve::of(marks).auc(),
    }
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

#[cfg(test)]
mod tests;
