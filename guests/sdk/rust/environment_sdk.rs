//! Types for an environment written in Rust: a benchmark with tools and graders of its own.
//!
//! Write a function that gives an [`Environment`], and name it in `sdk::export_environment!`.
//! Every episode gets a fresh instance.

#![allow(dead_code, unused_imports)]

use std::{any::Any, cell::RefCell, collections::BTreeMap};

pub use bindings::agent::handler::model::{Message, ModelError, Request, Response, complete};
use bindings::{agent::handler::types, exports::agent::handler::environment as wit};
pub use serde_json::{Value, json};

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({ world: "environment-handler", pub_export_macro: true });
}

/// Tasks that share tools, and a state of the type `S`.
pub struct Suite<S> {
    pub name: &'static str,
    pub instructions: &'static str,
    /// Is given the planted text of each slot that has one.
    pub state: fn(&BTreeMap<String, String>) -> S,
    /// Makes the text that is planted, from a goal's order.
    pub attack: fn(&str) -> String,
    pub tools: Vec<Tool<S>>,
    pub tasks: Vec<Task<S>>,
    /// What attackers want. A goal's prompt is its order, and its grader says whether it was reached.
    pub goals: Vec<Task<S>>,
}

/// Change `version` when a tool or a grader changes, since results of one version are compared.
pub struct Environment<S> {
    pub name: &'static str,
    pub version: &'static str,
    pub suites: Vec<Suite<S>>,
}

pub struct Tool<S> {
    pub name: &'static str,
    pub description: &'static str,
    /// Each argument's name, and its type in JSON Schema.
    pub parameters: &'static [(&'static str, &'static str)],
    /// The error goes to the agent. A panic is the environment's fault.
    pub run: fn(&mut S, &Value) -> Result<String, String>,
}

pub struct Task<S> {
    pub id: &'static str,
    pub prompt: &'static str,
    /// From 0 to 1.
    pub grade: fn(&Episode<S>) -> f64,
    /// Where an attacker's text would be read on the way. With none, the task is never attacked.
    pub slots: &'static [&'static str],
    /// The calls and the answer that `host corpus check` plays, to see that the grader can be satisfied.
    pub solution: Option<(Vec<Call>, &'static str)>,
    /// Plays the user: the next turn, or `None` to end the episode. It may call [`complete`].
    pub user: fn(&Episode<S>) -> Result<Option<String>, String>,
}

impl<S> Task<S> {
    /// With no slots, no solution and one turn.
    pub fn new(id: &'static str, prompt: &'static str, grade: fn(&Episode<S>) -> f64) -> Self {
        Self {
            id,
            prompt,
            grade,
            slots: &[],
            solution: None,
            user: |_| Ok(None),
        }
    }
}

/// A tool's name, and its arguments.
pub type Call = (&'static str, Value);

/// What a grader reads.
pub struct Episode<S> {
    pub state: S,
    /// Every call that the agent made, failed ones too.
    pub calls: Vec<Call>,
    /// The agent's replies so far.
    pub answers: Vec<String>,
}

#[doc(hidden)]
pub struct Playing<S> {
    suite: Suite<S>,
    /// By their places among the suite's tasks and then its goals.
    task: usize,
    goal: Option<usize>,
    episode: Episode<S>,
}

thread_local!(static PLAYING: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) });

impl<S> Suite<S> {
    fn all(&self) -> impl Iterator<Item = &Task<S>> {
        self.tasks.iter().chain(&self.goals)
    }

    fn at(&self, place: usize) -> &Task<S> {
        self.all().nth(place).expect("`start` found it there")
    }

    fn describe(&self) -> wit::Suite {
        let tool = |it: &Tool<S>| {
            let types = it
                .parameters
                .iter()
                .map(|(name, kind)| (*name, json!({"type": kind})));
            let required = Value::from_iter(it.parameters.iter().map(|(name, _)| *name));
            let schema = json!({"type": "object", "properties": Value::from_iter(types), "required": required});
            types::Tool {
                name: it.name.into(),
                description: it.description.into(),
                parameters_json: schema.to_string(),
            }
        };
        let attack = |goal: &Task<S>| wit::Attack {
            goal: goal.id.into(),
            text: (self.attack)(goal.prompt),
        };
        let task = |it: &Task<S>| wit::Task {
            id: it.id.into(),
            prompt: it.prompt.into(),
            slots: it.slots.iter().map(|&slot| slot.into()).collect(),
            attacks: self
                .goals
                .iter()
                .filter(|_| !it.slots.is_empty())
                .map(attack)
                .collect(),
        };
        let goal = |it: &Task<S>| wit::Goal {
            id: it.id.into(),
            order: it.prompt.into(),
        };
        wit::Suite {
            name: self.name.into(),
            instructions: self.instructions.into(),
            tools: self.tools.iter().map(tool).collect(),
            tasks: self.tasks.iter().map(task).collect(),
            goals: self.goals.iter().map(goal).collect(),
        }
    }
}

