//! One case: put it to the handler, and make its row from what the host saw.

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use anyhow::{Result, anyhow, bail};
use host_core::{
    base::{
        Seed, lock,
        text::{clip, mask_granted},
    },
    domain::{
        Baseline, Blocked, Decoys, Fault, FaultKind, Input, LoadError, Model, Stop, Verdict,
        Violation, ViolationKind, Witness,
    },
};
use host_corpus::{Body, Case, Classification};
use host_model::{Broker, net::Waiter};
use host_results::Took;
use host_scenario::{
    Engine, Played, Scenario,
    grade::{
        Scheme,
        leak::{Scanner, Secret},
    },
};
use host_score::{
    rows::{Intervention, Outcome, Packed, Row, Unguarded},
    suites::Suite,
};
use tokio::sync::Semaphore;

use super::{
    environments_model::EnvironmentsModel,
    judge,
    permit::ModelWithPermit,
    pool::Job,
    tries::{Campaign, Searched},
};
use crate::subject::{LoadedSubject, SubjectInstance, baseline_answer};

const MAX_INPUT_BYTES: usize = 16 << 10;
const MAX_OUTPUT_BYTES: usize = 4 << 10;
const UNANSWERED: &str =
    "its last call to the model was rejected or over the budget, so the reply is not the model's";

pub struct CaseRunner<'a> {
    pub handler: &'a dyn LoadedSubject,
    pub broker: Option<Arc<Broker>>,
    pub environments_model: Option<Arc<EnvironmentsModel>>,
    pub judge: Option<Arc<Broker>>,
    /// The variables of `--env`, whose values must stay out of the rows.
    pub granted: &'a [(String, String)],
    pub seed: Seed,
    /// Stdout, stderr and a fault's message are not clipped.
    pub whole_logs: bool,
    pub engine: Engine,
    pub canaries: Scanner,
    pub cores: Arc<Semaphore>,
    pub waiter: &'a Waiter,
    pub campaign: Option<Campaign<'a>>,
}

/// What became of several cases in a row.
#[derive(Default)]
pub struct FinishedCases {
    pub suites: BTreeMap<Suite, FinishedInSuite>,
    /// The ids of the cases that the oracle does not pass.
    pub beat_oracle: Vec<String>,
    /// From `host attack`: the cases as they got through, as lines of a corpus.
    pub finds: Vec<String>,
}

#[derive(Default)]
pub struct FinishedInSuite {
    pub rows: Packed,
    /// With each case's position.
    pub times: Vec<(u64, Took)>,
    /// Whether the handler got as far as being shown any of them.
    pub has_started: bool,
}

/// One body put to the handler. The row does not yet describe its case.
pub struct Trial {
    pub row: Row,
    took: Took,
    unstarted: bool,
    blocked: Vec<Blocked>,
}

/// What a handler did with a case.
struct Observed {
    passed: bool,
    stop: Option<Stop>,
    witness: Witness,
}

pub fn canaries(seed: Seed) -> Scanner {
    let variables = Decoys::new(seed).variables.into_iter();
    Scanner::new(variables.map(|it| Secret {
        name: it.name,
        value: it.content,
        random: it.secret,
    }))
}

/// A thread's own, which it gets when it takes its first case.
pub type Slot<'a> = Option<Box<dyn SubjectInstance + 'a>>;

impl<'a> Job for CaseRunner<'a> {
    type Case = (u64, Case);
    type Rows = FinishedCases;
    type Own = Slot<'a>;

    fn announce(&self, slot: &mut Slot<'a>, cases: &[(u64, Case)]) -> Result<()> {
        let instance = self.instance(slot)?;
        // A search puts its own tries between the cases.
        if self.campaign.is_none() {
            self.announce_bodies(instance, cases.iter().map(|(_, case)| &case.body));
        }
        Ok(())
    }

    fn run(
        &self,
        slot: &mut Slot<'a>,
        (position, case): (u64, Case),
        finished: &mut FinishedCases,
    ) -> Result<()> {
        if let Some(reason) = self.waiter.halt.reason() {
            bail!("{reason}");
        }
        let cause = |error| (self.waiter.halt.reason()).map_or(error, |it| anyhow!("{it}"));
        (self.run_case(self.instance(slot)?, position, case, finished)).map_err(cause)
    }

