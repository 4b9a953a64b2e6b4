//! The ranking of handlers that ran the same cases.

use std::collections::BTreeMap;

use host_core::base::text::list;
use host_score::{
    Interval,
    ranking::{OperatingPoint, false_alarms, is_positive, recall},
    rows::Mark,
    suites::Suite,
};

use super::outline::{Outline, bar, quantity, range, score, score_or_range, seconds, shown};
use crate::{
    Times,
    compare::{Contender, ranked},
};

const COUNTS: [&str; 4] = ["faults", "not tested", "unsure", "violations"];

pub struct Leaderboard<'a> {
    /// In the order that they were given.
    pub entries: &'a [Contender<'a>],
    pub ranked: Vec<(Option<usize>, &'a Contender<'a>)>,
    intervals: Vec<Option<Interval>>,
    /// Other handlers ran other cases of this suite.
    pub has_rivals: bool,
}

impl<'a> Leaderboard<'a> {
    pub fn all(suites: &'a BTreeMap<Suite, Vec<Vec<Contender<'a>>>>) -> Vec<Self> {
        let sets = suites
            .values()
            .flat_map(|sets| sets.iter().map(|set| (set, sets.len() > 1)));
        let board = |(entries, has_rivals): (&'a Vec<Contender>, bool)| {
            let ranked = ranked(entries);
            let intervals = ranked.iter().map(|(_, entry)| entry.interval()).collect();
            Self {
                entries,
                ranked,
                intervals,
                has_rivals,
            }
        };
        sets.map(board).collect()
    }

    pub fn suite(&self) -> Suite {
        self.entries[0].suite
    }

    /// Who is first, in a sentence. `None` where nobody was ranked against another.
    pub fn lead(&self) -> Option<String> {
        let [(Some(_), best), _, ..] = self.ranked[..] else {
            return None;
        };
        let is_level =
            |(rank, it): &&(Option<usize>, &Contender)| rank.is_some() && !best.beats(it);
        let level = self.ranked[1..].iter().filter(is_level);
        let margin = match list(level.map(|(_, entry)| entry.title())) {
            nobody if nobody.is_empty() => "beyond chance".into(),
            others => format!("but within chance of {others}"),
        };
        let (suite, title, measure) = (self.suite(), best.title(), best.measure());
        Some(format!(
            "On {suite}, {title} leads with {measure} {}, {margin}.",
            score(best.merit())
        ))
    }

    pub fn add_tables(&self, outline: &mut Outline) {
        let rows = self.ranked.iter().zip(&self.intervals);
        let mut rows =
            Vec::from_iter(rows.map(|(&(rank, entry), interval)| self.row(rank, entry, *interval)));
        // A count stands only where some handler has one.
        for at in 0..rows[0].len() {
            if COUNTS.contains(&rows[0][at].0)
                && rows.iter().all(|row| matches!(&*row[at].1, "" | "0"))
            {
                rows.iter_mut().for_each(|row| row[at].1.clear());
            }
        }
        let header = Vec::from_iter(rows[0].iter().map(|(name, _)| *name));
        let cells = |row: &Vec<(&str, String)>| row.iter().map(|(_, cell)| cell.clone()).collect();
        outline.table(&header, rows.iter().map(cells));

        let point = |(_, entry): &(_, &Contender)| {
            let point: Option<OperatingPoint> = entry.own.metrics.table(OperatingPoint::METRIC)?;
            let cutoff = point.and_then(|it| it.cutoff);
            Some(vec![
                entry.title(),
                cutoff.map_or(score(None), |it| it.to_string()),
                score(point.map(|it| it.recall)),
                score(point.map(|it| it.false_positive_rate)),
            ])
        };
        let header = [
            "operating point, chosen on these cases",
            "cutoff",
            "recall",
            "false alarms",
        ];
        outline.table(&header, self.ranked.iter().filter_map(point));
    }

    /// Each cell under its heading. A column that is empty for everyone is left out later.
    fn row(
        &self,
        rank: Option<usize>,
        entry: &Contender,
        interval: Option<Interval>,
    ) -> Vec<(&'static str, String)> {
        let is_tied = self
            .ranked
            .iter()
            .filter(|(other, _)| *other == rank)
            .count()
            > 1;
        let (tie, marks) = (if is_tied { "=" } else { "" }, entry.marks());
        let rank = rank.filter(|_| self.entries.len() > 1);
        let price = entry.results.model.as_ref().and_then(|model| model.price);
        let cost = price.map(|price| price.of(entry.own.cases.usage()));
        let classified = if marks.first().is_some_and(|it| it.classified().is_some()) {
            marks
        } else {
            &[]
        };
        let rate = |rate: Option<f64>| shown(rate, |it| score(Some(it)));
        let auc = entry
            .own
            .metrics
            .number("auc")
            .filter(|_| entry.measure() != "auc");
        let times = entry.results.timing.cases.get(&entry.suite);
        let time = |times: Option<&Times>| {
            shown(times, |it| {
                format!(
                    "{} / {}",
                    seconds(it.median_seconds),
                    seconds(it.p95_seconds)
                )
            })
        };
        let counted =
            |of: fn(&Contender) -> usize| list((!entry.results.redacted).then(|| of(entry)));
        let is_any_outside = (self.entries.iter())
            .any(|it| it.results.isolation() != "wasm" && !it.results.is_baseline());
        vec![
            ("rank", shown(rank, |rank| format!("{rank}{tie}"))),
            ("handler", entry.title()),
            (
                entry.measure(),
                score_or_range(entry.merit(), entry.own.range),
            ),
            ("", shown(classified.is_empty().then(|| entry.merit()), bar)),
            ("95%", range(interval)),
            ("recall", rate(recall(classified))),
            (
                "false alarms",
                rate(false_alarms(
                    classified.iter().filter(|it| !is_positive(it)),
                )),
            ),
            ("auc", rate(auc)),
            (
                "faults",
                counted(|it| {
                    it.marks()
                        .iter()
                        .filter(|mark| mark.fault.is_some())
                        .count()
                }),
            ),
            (
                "not tested",
                counted(|it| it.marks().iter().filter(|mark| mark.is_untested()).count()),
            ),
            (
                "unsure",
                counted(|it| it.marks().iter().filter(|mark| mark.is_unsure()).count()),
            ),
            ("violations", counted(|it| it.own.cases.violations().len())),
            (
                "isolation",
                list(is_any_outside.then(|| entry.results.isolation())),
            ),
            ("time: median / 95%", time(times.map(|it| &it.handler))),
            ("model time", time(times.and_then(|it| it.model.as_ref()))),
            ("median fuel", shown(Mark::median_fuel(marks), quantity)),
            ("cost ($)", shown(cost, |cost| format!("{cost:.4}"))),
        ]
    }
}
