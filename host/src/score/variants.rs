//! How a handler fares on variants, against the cases that they came from.

use crate::{
    results::{Mark, Memorisation, Slice},
    types::{Seed, Suite},
};

pub fn table(_suite: Suite, _marks: &[Mark], _seed: Seed) -> Vec<Slice> {
    Vec::new()
}

pub fn memorisation(_marks: &[Mark]) -> Option<Memorisation> {
    None
}
