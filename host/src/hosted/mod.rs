//! Components that a run's scenarios are played against: MCP servers and environments. Each has
//! workers of its own, and a fresh instance for every case.

mod catalogue;
pub mod client;
mod environment;
mod pool;
mod server;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::Seed,
    domain::{Grants, Limits, Mount},
};
use host_corpus::{CaseSpec, Corpus, Records};
use host_results::{EnvironmentInfo, HandlerInfo, Results};
use host_sandbox::worker::Conditions;
use rand::RngExt;

use self::{environment::HostedEnvironment, server::McpServer};

/// What results say of them.
#[derive(Default)]
pub struct Hosted {
    servers: Vec<HandlerInfo>,
    environment: Option<EnvironmentInfo>,
    notes: Vec<String>,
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
        if let Some(named) = &spec.environment {
            let conditions = Conditions {
                grants: Grants::default(),
                ..conditions
            };
            let environment = HostedEnvironment::load(named, &conditions);
            let environment =
                environment.with_context(|| format!("--environment {}", named.path.display()))?;
            if spec.files.paths.is_empty() {
                let (origin, records) = (
                    named.path.to_string_lossy().into(),
                    environment.catalogue.records(),
                );
                corpus.source = Box::new(Records { origin, records });
            }
            hosted.environment = Some(environment.info.clone());
            corpus.scenarios.worlds.environment = Some(Arc::new(environment));
        }
        Ok(hosted)
    }

    pub fn describe(&self, results: &mut Results) {
        results.mcp.clone_from(&self.servers);
        results.environment.clone_from(&self.environment);
        results.notes.extend(self.notes.iter().cloned());
    }
}

/// An environment's file holds its answers, so no guest's folder may hold it.
pub fn keep_from_guests<'a>(
    environment: &Path,
    folders: impl Iterator<Item = &'a Mount>,
) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    for folder in folders {
        ensure!(
            !real(environment).starts_with(real(&folder.host)),
            "the agent could read the answers in {}, since it is granted {}; move the file, or grant a smaller folder",
            environment.display(),
            folder.host.display()
        );
    }
    Ok(())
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
