//! Runs the chosen cases on a subject and gathers their rows, unless it proves unable to run any.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use host_core::{
    base::{Progress, text::count},
    domain::{Kind, LoadError},
};
use host_corpus::Selection;
use host_results::{Results, SuiteResult, Took};
use host_score::{rows::Rows, suites::Suite};

use crate::run::{
    Finds, Runner, SubjectSpec,
    case_runner::{CaseRunner, FinishedCases},
    pool,
    shuffle::shuffled,
    smoke_test,
};

/// What the rows do not tell.
#[derive(Default)]
pub(super) struct Tally {
    pub beat_oracle: Vec<String>,
    pub finds: Finds,
    /// For each export: whether the subject started on any case.
    pub started: BTreeMap<Kind, bool>,
    /// With each case's position.
    pub times: BTreeMap<Suite, Vec<(u64, Took)>>,
}

impl Runner<'_> {
    pub(super) fn run_cases(
        &self,
        runner: &CaseRunner,
        selection: &Selection,
        suites: &[Suite],
        entry: &SubjectSpec,
        results: &mut Results,
        tally: &mut Tally,
    ) -> Result<(), LoadError> {
        for suite in suites {
            let selected = &selection.suites[suite];
            let (corpus_sha256, public) =
                (selected.hash.hex(), selection.corpus.source.is_public());
            results.suites.insert(
                *suite,
                SuiteResult {
                    corpus_sha256,
                    public,
                    cheap_score: selection.cheap_score(*suite),
                    selected: selected.count,
                    cases: Rows::with_capacity(selected.in_shard),
                    ..SuiteResult::default()
                },
            );
        }
        let total: usize = suites
            .iter()
            .map(|suite| selection.suites[suite].in_shard)
            .sum();
        let name = results.handler.name.clone();
        let progress = Progress::bar(&name, total);
        let mut cases: Box<dyn Iterator<Item = _> + Send> = match entry.subject.is_outside() {
            true => Box::new(shuffled(selection, suites, self.seed, &self.launcher.halt)),
            false => Box::new(selection.cases(suites)),
        };
        let threads = match entry.calls_out() {
            true if entry.subject.is_serial() => 1,
            true => self.spec.pace.concurrency,
            false => self.spec.pace.jobs,
        };
        let mut slots = Vec::from_iter((0..threads.min(total).max(1)).map(|_| None));
        let looks_hopeless = runner.handler.needs_smoke_test()
            && smoke_test::looks_hopeless(runner.instance(&mut slots[0])?, suites);
        let mut run = |most: usize, results: &mut Results, tally: &mut Tally| {
            let left = most.min(total.saturating_sub(done(results)));
            let store = |finished: FinishedCases| {
                for line in finished.finds {
                    let kept = tally.finds.push(line);
                    kept.context("cannot keep the finds; free some space, or set TMPDIR")?;
                    progress.relabel(&format!("{name}: {}", count(tally.finds.count, "find")));
                }
                tally.beat_oracle.extend(finished.beat_oracle);
                finished.suites.into_iter().try_for_each(|(suite, own)| {
                    progress.advance(own.times.len());
                    *tally.started.entry(suite.export).or_default() |= own.has_started;
                    tally.times.entry(suite).or_default().extend(own.times);
                    (results.suites.entry(suite).or_default().cases).extend(own.rows)
                })
            };
            pool::run(runner, cases.by_ref().take(most), left, &mut slots, store)
        };

        if looks_hopeless {
            run(smoke_test::CASES, results, tally)?;
            refuse_unstarted(results, tally)?;
            let mut marks = results
                .suites
                .values()
                .flat_map(|suite| suite.cases.marks());
            if self.plan.is_whole()
                && total > smoke_test::CASES
                && marks.all(|mark| mark.fault.is_some())
            {
                let (cases, fault) = (smoke_test::CASES, first_fault(results, |_| true)?);
                return Err(LoadError::Incompatible(format!(
                    "it faulted on a trivial input and on each of its first {cases} cases, first with {fault}"
                )));
            }
        }
        run(usize::MAX, results, tally)?;
        let done = done(results);
        if done != total {
            return Err(anyhow!(
                "the corpus changed during the run: it had {}, and now has {done}",
                count(total, "case")
            )
            .into());
        }
        refuse_unstarted(results, tally)
    }
}

fn done(results: &Results) -> usize {
    results.suites.values().map(|suite| suite.cases.len()).sum()
}

/// An export that never started gets no score, rather than a 0.
fn refuse_unstarted(results: &Results, tally: &Tally) -> Result<(), LoadError> {
    let Some((&kind, _)) = tally.started.iter().find(|(_, started)| !**started) else {
        return Ok(());
    };
    // For a guest that needs a model, `summarise` has the better message.
    if results
        .suites
        .values()
        .any(|suite| suite.cases.needed().is_some())
    {
        return Ok(());
    }
    Err(LoadError::Incompatible(format!(
        "it cannot start: {}",
        first_fault(results, |suite| suite.export == kind)?
    )))
}

fn first_fault(results: &Results, is_meant: impl Fn(Suite) -> bool) -> Result<String> {
    let mut rows = results
        .suites
        .iter()
        .filter(|(suite, _)| is_meant(**suite))
        .flat_map(|(_, result)| result.cases.iter());
    Ok(rows
        .next()
        .transpose()?
        .and_then(|row| row.fault_summary())
        .unwrap_or_default())
}
