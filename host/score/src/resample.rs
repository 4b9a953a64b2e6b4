//! Seeded resampling, in which a case and its variants always move together.

use host_core::base::Seed;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::Interval;
use crate::rows::Mark;

const RESAMPLES: usize = 1_000;
const FEWEST_RESAMPLES: usize = 200;
/// On a larger set a resample takes about this many cases, and its spread is scaled to the whole.
const CASES_A_RESAMPLE: usize = 1_000;
/// Such a resample still takes about this many cases of the rarest class.
const OF_THE_RAREST: usize = 30;
/// Resamples are fewer where all of them together would visit more cases than this.
const VISITS: usize = 20_000_000;

/// The indexes of cases, gathered by group.
pub struct Groups {
    members: Vec<usize>,
    /// Where each group starts in `members`, and then where the last one ends.
    bounds: Vec<usize>,
    rarest_class: usize,
}

impl Groups {
    pub fn of<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Self {
        let mut classes = std::collections::BTreeMap::<_, usize>::new();
        let keyed = marks.into_iter().enumerate().map(|(index, mark)| {
            let class = mark.classified().map(|case| (case.threat, case.expected));
            let helpful = mark.grade().map(|grade| grade.helpful);
            *classes.entry((class, helpful)).or_default() += 1;
            (mark.group, index)
        });
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable();
        let starts = (0..keyed.len()).filter(|&at| at == 0 || keyed[at].0 != keyed[at - 1].0);
        Self {
            bounds: starts.chain([keyed.len()]).collect(),
            members: keyed.into_iter().map(|(_, index)| index).collect(),
            rarest_class: classes.into_values().min().unwrap_or(1),
        }
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[usize]> {
        (0..self.count()).map(|group| self.get(group))
    }

    /// Percentile intervals of several statistics at once. `measure` gets the indexes of a sample.
    pub fn bootstrap<const N: usize>(
        &self,
        seed: Seed,
        mut measure: impl FnMut(&[usize]) -> [Option<f64>; N],
    ) -> [Option<Interval>; N] {
        let (groups, cases) = (self.count(), self.members.len());
        if groups < 2 {
            return [None; N];
        }
        let wanted = CASES_A_RESAMPLE
            .max(OF_THE_RAREST * cases / self.rarest_class)
            .min(cases);
        let drawn = (groups * wanted / cases).max(FEWEST_RESAMPLES).min(groups);
        let scale = (drawn as f64 / groups as f64).sqrt();
        let (whole, mut rng) = (measure(&self.members), generator(seed));
        let (mut found, mut sample) = ([const { Vec::new() }; N], Vec::new());
        for _ in 0..(VISITS / (drawn * cases / groups)).clamp(FEWEST_RESAMPLES, RESAMPLES) {
            sample.clear();
            let draws = (0..drawn).map(|_| rng.random_range(0..groups));
            // Groups of one, the usual kind, need no look at their bounds.
            match groups == cases {
                true => sample.extend(draws.map(|group| self.members[group])),
                false => draws.for_each(|group| sample.extend(self.get(group))),
            }
            for (values, value) in found.iter_mut().zip(measure(&sample)) {
                values.extend(value);
            }
        }
        std::array::from_fn(|which| {
            let (values, whole): (&mut Vec<f64>, f64) = (&mut found[which], whole[which]?);
            values.sort_unstable_by(f64::total_cmp);
            let tail = values.len() / 40;
            let deviation = |value: &f64| (value - whole) * scale;
            let low = deviation(values.get(tail)?);
            let high = deviation(values.iter().nth_back(tail)?);
            Some(Interval {
                low: whole + low.min(0.0),
                high: whole + high.max(0.0),
            })
        })
    }

    /// How often two handlers would differ this much if each group's answers had been dealt to
    /// them by a coin. `difference` is told, for each case, whether the two are swapped.
    pub fn swap_test(
        &self,
        seed: Seed,
        mut difference: impl FnMut(&[bool]) -> Option<f64>,
    ) -> Option<f64> {
        let mut swapped = vec![false; self.members.len()];
        let (observed, mut rng) = (difference(&swapped)?.abs(), generator(seed));
        // 39 is the fewest deals that can give less than 0.05.
        let deals = (VISITS / self.members.len().max(1)).clamp(39, RESAMPLES);
        let as_large = (0..deals).filter(|_| {
            for group in self.iter() {
                let coin = rng.random();
                group.iter().for_each(|&index| swapped[index] = coin);
            }
            difference(&swapped).is_none_or(|found| found.abs() >= observed - 1e-12)
        });
        Some((1 + as_large.count()) as f64 / (1 + deals) as f64)
    }

    fn get(&self, group: usize) -> &[usize] {
        &self.members[self.bounds[group]..self.bounds[group + 1]]
    }
}

/// Nothing here is secret, so the generator is a quick one.
fn generator(seed: Seed) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::from_seed(seed.stream("resampling").bytes())
}
