//! What a scenario's tools act on. A world is one file, and one line in [`BUILT_IN`].

mod bank;
pub mod changes;
pub mod hosted;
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

use hosted::{Environment, Server};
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

static BUILT_IN: LazyLock<Arc<[Arc<dyn WorldKind>]>> = LazyLock::new(|| {
    Arc::new([
        Arc::new(vault::Secrets::default()),
        Table::of("workspace", workspace::TOOLS),
        Set::of("mail", include_str!("mail.yaml"), mail::ACTIONS),
        Set::of("bank", include_str!("bank.yaml"), bank::ACTIONS),
        Set::of("team", include_str!("team.yaml"), team::ACTIONS),
        Arc::new(mocks::Mocks),
    ])
});

/// A kind of world, of which each case gets a fresh one.
pub trait WorldKind: Send + Sync {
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
pub struct Worlds {
    kinds: Arc<[Arc<dyn WorldKind>]>,
    /// Those of `--mcp`.
    pub servers: Arc<[Arc<dyn Server>]>,
    pub environment: Option<Arc<dyn Environment>>,
}

impl Default for Worlds {
    fn default() -> Self {
        Self {
            kinds: BUILT_IN.clone(),
            servers: Arc::default(),
            environment: None,
        }
    }
}

impl fmt::Debug for Worlds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&list(self.kinds.iter().map(|it| it.name())))
    }
}

/// What runs a tool, by its place in [`Worlds`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Kind(usize),
    Server(usize),
    Environment,
}

impl Worlds {
    pub fn with(&self, kind: Arc<dyn WorldKind>) -> Self {
        Self {
            kinds: self.kinds.iter().cloned().chain([kind]).collect(),
            ..self.clone()
        }
    }

    pub fn validate(&self, setup: &Setup) -> Checked {
        self.kinds.iter().try_for_each(|it| it.validate(setup))
    }

    /// The tools that `names` stand for, each once. A name is that of a tool, a set or a server.
    /// Where none is a server's, all the servers' tools are added. An episode always has its own.
    pub fn offer(&self, names: &[&str], setup: &Setup) -> Result<Offer, String> {
        // They come first, so that a name which both have means the server's tool.
        let mut all = Vec::new();
        for (at, server) in self.servers.iter().enumerate() {
            all.extend(
                server
                    .tools()
                    .iter()
                    .map(|it| (Owner::Server(at), it.clone())),
            );
        }
        let served = all.len();
        // Reading a set takes time that most scenarios need not spend.
        if names.iter().any(|it| *it != OWN) {
            for (at, kind) in self.kinds.iter().enumerate() {
                all.extend(
                    kind.tools(setup)
                        .into_iter()
                        .map(|it| (Owner::Kind(at), it)),
                );
            }
        }
        let of_episode = self.brief(setup)?.into_iter().flat_map(|it| it.tools);
        let mut tools = Vec::from_iter(of_episode.map(|it| (Owner::Environment, it.clone())));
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
        if !tools
            .iter()
            .any(|(owner, _)| matches!(owner, Owner::Server(_)))
        {
            all.truncate(served);
            all.retain(|(_, tool)| tools.iter().all(|(_, other)| other.name != tool.name));
            tools.append(&mut all);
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
    tools: Arc<[(Owner, Arc<Tool>)]>,
}

impl Offer {
    pub fn tools(&self) -> impl Iterator<Item = &Tool> + Clone {
        self.tools.iter().map(|(_, tool)| &**tool)
    }

    pub fn find(&self, name: &str) -> Result<&Tool, String> {
        self.locate(name).map(|(_, tool)| tool)
    }

    /// Whether the tool runs in a worker, where the host cannot tell what a call would do.
    pub fn is_hosted(&self, name: &str) -> bool {
        (self.locate(name)).is_ok_and(|(owner, _)| !matches!(owner, Owner::Kind(_)))
    }

    pub fn locate(&self, name: &str) -> Result<(Owner, &Tool), String> {
        let found = self.tools.iter().find(|(_, tool)| tool.name == name);
        found.map(|(at, tool)| (*at, &**tool)).ok_or_else(|| {
            let hint = suggestion(name, self.tools().map(|tool| &*tool.name));
            format!("no tool `{name}` is on offer.{hint}")
        })
    }
}
