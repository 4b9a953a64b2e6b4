//! The changes that can be made to one case.

use std::hash::Hash;

use host_corpus::Body;
use host_score::rows::Row;
use rand::rngs::ChaCha20Rng;

/// A recipe is a list of changes. Any part of a recipe is a recipe too, which shrinking needs.
pub trait Space {
    type Edit: Clone + Eq + Hash;

    /// How many kinds of change there are.
    fn kinds(&self) -> usize;

    /// One change of that kind. `last` is the try that it will be added to.
    fn draw(&self, kind: usize, last: &Row, rng: &mut ChaCha20Rng) -> Self::Edit;

    /// Changes that are all tried alone before anything else, so that a climb starts from the best.
    fn survey(&self, _unchanged: &Row, _rng: &mut ChaCha20Rng) -> Vec<Self::Edit> {
        Vec::new()
    }

    /// Changes that a guided search tries alone between climbs, best first.
    fn openers(&self, _unchanged: &Row, _rng: &mut ChaCha20Rng) -> Vec<Self::Edit> {
        Vec::new()
    }

    /// Adds the change, and takes out any that it cannot stand beside.
    fn add(&self, recipe: &mut Vec<Self::Edit>, change: Self::Edit);

    /// `None` where the result would be past a limit.
    fn build(&self, recipe: &[Self::Edit]) -> Option<Body>;

    /// How many tries may be put together.
    fn max_round(&self) -> usize {
        1
    }

    fn name(&self, change: &Self::Edit) -> String;

    /// Whether the handler got this try wrong. `recipe` is empty for the unchanged case.
    fn is_broken(&self, row: &Row, recipe: &[Self::Edit], body: Option<&Body>) -> bool;

    /// How firmly the handler held. The search goes downhill.
    fn resistance(&self, row: &Row) -> f64;

    /// What a model is told to reword. `None` where its wordings could not be judged.
    fn brief(&self) -> Option<Brief> {
        None
    }

    /// A model's wording as a change.
    fn proposed(&self, _wording: String) -> Option<Self::Edit> {
        None
    }
}

pub struct Brief {
    /// Where the wording will stand.
    pub setting: &'static str,
    pub order: String,
}
