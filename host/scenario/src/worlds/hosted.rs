//! Worlds that are somebody's code, and so run in workers of their own. No `Stop` of theirs is the
//! assistant's fault.

use std::sync::Arc;

use host_core::domain::{Services, Stop};

use super::Tool;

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