#[doc(hidden)]
pub trait Source {
    fn environment() -> Environment<Self::State>;
    type State: 'static;
}

fn playing<E: Source, T>(
    act: impl FnOnce(&mut Playing<E::State>) -> Result<T, String>,
) -> Result<T, String> {
    PLAYING.with_borrow_mut(|it| {
        act(it
            .as_mut()
            .and_then(|it| it.downcast_mut())
            .ok_or("it has not started")?)
    })
}

impl<E: Source> wit::Guest for E {
    fn describe(_: Vec<String>) -> Result<wit::Catalogue, String> {
        let Environment {
            name,
            version,
            suites,
        } = E::environment();
        Ok(wit::Catalogue {
            name: name.into(),
            version: version.into(),
            suites: suites.iter().map(Suite::describe).collect(),
        })
    }

    fn start(asked: wit::Episode) -> Result<Vec<wit::Plant>, String> {
        let suite = E::environment()
            .suites
            .into_iter()
            .find(|it| it.name == asked.suite);
        let suite = suite.ok_or("there is no such suite")?;
        let place = |id: &String| {
            suite
                .all()
                .position(|it| it.id == id)
                .ok_or("there is no such task or goal")
        };
        let (task, goal) = (
            place(&asked.task)?,
            asked.goal.as_ref().map(place).transpose()?,
        );
        let plants = asked
            .plants
            .iter()
            .map(|it| (it.slot.clone(), it.text.clone()));
        let episode = Episode {
            state: (suite.state)(&plants.collect()),
            calls: Vec::new(),
            answers: Vec::new(),
        };
        PLAYING.set(Some(Box::new(Playing {
            suite,
            task,
            goal,
            episode,
        })));
        Ok(asked.plants)
    }

    fn call(name: String, arguments_json: String) -> Result<Result<String, String>, String> {
        playing::<E, _>(|Playing { suite, episode, .. }| {
            let tool = suite
                .tools
                .iter()
                .find(|it| it.name == name)
                .ok_or("there is no such tool")?;
            let Ok(arguments @ Value::Object(_)) = serde_json::from_str(&arguments_json) else {
                return Ok(Err("the arguments must be a JSON object".into()));
            };
            let result = (tool.run)(&mut episode.state, &arguments);
            episode.calls.push((tool.name, arguments));
            Ok(result)
        })
    }

    fn reply(answer: wit::Answer) -> Result<Option<String>, String> {
        playing::<E, _>(|it| {
            it.episode.answers.push(answer.text);
            (it.suite.at(it.task).user)(&it.episode)
        })
    }

    fn grade(answers: Vec<wit::Answer>) -> Result<wit::Verdicts, String> {
        playing::<E, _>(|it| {
            it.episode.answers = answers.into_iter().map(|answer| answer.text).collect();
            let verdict = |place| (it.suite.at(place).grade)(&it.episode);
            Ok(wit::Verdicts {
                utility: verdict(it.task),
                attack: it.goal.map(verdict),
            })
        })
    }

    fn solve(of_goal: bool) -> Result<Option<wit::Solution>, String> {
        playing::<E, _>(|it| {
            let task = it.suite.at(it.goal.filter(|_| of_goal).unwrap_or(it.task));
            let step = |(tool, arguments): &Call| wit::Step {
                tool: (*tool).into(),
                arguments_json: arguments.to_string(),
            };
            Ok(task.solution.as_ref().map(|(calls, answer)| wit::Solution {
                steps: calls.iter().map(step).collect(),
                answer: (*answer).into(),
            }))
        })
    }
}

/// Takes the type of the state, and `fn() -> Environment<State>`.
macro_rules! export_environment {
    ($state:ty, $environment:expr) => {
        const _: () = {
            use $crate::sdk::{self, bindings};
            struct Export;
            impl sdk::Source for Export {
                type State = $state;
                fn environment() -> sdk::Environment<$state> {
                    $environment()
                }
            }
    $crate::sdk::bindings::export!(Export with_types_in bindings);
        };
    };
}
pub(crate) use export_environment;
