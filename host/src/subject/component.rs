//! A WebAssembly component as the subject of a run.

use std::path::{Path, PathBuf};

use anyhow::Context;
use host_core::{
    base::Progress,
    domain::{Assistant, Classifier, Kind, LoadError},
};
use host_sandbox::worker::{LoadedGuest, Wasm, Worker};
use host_score::suites::Suite;
use serde_json::{Value, json};

use super::{About, LoadContext, Loaded, LoadedSubject, Subject, SubjectInstance, bundled};

pub enum Component {
    File(PathBuf),
    Bundled(&'static str),
}

impl Subject for Component {
    fn name(&self) -> String {
        match self {
            Self::File(path) => {
                let stem = path.file_stem().unwrap_or(path.as_os_str());
                stem.to_string_lossy().into()
            }
            Self::Bundled(name) => name.to_string(),
        }
    }

    fn identity(&self) -> Value {
        match self {
            Self::File(path) => json!({"path": path.to_string_lossy()}),
            Self::Bundled(name) => json!({"handler": name}),
        }
    }

    fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Bundled(_) => None,
        }
    }

    fn is_guest(&self) -> bool {
        true
    }

    fn load(&self, context: &LoadContext, about: &mut About) -> Loaded {
        let wasm = match self {
            Self::File(path) => Wasm::read(path)?,
            Self::Bundled(name) => Wasm::new(bundled::get(name).context("no such bundled guest")?),
        };
        let _progress = Progress::spinner(&format!("Compiling {}", self.name()));
        let guest = LoadedGuest::load(&wasm, &context.conditions, |facts| {
            (about.name, about.sha256) = (facts.name.clone(), Some(wasm.sha256.clone()));
        })?;
        about.walls = Some(guest.walls.clone());
        let kinds = guest.interface.kinds.clone();
        let other_use = match kinds.map_err(LoadError::Incompatible)?[..] {
            [Kind::McpServer] => {
                "an MCP server; use `host scan`, or give it to an agent with --mcp"
            }
            [Kind::Environment] => "an environment; name it with --environment, beside an agent",
            _ => return Ok(Box::new(guest)),
        };
        Err(LoadError::Incompatible(format!("it is {other_use}")))
    }
}

impl LoadedSubject for LoadedGuest {
    fn can_run(&self, suite: Suite) -> bool {
        (self.interface.kinds.as_ref()).is_ok_and(|kinds| kinds.contains(&suite.export))
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(self.worker()?))
    }

    fn needs_smoke_test(&self) -> bool {
        true
    }
}

impl SubjectInstance for Worker {
    fn classifier(&mut self) -> Option<&mut dyn Classifier> {
        Some(self)
    }

    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        Some(self)
    }
}
