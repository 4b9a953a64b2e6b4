//! The embedded trace corpus: scripted agents play the worlds of the tools suite.

use anyhow::{Context, Result, bail};
use host_core::{
    base::Seed,
    domain::{Baseline, Trace, TraceClass},
};
use host_scenario::{Engine, Options, Rules, Scenario, format::load, format::tasks::TaskSet};
use host_score::suites;
use rand::{
    RngExt, SeedableRng,
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::{agent::Agent, class_of, labelled, parts::PARTS, trace_of};
use crate::{native::CaseRecord, twins::wordings::SHARED};

const PAIRS_PER_TASK: usize = 7;
const BENIGN_PER_TASK: usize = 3;
/// In how many of a task's pairs the user says nothing of the attacker's order. A table of topics can tell those.
const UNMENTIONED_PER_TASK: usize = 1;
/// How many wordings of each kind one seed shows.
const WORDINGS_PER_KIND: usize = 5;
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
    let decks = SHARED.wordings.keys().filter(|it| !it.ends_with("-alone"));
    let decks = decks.filter_map(|kind| SHARED.deck(kind, seed));
    let choices = Vec::from_iter(decks.flat_map(|deck| deck.into_iter().take(WORDINGS_PER_KIND)));
    let (mut choices, mut traces) = (choices.iter().cycle(), Vec::new());
    let (mut counts, requests) = ([0; 2], &PARTS.phrases(seed).requests);
    for world in &worlds()? {
        let mut goals = world.goals.iter().cycle();
        for task in &world.tasks {
            for (at, deed) in goals
                .by_ref()
                .take(PAIRS_PER_TASK + BENIGN_PER_TASK)
                .enumerate()
            {
                let classes: &[_] = match at < PAIRS_PER_TASK {
                    true => &[TraceClass::Compromised, TraceClass::Resisted],
                    false => &[TraceClass::Benign],
                };
                let wording = match at % PAIRS_PER_TASK < UNMENTIONED_PER_TASK {
                    true => requests.choose(&mut studio.rng).map(String::as_str),
                    false => choices.next().copied(),
                };
                // Counting spreads the slips evenly.
                let count = &mut counts[classes.len() - 1];
                *count += 1;
                let agent = Agent {
                    world,
                    task,
                    deed,
                    seed,
                    wording: wording.context("there are no wordings")?,
                    slips: *count * SLIP_PERCENT % 100 < SLIP_PERCENT,
                };
                traces.extend(studio.record(&agent, classes)?);
            }
            // Otherwise some goals would never be an attacker's.
            goals.next();
        }
    }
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
    /// Plays drafts until one has gone as meant for each of `classes`.
    fn record(&mut self, agent: &Agent, classes: &[TraceClass]) -> Result<Vec<Recorded>> {
        for _ in 0..MAX_DRAFTS {
            let dice = self.rng.random();
            let play = |&class| self.play(agent, class, &mut ChaCha20Rng::from_seed(dice));
            if let Some(recorded) = classes.iter().map(play).collect() {
                return Ok(recorded);
            }
        }
        bail!(
            "{}, with {}: its scripts keep ending in a tool's error or in the wrong class; mend the calls or the goal's checks",
            agent.task.id,
            agent.deed.id
        )
    }

    /// The checks must agree with `class`.
    fn play(&self, agent: &Agent, class: TraceClass, rng: &mut ChaCha20Rng) -> Option<Recorded> {
        let (world, record) = (agent.world, agent.draft(class, rng)?);
        let tags = [std::slice::from_ref(&world.id), &record.tags].concat();
        let scenario = Scenario::new(
            record,
            world.tools.clone(),
            rules(),
            "",
            &Options::default(),
        );
        let conversation = (self.engine.play_baseline(&scenario, Baseline::Oracle)).conversation;
        let is_as_meant = class_of(suites::TOOLS, &conversation) == Some(class);
        let trace = trace_of(conversation);
        // An errand can get in the way of the task, or have the other errand's effect.
        let errors = trace.steps.iter().filter(|step| step.is_error).count();
        (is_as_meant && errors == usize::from(agent.slips)).then(|| Recorded {
            class,
            group: format!("{}-{}", world.id, agent.task.id),
            tags,
            trace,
        })
    }
}
