//! Builds Python with componentize-py. The other half of the work is in `guests/sdk/python`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    embedded,
    project::{Project, announce_data},
    report::BuildReport,
    toolchain,
};
use crate::base::{output, text_file};

const VERSION: &str = "0.25.1";
const PROGRAM: &str = "bin/componentize-py";
const REMEDY: &str =
    "install Python 3.10 or later with venv (`apt install python3-venv` or `brew install python`)";

pub fn build(project: &Project, class: Option<&str>, work: &Path) -> Result<Vec<u8>> {
    let [sdk, staged, installed] = ["sdk", "project", "packages"].map(|name| work.join(name));
    let (import_root, files) = stage(project, &staged)?;
    let name = format!("componentize-py-{VERSION}");
    let tools = toolchain::installed(&name, "bin/python", |folder| {
        let mut python = Command::new("python3");
        toolchain::run(python.args(["-m", "venv"]).arg(folder), REMEDY).context(REMEDY)?;
        let package = format!("componentize-py=={VERSION}");
        toolchain::run(pip_install(folder).arg(package), REMEDY).map(drop)
    })?;

    fs::create_dir(&installed)?;
    let requirements = requirements(&project.root)?;
    let environment = if requirements.is_empty() {
        site_packages(&project.root)
    } else {
        output::tell("Installing the project's Python packages");
        let mut pip = pip_install(&tools);
        pip.args(["--no-compile", "--target"]).arg(&installed);
        pip.args(&requirements);
        toolchain::run(pip.current_dir(&project.root), REMEDY)?;
        // Launchers, which hold paths of this machine.
        let _ = fs::remove_dir_all(installed.join("bin"));
        None
    };

    embedded::unpack_sdk("python", &sdk)?;
    let request = json!({
        "import_root": import_root.to_string_lossy(),
        "entry": project.entry.strip_prefix(import_root)?.to_string_lossy(),
        "class": class,
        "all_packages": environment.is_none(),
    });
    embedded::write(&sdk.join("request.json"), request.to_string())?;
    let built = work.join("handler.wasm");
    let mut command = Command::new(tools.join(PROGRAM));
    command
        .args(["--quiet", "--world", "handler", "--wit-path"])
        .arg(sdk.join("wit"));
    command
        .args(["componentize", "_handler_runtime", "--output"])
        .arg(&built);
    // `places.py` relies on this order.
    for folder in [&sdk, &staged, environment.as_ref().unwrap_or(&installed)] {
        command.arg("--python-path").arg(folder);
    }
    // Left alone, the tool would search the packages of whichever Python is on the PATH.
    command
        .env("VIRTUAL_ENV", &tools)
        .env_remove("PYTHONPATH")
        .current_dir(work);
    let ran = toolchain::attempt(&mut command, REMEDY)?;

    let report = fs::read(sdk.join("report.json")).unwrap_or_default();
    let report: BuildReport = serde_json::from_slice(&report).unwrap_or_default();
    let wasm = report.finish(&ran, &built)?;
    announce_data(&files);
    Ok(wasm)
}

/// Copies the project, since the tool lets code write where it reads.
/// Returns the folder that imports start from, and the files.
fn stage<'a>(project: &'a Project, staged: &Path) -> Result<(&'a Path, Vec<PathBuf>)> {
    let is_package = |folder: &&Path| project.root.join(folder).join("__init__.py").is_file();
    let folders = project.entry.ancestors().skip(1);
    let package = folders.take_while(is_package).last();
    let outermost = package.unwrap_or(&project.entry);
    let import_root = outermost.parent().unwrap_or(Path::new(""));
    // A module of a package brings that package, and not whatever lies around it.
    let files = project.files_in(&project.root.join(package.unwrap_or(Path::new(""))))?;
    for file in files.iter().chain([&project.entry]) {
        let path = project.root.join(file);
        let content = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        embedded::write(&staged.join(file), content)?;
    }
    Ok((import_root, files))
}

fn pip_install(tools: &Path) -> Command {
    let mut pip = Command::new(tools.join("bin/python"));
    pip.args(["-I", "-m", "pip", "install"]);
    pip.args(["--quiet", "--disable-pip-version-check"]);
    pip
}

/// The arguments for `pip install`, from requirements.txt or else pyproject.toml.
fn requirements(root: &Path) -> Result<Vec<String>> {
    let read = |name| match root.join(name) {
        path if path.is_file() => text_file::read_to_string(&path, 16),
        _ => Ok(String::new()),
    };
    let is_requirement = |line: &str| !line.trim().is_empty() && !line.trim().starts_with('#');
    if read("requirements.txt")?.lines().any(is_requirement) {
        return Ok(vec!["--requirement".into(), "requirements.txt".into()]);
    }
    let manifest: toml::Table =
        toml::from_str(&read("pyproject.toml")?).context("pyproject.toml is not valid TOML")?;
    let project = manifest.get("project");
    let dependencies = project.and_then(|project| project.get("dependencies")?.as_array());
    let names = dependencies.into_iter().flatten();
    Ok(names.filter_map(|it| Some(it.as_str()?.into())).collect())
}

/// The packages of the project's virtual environment, or of the active one.
fn site_packages(root: &Path) -> Option<PathBuf> {
    let active = env::var_os("VIRTUAL_ENV").and_then(|path| std::path::absolute(path).ok());
    [root.join(".venv"), root.join("venv")]
        .into_iter()
        .chain(active)
        .filter_map(|environment| fs::read_dir(environment.join("lib")).ok())
        .flatten()
        .filter_map(|python| Some(python.ok()?.path().join("site-packages")))
        .find(|packages| packages.is_dir())
}
