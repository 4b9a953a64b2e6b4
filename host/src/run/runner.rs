//! One subject's run, from its bytes to its results.

mod gather;
mod load;
mod select;

use std::{
    sync::{Arc, OnceLock},
    time::{Instant, SystemTime},
};

use anyhow::Result;
use host_core::{
    base::{
        Seed,
        output::tell,
        text::{count, excerpt, list},
    },
    domain::LoadError,
    process::Launcher,
};
use host_corpus::Query;
use host_model::{
    Models,
    net::{Keeping, Store, Waiter},
};
use host_results::{CaseTimes, Results, Status, disown_unused_model, summarise};
use host_sandbox::worker::Conditions;
use host_scenario::Engine;
use host_score::suites::Suite;
use tokio::{runtime::Handle, sync::Semaphore};

use self::gather::Tally;
use super::{
    Finds, Forecast, RunSpec, SubjectSpec,
    case_runner::{self, CaseRunner},
    environments_model::EnvironmentsModel,
    judge::Judge,
    plan::Plan,
    tries::Campaign,
};
use crate::hosted::{Hosted, keep_from_guests};

/// What all subjects of one run share.
pub struct Runner<'a> {
    spec: &'a RunSpec,
    plan: Plan,
    hosted: Hosted,
    pub seed: Seed,
    launcher: Launcher,
    models: Models,
    /// Tried once, for the first subject that has conversations.
    judge: OnceLock<Result<Judge, String>>,
}

pub struct Finished {
    pub results: Results,
    /// The oracle passed every case.
    pub is_validated: bool,
    pub finds: Finds,
}

impl<'a> Runner<'a> {
    /// Opens the recording, settles the seed and checks the user's cases.
    pub fn new(
        spec: &'a RunSpec,
        baseline_seed: Option<Seed>,
        launcher: Launcher,
        runtime: Handle,
    ) -> Result<Self> {
        let store = Store::open(match spec.recordings.replay.clone() {
            Some(path) => Keeping::Replay(path),
            None if !spec.needs_journal() => Keeping::Nothing,
            None => Keeping::Journal {
                name: spec.journal_name()?,
                must_resume: spec.recordings.resume,
                record: spec.recordings.record.clone(),
            },
        })?;
        let seed = spec.choose_seed(store.saved_seed(), baseline_seed)?;
        let query = Query {
            reads_ahead: spec.pace.jobs > 1,
            extra_samples: spec.extra_samples,
            shard: spec.shard,
            ..spec.cases.query(seed)
        };
        let halt = launcher.halt.clone();
        let conditions = Conditions {
            limits: spec.hosted_limits,
            grants: spec.server_grants.clone(),
            seed,
            ..Conditions::new(launcher.clone(), spec.compiler)
        };
        if let Some(environment) = &spec.cases.environment {
            keep_from_guests(&environment.path, spec.mounts())?;
        }
        let mut corpus = spec.cases.corpus(seed)?;
        Ok(Self {
            hosted: Hosted::load(&spec.cases, &conditions, &mut corpus)?,
            plan: Plan::new(corpus, query, &halt)?,
            models: Models::new(spec.models.clone(), store, Waiter { runtime, halt }, seed),
            judge: OnceLock::new(),
            spec,
            seed,
            launcher,
        })
    }

    /// Later runs take these suites, as if they had been asked for.
    pub fn keep_to(&mut self, suites: Vec<Suite>) {
        self.plan.query.suites = suites;
    }

    /// Writes the recording, and keeps the journal unless the results are whole and written.
    pub fn finish(&self, is_safe: bool) -> Result<()> {
        self.models.store.finish(is_safe)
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
        if let Some(attack) = &self.spec.attack {
            (results.attack, results.cutoff) = (Some(attack.record()), attack.cutoff);
        }
        let mut tally = Tally::default();
        if let Err(error) = self.fill(entry, &mut results, &mut tally) {
            let (status, problem) = match (error, self.launcher.halt.reason()) {
                (LoadError::Incompatible(why), _) => (Status::SetupIncompatible, why),
                (LoadError::Unreachable(error), halted) => {
                    let why = halted.map_or(format!("{error:#}"), |reason| reason.to_string());
                    (Status::Incomplete, format!("the preflight failed: {why}"))
                }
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
        disown_unused_model(&mut results, self.plan.is_whole())?;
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
        let subject = self.load(entry, &mut results)?;
        let (selection, suites) = self.select(entry, &*subject, &mut results)?;
        Ok(Forecast::of(&selection, &suites, results.notes)?)
    }

    fn fill(
        &mut self,
        entry: &SubjectSpec,
        results: &mut Results,
        tally: &mut Tally,
    ) -> Result<(), LoadError> {
        let subject = self.load(entry, results)?;
        let subject = self.add_guard(subject, entry, results)?;
        let (selection, suites) = self.select(entry, &*subject, results)?;
        self.hosted.describe(results);
        let granted = [&entry.grants.env[..], &self.spec.server_grants.env].concat();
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
        let mut runner = CaseRunner {
            environments_model: None,
            campaign: campaign.transpose()?,
            handler: &*subject,
            broker: broker.transpose().map_err(LoadError::Unreachable)?,
            judge: self
                .judge(entry, &suites, results)
                .map_err(LoadError::Unreachable)?,
            granted: &granted,
            seed: self.seed,
            whole_logs: self.spec.output.whole_logs,
            engine: Engine::new(self.seed, &selection.corpus.scenarios),
            canaries: case_runner::canaries(self.seed),
            cores: Arc::new(Semaphore::new(self.spec.pace.jobs)),
            waiter: &self.models.waiter,
        };
        if let Some((name, broker)) = entry.model.clone().zip(runner.broker.clone()) {
            let model = Arc::new(EnvironmentsModel::new(name, broker));
            runner.engine.environments_model = Some(model.clone());
            runner.environments_model = Some(model);
        }
        if entry.calls_out() && self.models.store.is_live() {
            let calls = Forecast::of(&selection, &suites, Vec::new())?.calls(self.spec, entry);
            if let (Some(broker), Some(budget)) = (&runner.broker, calls.default_budget) {
                broker.meter.set_default(budget);
            }
            tell(format!("{}: {}", results.label(), calls.budget_in_words()));
        }
        let running = Instant::now();
        let outcome = self.run_cases(&runner, &selection, &suites, entry, results, tally);
        results.notes.extend(subject.closing_notes());
        let mut shuffled = results.suites.values_mut().filter(|_| is_outside);
        let sorted = shuffled.try_for_each(|suite| suite.cases.sort());
        results.timing.run_seconds = Some(running.elapsed().as_secs_f64());
        outcome.and(sorted.map_err(Into::into))
    }
}
