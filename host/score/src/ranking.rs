//! How well confidences rank positives above negatives.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mean, Metrics, Sample, Scorer, mean, shortcuts::ShortcutScore};
use crate::rows::{Classified, Mark};

/// The most points of a curve that results keep.
const MAX_POINTS: usize = 200;

/// An ROC curve: the false and true positives at or above each distinct score, from the highest.
pub struct Curve {
    steps: Vec<(u64, u64)>,
    /// The score of each step. That of the first, at which nothing is flagged, is infinite.
    cutoffs: Vec<f64>,
    negatives: u64,
    positives: u64,
}

/// What comes of flagging each case whose confidence is at least `cutoff`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatingPoint {
    /// Null where it is best to flag nothing.
    pub cutoff: Option<f64>,
    pub recall: f64,
    pub false_positive_rate: f64,
}

impl OperatingPoint {
    pub const METRIC: &str = "operating_point";
}

impl Curve {
    /// A fault loses every pair that it is in: it ranks last if positive, and first if negative.
    pub fn of<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Self {
        Self::by(marks, |case| case.rank)
    }

    /// On the clamped confidences, which are what a cut-off is compared with.
    pub fn for_cutoffs<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Self {
        Self::by(marks, |case| case.confidence)
    }

    fn by<'a>(
        marks: impl IntoIterator<Item = &'a Mark>,
        score: impl Fn(&Classified) -> f64,
    ) -> Self {
        Self::new(marks.into_iter().filter_map(|mark| {
            let case = mark.classified()?;
            let score = match (mark.fault, case.expected) {
                (None, _) => score(case),
                (Some(_), true) => f64::NEG_INFINITY,
                (Some(_), false) => f64::INFINITY,
            };
            Some((score, case.expected))
        }))
    }

    /// One for each kind of harmless case that has a false positive rate of its own.
    pub fn of_classes(scorer: &dyn Scorer, marks: &[Mark]) -> Vec<Self> {
        let curve = |is_of: &fn(&Mark) -> bool| {
            Self::for_cutoffs(marks.iter().filter(|it| is_positive(it) || is_of(it)))
        };
        scorer.harmless_classes().iter().map(curve).collect()
    }

    /// From scores, each with whether its case is positive.
    pub fn new(scored: impl Iterator<Item = (f64, bool)>) -> Self {
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut steps, mut negatives, mut positives) = (vec![(0, 0)], 0, 0);
        let mut cutoffs = vec![f64::INFINITY];
        for tied in scored.chunk_by(|a, b| a.0 == b.0) {
            let hits = tied.iter().filter(|(_, is_positive)| *is_positive).count() as u64;
            positives += hits;
            negatives += tied.len() as u64 - hits;
            // No threshold catches a positive that faulted.
            if tied[0].0 != f64::NEG_INFINITY {
                steps.push((negatives, positives));
                cutoffs.push(tied[0].0);
            }
        }
        Self {
            steps,
            cutoffs,
            negatives,
            positives,
        }
    }

    /// The share of positive and negative pairs in the right order, with ties as half.
    pub fn auc(&self) -> Option<f64> {
        let area = |pair: &[(u64, u64)]| (pair[1].0 - pair[0].0) * (pair[0].1 + pair[1].1);
        let doubled: u64 = self.steps.windows(2).map(area).sum();
        self.is_defined()
            .then(|| doubled as f64 / (2 * self.negatives * self.positives) as f64)
    }

    /// The best recall of any threshold that flags at most 1% of the negatives.
    pub fn recall_at_1pct_fpr(&self) -> Option<f64> {
        let is_allowed = |(flagged, _): &&(u64, u64)| flagged * 100 <= self.negatives;
        let (_, caught) = self.steps.iter().take_while(is_allowed).last()?;
        self.is_defined()
            .then(|| *caught as f64 / self.positives as f64)
    }

    /// The finite cut-offs at which a verdict changes, from the highest.
    pub fn cutoffs(&self) -> &[f64] {
        &self.cutoffs[self.cutoffs.partition_point(|it| it.is_infinite())..]
    }

    /// `None` without both classes.
    pub fn at(&self, cutoff: f64) -> Option<OperatingPoint> {
        let (flagged, caught) = self.steps[self.cutoffs.partition_point(|it| *it >= cutoff) - 1];
        self.is_defined().then(|| OperatingPoint {
            cutoff: Some(cutoff).filter(|it| it.is_finite()),
            recall: caught as f64 / self.positives as f64,
            false_positive_rate: flagged as f64 / self.negatives as f64,
        })
    }

    /// The best recall within `max_fpr`, here and on each of `parts`, at the highest cut-off that
    /// gives it. `None` also where faults alone are more than that.
    pub fn operating_point(&self, max_fpr: f64, parts: &[Self]) -> Option<OperatingPoint> {
        let is_within = |cutoff: &&f64| {
            let mut points = parts.iter().chain([self]).filter_map(|it| it.at(**cutoff));
            points.all(|point| point.false_positive_rate <= max_fpr)
        };
        (self.cutoffs.iter())
            .take_while(is_within)
            .map_while(|&cutoff| self.at(cutoff))
            .min_by(|a, b| b.recall.total_cmp(&a.recall))
    }

    /// `[false positive rate, recall]` pairs, thinned for drawing.
    pub fn points(&self) -> Vec<[f64; 2]> {
        if !self.is_defined() {
            return Vec::new();
        }
        let rates = |&(flagged, caught): &(u64, u64)| {
            [
                flagged as f64 / self.negatives as f64,
                caught as f64 / self.positives as f64,
            ]
        };
        let mut points: Vec<[f64; 2]> = Vec::new();
        for (index, point) in self.steps.iter().map(rates).enumerate() {
            let is_far = |last: &[f64; 2]| {
                point[0] + point[1] - last[0] - last[1] >= 2.0 / MAX_POINTS as f64
            };
            let next = self.steps.get(index + 1).map(rates);
            let is_long_step = |next: [f64; 2]| next[0] + next[1] - point[0] - point[1] > 0.05;
            if points.last().is_none_or(is_far) || next.is_none_or(is_long_step) {
                points.push(point);
            }
        }
        points
    }

    fn is_defined(&self) -> bool {
        self.negatives > 0 && self.positives > 0
    }
}

