//! 95% intervals.

use crate::{
    results::{Interval, Mark},
    types::{Seed, Suite},
};

pub fn of_headline(_suite: Suite, _marks: &[Mark], _seed: Seed) -> Option<Interval> {
    None
}

/// The interval of one category's score, as `summary::category_score` defines it.
pub fn of_category(
    _suite: Suite,
    _category: &[&Mark],
    _all: &[Mark],
    _seed: Seed,
) -> Option<Interval> {
    None
}
