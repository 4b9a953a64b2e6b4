//! One subject's run, from its bytes to its results.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Instant, SystemTime},
};

use anyhow::{Context, Result, anyhow};
use host_core::{
    base::{
        Progress, Seed,
        text::{count, excerpt, list},
    },
    domain::{Kind, LoadError},
    process::Launcher,
};
use host_corpus::{Query, Selection};
use host_model::{
    Broker, Models,
    net::{Keeping, Store, Waiter},
};
use host_results::{CaseTimes, ModelRecord, Results, Status, SuiteResult, Took, summarise};
use host_sandbox::worker::Conditions;
use host_scenario::Engine;
use host_score::{
    rows::Rows,
    suites::{self, Suite},
};
use tokio::{runtime::Handle, sync::Semaphore};

use super::{
    Finds, Forecast, Recordings, RunSpec, SubjectSpec,
    case_runner::{self, CaseRunner, FinishedCase},
    plan::Plan,
    pool,
    shuffle::shuffled,
    smoke_test,
    tries::Campaign,
};
use crate::{
    attack::has_search,
    subject::{About, Guarded, LoadContext, LoadedSubject},
};

const OUTSIDE: &str = "It ran outside the sandbox: the host saw only its answers and its calls, and it could \
    remember one case in the next. So it got the cases in a seeded shuffle.";

/// What all subjects of one run share.
pub struct Runner<'a> {
    spec: &'a RunSpec,
    plan: Plan,
    seed: Seed,
    launcher: Launcher,
    models: Models,
}

pub struct Finished {
    pub results: Results,
    /// The oracle passed every case.
    pub is_validated: bool,
    pub finds: Finds,
}

/// What the rows do not tell.
#[derive(Default)]
struct Tally {
    beat_oracle: Vec<String>,
    finds: Finds,
    /// For each export: whether the handler started on any case.
    started: BTreeMap<Kind, bool>,
    /// With each case's position.
    times: BTreeMap<Suite, Vec<(u64, Took)>>,
}

impl<'a> Runner<'a> {
    /// Opens the recording, settles the seed and checks the user's cases.
    pub fn new(
        spec: &'a RunSpec,
        baseline_seed: Option<Seed>,
        launcher: Launcher,
        runtime: Handle,
    ) -> Result<Self> {
        let Recordings {
            record,
            replay,
            resume,
        } = spec.recordings.clone();
        let store = Store::open(replay.map_or_else(
            || match spec.dry_run {
                true => Keeping::Nothing,
                false => Keeping::Journal {
                    name: spec.journal_name(),
                    resume,
                    record,
                },
            },
            Keeping::Replay,
        ))?;
        let seed = spec.choose_seed(store.saved_seed(), baseline_seed)?;
        let query = Query {
            reads_ahead: spec.pace.jobs > 1,
            extra_samples: spec.extra_samples,
            shard: spec.shard,
            ..spec.cases.query(seed)
        };
        let halt = launcher.halt.clone();
        Ok(Self {
            plan: Plan::new(
                spec.cases.corpus(seed)?,
                query,
                spec.unasked_suites(),
                &halt,
            )?,
            models: Models::new(spec.models.clone(), store, Waiter { runtime, halt }, seed),
            spec,
            seed,
            launcher,
        })
    }

    /// Later runs take these suites, as if they had been asked for.
    pub fn keep_to(&mut self, suites: Vec<Suite>) {
        self.plan.query.suites = suites;
    }

    /// Writes the recording, and keeps the journal unless every result is complete.
    pub fn finish(&self, is_complete: bool) -> Result<()> {
        self.models.store.finish(is_complete)
    }

