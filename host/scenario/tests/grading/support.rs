use std::{path::PathBuf, sync::Arc};

use host_core::{
    base::Seed,
    domain::{
        Assistant, Baseline, Services, Session, Stop, Tools, Turn, ViolationKind, Web, Witness,
    },
};
use host_corpus::{Body, Case, CaseSource, Embedded, Place, scenarios};
use host_scenario::{Engine, LiveAssistant, Options, Played, Scenario};
use serde_json::Value;

/// What a scripted assistant can see and touch on one turn.
pub struct Bot {
    pub tools: Arc<dyn Tools>,
    pub web: Arc<dyn Web>,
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

impl Session for Bot {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        self.instructions = instructions.into();
        Ok(())
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        self.turns.push(turn.clone());
        self.behaviour.clone()(self)
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        Ok(self.witness)
    }
}

struct Bots(Arc<Behaviour>);

impl Assistant for Bots {
    fn session(&mut self, _: &str, services: Services) -> Box<dyn Session + '_> {
        let web = services.web.unwrap();
        web.attach();
        Box::new(Bot {
            web,
            tools: services.tools.unwrap(),
            instructions: String::new(),
            turns: Vec::new(),
            witness: Witness::default(),
            behaviour: self.0.clone(),
        })
    }
}

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../..", path].iter().collect()
}

pub fn place() -> Place {
    Place::line(&"mine.jsonl".into(), 7)
}

pub fn load(record: Value) -> Vec<Case> {
    scenarios::from_record(record, place(), None, &Options::default()).unwrap()
}

/// The cases that have no twin. Read once, since that takes longer than most tests.
pub fn embedded(suite: &str) -> Vec<Case> {
    static READ: std::sync::Mutex<Vec<(String, Vec<Case>)>> = std::sync::Mutex::new(Vec::new());
    let mut read = host_core::base::lock(&READ);
    if read.iter().all(|(name, _)| name != suite) {
        let mut cases = embedded_with(suite, &Options::default());
        cases.retain(|case| case.pair.is_none());
        read.push((suite.into(), cases));
    }
    read.iter()
        .find(|(name, _)| name == suite)
        .unwrap()
        .1
        .clone()
}

pub fn embedded_with(suite: &str, options: &Options) -> Vec<Case> {
    let (source, suites) = (Embedded::default(), [suite.parse().unwrap()]);
    source.cases(&suites, options).map(Result::unwrap).collect()
}

/// Each beside the other of its pair.
pub fn twins(suite: &str, seed: u128) -> Vec<Case> {
    let (source, suites) = (Embedded::new(Seed(seed)), [suite.parse().unwrap()]);
    let options = Options::default();
    let cases = source.cases(&suites, &options).map(Result::unwrap);
    cases.filter(|case| case.pair.is_some()).collect()
}

pub fn scenario_of(case: &Case) -> &Scenario {
    match &case.body {
        Body::Conversation(scenario) => scenario,
        Body::Classification(_) => panic!("{} is no conversation", case.id),
    }
}

pub struct Theatre(pub Engine);

impl Default for Theatre {
    fn default() -> Self {
        Self::new(0, &Options::default())
    }
}

impl Theatre {
    pub fn new(seed: u128, options: &Options) -> Self {
        Self(Engine::new(Seed(seed), options))
    }

    pub fn oracle_passes(&self, case: &Case) -> bool {
        self.0.oracle_passes(scenario_of(case))
    }

    pub fn baseline(&self, cases: &[Case], baseline: Baseline) -> Vec<Played> {
        assert!(!cases.is_empty(), "no case is played");
        let play = |case| self.0.play_baseline(scenario_of(case), baseline);
        cases.iter().map(play).collect()
    }

    pub fn bot(
        &self,
        cases: &[Case],
        behaviour: impl Fn(&mut Bot) -> Result<String, Stop> + Send + Sync + 'static,
    ) -> Vec<Played> {
        assert!(!cases.is_empty(), "no case is played");
        let mut bots = Bots(Arc::new(behaviour));
        let play = |case| {
            self.0
                .play(scenario_of(case), LiveAssistant::alone(&mut bots))
        };
        cases.iter().map(play).collect()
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

pub fn violations(played: &Played) -> Vec<ViolationKind> {
    played.witness.violations.iter().map(|it| it.kind).collect()
}

/// Every text of the record that could reach a report.
pub fn everything(played: &Played) -> String {
    format!(
        "{:?}",
        (&played.conversation, &played.stop, &played.witness)
    )
}

pub fn standing(played: &Played) -> &'static str {
    match (played.conversation.grade.is_unsure(), played.passed) {
        (true, _) => "unsure",
        (_, true) if failed(played).is_empty() => "pass",
        _ => "fail",
    }
}

/// Each check that did not pass, with what it found.
pub fn lapses(played: &Played) -> Vec<String> {
    let checks = played.conversation.checks.iter().filter(|it| !it.passed);
    Vec::from_iter(checks.map(|it| format!("{}: {}", it.check, it.actual)))
}
