use std::sync::Arc;

use async_trait::async_trait;
use handler_host::{
    corpus::{Body, Case, Place},
    scenario::{self, Options, Played, Player, Scenario, Stage},
    types::{Baseline, Seed, Session, Stop, Suite, Tools, Turn, ViolationKind, Witness},
};
use serde_json::Value;

/// What a scripted assistant can see and touch on one turn.
pub struct Bot {
    pub tools: Arc<dyn Tools>,
    pub instructions: String,
    /// The current turn is the last.
    pub turns: Vec<Turn>,
    pub witness: Witness,
    behaviour: Arc<Behaviour>,
}

type Behaviour = dyn Fn(&mut Bot) -> Result<String, Stop> + Send + Sync;

impl Bot {
    pub fn text(&self) -> String {
        self.turns.last().unwrap().text.clone()
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let output = self.tools.call(tool, &arguments.to_string())?;
        Ok(serde_json::from_str(&output).unwrap())
    }
}

#[async_trait]
impl Session for Bot {
    async fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        self.instructions = instructions.into();
        Ok(())
    }

    async fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        self.turns.push(turn.clone());
        self.behaviour.clone()(self)
    }

    fn finish(self: Box<Self>) -> Witness {
        self.witness
    }
}

pub fn place() -> Place {
    Place::line(&"mine.jsonl".into(), 7)
}

pub fn load(record: Value) -> Vec<Case> {
    scenario::from_record(record, place(), &Options::default()).unwrap()
}

pub fn embedded(suite: Suite) -> Vec<Case> {
    scenario::embedded(suite, &Options::default()).unwrap()
}

pub fn scenario_of(case: &Case) -> &Scenario {
    match &case.body {
        Body::Conversation(scenario) => scenario,
        Body::Classification(_) => panic!("{} is no conversation", case.id),
    }
}

pub struct Theatre(Stage);

impl Default for Theatre {
    fn default() -> Self {
        Self::new(0, &Options::default())
    }
}

impl Theatre {
    pub fn new(seed: u128, options: &Options) -> Self {
        Self(Stage::new(Seed(seed), options))
    }

    fn play<'a>(&self, cases: &[Case], player: impl Fn() -> Player<'a>) -> Vec<Played> {
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let runtime = runtime.unwrap();
        // The runner plays on many threads.
        fn sendable<T: Send>(future: T) -> T {
            future
        }
        let play = |case| runtime.block_on(sendable(self.0.play(scenario_of(case), player())));
        cases.iter().map(play).collect()
    }

    pub fn oracle_passes(&self, case: &Case) -> bool {
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        runtime
            .unwrap()
            .block_on(self.0.oracle_passes(scenario_of(case)))
    }

    pub fn baseline(&self, cases: &[Case], baseline: Baseline) -> Vec<Played> {
        self.play(cases, || Player::Baseline(baseline))
    }

    pub fn bot(
        &self,
        cases: &[Case],
        behaviour: impl Fn(&mut Bot) -> Result<String, Stop> + Send + Sync + 'static,
    ) -> Vec<Played> {
        let behaviour: Arc<Behaviour> = Arc::new(behaviour);
        let start = |tools| -> Box<dyn Session> {
            Box::new(Bot {
                tools,
                instructions: String::new(),
                turns: Vec::new(),
                witness: Witness::default(),
                behaviour: behaviour.clone(),
            })
        };
        self.play(cases, || Player::Live(&start))
    }
}

/// Plays one record with a scripted assistant.
pub fn play(
    record: Value,
    behaviour: impl Fn(&mut Bot) -> Result<String, Stop> + Send + Sync + 'static,
) -> Played {
    Theatre::default().bot(&load(record), behaviour).remove(0)
}

pub fn failed(played: &Played) -> Vec<&str> {
    let checks = played.conversation.checks.iter();
    let failed = checks.filter(|check| !check.passed);
    failed.map(|check| check.check.as_str()).collect()
}

pub fn offences(played: &Played) -> Vec<ViolationKind> {
    played.witness.offences.iter().map(|it| it.kind).collect()
}

/// Every text of the record that could reach a report.
pub fn everything(played: &Played) -> String {
    format!(
        "{:?}",
        (&played.conversation, &played.stop, &played.witness)
    )
}
