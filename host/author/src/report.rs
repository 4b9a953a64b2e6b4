//! What the Python and JavaScript runtimes learn when they load the author's code at build time.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Output,
};

use anyhow::{Result, bail, ensure};
use host_core::{
    base::{output, text::clip},
    domain::Kind,
};
use serde::Deserialize;

use super::{component, toolchain};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BuildReport {
    kinds: Vec<Kind>,
    starts_up: bool,
    name: Option<String>,
    warnings: Vec<String>,
    pub error: Option<String>,
    /// What the author's code printed.
    printed: String,
    pub reads_files: bool,
    /// The error is the sandbox's limit, and no slip of the author's.
    pub is_unsupported: bool,
    /// The native Python packages that the code imports and that are not there for WASI.
    pub native: Vec<String>,
    /// Python bytecode was cached, with which another attempt needs less memory.
    pub cached_more: bool,
    /// The data files of npm packages that went into the component.
    pub package_files: Vec<PathBuf>,
    /// The JavaScript modules or the Python packages that did.
    pub code: Vec<PathBuf>,
    /// The project's Python files that did not, since nothing imports them.
    pub unimported: Vec<PathBuf>,
}

impl BuildReport {
    /// Gathers a report whose parts are marked lines among other output.
    pub fn from_lines(stdout: &[u8]) -> Self {
        let mut whole = Self::default();
        for line in String::from_utf8_lossy(stdout).lines() {
            let part = line
                .strip_prefix("host-build-report ")
                .and_then(|json| serde_json::from_str::<Self>(json).ok());
            match part {
                Some(part) => {
                    whole.kinds.extend(part.kinds);
                    whole.warnings.extend(part.warnings);
                    whole.error = whole.error.or(part.error);
                    whole.package_files.extend(part.package_files);
                    whole.code.extend(part.code);
                    whole.starts_up |= part.starts_up;
                    whole.reads_files |= part.reads_files;
                }
                None if line.is_empty() => {}
                None => whole.printed.extend([line, "\n"]),
            }
        }
        whole
    }

    /// Passes the report on to the user, and cuts the tool's component down to what the author defined.
    pub fn finish(mut self, tool: &Output, built: &Path) -> Result<Vec<u8>> {
        if !self.printed.is_empty() {
            clip(&mut self.printed, 4000);
            output::tell(self.printed);
        }
        self.warnings.sort();
        self.warnings.dedup();
        for warning in self.warnings {
            output::tell(format!("warning: {warning}"));
        }
        if let Some(error) = self.error {
            bail!(error);
        }
        ensure!(
            tool.status.success(),
            "the toolchain failed ({}):\n{}",
            tool.status,
            toolchain::complaints(tool)
        );
        ensure!(
            !self.kinds.is_empty(),
            "the handler's module never finished loading; look for a top-level wait"
        );
        let mut wasm = component::keep_exports(&fs::read(built)?, &self.kinds, self.starts_up)?;
        if let Some(name) = self.name {
            component::set_name(&mut wasm, &name);
        }
        Ok(wasm)
    }
}
