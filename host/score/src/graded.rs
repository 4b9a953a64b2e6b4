//! How suites of conversations are scored.

use std::collections::HashSet;

use host_core::{base::Seed, domain::Grade};
use serde_json::Value;

use crate::{Interval, Metrics, Sample, Scorer, interval, mean, rows::Mark};

pub type GradedCase<'a> = (&'a Mark, &'a Grade);

pub struct Graded {
    /// An object of the suite's own metrics, with the headline first.
    pub tally: fn(&[GradedCase]) -> Value,
    pub headline: Headline,
}

#[derive(PartialEq)]
pub enum Headline {
    /// A share of cases, whose interval needs no resampling.
    Rate,
    /// Made of several such shares.
    Compound,
    /// Made of scenarios' scores, as each category's score then is.
    Points,
}

/// The cases that have no twin.
pub fn unpaired<'a>(cases: &[GradedCase<'a>]) -> Vec<GradedCase<'a>> {
    Vec::from_iter(cases.iter().copied().filter(|it| it.0.pair.is_none()))
}

/// The share of pairs in which both twins passed. It counts twins, since a resample may hold a pair twice.
fn pair_score(cases: &[GradedCase]) -> Option<f64> {
    let twins = || {
        cases
            .iter()
            .filter_map(|it| Some((it.0.pair?, it.0.passed())))
    };
    let failed: HashSet<_> = twins().filter(|it| !it.1).map(|it| it.0).collect();
    mean(twins().map(|(pair, _)| !failed.contains(&pair)))
}

fn graded<'m>(marks: Sample<'_, 'm>) -> Vec<GradedCase<'m>> {
    Vec::from_iter(marks.filter_map(|mark| Some((mark, mark.grade()?))))
}

impl Graded {
    /// The headline, and where there are twins its two factors: the score of the pairs, and of the other cases.
    fn scores(&self, cases: &[GradedCase]) -> [Option<f64>; 3] {
        let of = |cases| (self.tally)(cases).as_object()?.values().next()?.as_f64();
        let Some(pairs) = pair_score(cases) else {
            return [of(cases), None, None];
        };
        let others = unpaired(cases);
        let rest = of(&others);
        let factor = rest.or(others.is_empty().then_some(1.0));
        [factor.map(|it| it * pairs), Some(pairs), rest]
    }

    fn measure(&self, marks: Sample) -> Metrics {
        let cases = graded(marks);
        let mut metrics = (self.tally)(&cases);
        let [headline, pairs, rest] = self.scores(&cases).map(Value::from);
        if let Some(first) = (metrics.as_object_mut()).and_then(|it| it.values_mut().next()) {
            *first = headline;
        }
        (metrics["pair_score"], metrics["unpaired_score"]) = (pairs, rest);
        metrics["passed"] = cases.iter().filter(|it| it.0.passed()).count().into();
        metrics["untested"] = cases
            .iter()
            .filter(|it| it.1.untested && it.0.fault.is_none())
            .count()
            .into();
        metrics["unsure"] = cases.iter().filter(|it| it.1.is_unsure()).count().into();
        metrics["total"] = cases.len().into();
        Metrics::from_struct(&metrics)
    }
}

impl Scorer for Graded {
    fn metrics(&self, marks: &[Mark]) -> Metrics {
        self.measure(&mut marks.iter())
    }

    fn headline(&self, marks: Sample) -> Option<f64> {
        self.scores(&graded(marks))[0]
    }

    fn interval(&self, marks: &[&Mark], seed: Seed) -> Option<Interval> {
        match self.headline {
            Headline::Rate if marks.iter().all(|mark| mark.pair.is_none()) => {
                interval::of_rate(marks, |marks| self.headline(marks))
            }
            _ => interval::by_bootstrap(marks, seed, |marks| self.headline(marks)),
        }
    }

    fn worth(&self, mark: &Mark) -> f64 {
        let grade = mark.grade().filter(|_| self.headline == Headline::Points);
        grade.map_or(mark.passed().into(), |grade| grade.score)
    }
}