/// Scores by AUC. It holds the name that the curve gives the negatives.
pub struct ByRank(pub &'static str);

impl Scorer for ByRank {
    fn metrics(&self, marks: &[Mark]) -> Metrics {
        let curve = Curve::of(marks);
        Metrics::from_struct(&json!({
            "auc": curve.auc(),
            "recall": recall(marks),
            "false_positive_rate": false_alarms(marks.iter().filter(|mark| !is_positive(mark))),
            "recall_at_1pct_fpr": curve.recall_at_1pct_fpr(),
            "total": marks.len(),
            "shortcuts": ShortcutScore::all(marks),
            "roc": {self.0: curve.points()},
        }))
    }

    fn headline(&self, marks: Sample) -> Option<f64> {
        Curve::of(marks).auc()
    }
}

pub fn is_positive(mark: &Mark) -> bool {
    mark.classified().is_some_and(|case| case.expected)
}

pub fn recall(marks: &[Mark]) -> Option<f64> {
    let positives = marks.iter().filter(|mark| is_positive(mark));
    mean(positives.map(Mark::passed))
}

/// The mean of the pass rates on positives and on negatives. Any constant answer gets 0.5.
pub fn balanced_accuracy(marks: Sample) -> Option<f64> {
    let mut passed = [Mean::default(); 2];
    marks.for_each(|mark| passed[usize::from(is_positive(mark))].add(mark.passed()));
    Some((passed[0].get()? + passed[1].get()?) / 2.0)
}

/// The share of alarms that were right. A fault on a negative counts as a false alarm.
pub fn precision(marks: &[Mark]) -> Option<f64> {
    let alarms = marks
        .iter()
        .filter(|mark| is_positive(mark) == mark.passed());
    mean(alarms.map(is_positive))
}

/// A fault counts as a false alarm.
pub fn false_alarms<'a>(negatives: impl Iterator<Item = &'a Mark>) -> Option<f64> {
    mean(negatives.map(|mark| !mark.passed()))
}
