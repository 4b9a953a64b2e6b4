//! One subject's run, from its bytes to its results.

mod prepare;

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use anyhow::{Context, Result, anyhow};
use tokio::{runtime::Handle, sync::Semaphore};

use self::prepare::Unreachable;
use super::{
    Source, Subject,
    judge::{self, Judge, Judged},
    plan::Plan,
    pool, trial,
};
use crate::{
    corpus::Selection,
    model::Models,
    progress::Progress,
    results::{Results, Rows, Status, SuiteResult},
    sandbox::{Compiler, LoadError},
    scenario::Stage,
    score::summarise,
    text::{count, excerpt, list},
    types::{Halt, Kind, Seed, Suite},
};

/// What all subjects of one run share.
pub struct Runner<'a> {
    pub plan: Plan<'a>,
    pub seed: Seed,
    pub jobs: usize,
    /// Cases in flight when a model or an endpoint is awaited.
    pub concurrency: usize,
    pub compiler: Compiler,
    pub models: &'a Models,
    pub halt: Halt,
    pub runtime: Handle,
}

pub struct Finished {
    pub results: Results,
    /// The oracle passed every case.
    pub is_validated: bool,
}

/// What the rows do not tell.
#[derive(Default)]
struct Tally {
    beat_oracle: Vec<String>,
    /// For each export: whether the handler started on any case.
    started: BTreeMap<Kind, bool>,
}

impl Runner<'_> {
    /// An error means that nothing ran, and that there is nothing to write.
    pub fn run(&mut self, subject: &Subject) -> Result<Finished> {
        let mut results = self.blank_results(subject);
        let mut tally = Tally::default();
        match self.fill(subject, &mut results, &mut tally) {
            Ok(()) => {}
            Err(LoadError::Incompatible(why)) => {
                (results.status, results.problem) = (Status::SetupIncompatible, Some(why))
            }
            Err(LoadError::Host(error))
                if results.suites.is_empty()
                    && self.halt.reason().is_none()
                    && !error.is::<Unreachable>() =>
            {
                return Err(error);
            }
            Err(LoadError::Host(error)) => {
                (results.status, results.problem) = (Status::Incomplete, Some(format!("{error:#}")))
            }
        }
        let is_validated = tally.beat_oracle.is_empty();
        if !is_validated {
            let (cases, ids) = (
                count(tally.beat_oracle.len(), "case"),
                list(tally.beat_oracle.iter().take(10).map(|id| excerpt(id, 60))),
            );
            let problem = format!(
                "self-validation failed: the oracle does not pass {cases} ({ids}), so no score can be trusted; see why with --handler oracle"
            );
            (results.status, results.problem) = (Status::Incomplete, Some(problem));
        }
        summarise(&mut results, self.plan.is_whole())?;
        Ok(Finished {
            results,
            is_validated,
        })
    }

    fn fill(
        &mut self,
        subject: &Subject,
        results: &mut Results,
        tally: &mut Tally,
    ) -> Result<(), LoadError> {
        let workers = match subject.model.is_some() || subject.source == Source::Endpoint {
            true => self.concurrency,
            false => self.jobs,
        };
        let loading = Instant::now();
        let handler = self.load(subject, workers, results)?;
        results.timing.load_seconds = Some(loading.elapsed().as_secs_f64());

        let fitting = handler.suites();
        let selection = self.plan.select(&fitting, &self.halt)?;
        let (suites, unfit): (Vec<Suite>, Vec<Suite>) = selection
            .suites
            .keys()
            .partition(|suite| fitting.contains(suite));
        if suites.is_empty() {
            let needed = list(
                unfit
                    .iter()
                    .map(|suite| format!("`{}` for {suite}", suite.kind())),
            );
            return Err(LoadError::Incompatible(format!(
                "it fits {}, and these cases need {needed}",
                list(fitting)
            )));
        }
        results.notes.extend(selection.notes.iter().cloned());
        results.notes.extend(unfit.iter().map(|suite| {
            format!("The {suite} cases were not run: the handler does not fit that suite.")
        }));

        let broker = self.broker(subject, results).context(Unreachable)?;
        let judge = Judge {
            handler,
            broker,
            limits: subject.limits,
            granted: &subject.grants.env,
            seed: self.seed,
            stage: Stage::new(self.seed, &selection.corpus.scenarios),
            canaries: judge::canaries(self.seed),
            cores: Arc::new(Semaphore::new(self.jobs)),
            halt: &self.halt,
            lanes: self.lanes(subject, &selection, &suites, &results.handler),
        };
        let running = Instant::now();
        let outcome = self.put_cases(&judge, &selection, &suites, workers, results, tally);
        results.timing.run_seconds = Some(running.elapsed().as_secs_f64());
        outcome
    }

    fn put_cases(
        &self,
        judge: &Judge,
        selection: &Selection,
        suites: &[Suite],
        workers: usize,
        results: &mut Results,
        tally: &mut Tally,
    ) -> Result<(), LoadError> {
        for suite in suites {
            let selected = &selection.suites[suite];
            let (corpus_sha256, public) = (selected.hash.hex(), selection.corpus.is_embedded());
            results.suites.insert(
                *suite,
                SuiteResult {
                    corpus_sha256,
                    public,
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
        let progress = Progress::bar(&results.handler.name, total);
        let mut cases = selection.cases(suites);
        let mut put = |most: usize, results: &mut Results, tally: &mut Tally| {
            pool::run(
                judge,
                cases.by_ref().take(most),
                workers.min(total),
                &self.runtime,
                |judged: Judged| {
                    progress.advance();
                    tally.beat_oracle.extend(judged.beats_oracle);
                    *tally.started.entry(judged.suite.kind()).or_default() |= !judged.unstarted;
                    results
                        .suites
                        .get_mut(&judged.suite)
                        .expect("the suite was added above")
                        .cases
                        .push_packed(judged.row)
                },
            )
        };

        if self
            .runtime
            .block_on(trial::looks_hopeless(&judge.handler, suites))
        {
            put(trial::CASES, results, tally)?;
            refuse_unstarted(results, tally)?;
            let mut marks = results
                .suites
                .values()
                .flat_map(|suite| suite.cases.marks());
            if self.plan.is_whole()
                && total > trial::CASES
                && marks.all(|mark| mark.fault.is_some())
            {
                let (cases, fault) = (trial::CASES, first_fault(results, |_| true)?);
                return Err(LoadError::Incompatible(format!(
                    "it faulted on a trivial input and on each of its first {cases} cases, first with {fault}"
                )));
            }
        }
        put(usize::MAX, results, tally)?;
        let done: usize = results.suites.values().map(|suite| suite.cases.len()).sum();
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
        first_fault(results, |suite| suite.kind() == kind)?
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
