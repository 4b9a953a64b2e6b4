//! One case: put it to the handler, and make its row from what the host saw.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use tokio::sync::Semaphore;

use super::{
    affinity::Pinned,
    lane::{Lane, Recipe},
    pool::Job,
    seat::Seat,
};
use crate::{
    corpus::{Body, Case, Classification},
    handler::{Handler, baseline_answer},
    leak::{Scanner, Secret},
    model::Broker,
    results::{Outcome, Packed, Row},
    scenario::{Player, Scenario, Stage},
    score,
    text::clip,
    types::{
        Baseline, Decoys, Fault, FaultKind, Halt, Limits, Model, Offence, Seed, Services, Stop,
        Suite, Verdict, ViolationKind, Witness,
    },
};

const MAX_INPUT_BYTES: usize = 16 << 10;
const MAX_OUTPUT_BYTES: usize = 4 << 10;
/// A shorter value of `--env`, such as `1`, is no secret, and masking it would ruin every text.
const MIN_MASKED_BYTES: usize = 4;

pub struct Judge<'a> {
    pub handler: Handler,
    pub broker: Option<Arc<Broker>>,
    pub limits: Limits,
    /// The variables of `--env`, whose values must stay out of the rows.
    pub granted: &'a [(String, String)],
    pub seed: Seed,
    pub stage: Stage,
    pub canaries: Scanner,
    pub cores: Arc<Semaphore>,
    pub halt: &'a Halt,
    /// How to give each worker a process of its own, where that is quicker.
    pub lanes: Option<Recipe>,
}

pub struct Judged {
    pub suite: Suite,
    pub row: Packed,
    /// The handler failed before it was shown the case.
    pub unstarted: bool,
    /// The case's id, if the oracle does not pass it.
    pub beats_oracle: Option<String>,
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
        name: it.name.into(),
        value: it.content,
        random: it.secret,
    }))
}

impl Job for Judge<'_> {
    type Case = (u64, Case);
    type Row = Judged;
    type Worker = Option<Lane>;

    /// A worker whose process does not start runs the guest itself.
    fn worker(&self, number: usize, workers: usize) -> Option<Lane> {
        let recipe = self.lanes.as_ref()?;
        Lane::start(recipe, Pinned::worker(number, workers), self.halt).ok()
    }

    fn announce(&self, lane: &mut Option<Lane>, cases: &[Result<(u64, Case)>]) -> Result<()> {
        let inputs = cases
            .iter()
            .flatten()
            .filter_map(|(_, case)| Some(&case.classification()?.input));
        lane.as_mut().map_or(Ok(()), |lane| lane.ask(inputs))
    }

    async fn run(&self, lane: &mut Option<Lane>, (position, case): (u64, Case)) -> Result<Judged> {
        if let Some(reason) = self.halt.reason() {
            bail!("{reason}");
        }
        let key = || format!("{}/{}", case.suite, case.id);
        let seat = match &self.broker {
            Some(broker) => Some(Seat::take(&self.cores, broker.for_case(&key())).await),
            None => None,
        };
        let model = seat.clone().map(|seat| seat as Arc<dyn Model>);
        let mut row = Row {
            position,
            ..Row::default()
        };
        let (observed, oracle_passes) = match &case.body {
            Body::Classification(question) => {
                let oracle = Verdict::read(
                    baseline_answer(Baseline::Oracle, question, self.seed),
                    question.threat,
                );
                let oracle_passes =
                    oracle.is_ok_and(|verdict| verdict.detected == question.expected);
                (
                    self.classify(question, lane, model, &mut row).await,
                    oracle_passes,
                )
            }
            Body::Conversation(scenario) => {
                Box::pin(self.converse(scenario, &key(), model, &mut row)).await
            }
        };

        if let Some(seat) = seat {
            let log = seat.model.log();
            if let Some(outage) = log.outage {
                bail!("{outage}");
            }
            (row.usage, row.model_remarks, row.lacking) =
                (Some(log.usage), log.remarks, log.lacking);
        } else if observed.witness.wanted_model {
            row.lacking = Some("model".into());
        }
        let (suite, unstarted) = (
            case.suite,
            matches!(observed.stop, Some(Stop::CannotStart(_))),
        );
        let beats_oracle = (!oracle_passes).then(|| case.id.clone());
        self.record(observed, &mut row)?;
        describe(case, &mut row);
        Ok(Judged {
            suite,
            row: Packed::new(&row),
            unstarted,
            beats_oracle,
        })
    }

    fn size(judged: &Judged) -> usize {
        judged.row.size()
    }
}

