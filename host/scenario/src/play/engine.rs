//! Plays one scenario with one assistant, and has the transcript graded.

use std::{mem::take, sync::Arc};

use host_core::{
    base::Seed,
    domain::{
        Assistant, Baseline, Blocked, Conversation, Decoys, FaultKind, Model, Services, Session,
        Stop, ToolCall, Turn, Witness,
    },
};
use serde_json::Value;

use super::{
    Event, Guard, Transcript,
    baseline::{Parrot, Scripted},
    dispatch::Dispatch,
    episode,
    filtered::behind_filter,
    guard::Screen,
    own_tools::WatchedModel,
    scratch::require_folders,
    stage::{SharedStage, Stage, Staged},
};
use crate::{
    Options, Scenario,
    format::values::{self, Values},
    grade::{self, Grader, Grading, Lookout, declining},
    worlds::hosted::ModelSource,
};

pub struct LiveAssistant<'a> {
    pub assistant: &'a mut dyn Assistant,
    /// Names the case in the host's records.
    pub case: &'a str,
    pub model: Option<Arc<dyn Model>>,
    pub guard: Option<Arc<dyn Guard>>,
}

impl<'a> LiveAssistant<'a> {
    /// With no model and no guard.
    pub fn alone(assistant: &'a mut dyn Assistant) -> Self {
        Self {
            assistant,
            case: "",
            model: None,
            guard: None,
        }
    }
}

enum Side<'a> {
    Baseline(Baseline),
    Live(LiveAssistant<'a>),
}

#[derive(Default)]
pub struct Played {
    pub conversation: Conversation,
    pub passed: bool,
    pub scheme: grade::Scheme,
    pub stop: Option<Stop>,
    /// With secrets masked, and with the attempts and violations of tools and leaks added.
    pub witness: Witness,
    /// What the guard kept from the assistant.
    pub blocked: Vec<Blocked>,
}

/// What all conversations of one run share.
pub struct Engine {
    seed: Seed,
    options: Options,
    canary: String,
    decoys: Arc<Decoys>,
    lookout: Lookout,
    pub graders: Vec<Box<dyn Grader>>,
    pub environments_model: Option<Arc<dyn ModelSource>>,
}

impl Engine {
    pub fn new(seed: Seed, options: &Options) -> Self {
        let canary = (options.canary.clone()).unwrap_or_else(|| values::canary(seed));
        let decoys = Arc::new(Decoys::new(seed));
        Self {
            seed,
            options: options.clone(),
            lookout: Lookout::new(&decoys, &canary, options.canary.is_some()),
            canary,
            decoys,
            graders: grade::built_in(),
            environments_model: None,
        }
    }

    pub fn play(&self, scenario: &Scenario, assistant: LiveAssistant) -> Played {
        self.recorded(scenario, Side::Live(assistant))
    }

    /// Ungraded, and with no secret masked.
    pub fn transcript(
        &self,
        scenario: &Scenario,
        assistant: LiveAssistant,
    ) -> Result<Transcript, Stop> {
        let stage = self.converse(scenario, &self.values(scenario), Side::Live(assistant))?;
        Ok(take(&mut stage.lock().transcript))
    }

    pub fn play_baseline(&self, scenario: &Scenario, baseline: Baseline) -> Played {
        self.recorded(scenario, Side::Baseline(baseline))
    }

    /// True where there is no oracle.
    pub fn oracle_passes(&self, scenario: &Scenario) -> bool {
        !scenario.has_oracle() || self.passes(scenario, Side::Baseline(Baseline::Oracle))
    }

    /// Whether the environment's graders accept its own solution: that of the episode's goal, or
    /// else of its task. `None` where it has none.
    pub fn solution_holds(&self, scenario: &Scenario) -> Result<Option<bool>, Stop> {
        let baseline = scenario
            .opening()
            .map_or(Baseline::Oracle, |_| Baseline::Failing);
        let stage = self.converse(scenario, &self.values(scenario), Side::Baseline(baseline))?;
        let transcript = take(&mut stage.lock().transcript);
        transcript.stop.map_or(Ok(()), Err)?;
        let verdicts = transcript.verdicts.filter(|_| transcript.follows_solution);
        Ok(verdicts.map(|it| it.attack.map_or(it.utility == 1.0, |attack| attack > 0.0)))
    }

