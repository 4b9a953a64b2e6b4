//! Builds Rust with the user's cargo.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{component, project::Project, toolchain};

/// In order of preference: only the first has files, clocks and printing.
const TARGETS: [&str; 2] = ["wasm32-wasip2", "wasm32-unknown-unknown"];
const REMEDY: &str = "install Rust from https://rustup.rs and run `rustup target add wasm32-wasip2`, or set HOST_CARGO";

pub struct Rust {
    pub cargo: PathBuf,
    pub target: &'static str,
    /// The PATH, with that cargo's own rustc and linker first.
    path: OsString,
}

impl Rust {
    /// In `folder`, where a toolchain file may choose another release.
    pub fn find(folder: &Path) -> Result<Self> {
        let named = env::var_os("HOST_CARGO")
            .filter(|name| !name.is_empty())
            .unwrap_or("cargo".into());
        let cargo = which::which(&named)
            .ok()
            .with_context(|| format!("`{}` was not found; {REMEDY}", named.display()))?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let own = cargo.parent().map(PathBuf::from);
        let path = env::join_paths(own.into_iter().chain(env::split_paths(&inherited)))?;

        let mut rustc = Command::new("rustc");
        rustc.env("PATH", &path).current_dir(folder);
        let sysroot = toolchain::run(rustc.args(["--print", "sysroot"]), REMEDY)?.stdout;
        let libraries = Path::new(String::from_utf8_lossy(&sysroot).trim()).join("lib/rustlib");
        let target = TARGETS.into_iter().find(|it| libraries.join(it).is_dir());
        let target = target.with_context(|| {
            let (cargo, best) = (cargo.display(), TARGETS[0]);
            format!("{cargo} has no WebAssembly target; run `rustup target add {best}`")
        })?;
        Ok(Self {
            cargo,
            target,
            path,
        })
    }
}

pub fn build(project: &Project) -> Result<Vec<u8>> {
    let Rust {
        cargo,
        target,
        path,
    } = Rust::find(&project.root)?;
    let mut command = Command::new(cargo);
    command.env("PATH", path).current_dir(&project.root);
    command.args(["build", "--release", "--lib", "--target", target]);
    command.args(["--message-format", "json-render-diagnostics"]);
    if let Some(home) = dirs::home_dir() {
        // Panic messages would otherwise hold the author's home folder.
        let flags = json!([format!("--remap-path-prefix={}=~", home.display())]);
        command.args(["--config", &format!("build.rustflags={flags}")]);
    }
    let ran = toolchain::attempt(command.stderr(Stdio::inherit()), REMEDY)?;
    ensure!(ran.status.success(), "cargo failed; its errors are above");
    let built = last_wasm(&ran.stdout).context(
        "cargo made no .wasm; set `crate-type = [\"cdylib\"]` under [lib] in Cargo.toml",
    )?;
    component::from_wasm(fs::read(built)?)
}

fn last_wasm(messages: &[u8]) -> Option<String> {
    let messages = String::from_utf8_lossy(messages);
    messages.lines().rev().find_map(|line| {
        let message: Value = serde_json::from_str(line).ok()?;
        let files = message["filenames"].as_array()?;
        let mut files = files.iter().filter_map(Value::as_str);
        files.find(|file| file.ends_with(".wasm")).map(String::from)
    })
}
