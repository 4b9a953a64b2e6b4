//! A handler to score, with all that is its own: label, limits, grants and model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::{
    handler::bundled,
    sandbox::{LoadError, Wasm},
    text::{list, suggestion},
    types::{Baseline, Grants, Limits},
};

#[derive(Clone, Debug)]
pub struct Subject {
    pub source: Source,
    /// The name in the results, in place of the one that the source gives.
    pub label: Option<String>,
    pub limits: Limits,
    pub grants: Grants,
    /// `PROVIDER:NAME`.
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    File(PathBuf),
    Bundled(String),
    Baseline(Baseline),
    /// The chatbot of `--endpoint`.
    Endpoint,
}

impl Source {
    /// The baseline or bundled guest of `--handler`.
    pub fn named(name: &str) -> Result<Self> {
        let known =
            || bundled::handlers().chain(Baseline::ALL.iter().map(|baseline| baseline.name()));
        match (
            Baseline::from_name(name),
            bundled::handlers().find(|bundled| *bundled == name),
        ) {
            (Some(baseline), _) => Ok(Self::Baseline(baseline)),
            (_, Some(name)) => Ok(Self::Bundled(name.into())),
            _ => bail!(
                "unknown handler `{name}`.{} Use one of {}, or give a .wasm path without --handler",
                suggestion(name, known()),
                list(known())
            ),
        }
    }

    pub fn wasm(&self) -> Result<Wasm, LoadError> {
        match self {
            Self::File(path) => Wasm::read(path),
            Self::Bundled(name) => Wasm::new(bundled::get(name).context("no such bundled guest")?),
            other => Err(anyhow!("{} is no guest", other.name()).into()),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    pub fn is_guest(&self) -> bool {
        matches!(self, Self::File(_) | Self::Bundled(_))
    }

    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path
                .file_stem()
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
                .into(),
            Self::Bundled(name) => name.clone(),
            Self::Baseline(baseline) => baseline.to_string(),
            Self::Endpoint => "endpoint".into(),
        }
    }

    /// How a message refers to it.
    pub fn place(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            other => other.name(),
        }
    }
}
