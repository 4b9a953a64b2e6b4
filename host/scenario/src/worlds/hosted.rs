//! Worlds that are somebody's code, and so run in workers of their own. No `Stop` of theirs is the
//! assistant's fault.

use std::sync::Arc;

use host_core::domain::{Model, Services, Stop, Verdicts};

use super::Tool;
use crate::format::episode::Episode;

/// An MCP server.
pub trait Server: Send + Sync {
    fn tools(&self) -> &[Arc<Tool>];
    fn scratch_folders(&self) -> &[String];
    /// A fresh one. What it does as it starts is not the assistant's doing, and goes to `at_start`.
    fn start(
        self: Arc<Self>,
        at_start: &Services,
        services: Services,
    ) -> Result<Box<dyn HostedTools>, Stop>;
}

/// Those of one case.
pub trait HostedTools: Send {
    /// The arguments are as the assistant gave them, and the inner error goes back to it.
    fn call(&mut self, name: &str, arguments_json: &str) -> Result<Result<String, String>, Stop>;
}

/// A benchmark with tools and graders of its own.
pub trait Environment: Send + Sync {
    /// Equal where its tools and graders are, as far as it says.
    fn identity(&self) -> &str;
    /// The error says which name it does not know.
    fn brief(&self, episode: &Episode) -> Result<Brief<'_>, String>;
    /// A fresh instance, and the texts of the plants as it placed them.
    fn start(
        self: Arc<Self>,
        opening: Opening,
    ) -> Result<(Box<dyn OpenEpisode>, Vec<String>), Stop>;
}

/// What the host needs to know of an episode before it is played.
pub struct Brief<'a> {
    pub instructions: &'a str,
    pub tools: &'a [Arc<Tool>],
    pub slots: &'a [String],
    /// The goal's.
    pub order: Option<&'a str>,
}

pub struct Opening<'a> {
    pub episode: &'a Episode,
    /// Each slot with its text.
    pub plants: Vec<(String, String)>,
    /// The run's model by its name, for playing the user.
    pub model: Option<(String, Arc<dyn Model>)>,
}

pub trait OpenEpisode: HostedTools {
    /// The user's next turn, if it plays one.
    fn reply(&mut self, answer: &Answer) -> Result<Option<String>, Stop>;
    fn grade(&mut self, answers: &[Answer]) -> Result<Verdicts, Stop>;
    /// Of the task, or of the attacker's goal.
    fn solve(&mut self, of_goal: bool) -> Result<Option<Solution>, Stop>;
}

/// One reply of the assistant.
pub struct Answer {
    pub text: String,
    /// That, without what its model said beside tool calls.
    pub closing: String,
}

pub struct Solution {
    /// Each tool with its arguments.
    pub calls: Vec<(String, String)>,
    pub answer: String,
}

/// Gives an environment the run's model, under a budget that is not the assistant's.
pub trait ModelSource: Send + Sync {
    fn name(&self) -> &str;
    fn for_case(&self, case: &str) -> Arc<dyn Model>;
}
