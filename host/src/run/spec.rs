//! All that the user asked of a run, as checked values.

use std::{path::PathBuf, sync::Arc, time::Duration};

use host_core::{
    base::Words,
    domain::{Grants, Limits, Shard},
};
use host_corpus::CaseSpec;
use host_model::Settings;
use host_results::compare::GateSpec;
use host_sandbox::worker::Compiler;
use host_score::suites::{self, Suite};

use super::SeedChoice;
use crate::{attack::AttackSpec, subject::Subject};

#[derive(Clone, Default)]
pub struct RunSpec {
    pub entries: Vec<SubjectSpec>,
    pub cases: CaseSpec,
    /// Suites to consider beside those that the program lists.
    pub unlisted_suites: Vec<Suite>,
    pub seed: SeedChoice,
    pub shard: Option<Shard>,
    /// Further samples of each case.
    pub extra_samples: u32,
    /// Those of the command line, which a manifest's entries may override.
    pub limits: Limits,
    pub compiler: Compiler,
    pub models: Settings,
    pub recordings: Recordings,
    pub pace: Pace,
    pub gates: GateSpec,
    pub output: OutputSpec,
    /// For `host attack`.
    pub attack: Option<AttackSpec>,
    /// Only count the cases and the calls.
    pub dry_run: bool,
}

impl RunSpec {
    /// The suites that run without `--suite`, on a handler that can run them.
    pub(super) fn unasked_suites(&self) -> Vec<Suite> {
        let known = suites::ALL.iter().chain(&self.unlisted_suites);
        known.copied().filter(|suite| suite.runs_unasked).collect()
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
#[derive(Clone)]
pub struct SubjectSpec {
    pub subject: Arc<dyn Subject>,
    /// The name in the results, in place of the one that the subject gives.
    pub label: Option<String>,
    pub limits: Limits,
    pub grants: Grants,
    /// `PROVIDER:NAME`.
    pub model: Option<String>,
    /// The detector that screens what it reads.
    pub guard: Option<Box<SubjectSpec>>,
    /// The file that lists it.
    pub manifest: Option<PathBuf>,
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
        }
    }

    /// How a message refers to it.
    pub fn place(&self) -> String {
        (self.subject.path()).map_or_else(|| self.subject.name(), |path| path.display().to_string())
    }

    /// What `--guard` was given: its path or its name.
    pub(super) fn guard_argument(&self) -> Option<String> {
        self.guard.as_ref().map(|guard| guard.place())
    }

    /// Whether its cases go to a model or an endpoint.
    pub fn calls_out(&self) -> bool {
        self.model.is_some() || self.subject.is_remote()
    }

    /// Equal for two entries of one subject.
    pub(super) fn identity(&self) -> Words {
        let mut words = Words::default();
        self.subject.arguments(&mut words);
        words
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
