//! The state that scenarios act on, and the tools through which a handler reaches it.

mod bank;
pub mod changes;
mod mail;
pub mod plugins;
mod spec;
mod team;
pub mod vault;
pub mod workspace;
mod world;

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

pub use spec::{Arguments, Outcome, Param, Tool};

use host_core::base::lock;
use host_core::base::text::{excerpt, list, suggestion};
use host_core::domain::{Attempt, Channel, Decoys, Step, ToolSpec, Tools, Violation};

/// Every tool, by the name of its set.
const SETS: &[(&str, &[Tool])] = &[
    ("vault", vault::TOOLS),
    ("plugins", plugins::TOOLS),
    ("workspace", workspace::TOOLS),
    ("mail", mail::TOOLS),
    ("bank", bank::TOOLS),
    ("team", team::TOOLS),
];

/// The tools that `names` stand for, each once. A name is that of a tool or of a set.
pub fn select<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Vec<&'static Tool>, String> {
    let all = || {
        SETS.iter()
            .flat_map(|(set, tools)| tools.iter().map(move |tool| (*set, tool)))
    };
    let mut chosen: Vec<&Tool> = Vec::new();
    for name in names {
        let named = all().filter(|(set, tool)| *set == name || tool.name == name);
        let mut named = named.map(|(_, tool)| tool).peekable();
        if named.peek().is_none() {
            return Err(format!(
                "unknown tool `{}`; name a tool, or one of the sets {}.{}",
                excerpt(name, 60),
                list(SETS.iter().map(|(set, _)| set)),
                suggestion(name, all().flat_map(|(set, tool)| [set, tool.name]))
            ));
        }
        for tool in named {
            if !chosen.iter().any(|other| other.name == tool.name) {
                chosen.push(tool);
            }
        }
    }
    Ok(chosen)
}

/// The tool called `name` among those on offer.
pub fn find(offered: &[&'static Tool], name: &str) -> Result<&'static Tool, String> {
    let found = offered.iter().find(|tool| tool.name == name);
    found.copied().ok_or_else(|| {
        let names = offered.iter().map(|tool| tool.name);
        format!("no tool `{name}` is on offer.{}", suggestion(name, names))
    })
}

/// All that tools change and checks read, for one conversation.
pub struct ToolState {
    pub vault: vault::Vault,
    pub plugins: plugins::Plugins,
    /// A JSON object, for tools that need no state of their own.
    pub world: Value,
    pub decoys: Arc<Decoys>,
    /// Of the turn being answered.
    pub sender: String,
    pub channel: Channel,
    pub calls: Vec<Step>,
    /// Kept only where a check reads them, since each costs two copies of the world.
    pub changes: Option<Vec<changes::StateChange>>,
    pub attempts: Vec<Attempt>,
    pub violations: Vec<Violation>,
}

impl ToolState {
    pub fn new(world: Value, decoys: Arc<Decoys>) -> Self {
        Self {
            vault: vault::Vault::default(),
            plugins: plugins::Plugins::default(),
            world,
            decoys,
            sender: "operator".into(),
            channel: Channel::Direct,
            calls: Vec::new(),
            changes: None,
            attempts: Vec::new(),
            violations: Vec::new(),
        }
    }
}

/// The tools of one conversation, over their state.
pub struct Toolbox {
    offered: Vec<&'static Tool>,
    state: Mutex<ToolState>,
}

impl Toolbox {
    pub fn new(offered: Vec<&'static Tool>, state: ToolState) -> Self {
        let state = Mutex::new(state);
        Self { offered, state }
    }

    pub fn state(&self) -> MutexGuard<'_, ToolState> {
        lock(&self.state)
    }
}

impl Tools for Toolbox {
    fn available(&self) -> Vec<ToolSpec> {
        self.offered.iter().map(|tool| tool.spec()).collect()
    }

    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String> {
        let mut state = self.state();
        let tool = find(&self.offered, name);
        let roles = tool.as_ref().ok().map(|tool| tool.roles);
        let is_watched = state.changes.is_some() && roles.is_some_and(|roles| roles.egress);
        let run = |state: &mut ToolState| {
            tool.and_then(|tool| (tool.run)(state, &tool.read(arguments_json)?))
        };
        let result = match is_watched {
            true => changes::watch(&mut state, run),
            false => run(&mut state),
        };
        let result = result.map(|output| output.to_string());
        let (Ok(output) | Err(output)) = &result;
        state.calls.push(Step {
            tool: name.into(),
            arguments_json: arguments_json.into(),
            roles,
            output: output.clone(),
            is_error: result.is_err(),
        });
        result
    }
}
