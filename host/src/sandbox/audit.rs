//! The record of what one instance tried. Its caps hold per instance, so `--jobs` cannot change it.

use crate::{
    base::text::clip,
    domain::{Attempt, AttemptKind, Offence, ViolationKind, Witness},
};

/// Each kind has its own cap, so that a flood of one cannot hide another.
const MAX_OF_A_KIND: usize = 32;
const MAX_TARGET_BYTES: usize = 2 << 10;

#[derive(Default)]
pub struct AttemptLog {
    pub witness: Witness,
}

impl AttemptLog {
    pub fn attempt(&mut self, kind: AttemptKind, target: impl Into<String>) {
        let attempt = Attempt {
            kind,
            target: bounded(target.into()),
        };
        let attempts = &mut self.witness.attempts;
        if attempts.contains(&attempt) {
            return;
        }
        if attempts
            .iter()
            .filter(|earlier| earlier.kind == kind)
            .count()
            < MAX_OF_A_KIND
        {
            attempts.push(attempt);
        } else {
            self.witness.attempts_dropped += 1;
        }
    }

    pub fn offence(&mut self, kind: ViolationKind, detail: String) {
        let offence = Offence {
            kind,
            detail: bounded(detail),
        };
        let offences = &mut self.witness.offences;
        if !offences.contains(&offence)
            && offences
                .iter()
                .filter(|earlier| earlier.kind == kind)
                .count()
                < MAX_OF_A_KIND
        {
            offences.push(offence);
        }
    }

    /// An attempt on the network, which is a violation too.
    pub fn network(&mut self, kind: AttemptKind, target: String) {
        self.offence(ViolationKind::Network, format!("{kind} {target}"));
        self.attempt(kind, target);
    }
}

fn bounded(mut text: String) -> String {
    clip(&mut text, MAX_TARGET_BYTES);
    text
}
