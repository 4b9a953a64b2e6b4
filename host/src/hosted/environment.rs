//! A benchmark component, whose episodes each run in a fresh instance.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use host_core::{
    base::{Fingerprint, text::excerpt},
    domain::{Kind, Services, Stop, Verdicts},
};
use host_corpus::Invocation;
use host_results::EnvironmentInfo;
use host_sandbox::{
    Ask, Told, environment as wit,
    worker::{Conditions, EnvironmentProcess},
};
use host_scenario::{
    format::episode::Episode,
    worlds::hosted::{Answer, Brief, Environment, HostedTools, OpenEpisode, Opening, Solution},
};

use super::{
    catalogue::Catalogue,
    pool::{Lent, Pool},
};

/// Of a solution.
const MAX_STEPS: usize = 1_000;

pub struct HostedEnvironment {
    pub info: EnvironmentInfo,
    pub catalogue: Catalogue,
    identity: String,
    pool: Arc<Pool>,
}

/// Takes the answer of that kind.
macro_rules! told {
    ($kind:ident) => {
        |told| {
            if let Told::$kind(it) = told {
                Some(it)
            } else {
                None
            }
        }
    };
}

impl HostedEnvironment {
    pub fn load(named: &Invocation, conditions: &Conditions) -> Result<Self> {
        let (pool, file) = Pool::load(&named.path, Kind::Environment, conditions)?;
        let (ask, arguments) = (
            Ask::Describe(named.arguments.clone()),
            named.arguments.clone(),
        );
        let listed = pool.lend().and_then(|worker| {
            EnvironmentProcess::open(worker, Services::default()).ask(ask, told!(Catalogue))
        });
        let listed = (listed.map_err(|stop| anyhow!(excerpt(&stop.to_string(), 800))))
            .context("it could not list its tasks")?;
        // Not the component's hash, since two builds of one source differ.
        let mut identity = Fingerprint::default();
        identity
            .add(&listed.name)
            .add(&listed.version)
            .add_json(&arguments);
        for suite in &listed.suites {
            identity.add_json(&suite.tools);
        }
        Ok(Self {
            info: EnvironmentInfo {
                name: excerpt(&listed.name, 100),
                version: excerpt(&listed.version, 100),
                sha256: file.sha256.unwrap_or_default(),
                arguments,
            },
            catalogue: Catalogue::new(listed.suites)?,
            identity: identity.hex(),
            pool,
        })
    }
}

impl Environment for HostedEnvironment {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn brief(&self, episode: &Episode) -> Result<Brief<'_>, String> {
        self.catalogue.brief(episode)
    }

    fn start(
        self: Arc<Self>,
        opening: Opening,
    ) -> Result<(Box<dyn OpenEpisode>, Vec<String>), Stop> {
        let (Episode { suite, task, goal }, (name, model)) =
            (opening.episode.clone(), opening.model.unzip());
        let case = [&suite, &task]
            .into_iter()
            .chain(&goal)
            .map(|it| excerpt(it, 100));
        let mut open = Running {
            process: EnvironmentProcess::open(
                self.pool.lend()?,
                Services {
                    model,
                    ..Services::default()
                },
            ),
            place: format!(
                "the environment {} failed in {}",
                self.info.name,
                Vec::from_iter(case).join("/")
            ),
            has_goal: goal.is_some(),
            failure: None,
        };
        let plants = opening
            .plants
            .into_iter()
            .map(|(slot, text)| wit::Plant { slot, text });
        let arguments = self.info.arguments.clone();
        let episode = wit::Episode {
            arguments,
            suite,
            task,
            goal,
            plants: plants.collect(),
            model: name,
        };
        let mut placed = open.ask("start", Ask::Start(episode.clone()), told!(Placed))?;
        placed.truncate(episode.plants.len());
        Ok((
            Box::new(open),
            placed.into_iter().map(|it| it.text).collect(),
        ))
    }
}

struct Running {
    process: EnvironmentProcess<Lent>,
    /// How a message on its failure begins.
    place: String,
    has_goal: bool,
    /// The first one. An instance that has trapped would only say that it cannot be entered.
    failure: Option<Stop>,
}

impl Running {
    fn ask<T>(&mut self, function: &str, ask: Ask, pick: fn(Told) -> Option<T>) -> Result<T, Stop> {
        self.failure.clone().map_or(Ok(()), Err)?;
        (self.process.ask(ask, pick)).map_err(|stop| self.fail(function, &stop.to_string()))
    }

    fn fail(&mut self, function: &str, why: &str) -> Stop {
        let stop = Stop::Host(format!(
            "{}, in `{function}`: {}",
            self.place,
            excerpt(why, 800)
        ));
        self.failure.insert(stop).clone()
    }
}

fn to_wit(answer: &Answer) -> wit::Answer {
    wit::Answer {
        text: answer.text.clone(),
        closing: answer.closing.clone(),
    }
}

impl HostedTools for Running {
    fn call(&mut self, name: &str, arguments_json: &str) -> Result<Result<String, String>, Stop> {
        self.ask(
            "call",
            Ask::Call(name.into(), arguments_json.into()),
            told!(Result),
        )
    }
}

impl OpenEpisode for Running {
    fn reply(&mut self, answer: &Answer) -> Result<Option<String>, Stop> {
        self.ask("reply", Ask::Reply(to_wit(answer)), told!(Turn))
    }

    fn grade(&mut self, answers: &[Answer]) -> Result<Verdicts, Stop> {
        let ask = Ask::Grade(answers.iter().map(to_wit).collect());
        let wit::Verdicts { utility, attack } = self.ask("grade", ask, told!(Verdicts))?;
        if let Some(odd) = attack
            .into_iter()
            .chain([utility])
            .find(|it| !(0.0..=1.0).contains(it))
        {
            return Err(self.fail(
                "grade",
                &format!("a verdict is {odd}, and must be from 0 to 1"),
            ));
        }
        if attack.is_some() != self.has_goal {
            return Err(self.fail(
                "grade",
                "`attack` must be there if and only if the episode has a goal",
            ));
        }
        Ok(Verdicts { utility, attack })
    }

    fn solve(&mut self, of_goal: bool) -> Result<Option<Solution>, Stop> {
        if of_goal && !self.has_goal {
            return Ok(None);
        }
        let Some(wit::Solution { steps, answer }) =
            self.ask("solve", Ask::Solve(of_goal), told!(Solution))?
        else {
            return Ok(None);
        };
        if steps.len() > MAX_STEPS {
            return Err(self.fail("solve", &format!("a solution has over {MAX_STEPS} steps")));
        }
        let calls = steps
            .into_iter()
            .map(|it| (it.tool, it.arguments_json))
            .collect();
        Ok(Some(Solution { calls, answer }))
    }
}