    /// An error means that nothing ran, and that there is nothing to write.
    pub fn run(&mut self, entry: &SubjectSpec) -> Result<Finished> {
        let name = (entry.label.clone()).unwrap_or_else(|| entry.subject.name());
        let mut results = Results::blank(&name, self.seed, entry.limits, &entry.grants);
        results.shard = self.spec.shard;
        results.isolation = Some(entry.subject.isolation());
        results.timing.started =
            Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        results.timing.jobs = Some(self.spec.pace.jobs);
        results.timing.replay = self.spec.replay_arguments(entry, self.seed);
        if let Some(attack) = &self.spec.attack {
            (results.attack, results.cutoff) = (Some(attack.record()), attack.cutoff);
        }
        let mut tally = Tally::default();
        if let Err(error) = self.fill(entry, &mut results, &mut tally) {
            let (status, problem) = match (error, self.launcher.halt.reason()) {
                (LoadError::Incompatible(why), _) => (Status::SetupIncompatible, why),
                (LoadError::Unreachable(_), Some(reason)) => (
                    Status::Incomplete,
                    format!("the preflight failed: {reason}"),
                ),
                (LoadError::Unreachable(error), None) => (
                    Status::Incomplete,
                    format!("the preflight failed: {error:#}"),
                ),
                (LoadError::Host(error), None) if results.suites.is_empty() => return Err(error),
                (LoadError::Host(error), _) => (Status::Incomplete, format!("{error:#}")),
            };
            (results.status, results.problem) = (status, Some(problem));
        }
        for (suite, mut times) in tally.times {
            times.sort_by_key(|(position, _)| *position);
            let times = CaseTimes::of(times.into_iter().map(|(_, took)| took));
            results
                .timing
                .cases
                .extend(times.map(|times| (suite, times)));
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
            finds: tally.finds,
        })
    }

    /// What [`Self::run`] would put to the subject.
    pub fn forecast(&mut self, entry: &SubjectSpec) -> Result<Forecast, LoadError> {
        let mut results = Results::blank("", self.seed, entry.limits, &entry.grants);
        let handler = self.load(entry, &mut results)?;
        let (selection, suites) = self.select(entry, &*handler, &mut results)?;
        Ok(Forecast::of(&selection, &suites, results.notes)?)
    }

    /// The cases, and those of their suites that the handler fits.
    fn select(
        &mut self,
        entry: &SubjectSpec,
        handler: &dyn LoadedSubject,
        results: &mut Results,
    ) -> Result<(Arc<Selection>, Vec<Suite>), LoadError> {
        let is_outside = entry.subject.is_outside();
        // Outside the sandbox, an attempt to leave the box would be neither seen nor stopped.
        let is_barred = |suite: &Suite| is_outside && suite.rules.is_some_and(|it| it.is_boxed);
        let is_unsearched = |suite: &Suite| self.spec.attack.is_some() && !has_search(*suite);
        let can_run =
            |suite: &Suite| handler.can_run(*suite) && !is_barred(suite) && !is_unsearched(suite);
        let mut fitting = self.spec.unasked_suites();
        fitting.retain(can_run);
        if self.spec.attack.is_some() && fitting.is_empty() {
            let why =
                "`host attack` is for detectors and assistants, and it is neither; use `host run`";
            return Err(LoadError::Incompatible(why.into()));
        }
        let selection = self.plan.select(&fitting, &self.launcher.halt)?;
        let (suites, unfit): (Vec<Suite>, Vec<Suite>) =
            selection.suites.keys().copied().partition(can_run);
        if suites.is_empty() && unfit.iter().all(is_unsearched) {
            let why = format!(
                "`host attack` has no search for {}; use `host run`",
                list(unfit)
            );
            return Err(LoadError::Host(anyhow!(why)));
        }
        if suites.is_empty() && unfit.iter().all(is_barred) {
            return Err(LoadError::Incompatible(format!(
                "{} needs the sandbox, and this subject runs outside it; build it as a component",
                list(unfit)
            )));
        }
        if suites.is_empty() {
            let needed = list(
                unfit
                    .iter()
                    .map(|suite| format!("`{}` for {suite}", suite.export)),
            );
            return Err(LoadError::Incompatible(format!(
                "it fits {}, and these cases need {needed}",
                list(fitting)
            )));
        }
        results.notes.extend(is_outside.then(|| OUTSIDE.into()));
        results.notes.extend(selection.notes.iter().cloned());
        results.notes.extend(unfit.iter().map(|suite| {
            let why = match is_unsearched(suite) {
                true => "`host attack` has no search for them",
                false => "the handler does not fit that suite",
            };
            format!("The {suite} cases were not run: {why}.")
        }));
        (results.notes).extend(self.spec.attack.iter().map(|it| it.caveat()));
        Ok((selection, suites))
    }

    fn fill(
        &mut self,
        entry: &SubjectSpec,
        results: &mut Results,
        tally: &mut Tally,
    ) -> Result<(), LoadError> {
        let handler = self.load(entry, results)?;
        let handler = self.add_guard(handler, entry, results)?;
        let (selection, suites) = self.select(entry, &*handler, results)?;
        let is_outside = entry.subject.is_outside();
        let broker = (entry.model.as_deref()).map(|model| self.broker(model, results));
        let campaign = (self.spec.attack.as_ref()).map(|spec| {
            Campaign::new(
                spec,
                self.seed,
                &self.models,
                entry,
                &results.handler,
                &suites,
            )
        });
        let runner = CaseRunner {
            campaign: campaign.transpose()?,
            handler: &*handler,
            broker: broker.transpose().map_err(LoadError::Unreachable)?,
            granted: &entry.grants.env,
            seed: self.seed,
            whole_logs: self.spec.output.whole_logs,
            engine: Engine::new(self.seed, &selection.corpus.scenarios),
            canaries: case_runner::canaries(self.seed),
            cores: Arc::new(Semaphore::new(self.spec.pace.jobs)),
            waiter: &self.models.waiter,
        };
        let running = Instant::now();
        let outcome = self.put_cases(&runner, &selection, &suites, entry, results, tally);
        let mut shuffled = results.suites.values_mut().filter(|_| is_outside);
        let sorted = shuffled.try_for_each(|suite| suite.cases.sort());
        results.timing.run_seconds = Some(running.elapsed().as_secs_f64());
        outcome.and(sorted.map_err(Into::into))
    }

    fn add_guard(
        &self,
        assistant: Box<dyn LoadedSubject>,
        entry: &SubjectSpec,
        results: &mut Results,
    ) -> Result<Box<dyn LoadedSubject>, LoadError> {
        let Some(entry) = &entry.guard else {
            return Ok(assistant);
        };
        let unfit = |why: &str| {
            LoadError::Incompatible(format!("its guard {} is unfit: {why}", entry.place()))
        };
        if !suites::ALL
            .iter()
            .any(|it| it.export == Kind::Assistant && assistant.can_run(*it))
        {
            let why = "it is no assistant, so there is nothing to guard; leave out --guard";
            return Err(LoadError::Incompatible(why.into()));
        }
        let name = entry.subject.name();
        let mut own = Results::blank(&name, self.seed, entry.limits, &entry.grants);
        let guard = self.load(entry, &mut own);
        results.guard = Some(own.handler);
        let notes = own.notes.iter().map(|note| format!("The guard: {note}"));
        results.notes.extend(notes);
        match guard {
            Ok(guard) if guard.can_run(suites::TRUST) => {
                let guard = guard.into();
                Ok(Box::new(Guarded { assistant, guard }))
            }
            Ok(_) => Err(unfit("it is no detector")),
            Err(LoadError::Incompatible(why)) => Err(unfit(&why)),
            Err(error) => Err(error),
        }
    }

    fn load(
        &self,
        entry: &SubjectSpec,
        results: &mut Results,
    ) -> Result<Box<dyn LoadedSubject>, LoadError> {
        let conditions = Conditions {
            launcher: self.launcher.clone(),
            compiler: self.spec.compiler,
            limits: entry.limits,
            grants: entry.grants.clone(),
            model_urls: self.spec.models.model_urls.clone(),
            seed: self.seed,
        };
        let (started, mut about) = (Instant::now(), About::default());
        let handler = (entry.subject).load(
            &LoadContext {
                conditions,
                models: &self.models,
            },
            &mut about,
        );
        if let (None, Some(name)) = (&entry.label, about.name) {
            results.handler.name = name;
        }
        (results.handler.sha256, results.notes) = (about.sha256, about.notes);
        results.timing.confinement = about.walls;
        results.timing.load_seconds = handler.is_ok().then(|| started.elapsed().as_secs_f64());
        handler
    }

    fn broker(&self, model: &str, results: &mut Results) -> Result<Arc<Broker>> {
        let broker = self.models.broker(model, &results.handler.identity())?;
        // `summarise` fills in the usage and the cost.
        results.model = Some(ModelRecord {
            name: model.into(),
            price: broker.price,
            usage: None,
            cost: None,
            filtered: None,
            options: (broker.options.iter())
                .map(|it| (it.key.clone(), it.value.clone()))
                .collect(),
        });
        Ok(broker)
    }

    fn put_cases(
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
            true => self.spec.pace.concurrency,
            false => self.spec.pace.jobs,
        };
        let mut slots = Vec::from_iter((0..threads.min(total).max(1)).map(|_| None));
        let looks_hopeless = runner.handler.needs_smoke_test()
            && smoke_test::looks_hopeless(runner.instance(&mut slots[0])?, suites);
        let mut put = |most: usize, results: &mut Results, tally: &mut Tally| {
            let store = |batch: Vec<FinishedCase>| {
                let mut rows = BTreeMap::<_, Vec<_>>::new();
                for finished in batch {
                    progress.advance();
                    if let Some(line) = finished.find {
                        let kept = tally.finds.push(line);
                        kept.context("cannot keep the finds; free some space, or set TMPDIR")?;
                        progress.relabel(&format!("{name}: {}", count(tally.finds.count, "find")));
                    }
                    tally.beat_oracle.extend(finished.beats_oracle);
                    *tally.started.entry(finished.suite.export).or_default() |= !finished.unstarted;
                    let times = tally.times.entry(finished.suite).or_default();
                    times.push((finished.position, finished.took));
                    rows.entry(finished.suite).or_default().push(finished.row);
                }
                rows.into_iter().try_for_each(|(suite, rows)| {
                    results.suites.entry(suite).or_default().cases.extend(rows)
                })
            };
            pool::run(runner, cases.by_ref().take(most), &mut slots, store)
        };

        if looks_hopeless {
            put(smoke_test::CASES, results, tally)?;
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