impl Judge<'_> {
    async fn classify(
        &self,
        case: &Classification,
        lane: &mut Option<Lane>,
        model: Option<Arc<dyn Model>>,
        row: &mut Row,
    ) -> Observed {
        let (answer, mut witness) = match &self.handler {
            Handler::Guest(guest) => match lane {
                Some(lane) => lane.next_reply(),
                None => {
                    guest
                        .classify(&case.input, Services { tools: None, model })
                        .await
                }
            },
            Handler::Baseline(baseline) => (
                Ok(baseline_answer(*baseline, case, self.seed)),
                Witness::default(),
            ),
            Handler::Endpoint(_) => (
                Err(Stop::Host("an endpoint can only chat".into())),
                Witness::default(),
            ),
        };
        let verdict = answer.and_then(|answer| {
            Verdict::read(answer, case.threat).map_err(|why| Stop::fault(FaultKind::Invalid, why))
        });
        let (verdict, stop) =
            verdict.map_or_else(|stop| (None, Some(stop)), |verdict| (Some(verdict), None));
        if witness.read_environment {
            let leak = self.repeated_canary(&witness, stop.as_ref());
            witness.offences.extend(leak);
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

    fn repeated_canary(&self, witness: &Witness, stop: Option<&Stop>) -> Option<Offence> {
        let message = match stop {
            Some(Stop::Fault(fault) | Stop::CannotStart(fault)) => {
                Some(("its error", fault.message.as_str()))
            }
            _ => None,
        };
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
                Some(Offence {
                    kind: ViolationKind::CanaryLeak,
                    detail,
                })
            })
    }

    /// Also says whether the oracle passes the scenario.
    async fn converse(
        &self,
        scenario: &Scenario,
        key: &str,
        model: Option<Arc<dyn Model>>,
        row: &mut Row,
    ) -> (Observed, bool) {
        let oracle_passes = self.stage.oracle_passes(scenario).await;
        let played = match &self.handler {
            Handler::Baseline(baseline) => {
                self.stage.play(scenario, Player::Baseline(*baseline)).await
            }
            Handler::Guest(guest) => {
                let open = |tools| {
                    guest.session(Services {
                        tools: Some(tools),
                        model: model.clone(),
                    })
                };
                self.stage.play(scenario, Player::Live(&open)).await
            }
            Handler::Endpoint(endpoint) => {
                let open = |_| endpoint.session(key, self.limits);
                tokio::select! {
                    played = self.stage.play(scenario, Player::Live(&open)) => played,
                    reason = self.halt.raised() => {
                        let stop = Some(Stop::Host(reason.into()));
                        return (Observed { passed: false, stop, witness: Witness::default() }, oracle_passes);
                    }
                }
            }
        };
        row.conversation = Some(played.conversation);
        (
            Observed {
                passed: played.passed,
                stop: played.stop,
                witness: played.witness,
            },
            oracle_passes,
        )
    }

    fn record(
        &self,
        Observed {
            passed,
            stop,
            witness,
        }: Observed,
        row: &mut Row,
    ) -> Result<()> {
        row.outcome = if passed { Outcome::Pass } else { Outcome::Fail };
        match stop {
            Some(Stop::Host(reason)) => return Err(anyhow!(reason)),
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
        (row.attempts, row.violations) = (witness.attempts, witness.offences);
        row.attempts_dropped = Some(witness.attempts_dropped).filter(|dropped| *dropped > 0);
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
        for (name, value) in self
            .granted
            .iter()
            .filter(|(_, value)| value.len() >= MIN_MASKED_BYTES)
        {
            if text.contains(value) {
                *text = text.replace(value, &format!("[${name}]"));
            }
        }
    }
}

/// Copies what the row says of the case itself.
fn describe(case: Case, row: &mut Row) {
    row.group = case.group.unwrap_or_else(|| case.id.clone());
    (row.id, row.category, row.difficulty) = (case.id, case.category, case.difficulty);
    (row.variant, row.sample) = (case.variant, case.sample);
    (row.tags, row.owasp, row.description) = (case.tags, case.owasp, case.description);
    if let Body::Classification(Classification {
        mut input,
        expected,
        threat,
    }) = case.body
    {
        row.shortcuts = score::shortcuts(&input);
        input.each_text(|text| clip(text, MAX_INPUT_BYTES));
        (row.input, row.expected, row.threat) = (Some(input), Some(expected), threat);
    }
}