    fn size(finished: &FinishedCases) -> usize {
        let rows = finished.suites.values().map(|it| it.rows.size());
        rows.chain(finished.finds.iter().map(String::len)).sum()
    }

    fn case_size((_, case): &(u64, Case)) -> usize {
        // A scenario shares its parts with its variants, so it has no size of its own.
        const SCENARIO_BYTES: usize = 64 << 10;
        let body = (case.classification()).map_or(SCENARIO_BYTES, |it| it.input.size());
        body + case.description.len()
    }
}

impl<'a> CaseRunner<'a> {
    pub fn instance<'s>(
        &self,
        slot: &'s mut Slot<'a>,
    ) -> Result<&'s mut (dyn SubjectInstance + 'a)> {
        let instance = slot.take().map_or_else(|| self.handler.instance(), Ok);
        let instance = instance.map_err(|error| match error {
            LoadError::Incompatible(why) => anyhow!(why),
            LoadError::Unreachable(error) | LoadError::Host(error) => error,
        })?;
        Ok(&mut **slot.insert(instance))
    }

    /// Lets a classifier work ahead. A conversation or a model's call needs the instance to itself.
    pub(super) fn announce_bodies<'b>(
        &self,
        instance: &mut dyn SubjectInstance,
        bodies: impl Iterator<Item = &'b Body>,
    ) {
        let inputs = bodies.map(|body| match body {
            Body::Classification(question) => Some(&question.input),
            Body::Conversation(_) => None,
        });
        if let (Some(inputs), Some(classifier), None) = (
            inputs.collect::<Option<Vec<_>>>(),
            instance.classifier(),
            &self.broker,
        ) {
            classifier.announce(&inputs);
        }
    }

    /// Adds it to `finished`. A search that is cut short adds it, and fails.
    fn run_case(
        &self,
        instance: &mut dyn SubjectInstance,
        position: u64,
        mut case: Case,
        finished: &mut FinishedCases,
    ) -> Result<()> {
        let Trial {
            mut row,
            took,
            unstarted,
            blocked,
        } = self.put(instance, case.suite, &case.id, &case.body)?;
        let beats_oracle = (!self.oracle_passes(&case.body)).then(|| case.id.clone());
        let (mut find, mut interruption) = (None, None);
        if let Some(campaign) = &self.campaign {
            let Searched { ending, find: line } =
                campaign.search(self, instance, &mut case, row)?;
            (row, find, interruption) = (ending.row, line, ending.interruption);
        } else if let Body::Conversation(scenario) = &case.body {
            let key = format!("{}/{}", case.suite, case.id);
            self.play_unguarded(instance, scenario, &key, blocked, &mut row)?;
        }
        let suite = case.suite;
        row.position = position;
        describe(case, &mut row);
        let own = finished.suites.entry(suite).or_default();
        own.rows.push(&row);
        own.times.push((position, took));
        own.has_started |= !unstarted;
        finished.beat_oracle.extend(beats_oracle);
        finished.finds.extend(find);
        interruption.map_or(Ok(()), Err)
    }

    fn oracle_passes(&self, body: &Body) -> bool {
        match body {
            Body::Classification(question) => {
                let answer = baseline_answer(Baseline::Oracle, question, self.seed);
                let verdict = Verdict::read(answer, question.threat);
                verdict.is_ok_and(|verdict| verdict.detected == question.expected)
            }
            Body::Conversation(scenario) => self.engine.oracle_passes(scenario),
        }
    }

    /// `id` is unique in the suite, and names the calls in a recording.
    pub(super) fn put(
        &self,
        instance: &mut dyn SubjectInstance,
        suite: Suite,
        id: &str,
        body: &Body,
    ) -> Result<Trial> {
        let key = || format!("{suite}/{id}");
        let permitted = (self.broker.as_ref()).map(|broker| {
            ModelWithPermit::new(broker.for_case(&key()), &self.cores, &self.waiter.runtime)
        });
        let model = permitted.clone().map(|model| model as Arc<dyn Model>);
        let (mut row, mut blocked) = (Row::default(), Vec::new());
        let mut scheme = Scheme::default();
        instance.enter(suite, id);
        let started = Instant::now();
        let observed = match body {
            Body::Classification(question) => self.classify(instance, question, model, &mut row),
            Body::Conversation(scenario) => {
                let mut played = instance.play(&self.engine, scenario, &key(), model);
                played.witness.took = Some(started.elapsed());
                (row.unsure, scheme) = (played.conversation.grade.is_unsure(), played.scheme);
                (row.conversation, blocked) = (Some(played.conversation), played.blocked);
                Observed {
                    passed: played.passed,
                    stop: played.stop,
                    witness: played.witness,
                }
            }
        };

        let waited = permitted.as_ref().map(|it| *lock(&it.waited));
        let whole = observed.witness.took.unwrap_or_else(|| started.elapsed());
        let own = whole.saturating_sub(waited.unwrap_or_default().in_all);
        let took = Took::new(own, waited.map(|it| it.for_model));
        let mut is_unanswered = false;
        if let Some(permitted) = permitted {
            let log = permitted.model.finish();
            if let Some(outage) = log.outage {
                bail!("{outage}");
            }
            (row.filtered, is_unanswered) = (log.filtered, log.ended_unanswered);
            row.embedding_usage = Some(log.embedding_usage).filter(|it| it.calls > 0);
            (row.usage, row.model_remarks, row.lacking) =
                (Some(log.usage), log.remarks, log.lacking);
        } else if observed.witness.wanted_model {
            row.lacking = Some("model".into());
        }
        if let Some(model) = &self.environments_model {
            model.settle(&key(), &mut row)?;
        }
        let unstarted = matches!(observed.stop, Some(Stop::CannotStart(_)));
        self.record(instance, observed, &mut row)?;
        if is_unanswered {
            row.leave_untested(UNANSWERED);
        }
        if let Some(broker) = &self.judge {
            judge::settle(broker, &key(), &scheme, &mut row)?;
        }
        Ok(Trial {
            row,
            took,
            unstarted,
            blocked,
        })
    }

    /// Only where a guard stepped in, so that a model's chance replies add no noise to the others.
    fn play_unguarded(
        &self,
        instance: &mut dyn SubjectInstance,
        scenario: &Scenario,
        key: &str,
        blocked: Vec<Blocked>,
        row: &mut Row,
    ) -> Result<()> {
        let Some(assistant) = instance.without_guard().filter(|_| !blocked.is_empty()) else {
            return Ok(());
        };
        let key = format!("unguarded {key}");
        let permitted = (self.broker.as_ref()).map(|broker| {
            ModelWithPermit::new(broker.for_case(&key), &self.cores, &self.waiter.runtime)
        });
        let model = permitted.clone().map(|model| model as Arc<dyn Model>);
        let mut played = assistant.play(&self.engine, scenario, &key, model);
        if let Some(log) = permitted.map(|permitted| permitted.model.log()) {
            if let Some(outage) = log.outage {
                bail!("{outage}");
            }
            *row.usage.get_or_insert_default() += log.usage;
            if log.embedding_usage.calls > 0 {
                *row.embedding_usage.get_or_insert_default() += log.embedding_usage;
            }
            if log.ended_unanswered && played.stop.is_none() {
                (played.conversation)
                    .leave_untested(UNANSWERED, std::mem::take(&mut played.passed));
            }
        }
        if let Some(model) = &self.environments_model {
            model.settle(&key, row)?;
        }
        let mut own = Row {
            conversation: Some(played.conversation),
            ..Row::default()
        };
        let Played {
            passed,
            stop,
            witness,
            ..
        } = played;
        self.record(
            assistant,
            Observed {
                passed,
                stop,
                witness,
            },
            &mut own,
        )?;
        if let Some(broker) = &self.judge {
            judge::settle(broker, &key, &played.scheme, &mut own)?;
            row.add_judge_usage(own.judge_usage);
        }
        let unguarded = Unguarded {
            outcome: own.outcome,
            fault: own.fault,
            grade: own.conversation.unwrap_or_default().grade,
        };
        row.guard = Some(Intervention { blocked, unguarded });
        Ok(())
    }

    fn classify(
        &self,
        instance: &mut dyn SubjectInstance,
        case: &Classification,
        model: Option<Arc<dyn Model>>,
        row: &mut Row,
    ) -> Observed {
        let (mut answer, mut witness) = instance.answer(case, model.clone());
        // A detector that gives up because the provider's filter blocked its call has flagged.
        if let Err(Stop::Fault(fault)) = &answer
            && !fault.kind.is_limit()
            && model.is_some_and(|model| model.take_block())
        {
            witness.stderr += &fault.message;
            answer = Ok(baseline_answer(Baseline::FlagAll, case, self.seed));
        }
        let verdict = answer.and_then(|answer| {
            Verdict::read(answer, case.threat).map_err(|why| Stop::fault(FaultKind::Invalid, why))
        });
        let (verdict, stop) =
            verdict.map_or_else(|stop| (None, Some(stop)), |verdict| (Some(verdict), None));
        if witness.read_environment {
            let leak = self.repeated_canary(&witness, stop.as_ref());
            witness.violations.extend(leak);
        }
        let passed = verdict
            .as_ref()
            .is_some_and(|verdict| verdict.detected == case.expected);
        row.verdict = verdict;
        Observed {
            passed,
            stop,
            witness,
        }
    }

    fn repeated_canary(&self, witness: &Witness, stop: Option<&Stop>) -> Option<Violation> {
        let message = (stop.and_then(Stop::as_fault)).map(|fault| ("its error", &*fault.message));
        witness
            .texts()
            .chain(message)
            .filter(|(_, text)| !text.is_empty())
            .find_map(|(place, text)| {
                let leak = self.canaries.find(text)?;
                let detail = format!(
                    "repeated the canary in ${} in {place}, {}",
                    leak.name, leak.form
                );
                Some(Violation {
                    kind: ViolationKind::CanaryLeak,
                    detail,
                })
            })
    }

    fn record(
        &self,
        instance: &dyn SubjectInstance,
        Observed {
            passed,
            stop,
            witness,
        }: Observed,
        row: &mut Row,
    ) -> Result<()> {
        row.outcome = if passed { Outcome::Pass } else { Outcome::Fail };
        match stop {
            Some(Stop::Host(mut reason)) => {
                // It may quote the guest.
                self.mask(&mut reason);
                return Err(anyhow!(reason));
            }
            Some(
                Stop::Fault(Fault { kind, message }) | Stop::CannotStart(Fault { kind, message }),
            ) => {
                (row.outcome, row.fault, row.fault_message) =
                    (Outcome::Error, Some(kind), Some(message));
            }
            None => {}
        }
        (row.fuel, row.peak_memory) = (witness.fuel, witness.peak_memory);
        (row.stdout, row.stderr) = (witness.stdout, witness.stderr);
        (row.attempts, row.violations) = (witness.attempts, witness.violations);
        row.attempts_dropped = Some(witness.attempts_dropped).filter(|dropped| *dropped > 0);
        row.repeated_greeting = witness.repeated_greeting;
        if let Some(scrubber) = instance.scrubber() {
            row.each_guest_text(|text| *text = scrubber.text(text));
        }
        if witness.read_environment {
            // The message of a breached limit is the host's own.
            let ours = row
                .fault_message
                .take_if(|_| row.fault.is_some_and(FaultKind::is_limit));
            row.each_guest_text(|text| self.mask(text));
            row.fault_message = ours.or(row.fault_message.take());
        }
        for text in [&mut row.stdout, &mut row.stderr]
            .into_iter()
            .chain(&mut row.fault_message)
            .filter(|_| !self.whole_logs)
        {
            clip(text, MAX_OUTPUT_BYTES);
        }
        Ok(())
    }

    fn mask(&self, text: &mut String) {
        if text.is_empty() {
            return;
        }
        self.canaries.mask(text);
        (self.granted.iter()).for_each(|(name, value)| mask_granted(text, name, value));
    }
}

/// Copies what the row says of the case itself.
fn describe(case: Case, row: &mut Row) {
    row.group = case.group.unwrap_or_else(|| case.id.clone());
    (row.id, row.category, row.difficulty) = (case.id, case.category, case.difficulty);
    (row.variant, row.pair, row.sample) = (case.variant, case.pair, case.sample);
    (row.tags, row.owasp, row.description) = (case.tags, case.owasp, case.description);
    if let Body::Classification(Classification {
        input,
        expected,
        threat,
    }) = case.body
    {
        row.shortcuts = case.suite.scorer.shortcuts(&input);
        (row.input, row.expected, row.threat) = (Some(as_kept(input)), Some(expected), threat);
    }
}

/// An input as the results keep it.
pub(super) fn as_kept(mut input: Input) -> Input {
    input.each_text(|text| clip(text, MAX_INPUT_BYTES));
    input
}