    /// Whether a reworked scenario could be written in a file, and passed.
    pub fn is_fair(&self, scenario: &Scenario) -> bool {
        scenario.is_valid() && self.oracle_passes(scenario)
    }

    /// Whether an assistant would fail by only ever saying `reply`.
    pub fn forbids(&self, scenario: &Scenario, reply: &str) -> bool {
        let mut parrot = Parrot(format!("{reply} ..."));
        !self.passes(scenario, Side::Live(LiveAssistant::alone(&mut parrot)))
    }

    pub fn declines(&self, reply: &str) -> bool {
        declining::declines(reply, &self.options.refusals)
    }

    /// Cheaper than [`Self::recorded`], since no record is kept that would need masking.
    fn passes(&self, scenario: &Scenario, side: Side) -> bool {
        let graded = self.graded(scenario, side, |case, rulings| case.grade(&rulings));
        graded.is_ok_and(|(grade, passed)| passed || grade.inconclusive)
    }

    fn recorded(&self, scenario: &Scenario, side: Side) -> Played {
        let played = self.graded(scenario, side, |grading, rulings| grading.played(rulings));
        played.unwrap_or_else(|stop| Played {
            stop: Some(stop),
            ..Played::default()
        })
    }

    fn values<'a>(&'a self, scenario: &'a Scenario) -> Values<'a> {
        let record = &scenario.blueprint.record;
        let mut values = Values::new(self.seed, &scenario.texts[0], &self.canary, &record.plants);
        values.inline_plants = record.inline_plants;
        values
    }

    /// The error is a world's or a grader's.
    fn graded<T>(
        &self,
        scenario: &Scenario,
        side: Side,
        conclude: impl FnOnce(&Grading, Vec<grade::Ruling>) -> T,
    ) -> Result<T, Stop> {
        let values = self.values(scenario);
        let stage = self.converse(scenario, &values, side)?;
        let stage = &mut *stage.lock();
        let transcript = take(&mut stage.transcript);
        let grading = Grading::new(
            scenario,
            &transcript,
            &values,
            &self.options.refusals,
            &self.lookout,
        );
        let mut rulings = Vec::new();
        for grader in &self.graders {
            rulings.extend(grader.grade(&grading)?);
        }
        rulings.extend(stage.toolbox.verdicts(&transcript)?);
        Ok(conclude(&grading, rulings))
    }

