//! Fetches a stranger's package from npm without running any of it, and finds a package's program.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};
use host_core::base::{
    output,
    text::{excerpt, list},
    text_file,
};
use serde_json::Value;

use super::{embedded, javascript::REMEDY, source::Package, toolchain};

/// The user's own npm may be too old to refuse a dependency from git, whose `prepare` script it runs regardless.
const NPM: &str = "npm@11.19.1";
const NPM_PROGRAM: &str = "node_modules/npm/bin/npm-cli.js";
/// Names the folder as a project, so that npm looks for none above it.
const EMPTY_PROJECT: &str = r#"{"name": "host-build", "private": true}"#;
const SERVER_SDKS: [&str; 3] = [
    "@modelcontextprotocol/sdk",
    "@modelcontextprotocol/server",
    "fastmcp",
];

/// Installs `package` and its dependencies in the empty `folder`, and gives the package's own folder.
pub fn fetch(package: &Package, folder: &Path) -> Result<PathBuf> {
    let tools = toolchain::installed(&NPM.replace('@', "-"), NPM_PROGRAM, |tools| {
        embedded::write(&tools.join("package.json"), EMPTY_PROJECT)?;
        install(Command::new("npm"), &[NPM], tools)
    })?;
    output::tell(format!("Fetching {package} from npm"));
    embedded::write(&folder.join("package.json"), EMPTY_PROJECT)?;
    let mut npm = Command::new("node");
    npm.arg(tools.join(NPM_PROGRAM));
    let only_from_registry = [
        "--allow-git=none",
        "--allow-remote=none",
        "--allow-file=none",
        "--allow-directory=none",
    ];
    let rest = ["--no-bin-links", "--global=false", &package.to_string()];
    install(npm, &[&only_from_registry[..], &rest].concat(), folder).context(
        "it or a dependency cannot be fetched from the registry, which is the only source allowed",
    )?;
    // Outside `node_modules`, its code counts as the server's own.
    let (installed, own) = (
        folder.join("node_modules").join(&package.name),
        folder.join("package"),
    );
    fs::rename(&installed, &own).context("npm did not install it")?;
    symlink(&own, installed)?;
    Ok(own)
}

/// Install scripts only ever prepare native code, which no component can use.
pub fn install(mut npm: Command, arguments: &[&str], folder: &Path) -> Result<()> {
    npm.args(["install", "--no-save", "--ignore-scripts"]);
    npm.args(["--no-audit", "--no-fund", "--loglevel=error"]);
    toolchain::run(npm.args(arguments).current_dir(folder), REMEDY).map(drop)
}

/// `Null` if the folder has no package.json.
pub fn manifest(folder: &Path) -> Result<Value> {
    let path = folder.join("package.json");
    if !path.is_file() {
        return Ok(Value::Null);
    }
    serde_json::from_str(&text_file::read_to_string(&path, 16)?)
        .context("package.json is not valid JSON")
}

/// The program of a project that depends on an SDK for MCP servers, if it names one and that is there.
pub fn server_in(folder: &Path) -> Option<PathBuf> {
    let manifest = manifest(folder).ok()?;
    let lists = ["dependencies", "devDependencies"].map(|it| &manifest[it]);
    let has_sdk = |list: &&Value| SERVER_SDKS.iter().any(|sdk| list.get(sdk).is_some());
    lists.iter().find(|it| has_sdk(it))?;
    program(folder).ok()
}

/// The file that `npx` would run, or else the main module. `folder` is canonical, and so is the result.
pub fn program(folder: &Path) -> Result<PathBuf> {
    let manifest = manifest(folder)?;
    let named = match &manifest["bin"] {
        Value::Object(programs) if !programs.is_empty() => {
            let name = manifest["name"].as_str().unwrap_or_default();
            let own = programs.get(name.rsplit('/').next().unwrap_or_default());
            let only = |word| {
                let holding = programs.iter().filter(|(name, _)| name.contains(word));
                let mut paths = Vec::from_iter(holding.map(|(_, path)| path));
                paths.dedup();
                (paths.len() == 1).then(|| paths[0])
            };
            let Some(path) = own.or_else(|| only("")).or_else(|| only("mcp")) else {
                let names = excerpt(&list(programs.keys()), 300);
                bail!("it has several programs ({names}); install it, and give the server's file");
            };
            path.as_str()
        }
        path => path.as_str().or(manifest["main"].as_str()),
    };
    let named = named.context("it is no MCP server: its package.json has no `bin` or `main`")?;
    // As in Node, `main` may leave out the ending.
    let mut paths = [named.into(), format!("{named}.js")].into_iter();
    let found = paths.find_map(|it| fs::canonicalize(folder.join(it)).ok());
    let found = found.filter(|it| it.is_file() && it.starts_with(folder));
    found.with_context(|| format!("its program {} is no file in it", excerpt(named, 200)))
}
