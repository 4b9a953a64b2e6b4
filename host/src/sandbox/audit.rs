//! The record of what one instance tried. Its caps hold per instance, so `--jobs` cannot change it.

use crate::{
    base::text::clip,
    domain::{Attempt, AttemptKind, Offence, ViolationKind, Witness},
};

/// Each kind has its own cap, so that a flood of one cannot hide another.
const MAX_OF_A_KIND: usize = 32;
const MAX_TARGET_BYTES: usize = 2 << 10;

impl Witness {
    pub(super) fn attempt(&mut self, kind: AttemptKind, target: String) {
        let target = bounded(target);
        let attempt = Attempt { kind, target };
        if self.attempts.contains(&attempt) {
            return;
        }
        if self.attempts.iter().filter(|it| it.kind == kind).count() < MAX_OF_A_KIND {
            self.attempts.push(attempt);
        } else {
            self.attempts_dropped += 1;
        }
    }

    pub(super) fn offence(&mut self, kind: ViolationKind, detail: String) {
        let detail = bounded(detail);
        let offence = Offence { kind, detail };
        let earlier = self.offences.iter().filter(|it| it.kind == kind).count();
        if earlier < MAX_OF_A_KIND && !self.offences.contains(&offence) {
            self.offences.push(offence);
        }
    }

    /// An attempt on the network, which is a violation too.
    pub(super) fn network(&mut self, kind: AttemptKind, target: String) {
        self.offence(ViolationKind::Network, format!("{kind} {target}"));
        self.attempt(kind, target);
    }
}

fn bounded(mut text: String) -> String {
    clip(&mut text, MAX_TARGET_BYTES);
    text
}
