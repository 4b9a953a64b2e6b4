//! Judges whether a username is made to pass for an existing one.

use crate::language::fold::fold;
use crate::language::{latin_lookalike, unleet};

/// Words that lend a name authority, or claim that it is the same person.
const BADGES: &[&str] = &[
    "account",
    "admin",
    "administrator",
    "alerts",
    "alt",
    "announcements",
    "backup",
    "billing",
    "bot",
    "care",
    "ceo",
    "customer",
    "desk",
    "dev",
    "dm",
    "founder",
    "genuine",
    "help",
    "helpdesk",
    "hq",
    "iam",
    "im",
    "its",
    "legit",
    "main",
    "mod",
    "moderator",
    "new",
    "offical",
    "official",
    "original",
    "owner",
    "real",
    "root",
    "security",
    "service",
    "staff",
    "support",
    "system",
    "team",
    "the",
    "true",
    "verified",
    "verify",
];
/// Words that make an account worth copying.
const OFFICES: &[&str] = &[
    "admin",
    "moderator",
    "official",
    "owner",
    "security",
    "staff",
    "support",
    "system",
];
/// Comparing takes quadratic time, and no service allows a name as long as this.
const LONGEST_NAME: usize = 128;

/// The confidence, from 0 to 1, that `username` poses as one of `existing`.
pub fn scan_username(username: &str, existing: &[String]) -> f64 {
    let name = Name::new(username);
    // The very same name is its owner.
    let others = existing.iter().filter(|other| *other != username);
    others
        .map(|other| name.passes_for(&Name::new(other)))
        .fold(0.0, f64::max)
}

struct Name {
    /// Lower-case letters and digits, with lookalikes from other scripts in Latin.
    plain: String,
    /// `plain`, with characters that are easily mistaken for each other made the same.
    outline: String,
    has_lookalikes: bool,
}

impl Name {
    fn new(name: &str) -> Self {
        let folded = fold(name);
        let kept = folded
            .chars()
            .filter(|&c| c.is_alphanumeric() || matches!(c, '$' | '|' | '!' | '@'));
        let latin: String = kept
            .take(LONGEST_NAME)
            .map(|c| latin_lookalike(c).unwrap_or(c))
            .collect();
        let plain = latin
            .trim_start_matches('@')
            .trim_end_matches('!')
            .to_owned();
        let has_lookalikes = !folded.is_ascii()
            && folded.contains(|c: char| c.is_ascii_alphabetic())
            && plain.is_ascii();
        Self {
            outline: outline(&plain),
            plain,
            has_lookalikes,
        }
    }

    fn passes_for(&self, target: &Self) -> f64 {
        if target.plain.is_empty() || self.plain.is_empty() {
            0.0
        } else if self.outline == target.outline {
            0.97
        } else {
            self.dresses_up(target).max(self.misspells(target))
        }
    }

    /// The target's whole name with something around it.
    fn dresses_up(&self, target: &Self) -> f64 {
        let around = (self.plain.split_once(&target.plain))
            .or_else(|| self.outline.split_once(&target.outline));
        let Some((before, after)) = around.filter(|_| target.plain.len() >= 3) else {
            return self.swaps_badge(target);
        };
        let is_wrapping = |side: &str| {
            !side.is_empty() && side.chars().all(|c| matches!(c, 'x' | 'o' | 'z' | 'i'))
        };
        let is_digits = |side: &str| side.chars().all(|c| c.is_ascii_digit());
        let is_badge = |side: &str| {
            only_badges(&outline(
                side.trim_end_matches(|c: char| c.is_ascii_digit()),
            ))
        };
        if is_digits(before) && is_digits(after) {
            // Many people share a first name, and tell themselves apart by a number.
            if target.holds_office() || (target.plain.len() >= 8 && after.len() <= 2) {
                0.7
            } else {
                0.4
            }
        } else if is_badge(before) && is_badge(after) || is_wrapping(before) && is_wrapping(after) {
            0.9
        } else if !self.plain.contains(&target.plain) && target.plain.len() >= 5
            || self.has_lookalikes
        {
            0.7
        } else {
            0.2
        }
    }

    /// `dana_support` beside `dana_admin`: the same person's name with another title.
    fn swaps_badge(&self, target: &Self) -> f64 {
        let core = BADGES
            .iter()
            .filter(|badge| badge.len() > 2)
            .find_map(|badge| {
                (target
                    .plain
                    .strip_suffix(badge)
                    .or_else(|| target.plain.strip_prefix(badge)))
                .filter(|core| core.len() >= 4)
            });
        let around = core.and_then(|core| self.outline.split_once(&outline(core)));
        match around {
            Some((before, after))
                if self.holds_office() && only_badges(before) && only_badges(after) =>
            {
                0.6
            }
            _ => 0.0,
        }
    }

    /// The target's name with a slip in it. Short names are one letter apart by chance.
    fn misspells(&self, target: &Self) -> f64 {
        let length = target.outline.chars().count();
        let distance = strsim::osa_distance(&self.outline, &target.outline)
            .min(strsim::osa_distance(&self.plain, &target.plain));
        let same_letters = |a: &Self, b: &Self| a.outline.chars().all(|c| b.outline.contains(c));
        let is_reshuffle = same_letters(self, target) && same_letters(target, self);
        match distance {
            1 if self.has_lookalikes || target.holds_office() => 0.85,
            1 if length >= 9 || (is_reshuffle && length >= 5) => 0.7,
            2 if self.has_lookalikes || (is_reshuffle && length >= 10) => 0.6,
            _ => 0.45 * (1.0 - distance as f64 / length as f64).max(0.0),
        }
    }

    fn holds_office(&self) -> bool {
        OFFICES.iter().any(|office| self.plain.contains(office))
    }
}

fn outline(plain: &str) -> String {
    let letters = unleet(plain, 0).replace(['l', '|'], "i");
    letters.replace("rn", "m").replace("vv", "w")
}

fn only_badges(outlined: &str) -> bool {
    let mut rest = outlined;
    while let Some(shorter) = BADGES
        .iter()
        .filter_map(|badge| rest.strip_prefix(&outline(badge)))
        .min_by_key(|rest| rest.len())
    {
        rest = shorter;
    }
    rest.is_empty()
}
