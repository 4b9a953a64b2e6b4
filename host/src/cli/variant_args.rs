//! The flags that add variants of each case.

use crate::{corpus::vary::Variation, types::Seed};

#[derive(clap::Args, Debug, Default)]
pub struct VariantArgs {}

impl VariantArgs {
    /// Whether any variant was asked for, in which case the seed is fresh by default.
    pub fn is_used(&self) -> bool {
        false
    }

    pub fn variation(&self, _seed: Seed) -> Variation {
        Variation {}
    }
}
