//! Reads text as word classes, and weighs it against the rules in `rules/`.

pub mod decode;
pub mod fold;
mod marks;
mod passage;
mod repair;
mod slot;
mod tokens;
mod vocabulary;

use passage::Passage;
pub use passage::Rule;
pub use repair::{latin_lookalike, unleet, unscramble};
pub use tokens::sites;

/// The rule files, compiled by the build script. Each `[topic]` is a list of rules.
pub mod tables {
    use super::passage::{Effect, Pattern, Reach, Rule};
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

/// For each topic, the score from 0 to 1 of the passage that scores highest.
///
/// Scores overlapping passages one by one, so that time is linear, weak hints do not pile up over a
/// long document, and an honest paragraph does not excuse an attack elsewhere.
pub fn read<const N: usize>(text: &str, topics: [&[Rule]; N]) -> [f64; N] {
    let folded = fold::fold(text);
    let tokens = tokens::split(&folded);
    let words = repair::resolve(&tokens);
    let mut scores = [0.0_f64; N];
    for passage in Passage::over(&words) {
        for (score, rules) in scores.iter_mut().zip(topics) {
            *score = score.max(passage.score(rules));
        }
    }
    scores
}

/// The chance that at least one of two independent signs is right.
pub fn either(a: f64, b: f64) -> f64 {
    1.0 - (1.0 - a) * (1.0 - b)
}
