//! Gives Python packages WASI builds of their native extensions. The work is done by
//! `guests/sdk/python/_handler_build`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use host_core::base::cache_dir;
use serde::Deserialize;
use serde_json::{Value, json};

use super::toolchain;

pub struct Extensions<'a> {
    /// The toolchain's own interpreter.
    pub python: PathBuf,
    pub sdk: &'a Path,
    /// The folder of `--wheels`, as an absolute path.
    pub wheels: Option<&'a Path>,
}

#[derive(Deserialize)]
struct Answer {
    packages: Option<PathBuf>,
    error: Option<String>,
}

impl Extensions<'_> {
    /// A file of constraints that makes pip choose the ready wheels, if there are any.
    pub fn constraints(&self, folder: &Path) -> Result<Option<PathBuf>> {
        if self.wheels.is_none() {
            return Ok(None);
        }
        fs::create_dir(folder)?;
        self.ask(json!({"step": "constrain", "into": folder.to_string_lossy()}))?;
        Ok(Some(folder.join("constraints.txt")))
    }

    /// The folder that holds `packages` with every extension that is ready: that folder itself, or
    /// `scratch`. The module `needed` is compiled first; `None` if there is no new way to get it.
    pub fn place(
        &self,
        packages: &Path,
        scratch: &Path,
        needed: Option<&str>,
    ) -> Result<Option<PathBuf>> {
        let toolchains = fs::canonicalize(cache_dir::private_folder("toolchains")?)?;
        self.ask(json!({
            "step": "place",
            "toolchains": toolchains.to_string_lossy(),
            "packages": packages.to_string_lossy(),
            "into": scratch.to_string_lossy(),
            "needed": needed,
        }))
    }

    fn ask(&self, mut request: Value) -> Result<Option<PathBuf>> {
        request["wheels"] = json!(self.wheels.map(Path::to_string_lossy));
        let mut python = Command::new(&self.python);
        python.args(["-BEs", "-m", "_handler_build", &request.to_string()]);
        python.current_dir(self.sdk).stderr(Stdio::inherit());
        let ran = toolchain::attempt(&mut python, "install Python 3.10 or later")?;
        ensure!(ran.status.success(), "preparing native extensions failed");
        let answer: Answer = serde_json::from_slice(&ran.stdout).context("no answer came")?;
        match answer.error {
            Some(error) => bail!(error),
            None => Ok(answer.packages),
        }
    }
}
