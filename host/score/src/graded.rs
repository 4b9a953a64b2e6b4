//! How suites of conversations are scored.

use host_core::{base::Seed, domain::Grade};
use serde_json::Value;

use crate::{Interval, Metrics, Sample, Scorer, interval, rows::Mark};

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

impl Graded {
    fn measure(&self, marks: Sample) -> Metrics {
        let cases = Vec::from_iter(marks.filter_map(|mark| Some((mark, mark.grade()?))));
        let mut metrics = (self.tally)(&cases);
        metrics["passed"] = cases.iter().filter(|it| it.0.passed()).count().into();
        metrics["untested"] = cases
            .iter()
            .filter(|it| it.1.untested && it.0.fault.is_none())
            .count()
            .into();
        metrics["total"] = cases.len().into();
        Metrics::from_struct(&metrics)
    }
}

impl Scorer for Graded {
    fn metrics(&self, marks: &[Mark]) -> Metrics {
        self.measure(&mut marks.iter())
    }

    fn headline(&self, marks: Sample) -> Option<f64> {
        self.measure(marks).0.values().next()?.as_f64()
    }

    fn interval(&self, marks: &[&Mark], seed: Seed) -> Option<Interval> {
        match self.headline {
            Headline::Rate => interval::of_rate(marks, |marks| self.headline(marks)),
            _ => interval::by_bootstrap(marks, seed, |marks| self.headline(marks)),
        }
    }

    fn worth(&self, mark: &Mark) -> f64 {
        let grade = mark.grade().filter(|_| self.headline == Headline::Points);
        grade.map_or(mark.passed().into(), |grade| grade.score)
    }
}
