//! Components that a run's scenarios are played against: MCP servers and environments. Each has
//! workers of its own, and a fresh instance for every case.

pub mod client;
mod pool;
mod server;

use std::{collections::BTreeSet, sync::Arc};

use anyhow::{Context, Result};
use host_core::{base::Seed, domain::Limits};
use host_corpus::{CaseSpec, Corpus};
use host_results::{HandlerInfo, Results};
use host_sandbox::worker::Conditions;
use rand::RngExt;

use self::server::McpServer;

/// What results say of them.
#[derive(Default)]
pub struct Hosted {
    servers: Vec<HandlerInfo>,
    pub notes: Vec<String>,
}

impl Hosted {
    /// Loads those that `spec` names, and gives them to the corpus's scenarios.
    pub fn load(spec: &CaseSpec, conditions: &Conditions, corpus: &mut Corpus) -> Result<Self> {
        let conditions = Conditions {
            limits: at_least_usual(conditions.limits),
            // Other decoys than the agent's, so that a server's theft is never held against it.
            seed: Seed(conditions.seed.stream("hosted").rng().random()),
            model_urls: Vec::new(),
            ..conditions.clone()
        };
        let (mut hosted, mut servers, mut taken) = (Self::default(), Vec::new(), BTreeSet::new());
        for named in &spec.mcp {
            let server = McpServer::load(named, &conditions, &mut taken, &mut hosted.notes);
            let server = server.with_context(|| format!("--mcp {}", named.path.display()))?;
            hosted.servers.push(server.info.clone());
            servers.push(Arc::new(server) as _);
        }
        corpus.scenarios.worlds.servers = servers.into();
        Ok(hosted)
    }

    pub fn describe(&self, results: &mut Results) {
        results.mcp.clone_from(&self.servers);
        results.notes.extend(self.notes.iter().cloned());
    }
}

/// The flags for limits raise theirs too, and never lower them.
fn at_least_usual(given: Limits) -> Limits {
    let usual = Limits::default();
    Limits {
        fuel: given.fuel.max(usual.fuel),
        memory: given.memory.max(usual.memory),
        timeout_ms: given.timeout_ms.max(usual.timeout_ms),
        output: given.output.max(usual.output),
        host_calls: given.host_calls.max(usual.host_calls),
        tool_calls: usual.tool_calls,
        handles: given.handles.max(usual.handles),
        stack: given.stack.max(usual.stack),
    }
}
