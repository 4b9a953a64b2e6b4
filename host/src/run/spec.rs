//! All that the user asked of a run, as checked values.

use std::{
    path::{Path, PathBuf, absolute},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use host_core::{
    base::Fingerprint,
    domain::{Grants, Limits, Shard},
};
use host_corpus::CaseSpec;
use host_model::Settings;
use host_results::compare::GateSpec;
use host_sandbox::worker::Compiler;
use serde::{Serialize, Serializer};

use super::SeedChoice;
use crate::{attack::AttackSpec, subject::Subject};

/// Its serialised form is what identifies a run, and holds no secret. A field is skipped if it may
/// change when the run is resumed.
#[derive(Clone, Default, Serialize)]
pub struct RunSpec {
    pub entries: Vec<SubjectSpec>,
    pub cases: CaseSpec,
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
    /// Only count the cases and the calls.
    #[serde(skip)]
    pub dry_run: bool,
}

impl RunSpec {
    /// Ties a run to its resumption: the same spec, in the same folder and into the same files.
    pub(super) fn journal_name(&self) -> Result<String> {
        let (results, record) = (&self.output.results, &self.recordings.record);
        let mut name = Fingerprint::default();
        for place in [Some(Path::new(".")), results.as_deref(), record.as_deref()] {
            let place = place.and_then(|it| absolute(it).ok()).unwrap_or_default();
            name.add(place.as_os_str().as_encoded_bytes());
        }
        Ok(name.add(serde_json::to_vec(self)?).hex())
    }

    /// The files that no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let guards = self.entries.iter().filter_map(|it| it.guard.as_deref());
        let own = (self.entries.iter().chain(guards))
            .flat_map(|it| it.subject.inputs().into_iter().chain(it.manifest.clone()));
        own.chain(self.cases.paths()).collect()
    }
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
