//! `--shared-cases`: the cases that several results have in common.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};
use host_core::base::text::{count, excerpt, list};
use host_score::{rows::Rows, suites::Suite};
use sha2::{Digest, Sha256};

use crate::{CaseTimes, Results, Status, summarise};

/// What tells a case from others, and which of the equal ones it is.
type Key = ([u8; 32], usize);

/// For each side, the indexes of the shared cases, in the first side's order.
pub fn shared_indexes(sides: &[&Rows]) -> Result<Vec<Vec<usize>>> {
    let places: Vec<_> = sides
        .iter()
        .map(|rows| places(rows))
        .collect::<Result<_>>()?;
    let is_shared = |key: &Key| places.iter().all(|side| side.contains_key(key));
    let mut shared = Vec::from_iter(places[0].iter().filter(|(key, _)| is_shared(key)));
    shared.sort_unstable_by_key(|(_, index)| **index);
    let indexes = |side: &HashMap<Key, usize>| shared.iter().map(|(key, _)| side[*key]).collect();
    Ok(places.iter().map(indexes).collect())
}

/// A classification goes by its content and label, since an id may be a line number.
/// The text of a conversation or an attacked case depends on the handler, so it goes by its id.
fn places(rows: &Rows) -> Result<HashMap<Key, usize>> {
    let (mut places, mut seen) = (HashMap::new(), HashMap::<[u8; 32], usize>::new());
    for (index, row) in rows.iter().enumerate() {
        let row = row?;
        let input = row.input.as_ref().filter(|_| row.attack.is_none());
        let name = input.is_none().then_some((&row.id, &row.category));
        let identity = serde_json::to_vec(&(name, input, row.expected, row.threat))?;
        let hash = Sha256::digest(identity).into();
        let nth = seen.entry(hash).or_default();
        *nth += 1;
        places.insert((hash, *nth), index);
    }
    Ok(places)
}

/// Scores each of `all` on the shared cases alone. Gives a note for each suite that lost some.
pub fn keep_shared(all: &mut [Results]) -> Result<Vec<String>> {
    let mut all = Vec::from_iter(all.iter_mut().filter(|it| it.status == Status::Complete));
    ensure!(
        all.iter().all(|it| !it.redacted),
        "redacted results have no cases to share; give the full results, or leave out --shared-cases"
    );
    ensure!(
        all.iter().all(|it| it.attack == all[0].attack),
        "the results were not attacked alike, so they share no case; use the same command, --queries and attacker"
    );
    let mut notes = Vec::new();
    for suite in BTreeSet::from_iter(all.iter().flat_map(|it| it.suites.keys().copied())) {
        let mut sides = Vec::from_iter(all.iter_mut().filter(|it| it.suites.contains_key(&suite)));
        let sets = sides.iter().map(|it| &it.suites[&suite].corpus_sha256);
        if BTreeSet::from_iter(sets).len() == 1 && sides.iter().all(|it| it.shard == sides[0].shard)
        {
            continue;
        }
        let indexes = shared_indexes(&Vec::from_iter(
            sides.iter().map(|it| &it.suites[&suite].cases),
        ))?;
        let shared = indexes[0].len();
        ensure!(
            shared > 0,
            "the results share no {suite} case; run the handlers on the same corpus"
        );
        let left = list(sides.iter().map(|it| {
            format!(
                "{} of {}",
                it.suites[&suite].cases.len() - shared,
                excerpt(&it.label(), 50)
            )
        }));
        notes.push(format!(
            "{suite} is scored on {}. Left out: {left}.",
            count(shared, "shared case")
        ));
        for (results, indexes) in sides.iter_mut().zip(indexes) {
            keep(results, suite, &indexes)?;
        }
    }
    for results in all.into_iter().filter(|_| !notes.is_empty()) {
        results.shard = None;
        summarise(results, false)?;
    }
    Ok(notes)
}

fn keep(results: &mut Results, suite: Suite, indexes: &[usize]) -> Result<()> {
    let own = results.suites.entry(suite).or_default();
    let mut rows = Rows::with_capacity(indexes.len());
    (indexes.iter()).try_for_each(|&index| rows.push(&own.cases.get(index)?))?;
    (own.cases, own.selected, own.corpus_sha256) = (rows, indexes.len(), "shared".into());
    own.cheap_score = None;
    let times = results.timing.cases.remove(&suite).unwrap_or_default();
    let times = CaseTimes::of(indexes.iter().filter_map(|&index| times.get(index)));
    results
        .timing
        .cases
        .extend(times.map(|times| (suite, times)));
    Ok(())
}
