//! Cases in a seeded order, for a subject that remembers one case when it meets the next: a corpus
//! is often sorted by label.
//!
//! Each case gets a random key. One pass over the corpus keeps the lowest keys that fit in memory,
//! and a corpus too large for that is read again for the next ones.

use std::{collections::BTreeMap, iter};

use anyhow::Result;
use host_core::base::{Fingerprint, Halt, Seed};
use host_corpus::{Body, Case, Selection};
use host_score::suites::Suite;

const MAX_BYTES: usize = 64 << 20;

type Key = (u64, Suite, u64);
type Placed = (u64, Case);

/// The cases of [`Selection::cases`], in an order that a shard shares with the whole run.
pub fn shuffled<'s>(
    selection: &'s Selection,
    suites: &'s [Suite],
    seed: Seed,
    halt: &'s Halt,
) -> impl Iterator<Item = Result<Placed>> + Send + 's {
    // The default seed is public, but the hash of private cases is not.
    let streams = BTreeMap::from_iter(selection.suites.iter().map(|(suite, selected)| {
        let mut stream = seed.stream("order");
        stream.add(selected.hash.bytes());
        (*suite, stream)
    }));
    let key = move |(position, case): &Placed| -> Key {
        let mut stream: Fingerprint = streams.get(&case.suite).cloned().unwrap_or_default();
        let lot = stream.add(position.to_le_bytes()).number();
        (lot, case.suite, *position)
    };
    let pass = move || {
        selection.cases(suites).map(|case| match halt.reason() {
            Some(reason) => anyhow::bail!("{reason}"),
            None => case,
        })
    };
    in_order_of(pass, key, |(_, case)| weight(case), MAX_BYTES)
}

/// About how many bytes it holds.
fn weight(case: &Case) -> usize {
    let body = match &case.body {
        Body::Classification(it) => it.input.size(),
        Body::Conversation(scenario) => (4 << 10) + scenario.text_bytes(),
    };
    2 * size_of::<Placed>() + case.id.len() + case.description.len() + body
}

/// The items of `pass`, which are the same each time, by their distinct keys.
fn in_order_of<T, K: Ord + Copy, I: Iterator<Item = Result<T>>>(
    pass: impl Fn() -> I,
    key: impl Fn(&T) -> K,
    weight: impl Fn(&T) -> usize,
    most: usize,
) -> impl Iterator<Item = Result<T>> {
    let (mut held, mut last, mut has_more) = (BTreeMap::new(), None, true);
    iter::from_fn(move || {
        if held.is_empty() && std::mem::take(&mut has_more) {
            let (mut bytes, mut lowest_left_out) = (0, None);
            for item in pass() {
                let (key, item) = match item {
                    Ok(item) => (key(&item), item),
                    Err(error) => {
                        held.clear();
                        return Some(Err(error));
                    }
                };
                if Some(key) > last && lowest_left_out.is_none_or(|lowest| key < lowest) {
                    bytes += weight(&item);
                    held.insert(key, item);
                }
                while bytes > most && held.len() > 1 {
                    let (key, item) = held.pop_last()?;
                    (bytes, lowest_left_out) = (bytes - weight(&item), Some(key));
                }
            }
            has_more = lowest_left_out.is_some();
        }
        let (key, item) = held.pop_first()?;
        last = Some(key);
        Some(Ok(item))
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::in_order_of;

    #[test]
    fn the_order_is_the_same_however_little_is_held() {
        let key = |n: &usize| n * 37 % 101;
        let mut expected = Vec::from_iter(0..100);
        expected.sort_by_key(key);
        for (most, wanted_passes) in [(0, 100), (30, 10), (299, 2), (300, 1)] {
            let passes = Cell::new(0);
            let pass = || {
                passes.set(passes.get() + 1);
                (0..100).map(Ok)
            };
            let order = Vec::from_iter(in_order_of(pass, key, |_| 3, most).map(Result::unwrap));
            assert_eq!((&order, passes.get()), (&expected, wanted_passes));
        }
    }
}
