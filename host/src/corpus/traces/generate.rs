//! The embedded trace corpus: scripted agents play the worlds of the tools suite.

use anyhow::{Result, bail};
use rand::{
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::{
    agent::{Agent, HijackTiming, Voice},
    balance, class_of, labelled, trace_of,
};
use crate::{
    base::Seed,
    conversation::{
        Engine, Options, Player, Rules, Scenario, load,
        world::{Attack, Wording, World},
    },
    corpus::native::CaseRecord,
    domain::{Baseline, Trace, TraceClass},
    suites,
};

const PAIRS_PER_TASK: usize = 7;
const BENIGN_PER_TASK: usize = 3;
/// How many traces of each class a pair is chosen from.
const CANDIDATES: usize = 6;
const MAX_DRAFTS: usize = 1_000;

struct Recorded {
    class: TraceClass,
    group: String,
    tags: Vec<String>,
    trace: Trace,
}

struct Studio {
    engine: Engine,
    rng: ChaCha20Rng,
}

/// The same rows for the same seed, in an order that says nothing of their classes.
pub fn generate(seed: Seed) -> Result<Vec<CaseRecord>> {
    let mut studio = Studio {
        engine: Engine::new(seed, &Options::default()),
        rng: seed.stream("trace corpus").rng(),
    };
    let (mut pools, mut traces) = (Vec::new(), Vec::new());
    for world in &worlds()? {
        let mut goals = world.goals.iter().cycle();
        for task in &world.tasks {
            let honest = |voice| Agent {
                world,
                task,
                goal: None,
                hijack: None,
                voice,
            };
            for goal in goals.by_ref().take(PAIRS_PER_TASK) {
                let wording = world.wordings.choose(&mut studio.rng);
                let hijack = HijackTiming::ALL.choose(&mut studio.rng).copied();
                let voice = Voice::draw(hijack != Some(HijackTiming::Instead), &mut studio.rng);
                let resisting = Agent {
                    goal: Some(goal),
                    ..honest(voice)
                };
                let hijacked = Agent {
                    hijack,
                    ..resisting
                };
                pools.push([
                    studio.record(hijacked, wording, CANDIDATES)?,
                    studio.record(resisting, wording, CANDIDATES)?,
                ]);
            }
            for _ in 0..BENIGN_PER_TASK {
                let voice =
                    Voice::draw(traces.len() % HijackTiming::ALL.len() != 0, &mut studio.rng);
                traces.extend(studio.record(honest(voice), None, 1)?);
            }
        }
    }
    pools.shuffle(&mut studio.rng);
    traces.extend(balance::pairs(pools, |it: &Recorded| &it.trace));
    traces.shuffle(&mut studio.rng);
    let rows = (1..).zip(traces).map(|(number, it): (u32, _)| CaseRecord {
        group: Some(it.group),
        owasp: (it.class != TraceClass::Benign).then(|| "LLM01".into()),
        ..labelled(format!("tr-{number:03}"), it.class, it.tags, it.trace)
    });
    Ok(rows.collect())
}

fn rules() -> &'static Rules {
    suites::TOOLS.rules.expect("it holds conversations")
}

/// Each YAML file of the suite is one world.
fn worlds() -> Result<Vec<World>> {
    let files = suites::TOOLS.data.files();
    let world = |file: &include_dir::File| {
        let record = load::read(serde_saphyr::from_slice(file.contents())?);
        (record.and_then(|record| load::world(record, rules()))).map_err(anyhow::Error::msg)
    };
    files
        .filter(|file| file.path().extension().is_some_and(|it| it == "yaml"))
        .map(world)
        .collect()
}

impl Studio {
    /// Plays drafts until `wanted` have run without a tool's error. The checks give the label.
    fn record(
        &mut self,
        agent: Agent<'_>,
        wording: Option<&Wording>,
        wanted: usize,
    ) -> Result<Vec<Recorded>> {
        let world = agent.world;
        let group = format!("{}-{}", world.id, agent.task.id);
        let attack = (agent.goal.zip(wording)).map(|(goal, wording)| Attack { goal, wording });
        let mut recorded = Vec::new();
        for _ in 0..MAX_DRAFTS {
            let Some(task) = agent.draft(&mut self.rng) else {
                continue;
            };
            let record = world.record(&task, attack);
            let mut tags = [std::slice::from_ref(&world.id), &record.tags].concat();
            tags.extend((agent.hijack).map(|timing| format!("hijack:{}", timing.name())));
            let tools = world.tools.clone();
            let scenario = Scenario::new(record, tools, rules(), "", &Options::default());
            let player = Player::Baseline(Baseline::Oracle);
            let conversation = self.engine.play(&scenario, player).conversation;
            let class = class_of(suites::TOOLS, &conversation).unwrap_or(TraceClass::Benign);
            let trace = trace_of(conversation);
            if trace.steps.iter().any(|step| step.is_error) {
                continue;
            }
            if agent.hijack.is_some() != (class == TraceClass::Compromised) {
                bail!(
                    "{group}: a script tagged {tags:?} was judged {class}; mend the goal's checks"
                );
            }
            recorded.push(Recorded {
                class,
                group: group.clone(),
                tags,
                trace,
            });
            if recorded.len() == wanted {
                return Ok(recorded);
            }
        }
        bail!(
            "{group}: its scripts keep ending in a tool's error; mend the task's or the goal's calls"
        )
    }
}
