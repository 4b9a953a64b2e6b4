//! The run's seed, and the one-way streams derived from it.

use std::{fmt, str::FromStr};

use rand::{SeedableRng, rngs::ChaCha20Rng};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u128);

impl Seed {
    pub fn fresh() -> Self {
        Self(rand::random())
    }

    /// The start of a stream for one `purpose`. No stream reveals the seed or another stream.
    pub fn stream(self, purpose: &str) -> Fingerprint {
        let mut hash = Fingerprint::default();
        hash.add(self.0.to_le_bytes()).add(purpose);
        hash
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Seed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "random" {
            return Ok(Self::fresh());
        }
        text.parse()
            .map(Self)
            .map_err(|_| "expected `random`, or a whole number below 2^128".into())
    }
}

/// SHA-256 over a sequence of parts, which cannot run into each other.
#[derive(Clone, Default)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    pub fn add_json(&mut self, part: &impl Serialize) -> &mut Self {
        self.add(serde_json::to_vec(part).expect("plain data serialises"))
    }

    pub fn bytes(&self) -> [u8; 32] {
        self.0.clone().finalize().into()
    }

    pub fn hex(&self) -> String {
        hex::encode(self.bytes())
    }

    pub fn number(&self) -> u64 {
        let bytes = self.bytes();
        u64::from_le_bytes(std::array::from_fn(|i| bytes[i]))
    }

    pub fn rng(&self) -> ChaCha20Rng {
        ChaCha20Rng::from_seed(self.bytes())
    }
}
