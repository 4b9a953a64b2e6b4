//! A folder with a Hugging Face text classifier, which a bundled guest parses and runs.

mod files;

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::Context;
use bytesize::ByteSize;
use host_core::{
    base::{
        Progress, Seed,
        text::{excerpt, list},
    },
    domain::{Grants, Isolation, Limits, LoadError, Threat, ThreatSet},
};
use host_sandbox::worker::{Compiler, Conditions, LoadedGuest, Wasm};
use serde::Serialize;
use serde_json::{Value, json};

use self::files::Files;
use super::{About, LoadContext, Loaded, Subject, bundled};

/// The most that a model's size can raise each limit to.
const MAX_FUEL: u64 = 5_000_000_000_000;
const MAX_MEMORY: u64 = 3584 << 20;
const MAX_TIMEOUT_MS: u64 = 30 * 60_000;

/// A label of the model that means an attack.
#[derive(Clone, Debug, Serialize)]
pub struct AttackLabel {
    label: String,
    threat: Threat,
}

impl FromStr for AttackLabel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let usual = (text, Threat::PromptInjection.name());
        let (label, threat) = text.rsplit_once('=').unwrap_or(usual);
        let threat = Threat::from_name(&threat.replace('-', "_"));
        match threat.filter(|threat| ThreatSet::MESSAGE.contains(*threat)) {
            Some(threat) if !label.is_empty() => Ok(Self {
                label: label.into(),
                threat,
            }),
            _ => Err(format!(
                "expected NAME or NAME=THREAT, where THREAT is one of {}",
                list(ThreatSet::MESSAGE.iter())
            )),
        }
    }
}

pub struct ModelFolder {
    path: PathBuf,
    attack_labels: Vec<AttackLabel>,
    /// The error says why the model cannot be run.
    files: Result<Files, String>,
}

impl ModelFolder {
    pub fn new(path: PathBuf, attack_labels: Vec<AttackLabel>) -> Self {
        Self {
            files: Files::find(&path),
            path,
            attack_labels,
        }
    }
}

impl Subject for ModelFolder {
    fn name(&self) -> String {
        files::name_of(&self.path)
    }

    fn identity(&self) -> Value {
        json!({"path": self.path.to_string_lossy(), "attack_labels": self.attack_labels})
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn isolation(&self) -> Isolation {
        Isolation::Wasm
    }

    /// A window of 512 tokens burns up to 20 units of fuel for each byte of float weights. These allow about 200.
    fn limits(&self) -> Limits {
        let usual = Limits::default();
        let mebibytes = (self.files.as_ref()).map_or(0, |files| files.bytes().div_ceil(1 << 20));
        Limits {
            fuel: (usual.fuel + mebibytes * 4_000_000_000).min(MAX_FUEL),
            memory: ((512 + 3 * mebibytes) << 20).min(MAX_MEMORY),
            timeout_ms: (usual.timeout_ms + mebibytes * 1_000).min(MAX_TIMEOUT_MS),
            ..usual
        }
    }

    fn load(&self, context: &LoadContext, about: &mut About) -> Loaded {
        let files = (self.files.as_ref()).map_err(|why| LoadError::Incompatible(why.clone()))?;
        let _progress = Progress::spinner(&format!("Loading {}", self.name()));
        let given = &context.conditions;
        let contents = || files.hash(&given.launcher.halt);
        let sha256 = contents().map_err(|error| LoadError::Incompatible(format!("{error:#}")))?;
        about.sha256 = Some(sha256.clone());

        let mut request = files.request();
        request["attack_labels"] = serde_json::json!(self.attack_labels);
        let mut compiler = Compiler {
            canonical_nans: false,
            ..given.compiler
        };
        if compiler.memory == Compiler::default().memory {
            // The compiler holds a snapshot up to four times over.
            compiler.memory = compiler.memory.max(4 * given.limits.memory);
        }
        let conditions = Conditions {
            compiler,
            grants: Grants {
                mounts: vec![files.mount()],
                env: vec![("CLASSIFIER".into(), request.to_string())],
                ..Grants::default()
            },
            // No answer depends on it, and so one snapshot serves every run.
            seed: Seed::default(),
            ..given.clone()
        };
        let wasm = bundled::get(bundled::CLASSIFIER).context("the classifier is not bundled")?;
        let wasm = Wasm::new(wasm);
        let hashed = std::cell::Cell::new(Some(sha256));
        let guest = LoadedGuest::compile(&wasm, &conditions, |_| {})?;
        let guest = guest.started_up(&wasm, &conditions, &|| {
            hashed.take().map_or_else(contents, Ok)
        })?;

        about.walls = Some(guest.walls.clone());
        let said = guest.startup.iter().map(|it| excerpt(&it.stdout, 600));
        about.notes.extend(said);
        about.notes.push(describe(&given.limits, files.bytes()));
        Ok(Box::new(guest))
    }
}

fn describe(limits: &Limits, bytes: u64) -> String {
    let (memory, timeout) = (ByteSize(limits.memory), limits.timeout());
    format!(
        "Limits for this model of {}: --memory {}, --fuel {:e}, --timeout {}s.",
        ByteSize(bytes),
        memory.to_string().replace(' ', ""),
        limits.fuel,
        timeout.as_secs_f64(),
    )
}
