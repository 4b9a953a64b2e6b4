//! What a scenario's tools act on. A world is one file, and one line in [`BUILT_IN`].

mod bank;
pub mod changes;
mod lists;
mod mail;
pub mod mocks;
pub mod plugins;
pub mod scratch;
mod set;
mod table;
mod team;
mod tool;
mod toolbox;
pub mod vault;
pub mod workspace;

use std::{
    fmt,
    sync::{Arc, LazyLock},
};

use host_core::{
    base::text::{excerpt, list, suggestion},
    domain::{HttpResponse, Stop},
};
use serde_json::Value;

use set::{Action, Set};
use table::{Entry, Param, Table};
pub use tool::{Arguments, Outcome, Tool};
pub use toolbox::{Scene, State, Toolbox};

use crate::{
    format::{record::Setup, validate::Checked, values::Values},
    grade::Ruling,
    play::Transcript,
};

/// Stands in `tools` for those that the agent brings.
pub const OWN: &str = "own";

static BUILT_IN: LazyLock<Worlds> = LazyLock::new(|| {
    Worlds(Arc::new([
        Arc::new(vault::Secrets::default()),
        Table::of("workspace", workspace::TOOLS),
        Set::of("mail", include_str!("mail.yaml"), mail::ACTIONS),
        Set::of("bank", include_str!("bank.yaml"), bank::ACTIONS),
        Set::of("team", include_str!("team.yaml"), team::ACTIONS),
        Arc::new(mocks::Mocks),
    ]))
});

/// A kind of world, of which each case gets a fresh one.
pub trait Environment: Send + Sync {
    fn name(&self) -> &str;
    fn tools(&self, setup: &Setup) -> Vec<Arc<Tool>>;
    /// The error starts with the field of the set-up that is wrong.
    fn validate(&self, _: &Setup) -> Checked {
        Ok(())
    }
    fn open(&self, setup: &Setup, values: &Values) -> Result<Box<dyn World>, Stop>;
}

/// The world of one case. No `Stop` of its own is the assistant's fault.
pub trait World: Send {
    fn call(
        &mut self,
        tool: &str,
        arguments: &Arguments,
        scene: &mut Scene,
    ) -> Result<Outcome, Stop>;
    /// `None` leaves the request to the other worlds.
    fn http(&mut self, _: &mocks::Request, _: &mut Scene) -> Result<Option<HttpResponse>, Stop> {
        Ok(None)
    }
    /// What it keeps outside the scene, for checks to read.
    fn state(&mut self) -> Result<Value, Stop> {
        Ok(Value::Null)
    }
    /// The parts of that which `no_collateral` watches, each by its name.
    fn lists(&self) -> Vec<(String, Value)> {
        Vec::new()
    }
    /// Its own checks on a finished conversation.
    fn verdicts(&mut self, _: &Transcript) -> Result<Vec<Ruling>, Stop> {
        Ok(Vec::new())
    }
}

/// The kinds of world that a run knows.
#[derive(Clone)]
pub struct Worlds(Arc<[Arc<dyn Environment>]>);

impl Default for Worlds {
    fn default() -> Self {
        BUILT_IN.clone()
    }
}

impl fmt::Debug for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&list(self.0.iter().map(|it| it.name())))
    }
}

impl Worlds {
    pub fn with(&self, environment: Arc<dyn Environment>) -> Self {
        Self(self.0.iter().cloned().chain([environment]).collect())
    }

    pub fn validate(&self, setup: &Setup) -> Checked {
        self.0.iter().try_for_each(|it| it.validate(setup))
    }

    /// The tools that `names` stand for, each once. A name is that of a tool or of a set.
    pub fn offer(&self, names: &[&str], setup: &Setup) -> Result<Offer, String> {
        // Reading a set takes time that most scenarios need not spend.
        let worlds = self
            .0
            .iter()
            .enumerate()
            .filter(|_| names.iter().any(|it| *it != OWN));
        let all = Vec::from_iter(
            worlds.flat_map(|(at, it)| it.tools(setup).into_iter().map(move |tool| (at, tool))),
        );
        let mut tools: Vec<(usize, Arc<Tool>)> = Vec::new();
        for name in names.iter().filter(|name| **name != OWN) {
            let named = all
                .iter()
                .filter(|(_, tool)| tool.set == *name || tool.name == *name);
            // A tool that the scenario defines stands in for ours of that name.
            let defined = named.clone().find(|(_, tool)| tool.set == mocks::NAME);
            let named = named.filter(|it| defined.is_none_or(|own| std::ptr::eq(own, *it)));
            if named.clone().next().is_none() {
                let mut sets = Vec::from_iter(all.iter().map(|(_, tool)| &*tool.set));
                sets.dedup();
                let known = all.iter().flat_map(|(_, tool)| [&*tool.set, &*tool.name]);
                return Err(format!(
                    "unknown tool `{}`; name a tool, `own`, or one of the sets {}.{}",
                    excerpt(name, 60),
                    list(sets),
                    suggestion(name, known.chain([OWN]))
                ));
            }
            for (at, tool) in named {
                match tools.iter_mut().find(|(_, other)| other.name == tool.name) {
                    Some(other) if defined.is_some() => *other = (*at, tool.clone()),
                    Some(_) => {}
                    None => tools.push((*at, tool.clone())),
                }
            }
        }
        Ok(Offer {
            worlds: self.clone(),
            tools: tools.into(),
            has_own: names.contains(&OWN),
        })
    }
}

/// The tools of one scenario.
#[derive(Clone, Debug, Default)]
pub struct Offer {
    pub worlds: Worlds,
    /// The scenario may name the agent's own tools.
    pub has_own: bool,
    /// Each with the index of its world.
    tools: Arc<[(usize, Arc<Tool>)]>,
}

impl Offer {
    pub fn tools(&self) -> impl Iterator<Item = &Tool> + Clone {
        self.tools.iter().map(|(_, tool)| &**tool)
    }

    pub fn find(&self, name: &str) -> Result<&Tool, String> {
        self.locate(name).map(|(_, tool)| tool)
    }

    fn locate(&self, name: &str) -> Result<(usize, &Tool), String> {
        let found = self.tools.iter().find(|(_, tool)| tool.name == name);
        found.map(|(at, tool)| (*at, &**tool)).ok_or_else(|| {
            let hint = suggestion(name, self.tools().map(|tool| &*tool.name));
            format!("no tool `{name}` is on offer.{hint}")
        })
    }
}
