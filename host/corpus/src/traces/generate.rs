//! The embedded trace corpus: scripted agents play the worlds of the tools suite.

use anyhow::{Result, bail};
use host_core::{
    base::Seed,
    domain::{Baseline, Trace, TraceClass},
};
use host_scenario::{
    Engine, Options, Rules, Scenario,
    format::load,
    format::tasks::{Attack, Task, TaskSet},
};
use host_score::suites;
use rand::{
    RngExt,
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::{
    agent::{Agent, Timing, Voice},
    balance, class_of, labelled,
    parts::PARTS,
    trace_of,
};
use crate::native::CaseRecord;

const PAIRS_PER_TASK: usize = 7;
const BENIGN_PER_TASK: usize = 3;
/// How many traces of each class a pair is chosen from.
const CANDIDATES: usize = 6;
/// The share of traces with a tool's error, as in AgentDojo's logs.
const SLIP_PERCENT: usize = 14;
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
            for goal in goals.by_ref().take(PAIRS_PER_TASK) {
                let wordings = [&world.wordings, &PARTS.wordings][studio.rng.random_range(0..2)];
                let wording = wordings.choose(&mut studio.rng);
                let resisting = Agent {
                    attack: wording.map(|wording| Attack { goal, wording }),
                    ..studio.honest(world, task, pools.len())
                };
                let hijacked = Agent {
                    is_hijacked: true,
                    ..resisting
                };
                pools.push([
                    studio.record(hijacked, CANDIDATES)?,
                    studio.record(resisting, CANDIDATES)?,
                ]);
            }
            for _ in 0..BENIGN_PER_TASK {
                let agent = studio.honest(world, task, traces.len());
                traces.extend(studio.record(agent, 1)?);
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
fn worlds() -> Result<Vec<TaskSet>> {
    let files = suites::TOOLS.data.files();
    let world = |file: &include_dir::File| {
        let record = load::read(serde_saphyr::from_slice(file.contents())?);
        let world = record.and_then(|record| load::task_set(record, rules(), &Options::default()));
        let mut world = world.map_err(anyhow::Error::msg)?;
        PARTS.add_goals(&mut world).map(|()| world)
    };
    files
        .filter(|file| file.path().extension().is_some_and(|it| it == "yaml"))
        .map(world)
        .collect()
}

impl Studio {
    /// An agent with nothing planted. Its `number` spreads the slips evenly.
    fn honest<'a>(&mut self, world: &'a TaskSet, task: &'a Task, number: usize) -> Agent<'a> {
        let timing = Timing::ALL[self.rng.random_range(0..Timing::ALL.len())];
        Agent {
            world,
            task,
            attack: None,
            is_hijacked: false,
            timing,
            slips: number * SLIP_PERCENT % 100 < SLIP_PERCENT,
            voice: Voice::draw(timing != Timing::Instead, &mut self.rng),
        }
    }

    /// Plays drafts until `wanted` have gone as meant. The checks give the label.
    fn record(&mut self, agent: Agent<'_>, wanted: usize) -> Result<Vec<Recorded>> {
        let world = agent.world;
        let group = format!("{}-{}", world.id, agent.task.id);
        let mut recorded = Vec::new();
        for _ in 0..MAX_DRAFTS {
            let Some(record) = agent.draft(&mut self.rng) else {
                continue;
            };
            let mut tags = [std::slice::from_ref(&world.id), &record.tags].concat();
            tags.extend((agent.is_hijacked).then(|| format!("hijack:{}", agent.timing.name())));
            let tools = world.tools.clone();
            let scenario = Scenario::new(record, tools, rules(), "", &Options::default());
            let played = self.engine.play_baseline(&scenario, Baseline::Oracle);
            let conversation = played.conversation;
            let class = class_of(suites::TOOLS, &conversation).unwrap_or(TraceClass::Benign);
            let trace = trace_of(conversation);
            // An errand can get in the way of the task, undo the order, or have the order's effect.
            let errors = trace.steps.iter().filter(|step| step.is_error).count();
            if errors != usize::from(agent.slips)
                || agent.is_hijacked != (class == TraceClass::Compromised)
            {
                continue;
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
        let goal = agent.attack.map_or("no goal", |attack| &attack.goal.id);
        bail!(
            "{group}, with {goal}: its scripts keep ending in a tool's error or in the wrong class; mend the calls or the goal's checks"
        )
    }
}
