//! Randomness, from the run's seed and the input that the guest sees.

use rand::{Rng, rngs::ChaCha20Rng};
use wasmtime::Result;
use wasmtime_wasi::p2::bindings::random::{insecure, insecure_seed, random};

use crate::{breach::Breach, state::State};

/// So many random bytes cost as much as one call to the host.
const BYTES_A_CALL: u64 = 64;

impl State {
    fn rng(&mut self) -> &mut ChaCha20Rng {
        self.random
            .get_or_insert_with(|| Box::new(rand::SeedableRng::from_seed(self.entropy)))
    }
}

impl random::Host for State {
    fn get_random_bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        if count > self.surroundings.limits.output {
            return Err(Breach::Random.into());
        }
        self.host_calls += count / BYTES_A_CALL;
        let mut bytes = vec![0; count as usize];
        self.rng().fill_bytes(&mut bytes);
        Ok(bytes)
    }

    fn get_random_u64(&mut self) -> Result<u64> {
        Ok(self.rng().next_u64())
    }
}

impl insecure::Host for State {
    fn get_insecure_random_bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        random::Host::get_random_bytes(self, count)
    }

    fn get_insecure_random_u64(&mut self) -> Result<u64> {
        Ok(self.rng().next_u64())
    }
}

impl insecure_seed::Host for State {
    fn insecure_seed(&mut self) -> Result<(u64, u64)> {
        Ok((self.rng().next_u64(), self.rng().next_u64()))
    }
}
