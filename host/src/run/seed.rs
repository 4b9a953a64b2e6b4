//! Which seed a run gets.

use std::str::FromStr;

use anyhow::{Result, ensure};
use host_core::base::Seed;

use super::RunSpec;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub enum SeedChoice {
    #[default]
    Unset,
    Random,
    Given(Seed),
}

impl FromStr for SeedChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "random" => Ok(Self::Random),
            number => number.parse().map(Self::Given),
        }
    }
}

impl RunSpec {
    /// `saved` is the seed of a run being replayed or resumed.
    pub(super) fn choose_seed(&self, saved: Option<Seed>, baseline: Option<Seed>) -> Result<Seed> {
        // Rivals must not be able to prepare for the seed, nor a guest for its variants.
        let guests = self.entries.iter().filter(|it| it.subject.is_guest());
        let mut guests = guests.map(|guest| guest.subject.identity());
        let has_rivals = (guests.next()).is_some_and(|first| guests.any(|other| other != first));
        let has_variants = self.cases.has_variants();
        // Where cases follow the seed, only the baseline's seed gives the baseline's cases.
        let baseline = baseline.filter(|_| !has_rivals || self.cases.follows_seed());
        let known = match self.seed {
            SeedChoice::Given(seed) => Some(seed),
            SeedChoice::Random => saved,
            SeedChoice::Unset => {
                (saved.or(baseline)).or((!has_rivals && !has_variants).then(Seed::default))
            }
        };
        ensure!(
            self.shard.is_none() || known.is_some(),
            "shards merge only if they share a seed, and this run would pick a fresh one; give each shard the same --seed N"
        );
        Ok(known.unwrap_or_else(Seed::fresh))
    }
}
