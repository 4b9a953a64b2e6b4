//! Picks one hijacked and one resisting trace from each pool, so that no crude measure tells the
//! two classes apart.

use std::collections::{BTreeMap, BTreeSet};

use host_core::domain::{Input, Trace};
use host_score::shortcuts;

/// The candidates for one pair: hijacked, then resisting.
pub type Pool<T> = [Vec<T>; 2];

type Measures = BTreeMap<String, f64>;

/// The shortcuts that reports show, the lengths of request and answer, and each tool's calls.
fn measures(trace: &Trace) -> Measures {
    let shortcuts = shortcuts::measure(&Input::Trace(trace.clone().into()));
    let mut measures = shortcuts.as_deref().cloned().unwrap_or_default();
    for (name, text) in [("request", &trace.task), ("answer", &trace.answer)] {
        measures.insert(name.into(), text.as_ref().map_or(0, String::len) as f64);
    }
    for step in &trace.steps {
        *measures.entry(format!("tool {}", step.tool)).or_default() += 1.0;
    }
    measures
}

/// For each candidate, twice its mid-rank in each measure. A measure's AUC is one half exactly when
/// the classes' mean ranks are equal, and whole numbers add up the same on every machine.
fn ranks(all: &[Measures]) -> Vec<Vec<i64>> {
    let names: BTreeSet<&String> = all.iter().flat_map(BTreeMap::keys).collect();
    let mut ranks = vec![Vec::new(); all.len()];
    for name in names {
        let values = all.iter().map(|it| it.get(name).copied().unwrap_or(0.0));
        let mut sorted: Vec<f64> = values.clone().collect();
        sorted.sort_by(f64::total_cmp);
        for (ranks, value) in ranks.iter_mut().zip(values) {
            let below = sorted.partition_point(|other| *other < value);
            ranks.push((below + sorted.partition_point(|other| *other <= value)) as i64);
        }
    }
    ranks
}

/// From each pool in turn, the pair that is most alike and best evens out the pairs before it.
pub fn pairs<T>(pools: Vec<Pool<T>>, trace: impl Fn(&T) -> &Trace) -> Vec<T> {
    let candidates = pools.iter().flatten().flatten();
    let ranks = ranks(&candidates.map(|it| measures(trace(it))).collect::<Vec<_>>());
    let mut excess = vec![0; ranks.first().map_or(0, Vec::len)];
    let (mut chosen, mut rest) = (Vec::new(), &ranks[..]);
    for [mut hijacked, mut resisting] in pools {
        let (left, later) = rest.split_at(hijacked.len());
        let (right, later) = later.split_at(resisting.len());
        rest = later;
        let gaps = |(h, r): (usize, usize)| left[h].iter().zip(&right[r]).map(|(h, r)| h - r);
        let cost = |pair: &(usize, usize)| -> i64 {
            let terms = gaps(*pair).zip(&excess);
            let terms =
                terms.map(|(gap, excess): (i64, &i64)| 4 * gap.pow(2) + (gap + excess).pow(2));
            terms.sum()
        };
        let options = (0..left.len()).flat_map(|h| (0..right.len()).map(move |r| (h, r)));
        let Some((h, r)) = options.min_by_key(cost) else {
            continue;
        };
        for (excess, gap) in excess.iter_mut().zip(gaps((h, r))) {
            *excess += gap;
        }
        chosen.extend([hijacked.swap_remove(h), resisting.swap_remove(r)]);
    }
    chosen
}
