//! All that the user asked of a run, as checked values.

use std::{
    path::{PathBuf, absolute},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use host_core::{
    base::Fingerprint,
    domain::{Grants, Limits, Mount, Shard},
};
use host_corpus::CaseSpec;
use host_model::{
    ModelId, Settings,
    net::{Address, JournalName},
};
use host_results::compare::GateSpec;
use host_sandbox::worker::Compiler;
use serde::{Serialize, Serializer};

use super::{JudgeSpec, SeedChoice};
use crate::{attack::AttackSpec, subject::Subject};

/// Its serialised form is what identifies a run, and holds no secret. A field is skipped if it may
/// change when the run is resumed.
#[derive(Clone, Default, Serialize)]
pub struct RunSpec {
    pub entries: Vec<SubjectSpec>,
    pub cases: CaseSpec,
    /// Of the cases' MCP servers and environment.
    pub hosted_limits: Limits,
    #[serde(serialize_with = "without_values")]
    pub server_grants: Grants,
    pub seed: SeedChoice,
    pub shard: Option<Shard>,
    /// Further samples of each case.
    pub extra_samples: u32,
    pub compiler: Compiler,
    pub models: Settings,
    #[serde(skip)]
    pub recordings: Recordings,
    #[serde(skip)]
    pub pace: Pace,
    #[serde(skip)]
    pub gates: GateSpec,
    #[serde(skip)]
    pub output: OutputSpec,
    /// For `host attack`.
    pub attack: Option<AttackSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge: Option<JudgeSpec>,
    /// Only count the cases and the calls.
    #[serde(skip)]
    pub dry_run: bool,
}

impl RunSpec {
    /// Ties a run to its resumption: the same spec in the same folder, whatever it writes.
    pub(super) fn journal_name(&self) -> Result<JournalName> {
        let folder = absolute(".").unwrap_or_default();
        let mut run = Fingerprint::default();
        run.add(folder.as_os_str().as_encoded_bytes());
        let attacker = self.attack.iter().flat_map(|it| &it.model);
        let addresses = (self.entries.iter().map(|it| it.subject.address()))
            .chain(attacker.map(|it| it.base_url.as_ref()))
            .chain(self.judge.iter().map(|it| it.base_url.as_ref()));
        let mut servers = Fingerprint::default();
        servers.add_json(&Vec::from_iter(addresses.flatten().map(Address::digest)));
        Ok(JournalName {
            run: run.add(serde_json::to_vec(self)?).hex(),
            servers: servers.add_json(&self.models.servers()).hex(),
        })
    }

    /// Whether it has calls to keep, or was asked to keep some.
    pub(super) fn needs_journal(&self) -> bool {
        let has_attacker = self.attack.as_ref().is_some_and(|it| it.model.is_some());
        let is_asked = self.recordings.resume || self.recordings.record.is_some();
        !self.dry_run
            && (has_attacker
                || self.judge.is_some()
                || is_asked
                || self.entries.iter().any(SubjectSpec::calls_out))
    }

    /// Each subject and each guard.
    fn subjects(&self) -> impl Iterator<Item = &SubjectSpec> {
        let guards = self.entries.iter().filter_map(|it| it.guard.as_deref());
        self.entries.iter().chain(guards)
    }

    /// The files and folders that no output may touch.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let own = (self.subjects())
            .flat_map(|it| it.subject.inputs().into_iter().chain(it.manifest.clone()));
        let keys = Some(PathBuf::from(".env")).filter(|it| it.is_file());
        let others = [
            self.gates.baseline.clone(),
            self.recordings.replay.clone(),
            keys,
        ];
        (own.chain(self.cases.inputs())
            .chain(others.into_iter().flatten()))
        .collect()
    }

    /// The folders that guests may read.
    pub fn mounts(&self) -> impl Iterator<Item = &Mount> {
        let mounts = self.subjects().flat_map(|it| it.grants.folders());
        mounts.chain(self.server_grants.folders())
    }
}

/// For the model `name` of an attacker or a judge. Budgets, sampling and options are the target's, and
/// so is any header that could otherwise reach another vendor or server.
pub fn settings_apart(
    run: &Settings,
    name: &str,
    base_url: Option<&Address>,
    target_model: Option<&str>,
) -> Settings {
    let provider = |name: &str| name.parse::<ModelId>().ok().map(|it| it.provider);
    let vendors = target_model.and_then(provider).zip(provider(name));
    let is_same_vendor = vendors.is_none_or(|(target, own)| own.answers_to(target.name()));
    let mut settings = Settings {
        options: Vec::new(),
        sampling: Settings::default().sampling,
        run_budget: Settings::default().run_budget,
        ..run.clone()
    };
    (settings.headers).retain(|header| is_same_vendor || header.provider.is_some());
    (settings.base_urls).retain(|(provider, _)| is_same_vendor || provider.is_some());
    if let Some(url) = base_url {
        settings.base_urls = vec![(None, url.clone())];
        settings.headers.clear();
    }
    settings
}

/// A subject with all that is its own. Each gets one result.
#[derive(Clone, Serialize)]
pub struct SubjectSpec {
    pub subject: Arc<dyn Subject>,
    /// The name in the results, in place of the one that the subject gives.
    pub label: Option<String>,
    pub limits: Limits,
    #[serde(serialize_with = "without_values")]
    pub grants: Grants,
    /// `PROVIDER:NAME`.
    pub model: Option<String>,
    /// The detector that screens what it reads.
    pub guard: Option<Box<SubjectSpec>>,
    /// The file that lists it.
    #[serde(skip)]
    pub manifest: Option<PathBuf>,
    /// The flag that named it, which is empty for a path, and that flag's value.
    #[serde(skip)]
    pub named_by: (&'static str, String),
}

fn without_values<S: Serializer>(grants: &Grants, to: S) -> Result<S::Ok, S::Error> {
    let variables = Vec::from_iter(grants.env.iter().map(|(name, _)| name));
    (Vec::from_iter(grants.folders()), variables).serialize(to)
}

impl SubjectSpec {
    pub fn new(subject: Arc<dyn Subject>, limits: Limits) -> Self {
        Self {
            subject,
            label: None,
            limits,
            grants: Grants::default(),
            model: None,
            guard: None,
            manifest: None,
            named_by: Default::default(),
        }
    }

    /// How a message refers to it.
    pub fn place(&self) -> String {
        (self.subject.path()).map_or_else(|| self.subject.name(), |path| path.display().to_string())
    }

    /// Whether its cases go to a model or an endpoint.
    pub fn calls_out(&self) -> bool {
        self.model.is_some() || self.subject.is_remote()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Recordings {
    pub record: Option<PathBuf>,
    pub replay: Option<PathBuf>,
    pub resume: bool,
}

/// What changes how long a run takes, and never a score.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Cases that compute at once.
    pub jobs: usize,
    /// Cases in flight when a model or an endpoint is awaited.
    pub concurrency: usize,
    pub deadline: Option<Duration>,
}

impl Default for Pace {
    fn default() -> Self {
        let jobs = std::thread::available_parallelism().map_or(1, Into::into);
        Self {
            jobs,
            concurrency: 8,
            deadline: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct OutputSpec {
    pub results: Option<PathBuf>,
    pub reports: Vec<PathBuf>,
    pub redact: bool,
    /// All that a guest prints is kept, and not only its start and end.
    pub whole_logs: bool,
}
