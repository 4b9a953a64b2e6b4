//! Builds JavaScript and TypeScript with jco. The other half of the work is in `guests/sdk/js`.

use std::{
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use host_core::base::{output, text_file};
use serde_json::{Value, json};

use super::{
    bundle::{self, Bundle},
    component,
    embedded::{self, SDK},
    project::{Project, language_of},
    report::BuildReport,
    toolchain,
};

/// Names the cache's folder, so it changes whenever `guests/sdk/js/package.json` does.
const TOOLCHAIN: &str = "jco-1.42.0";
pub const REMEDY: &str =
    "install Node.js 20.19 or later, with npm (https://nodejs.org, or `brew install node`)";

pub fn build(project: &Project, include: &[PathBuf], work: &Path) -> Result<Vec<u8>> {
    let tools = toolchain::installed(TOOLCHAIN, "node_modules/.bin/jco", |folder| {
        let manifest = embedded::text(&SDK, "js/package.json");
        embedded::write(&folder.join("package.json"), manifest)?;
        npm_install(folder)
    })?;
    install_dependencies(&project.root)?;

    embedded::unpack_sdk("js", work)?;
    symlink(tools.join("node_modules"), work.join("node_modules"))?;
    // A crowded folder is a problem only for a handler that reads files.
    let (bundle, files_error) = match Bundle::of(project, &project.root, include) {
        Ok(bundle) => (bundle, None),
        Err(error) => (Bundle::default(), Some(error.to_string())),
    };
    let is_data = |file: &&PathBuf| language_of(file).is_none() || bundle.named.contains(file);
    let mut files = Vec::from_iter(bundle.files.iter().filter(is_data).cloned());
    files.retain(|file| file.to_str().is_some());
    let request = json!({
        "project": project.root.to_string_lossy(),
        "entry": project.entry.to_string_lossy(),
        "tools": tools.to_string_lossy(),
        "files": files,
        "filesError": files_error,
    });
    embedded::write(&work.join("request.json"), request.to_string())?;
    let mut node = Command::new("node");
    let ran = toolchain::attempt(node.arg("build/main.mjs").current_dir(work), REMEDY)?;

    let report = BuildReport::from_lines(&ran.stdout);
    if report.reads_files {
        bundle.tell_left_out();
    } else {
        files.clear();
    }
    files.extend_from_slice(&report.package_files);
    let code = report.code.clone();
    let mut wasm = report.finish(&ran, &work.join("handler.wasm"))?;
    bundle::tell_data(&files);
    component::set_files(&mut wasm, &[files, code].concat());
    Ok(wasm)
}

/// Runs npm in the project if a dependency is not there yet.
fn install_dependencies(root: &Path) -> Result<()> {
    let path = root.join("package.json");
    if !path.is_file() {
        return Ok(());
    }
    let text = text_file::read_to_string(&path, 16)?;
    let manifest: Value = serde_json::from_str(&text).context("package.json is not valid JSON")?;
    let _lock = toolchain::lock("npm-dependencies")?;
    let is_missing = |name: &String| {
        let mut folders = root.ancestors();
        !folders.any(|folder| folder.join("node_modules").join(name).exists())
    };
    let listed = manifest["dependencies"].as_object();
    if listed.is_some_and(|listed| listed.keys().any(is_missing)) {
        output::tell(format!(
            "Installing the project's npm packages into {}",
            root.join("node_modules").display()
        ));
        npm_install(root)?;
    }
    Ok(())
}

/// Install scripts only ever prepare native code, which no handler can use.
fn npm_install(folder: &Path) -> Result<()> {
    let mut npm = Command::new("npm");
    npm.args(["install", "--no-save", "--ignore-scripts"]);
    npm.args(["--no-audit", "--no-fund", "--loglevel=error"]);
    toolchain::run(npm.current_dir(folder), REMEDY).map(drop)
}
