//! Loads Python code in componentize-py's sandbox, and snapshots it.
//!
//! That sandbox has no network, variables or input, but the code can write to every folder on its
//! path, links included. The tool follows those links itself. So each attempt gets new folders, and
//! a stranger's code gets none that outlives the build.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    time::Duration,
};

use anyhow::{Context, Result};
use host_core::{
    base::{output, text::list},
    domain::MODEL_VARIABLES,
    mcp,
};
use serde_json::{Value, json};

use super::{
    embedded,
    python::{REMEDY, tools_from_pip},
    python_packages::Packages,
    report::BuildReport,
    toolchain,
};

const VERSION: &str = "0.25.1";
/// How componentize-py says that the memory is too large to snapshot.
const OVERFLOW_SIGN: &str = "fuel allocated for hostcalls has been exhausted";
const OVERFLOW: &str = "once loaded, the code and its bundled files take over 128 MiB, which is all that the \
    toolchain can snapshot. List fewer packages, or load large data in `on_startup` from a `--mount`";
const TIME_LIMIT: Duration = Duration::from_secs(15 * 60);
const MAX_REPORT_BYTES: u64 = 16 << 20;

pub struct Load<'a> {
    pub work: &'a Path,
    pub packages: &'a Packages,
    pub installed: &'a Path,
    /// Its root, and its files from there. A stranger's package has none.
    pub project: Option<(&'a Path, &'a [PathBuf])>,
    /// For `_handler_runtime/build.py`.
    pub request: Value,
}

impl Load<'_> {
    /// Only running the code shows which extensions it needs, so it may be loaded several times.
    pub fn snapshot(mut self, built: &Path) -> Result<(Output, BuildReport)> {
        let name = format!("componentize-py-{VERSION}");
        let tools = tools_from_pip(&name, &[&format!("componentize-py=={VERSION}")])?;
        let keeper = self.project.map_or(self.work, |_| &tools);
        let bytecode = keeper.join("bytecode");
        fs::create_dir_all(&bytecode)?;
        let tools_address = (mcp::URL_VARIABLE, mcp::SANDBOX_URL);
        let variables = MODEL_VARIABLES.into_iter().chain([tools_address]);
        self.request["environment"] = json!(BTreeMap::from_iter(variables));
        let mut may_retry = true;
        loop {
            let (ran, mut report) = self.attempt(&tools, &bytecode, built)?;
            let compiled = self.packages.compile(self.installed, &report.native)?;
            if compiled.is_new {
                continue;
            }
            if toolchain::complaints(&ran).contains(OVERFLOW_SIGN) {
                if report.cached_more && std::mem::take(&mut may_retry) {
                    output::tell(
                        "Compiling the packages took too much memory; loading their bytecode",
                    );
                    continue;
                }
                report.error.get_or_insert(OVERFLOW.into());
                report.is_unsupported = true;
            }
            for failure in compiled.failures {
                output::tell(format!("warning: {failure}"));
            }
            if !report.native.is_empty() && report.error.is_none() {
                output::tell(format!(
                    "These native packages have stand-ins, and a run that really uses one is incomplete: {}",
                    list(&report.native)
                ));
            }
            return Ok((ran, report));
        }
    }

    fn attempt(
        &mut self,
        tools: &Path,
        bytecode: &Path,
        built: &Path,
    ) -> Result<(Output, BuildReport)> {
        let folder = tempfile::tempdir_in(self.work)?;
        let [sdk, project, copy, environment] =
            ["sdk", "project", "packages", "environment"].map(|name| folder.path().join(name));
        embedded::unpack_sdk("python", &sdk)?;
        fs::create_dir(&project)?;
        match self.project {
            Some((root, files)) => stage(root, files, &project)?,
            None => keep_only_bytecode(bytecode)?,
        }
        let placed = self.packages.place(self.installed, &copy, &sdk)?;
        self.request["natives"] = placed.natives;
        embedded::write(&sdk.join("request.json"), self.request.to_string())?;

        let mut command = Command::new(tools.join("bin/componentize-py"));
        command.args(["--quiet", "--world", "python-handler", "--wit-path"]);
        command.arg(sdk.join("wit"));
        command.args(["componentize", "_handler_runtime", "--output"]);
        command.arg(built).current_dir(folder.path());
        // `places.py` relies on this order.
        for folder in [&*sdk, &project, &placed.packages, bytecode] {
            command.arg("--python-path").arg(folder);
        }
        // The tool adds the packages of this environment to the path, or else those of the user's Python.
        fs::create_dir_all(environment.join("lib/site-packages"))?;
        command
            .env("VIRTUAL_ENV", environment)
            .env_remove("PYTHONPATH");
        // So that its own scratch folders go too if it is stopped.
        command.env("TMPDIR", folder.path());
        let ran = toolchain::attempt_within(&mut command, TIME_LIMIT, REMEDY)?;
        Ok((ran, read_report(sdk.join("report.json"))))
    }
}

fn stage(root: &Path, files: &[PathBuf], staged: &Path) -> Result<()> {
    for file in files {
        let path = root.join(file);
        let content = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        embedded::write(&staged.join(file), content)?;
    }
    Ok(())
}

fn read_report(path: PathBuf) -> BuildReport {
    let is_sound =
        fs::symlink_metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= MAX_REPORT_BYTES);
    let content = is_sound.then(|| fs::read(path).ok()).flatten();
    content
        .and_then(|it| serde_json::from_slice(&it).ok())
        .unwrap_or_default()
}

/// Removes whatever else an earlier attempt has left in the folder.
fn keep_only_bytecode(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_hash = (entry.file_name().as_encoded_bytes().iter()).all(u8::is_ascii_hexdigit);
        match entry.file_type()? {
            kind if kind.is_dir() => fs::remove_dir_all(entry.path())?,
            kind if kind.is_file() && is_hash => {}
            _ => fs::remove_file(entry.path())?,
        }
    }
    Ok(())
}