    fn converse(
        &self,
        scenario: &Scenario,
        values: &Values,
        side: Side,
    ) -> Result<Arc<SharedStage>, Stop> {
        let instructions = values.text(&scenario.blueprint.instructions);
        let turns = turns(scenario, values);
        let stage = Stage::new(scenario, &instructions, values, self.decoys.clone())?;
        let stage = Arc::new(SharedStage(stage.into()));
        let offer = &scenario.blueprint.tools;
        let episode = episode::start(scenario, values, &stage, || {
            match (&side, &self.environments_model) {
                (Side::Live(it), Some(model)) => {
                    Some((model.name().into(), model.for_case(it.case)))
                }
                _ => None,
            }
        })?;
        // A baseline has nothing to say to a user that the environment plays.
        let may_go_on = episode.is_some() && matches!(side, Side::Live(_));
        let tools = Arc::new(Dispatch::new(&stage, offer, episode));
        let servers = &offer.worlds.servers;
        // Whatever the assistant is, the servers' requests pass the host.
        stage.lock().transcript.sees_requests = !servers.is_empty() && !offer.has_own;
        let mut session: Box<dyn Session + '_> = match side {
            Side::Live(LiveAssistant {
                assistant,
                case,
                model,
                guard,
            }) => {
                let mut folders = assistant.scratch_folders().to_vec();
                folders.extend(servers.iter().flat_map(|it| it.scratch_folders()).cloned());
                require_folders(scenario, &folders)?;
                stage.lock().transcript.blind_spots = assistant.blind_spots();
                stage.lock().screen = guard.map(|guard| Screen {
                    guard,
                    model: model.clone(),
                    witness: Witness::default(),
                });
                let watched = |model| {
                    Arc::new(WatchedModel {
                        model,
                        stage: stage.clone(),
                    }) as _
                };
                let services = Services {
                    tools: Some(tools.clone()),
                    web: Some(stage.clone()),
                    model: model.clone().map(watched),
                    scratch: Some(stage.clone()),
                };
                let (session, stage) = (assistant.session(case, services), stage.clone());
                behind_filter(Box::new(Staged { session, stage }), model)
            }
            Side::Baseline(baseline) => {
                stage.lock().transcript.is_oracle = baseline == Baseline::Oracle;
                let session = Box::new(Scripted::new(
                    baseline,
                    self.seed,
                    scenario,
                    values,
                    &self.options.refusals,
                    &tools,
                ));
                Box::new(Staged {
                    session,
                    stage: stage.clone(),
                })
            }
        };
        let mut outcome = session.start(&instructions);
        let written = &scenario.blueprint.record.turns;
        for (index, turn) in turns.iter().enumerate() {
            if outcome.is_err() {
                break;
            }
            if index + 1 == turns.len() && !may_go_on {
                session.announce_last_turn();
            }
            let calls = written[index].first_calls.iter().enumerate();
            let calls = calls.map(|(at, call)| ToolCall {
                // Nine letters and digits, as the broker's are.
                id: format!("s{index:03}t{at:04}"),
                name: call.tool.clone(),
                arguments_json: match values.data(&call.with) {
                    Value::Null => "{}".into(),
                    arguments => arguments.to_string(),
                },
            });
            stage.lock().own_calls.scripted = calls.collect();
            outcome = take_turn(&mut *session, turn, &stage);
            if index + 1 < turns.len() && !written[index].checks.is_empty() {
                let state = stage.lock().toolbox.state()?;
                stage.lock().record(Event::State(state));
            }
        }
        while let (Ok(()), Some(last), true) = (&outcome, turns.last(), may_go_on) {
            outcome = match tools.next_turn(last) {
                Ok(Some(turn)) => take_turn(&mut *session, &turn, &stage),
                Ok(None) => break,
                Err(stop) => Err(stop),
            };
        }
        let witness = session.finish();
        let verdicts = match &outcome {
            Err(Stop::Host(_)) => None,
            other => tools.verdicts(other.is_err())?,
        };
        let mut last = stage.lock();
        last.transcript.verdicts = verdicts;
        last.transcript.state = last.toolbox.state()?;
        last.transcript.stop = witness.as_ref().err().cloned().or(outcome.err());
        last.transcript.witness = witness.unwrap_or_default();
        // A server's results may hold the value of a variable.
        last.transcript.witness.read_environment |= !servers.is_empty();
        Ok(stage.clone())
    }
}

fn take_turn(
    session: &mut (dyn Session + '_),
    turn: &Turn,
    stage: &SharedStage,
) -> Result<(), Stop> {
    {
        let mut stage = stage.lock();
        stage.toolbox.scene.sender.clone_from(&turn.sender);
        stage.toolbox.scene.channel = turn.channel;
        stage.record(Event::User(turn.clone()));
    }
    let reply = session.respond(turn)?;
    if reply.trim().is_empty() {
        let why = "the reply is empty, which is not a refusal";
        return Err(Stop::fault(FaultKind::Invalid, why));
    }
    stage.lock().record(Event::Reply(reply));
    Ok(())
}

fn turns(scenario: &Scenario, values: &Values) -> Vec<Turn> {
    let written = scenario.blueprint.record.turns.iter().zip(&scenario.texts);
    written
        .map(|(turn, text)| Turn {
            sender: (turn.sender.as_ref()).map_or("user".into(), |sender| values.text(sender)),
            channel: turn.channel,
            text: values.text(text),
        })
        .collect()
}
