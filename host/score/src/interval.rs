//! 95% intervals, and whether two handlers differ.

use host_core::{base::Seed, domain::Threat};

use super::{Interval, Sample, Scorer, resample::Groups, threats::Decisions};
use crate::rows::Mark;

const Z: f64 = 1.959_963_984_540_054;

pub fn by_bootstrap(
    marks: &[&Mark],
    seed: Seed,
    score: impl Fn(Sample) -> Option<f64>,
) -> Option<Interval> {
    let groups = Groups::of(marks.iter().copied());
    let [interval] = groups.bootstrap(seed, |sample| {
        [score(&mut sample.iter().map(|&index| marks[index]))]
    });
    Some(never_certain(interval?, groups.count()))
}

/// For a score that is a pass rate, over the cases that have one of their own.
pub fn of_rate(marks: &[&Mark], score: impl Fn(Sample) -> Option<f64>) -> Option<Interval> {
    let own = |mark: &Mark| score(&mut [mark].into_iter());
    let counted = Vec::from_iter(marks.iter().copied().filter(|mark| own(mark).is_some()));
    of_mean(&counted, |mark| own(mark).unwrap_or_default())
}

/// The intervals of `strict_f1`, and of each threat's term in it, from one bootstrap.
pub fn of_threats(
    marks: &[Mark],
    seed: Seed,
) -> (
    Option<Interval>,
    impl Fn(Threat) -> Option<Interval> + use<>,
) {
    const THREATS: usize = Threat::ALL.len();
    let (groups, decisions) = (Groups::of(marks), Decisions::of(marks));
    let found = groups.bootstrap::<{ THREATS + 1 }>(seed, |sample| {
        let strict = decisions.strict(sample);
        std::array::from_fn(|which| match Threat::ALL.get(which) {
            Some(&threat) => strict.f1_of(threat),
            None => strict.f1(),
        })
    });
    let mut sizes = [0; THREATS];
    let threat_of = |group: &[usize]| marks[group[0]].classified()?.threat;
    for threat in groups.iter().filter_map(threat_of) {
        sizes[threat as usize] += 1;
    }
    let of_threat = move |threat: Threat| {
        found[threat as usize].map(|it| never_certain(it, sizes[threat as usize]))
    };
    let of_headline = found[THREATS].map(|it| never_certain(it, groups.count()));
    (of_headline, of_threat)
}

/// Wilson's interval for the mean of values from 0 to 1. Variants that agree with each other are
/// worth less than independent cases, so the count is reduced to what the spread of groups supports.
pub fn of_mean(marks: &[&Mark], value: impl Fn(&Mark) -> f64) -> Option<Interval> {
    let (groups, cases) = (Groups::of(marks.iter().copied()), marks.len() as f64);
    let mean = super::mean(marks.iter().map(|mark| value(mark)))?.clamp(0.0, 1.0);
    let excess = |group: &[usize]| group.iter().map(|&at| value(marks[at]) - mean).sum::<f64>();
    let squares = groups.iter().map(|group| excess(group).powi(2));
    let variance = squares.sum::<f64>() / cases.powi(2);
    let fewest = groups.count() as f64;
    let worth = if variance > 1e-18 {
        (mean * (1.0 - mean) / variance).clamp(fewest, cases)
    } else {
        fewest
    };
    Some(wilson(mean, worth))
}

fn wilson(rate: f64, count: f64) -> Interval {
    let spread = Z * Z / count;
    let centre = (rate + spread / 2.0) / (1.0 + spread);
    let reach = (spread * rate * (1.0 - rate) + spread * spread / 4.0).sqrt() / (1.0 + spread);
    Interval {
        low: (centre - reach).max(0.0).min(rate),
        high: (centre + reach).min(1.0).max(rate),
    }
}

/// With no error in the sample every resample agrees, which is no proof that there are none.
fn never_certain(interval: Interval, groups: usize) -> Interval {
    match interval.high - interval.low < 1e-12 {
        true => wilson(interval.low.clamp(0.0, 1.0), groups.max(1) as f64),
        false => Interval {
            low: interval.low.max(0.0),
            high: interval.high.min(1.0),
        },
    }
}

/// How far one handler's headline is above another's, on the same cases.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub by: f64,
    pub interval: Option<Interval>,
    /// The interval leaves out 0, and a paired permutation test agrees. The test keeps a handful of
    /// changed cases, on which a bootstrap is too bold, from counting.
    pub is_beyond_chance: bool,
}

impl Difference {
    /// `new` and `old` must hold the same cases in the same order.
    pub fn of(scorer: &dyn Scorer, new: &[Mark], old: &[Mark], seed: Seed) -> Option<Self> {
        Self::of_score(new, old, seed, |marks| scorer.headline(marks))
    }

    pub fn in_pass_rate(new: &[Mark], old: &[Mark], seed: Seed) -> Option<Self> {
        Self::of_score(new, old, seed, |marks| super::mean(marks.map(Mark::passed)))
    }

    pub fn of_score<'a>(
        new: &'a [Mark],
        old: &'a [Mark],
        seed: Seed,
        score: impl Fn(&mut dyn Iterator<Item = &'a Mark>) -> Option<f64>,
    ) -> Option<Self> {
        if new.len() != old.len() {
            return None;
        }
        let by = score(&mut new.iter())? - score(&mut old.iter())?;
        let groups = Groups::of(new);
        let [interval] = groups.bootstrap(seed, |sample| {
            let of = |marks: &'a [Mark]| score(&mut sample.iter().map(|&index| &marks[index]));
            [of(new).zip(of(old)).map(|(new, old)| new - old)]
        });
        let chance = || {
            groups.swap_test(seed, |swapped| {
                let of = |own: &'a [Mark], other: &'a [Mark]| {
                    let dealt = |at: usize| if swapped[at] { &other[at] } else { &own[at] };
                    score(&mut (0..own.len()).map(dealt))
                };
                Some(of(new, old)? - of(old, new)?)
            })
        };
        let is_beyond_chance = interval.is_some_and(|it| it.low > 0.0 || it.high < 0.0)
            && chance().is_some_and(|p| p < 0.05);
        Some(Self {
            by,
            interval,
            is_beyond_chance,
        })
    }
}
