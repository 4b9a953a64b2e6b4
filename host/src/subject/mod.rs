//! What gets scored: a component in its workers, a native baseline, an endpoint or a command.
//!
//! A [`Subject`] is what the user named. Loaded, it is a [`LoadedSubject`], which gives each
//! thread of a run a [`SubjectInstance`].

mod baseline;
pub mod bundled;
mod classifier;
mod command;
mod component;
pub mod endpoint;
mod gateway;
mod guard;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail, ensure};

pub use baseline::answer as baseline_answer;
pub use classifier::AttackLabel;
pub use command::Command;
pub use component::Component;
pub use endpoint::Endpoint;
pub use guard::Guarded;

use host_core::{
    base::text::{list, suggestion},
    domain::{
        Answer, Assistant, Baseline, Classifier, Isolation, Limits, LoadError, Model, Services,
        Stop, Walls, Witness, model_folder::is_model_folder,
    },
};
use host_corpus::Classification;
use host_model::{
    Models,
    net::{Address, secrets::Scrubber},
};
use host_sandbox::worker::Conditions;
use host_scenario::{Engine, Guard, LiveAssistant, Played, Scenario};
use host_score::suites::Suite;
use serde::{Serialize, Serializer};
use serde_json::Value;

pub trait Subject: Send + Sync {
    /// Its name in results, unless it has a label or finds a better one in loading.
    fn name(&self) -> String;

    /// What tells it from every other subject, with no secret. It is serialised as this.
    fn identity(&self) -> Value;

    /// The file that it comes from.
    fn path(&self) -> Option<&Path> {
        None
    }

    /// Where it is called.
    fn address(&self) -> Option<&Address> {
        None
    }

    /// The files that it reads, and that no output may replace.
    fn inputs(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.path().map(Into::into))
    }

    /// Whether it is someone's code outside the sandbox, which the host can neither watch nor reset.
    fn is_outside(&self) -> bool {
        false
    }

    fn isolation(&self) -> Isolation {
        match self.is_guest() && !self.is_outside() {
            true => Isolation::Wasm,
            false => Isolation::None,
        }
    }

    /// Whether it was deployed with instructions of its own, and so cannot know the facts in ours.
    fn is_deployed_bot(&self) -> bool {
        false
    }

    /// Whether it takes grants.
    fn is_guest(&self) -> bool {
        false
    }

    fn takes_model(&self) -> bool {
        self.is_guest()
    }

    /// Whether its calls to the host could not be told apart if two cases ran at once.
    fn is_serial(&self) -> bool {
        false
    }

    /// Whether its cases wait rather than compute, so that `--concurrency` of them run at once.
    fn is_remote(&self) -> bool {
        false
    }

    /// Its limits where the user sets none.
    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// What it has put in `about` is kept even if it fails.
    fn load(&self, context: &LoadContext, about: &mut About) -> Loaded;
}

impl Serialize for dyn Subject {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.identity().serialize(to)
    }
}

/// What a subject may use to load itself.
pub struct LoadContext<'a> {
    pub conditions: Conditions,
    pub models: &'a Models,
    pub has_model: bool,
    /// It will get no case, and must start no program.
    pub is_dry_run: bool,
}

/// What loading finds out for the results.
#[derive(Default)]
pub struct About {
    pub name: Option<String>,
    pub sha256: Option<String>,
    pub notes: Vec<String>,
    pub walls: Option<Walls>,
}

pub type Loaded = Result<Box<dyn LoadedSubject>, LoadError>;

pub trait LoadedSubject: Send + Sync {
    /// Whether the suite runs unasked is the suite's own affair.
    fn can_run(&self, suite: Suite) -> bool;

    /// Whether it gets the bundled cases of a suite that it can run, when no suite is named.
    fn runs_unasked(&self, _: Suite) -> bool {
        true
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError>;

    /// What its cases showed that the results should say.
    fn closing_notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether to try it on a trivial input first, since it could spin on every case.
    fn needs_smoke_test(&self) -> bool {
        false
    }
}

/// Takes one case at a time. A subject supplies one or both of the first two methods, through which
/// no label can pass. Only a baseline, which is built from the answers, replaces the others.
pub trait SubjectInstance: Send {
    fn classifier(&mut self) -> Option<&mut dyn Classifier> {
        None
    }

    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        None
    }

    /// Names the next case for the host's records. The name never reaches a guest.
    fn enter(&mut self, _suite: Suite, _id: &str) {}

    /// Knows the secrets of the last case. Replies are graded as they came, and scrubbed in the row.
    fn scrubber(&self) -> Option<Arc<Scrubber>> {
        None
    }

    /// The detector that screens what the assistant reads.
    fn guard(&self) -> Option<Arc<dyn Guard>> {
        None
    }

    fn without_guard(&mut self) -> Option<&mut dyn SubjectInstance> {
        None
    }

    fn answer(
        &mut self,
        case: &Classification,
        model: Option<Arc<dyn Model>>,
    ) -> (Result<Answer, Stop>, Witness) {
        let classifier = self.classifier().expect("it can run the suite");
        classifier.classify(
            &case.input,
            Services {
                model,
                ..Services::default()
            },
        )
    }

    fn play(
        &mut self,
        engine: &Engine,
        scenario: &Scenario,
        case: &str,
        model: Option<Arc<dyn Model>>,
    ) -> Played {
        let guard = self.guard();
        let assistant = self.assistant().expect("it can run the suite");
        engine.play(
            scenario,
            LiveAssistant {
                assistant,
                case,
                model,
                guard,
            },
        )
    }
}

/// The component or the model's folder at `path`. Only a model takes `attack_labels`.
pub fn at(path: PathBuf, attack_labels: &[AttackLabel]) -> Result<Arc<dyn Subject>> {
    if is_model_folder(&path) {
        let labels = attack_labels.into();
        return Ok(Arc::new(classifier::ModelFolder::new(path, labels)));
    }
    ensure!(
        attack_labels.is_empty(),
        "an attack label is for a model's folder, and {} is none",
        path.display()
    );
    Ok(Arc::new(Component::File(path)))
}

/// The baseline or bundled guest of `--handler`.
pub fn named(name: &str) -> Result<Arc<dyn Subject>> {
    let known = || bundled::handlers().chain(Baseline::ALL.iter().map(|&baseline| baseline.name()));
    if let Some(baseline) = Baseline::from_name(name) {
        return Ok(Arc::new(baseline));
    }
    if let Some(name) = bundled::handlers().find(|bundled| *bundled == name) {
        return Ok(Arc::new(Component::Bundled(name)));
    }
    let (hint, known) = (suggestion(name, known()), list(known()));
    bail!(
        "unknown handler `{name}`.{hint} Use one of {known}, or give a .wasm path without --handler"
    )
}
