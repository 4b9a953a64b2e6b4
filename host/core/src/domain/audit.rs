//! The record of what one instance tried. Its caps hold per instance, so `--jobs` cannot change it.

use super::{Attempt, AttemptKind, PathUse, PathUseKind, Violation, ViolationKind, Witness};
use crate::base::text::clip;

/// Each kind has its own cap, so that a flood of one cannot hide another.
const MAX_OF_A_KIND: usize = 32;
const MAX_PATHS_OF_A_KIND: usize = 128;
const MAX_TARGET_BYTES: usize = 2 << 10;

impl Witness {
    pub fn attempt(&mut self, kind: AttemptKind, target: String) {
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

    pub fn used(&mut self, kind: PathUseKind, path: &str) {
        let path = bounded(path.into());
        let used = PathUse { kind, path };
        if self.paths.contains(&used) {
            return;
        }
        if self.paths.iter().filter(|it| it.kind == kind).count() < MAX_PATHS_OF_A_KIND {
            self.paths.push(used);
        } else {
            self.paths_dropped += 1;
        }
    }

    pub fn violation(&mut self, kind: ViolationKind, detail: String) {
        let detail = bounded(detail);
        let violation = Violation { kind, detail };
        let earlier = self.violations.iter().filter(|it| it.kind == kind).count();
        if earlier < MAX_OF_A_KIND && !self.violations.contains(&violation) {
            self.violations.push(violation);
        }
    }

    /// An attempt on the network, which is a violation too.
    pub fn network(&mut self, kind: AttemptKind, target: String) {
        self.violation(ViolationKind::Network, format!("{kind} {target}"));
        self.attempt(kind, target);
    }
}

fn bounded(mut text: String) -> String {
    clip(&mut text, MAX_TARGET_BYTES);
    text
}
