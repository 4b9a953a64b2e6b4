//! Builds JavaScript and TypeScript with jco. The other half of the work is in `guests/sdk/js`.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use anyhow::{Context, Result};
use host_core::base::output;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    bundle::{self, Bundle},
    component,
    embedded::{self, SDK},
    npm_package,
    project::{Project, language_of},
    report::BuildReport,
    source::Package,
    toolchain,
};

/// Names the cache's folder, so it changes whenever `guests/sdk/js/package.json` does.
const TOOLCHAIN: &str = "jco-1.42.0";
pub const REMEDY: &str =
    "install Node.js 20.19 or later, with npm (https://nodejs.org, or `brew install node`)";

pub fn build(project: &Project, include: &[PathBuf], work: &Path) -> Result<Vec<u8>> {
    install_dependencies(&project.root)?;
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
        "files": files,
        "filesError": files_error,
    });
    let (ran, report) = componentize(request, work)?;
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

/// Builds a stranger's MCP server. No tool but npm and the bundler looks into its folder: git, for one, would obey it.
pub fn build_package(package: &Package, work: &Path) -> Result<Vec<u8>> {
    let fetched = TempDir::with_prefix("host-npm-").context("cannot make a temporary folder")?;
    let fence = fs::canonicalize(fetched.path())?;
    let root = npm_package::fetch(package, &fence)?;
    let program = npm_package::program(&root)?;
    let request = json!({
        "project": root.to_string_lossy(),
        "entry": program.strip_prefix(&root)?.to_string_lossy(),
        "files": [],
        "fence": fence.to_string_lossy(),
    });
    let (ran, report) = componentize(request, work)?;
    let files = [report.package_files.clone(), report.code.clone()].concat();
    let mut wasm = report.finish(&ran, &work.join("handler.wasm"))?;
    component::set_files(&mut wasm, &files);
    Ok(wasm)
}

/// Bundles the code and snapshots it, as `handler.wasm` in `work`.
fn componentize(mut request: Value, work: &Path) -> Result<(Output, BuildReport)> {
    let tools = toolchain::installed(TOOLCHAIN, "node_modules/.bin/jco", |folder| {
        let manifest = embedded::text(&SDK, "js/package.json");
        embedded::write(&folder.join("package.json"), manifest)?;
        npm_package::install(Command::new("npm"), &[], folder)
    })?;
    embedded::unpack_sdk("js", work)?;
    symlink(tools.join("node_modules"), work.join("node_modules"))?;
    request["tools"] = tools.to_string_lossy().into();
    embedded::write(&work.join("request.json"), request.to_string())?;
    let mut node = Command::new("node");
    let ran = toolchain::attempt(node.arg("build/main.mjs").current_dir(work), REMEDY)?;
    let report = BuildReport::from_lines(&ran.stdout);
    Ok((ran, report))
}

/// Runs npm in the project if a dependency is not there yet.
fn install_dependencies(root: &Path) -> Result<()> {
    let manifest = npm_package::manifest(root)?;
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
        npm_package::install(Command::new("npm"), &[], root)?;
    }
    Ok(())
}
