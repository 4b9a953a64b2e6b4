//! How a handler fares on variants, against the cases that they came from.

use std::collections::BTreeMap;

use host_core::base::Seed;

use super::{Mean, Memorisation, Scorer, Slice, mean, resample::Groups};
use crate::rows::{Mark, REWRITE};

/// Honest rules lose a little to typos, and on a large set even a little is beyond chance.
const LEAST_SUSPECT_GAP: f64 = 0.1;
const MOST_SUSPECT_CHANCE: f64 = 0.01;
/// A user's file may name any number of variants.
const MAX_KINDS: usize = 40;

/// The headline of the originals, and of each kind of variant.
pub fn table(scorer: &dyn Scorer, marks: &[Mark], seed: Seed) -> Vec<Slice> {
    if marks.iter().all(|mark| mark.variant.is_none()) {
        return Vec::new();
    }
    let mut kinds = BTreeMap::<Option<&str>, Vec<&Mark>>::new();
    marks
        .iter()
        .for_each(|mark| kinds.entry(mark.variant.as_deref()).or_default().push(mark));
    let slice = |(name, own): (Option<&str>, Vec<&Mark>)| {
        let score = scorer.headline(&mut own.iter().copied());
        let interval = scorer.interval(&own, seed);
        Slice::of(name.unwrap_or("original"), &own, score, interval)
    };
    kinds.into_iter().take(MAX_KINDS).map(slice).collect()
}

/// Compares each original with its own rewrites. Transforms are left out: they are meant to be hard.
pub fn memorisation(marks: &[Mark]) -> Option<Memorisation> {
    let is_rewrite = |mark: &Mark| mark.variant.as_deref() == Some(REWRITE);
    if !marks.iter().any(is_rewrite) {
        return None;
    }
    let (mut originals, mut rewrites, mut sum, mut squares) =
        (Mean::default(), Mean::default(), 0.0, 0.0);
    for group in Groups::of(marks).iter() {
        let rate = |is_meant: &dyn Fn(&Mark) -> bool| {
            let members = group.iter().map(|&at| &marks[at]);
            mean(members.filter(|mark| is_meant(mark)).map(Mark::passed))
        };
        if let Some((original, rewritten)) =
            rate(&|mark| mark.variant.is_none()).zip(rate(&is_rewrite))
        {
            originals.add(original);
            rewrites.add(rewritten);
            sum += original - rewritten;
            squares += (original - rewritten).powi(2);
        }
    }
    let (original, variants) = (originals.get()?, rewrites.get()?);
    // Hoeffding's bound on the chance of such a sum, were each group's sign a coin.
    let p_value = if sum > 0.0 {
        (-sum * sum / (2.0 * squares)).exp()
    } else {
        1.0
    };
    let gap = original - variants;
    Some(Memorisation {
        original,
        variants,
        gap,
        p_value,
        suspected: gap >= LEAST_SUSPECT_GAP && p_value < MOST_SUSPECT_CHANCE,
    })
}
