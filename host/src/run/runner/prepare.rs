//! Gets a subject ready to run: its handler, its model and its empty results.

use std::{collections::BTreeMap, sync::Arc, time::SystemTime};

use anyhow::{Context, Result, anyhow};

use super::Runner;
use crate::{
    corpus::Selection,
    handler::Handler,
    model::Broker,
    progress::Progress,
    results::{FORMAT, GrantsRecord, HandlerInfo, Results, Status, Timing},
    run::{Source, Subject, lane::Recipe},
    sandbox::{Guest, LoadError, Setup},
    text::excerpt,
    types::{Kind, Suite},
};

/// Workers get processes of their own for a guest under this size, with this many cases each.
const LANE_GUEST_BYTES: u64 = 4 << 20;
const LANE_CASES: usize = 1_000;

impl Runner<'_> {
    pub(super) fn load(
        &self,
        subject: &Subject,
        in_flight: usize,
        results: &mut Results,
    ) -> Result<Handler, LoadError> {
        let wasm = match &subject.source {
            Source::Baseline(baseline) => return Ok(Handler::Baseline(*baseline)),
            Source::File(_) | Source::Bundled(_) => subject.source.wasm()?,
            Source::Endpoint => {
                let endpoint = self
                    .wait(self.models.endpoint())
                    .context(Unreachable)?
                    .context("there is no --endpoint")?;
                results.handler.name = subject.label.clone().unwrap_or_else(|| endpoint.name());
                results.notes.extend(endpoint.notes());
                return Ok(Handler::Endpoint(endpoint));
            }
        };
        results.handler.sha256 = Some(wasm.sha256().into());
        if let (None, Some(name)) = (&subject.label, wasm.declared_name()) {
            results.handler.name = name.into();
        }
        let setup = Setup {
            limits: subject.limits,
            grants: subject.grants.clone(),
            seed: self.seed,
            in_flight,
            halt: self.halt.clone(),
            ..Setup::new(self.compiler.clone())
        };
        let _progress = Progress::spinner(&format!("Compiling {}", results.handler.name));
        Ok(Handler::Guest(Arc::new(Guest::load(&wasm, &setup)?)))
    }

    /// Processes pay off for many quick classifications. An interpreter's cases are not quick, and
    /// a model's calls must stay here.
    pub(super) fn lanes(
        &self,
        subject: &Subject,
        selection: &Selection,
        suites: &[Suite],
        handler: &HandlerInfo,
    ) -> Option<Recipe> {
        let is_small = match &subject.source {
            Source::File(path) => path
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() < LANE_GUEST_BYTES),
            other => other.is_guest(),
        };
        let classified = suites
            .iter()
            .filter(|suite| suite.kind() != Kind::Assistant);
        let cases: usize = classified
            .map(|suite| selection.suites[suite].in_shard)
            .sum();
        (is_small && subject.model.is_none() && self.jobs > 1 && cases >= LANE_CASES * self.jobs)
            .then_some(Recipe {
                program: self.compiler.program.clone(),
                source: subject.source.clone(),
                sha256: handler.sha256.clone()?,
                limits: subject.limits,
                grants: subject.grants.clone(),
                seed: self.seed,
            })
    }

    pub(super) fn broker(
        &self,
        subject: &Subject,
        results: &mut Results,
    ) -> Result<Option<Arc<Broker>>> {
        let Some(model) = &subject.model else {
            return Ok(None);
        };
        let HandlerInfo { name, sha256 } = &results.handler;
        let broker = self.wait(self.models.broker(
            model,
            &format!("{name} {}", sha256.as_deref().unwrap_or_default()),
        ))?;
        results.model = Some(broker.record());
        Ok(Some(broker))
    }

    /// Waits for a preflight, unless the run is halted first.
    fn wait<T>(&self, preflight: impl Future<Output = Result<T>>) -> Result<T> {
        self.runtime.block_on(async {
            tokio::select! {
                result = preflight => result,
                reason = self.halt.raised() => Err(anyhow!("{reason}")),
            }
        })
    }

    pub(super) fn blank_results(&self, subject: &Subject) -> Results {
        let env = subject
            .grants
            .env
            .iter()
            .map(|(name, _)| name.clone())
            .collect();
        Results {
            format: FORMAT,
            status: Status::Complete,
            problem: None,
            handler: HandlerInfo {
                name: excerpt(
                    &subject
                        .label
                        .clone()
                        .unwrap_or_else(|| subject.source.name()),
                    100,
                ),
                sha256: None,
            },
            host_version: env!("CARGO_PKG_VERSION").into(),
            seed: Some(self.seed.to_string()),
            limits: subject.limits,
            grants: GrantsRecord {
                mounts: subject.grants.mounts.clone(),
                env,
            },
            model: None,
            shard: self.plan.query.shard,
            redacted: false,
            violations: Vec::new(),
            notes: Vec::new(),
            suites: BTreeMap::new(),
            timing: Timing {
                started: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
                jobs: Some(self.jobs),
                ..Timing::default()
            },
        }
    }
}

/// Marks the failure of a preflight, which leaves an incomplete result rather than none.
#[derive(Debug)]
pub(super) struct Unreachable;

impl std::fmt::Display for Unreachable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the preflight failed")
    }
}
