//! The flags that add variants of each case.

use std::path::PathBuf;

use anyhow::Result;

use super::selection_args::{named, take_guests};
use crate::{
    corpus::vary::{Transform, Variation},
    types::Seed,
};

#[derive(clap::Args, Debug, Default)]
pub struct VariantArgs {
    /// Add N rewrites of each message, and check for memorisation
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = clap::value_parser!(u32).range(0..=1000))]
    variants: u32,
    /// Add each message in base64, hex, percent, rot13, reverse, leet, homoglyph, fullwidth, zero-width, spaced
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    transform: Vec<String>,
}

impl VariantArgs {
    pub fn take_guests(&mut self) -> Vec<PathBuf> {
        take_guests(&mut self.transform)
    }

    /// Whether any variant was asked for, in which case the seed is fresh by default.
    pub fn is_used(&self) -> bool {
        self.variants > 0 || !self.transform.is_empty()
    }

    pub fn variation(&self, seed: Seed) -> Result<Variation> {
        Ok(Variation {
            rewrites: self.variants,
            transforms: named(
                &self.transform,
                "transform",
                Transform::ALL,
                Transform::name,
            )?,
            seed,
        })
    }
}
