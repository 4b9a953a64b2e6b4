//! Builds Go with the user's toolchain. The other half of the work is in `guests/sdk/go`.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use host_core::{base::text::list, domain::Kind};
use serde_json::{Map, json};

use super::{component, embedded, project::Project, toolchain};

const REMEDY: &str = "install Go 1.24 or later from https://go.dev/dl, or set HOST_GO";

const FUNCTIONS: [(&str, Option<Kind>); 6] = [
    ("ScanMessage", Some(Kind::Detector)),
    ("ScanUsername", Some(Kind::Detector)),
    ("Start", None),
    ("Respond", Some(Kind::Assistant)),
    ("JudgeTrace", Some(Kind::Monitor)),
    ("JudgeChange", Some(Kind::DriftMonitor)),
];

pub fn build(project: &Project, work: &Path) -> Result<Vec<u8>> {
    let entry = project.root.join(&project.entry);
    let package = entry.parent().context("it is in no folder")?;
    version(package)?;

    // The SDK is laid over the package, which is never written to.
    embedded::unpack_sdk("go", work)?;
    let mut added = vec!["handler_sdk.go", "handler_abi.go", "handler_glue.go"];
    if !package.ancestors().any(|it| it.join("go.mod").is_file()) {
        let manifest = embedded::text(&embedded::TEMPLATES, "go/go.mod.in");
        embedded::write(&work.join("go.mod"), manifest)?;
        added.push("go.mod");
    }
    let laid_over = added.iter().map(|name| {
        let [over, file] = [package, work].map(|it| it.join(name).to_string_lossy().into_owned());
        (over, file.into())
    });
    let overlay = work.join("overlay.json");
    let replaced = json!({"Replace": Map::from_iter(laid_over)});
    embedded::write(&overlay, replaced.to_string())?;
    embedded::write(&work.join("handler_glue.go"), "package main\n")?;
    let run = |verb: &str, arguments: &[&str]| {
        let mut go = go(package);
        go.args([verb, "-overlay"]).arg(&overlay).args(arguments);
        toolchain::run(&mut go, REMEDY)
    };

    let files = run("list", &["-e", "-f", r#"{{join .GoFiles "\n"}}"#])?.stdout;
    let mut source = String::new();
    let files = String::from_utf8_lossy(&files);
    for name in files.lines().filter(|name| !added.contains(name)) {
        source += &String::from_utf8_lossy(&fs::read(package.join(name)).unwrap_or_default());
        source.push('\n');
    }
    let defined = FUNCTIONS.iter().filter(|(name, _)| defines(&source, name));
    let kinds = Vec::from_iter(defined.clone().filter_map(|&(_, kind)| kind));
    ensure!(
        !kinds.is_empty(),
        "it defines none of {}",
        list(FUNCTIONS.iter().filter_map(|it| it.1.and(Some(it.0))))
    );
    let mut glue = String::from("package main\n\nfunc init() {\n");
    glue.extend(defined.map(|(name, _)| format!("\tsdkFunctions.{name} = {name}\n")));
    glue += "}\n";
    if !defines(&source, "main") {
        glue += "\nfunc main() {}\n";
    }
    embedded::write(&work.join("handler_glue.go"), glue)?;

    let built = work.join("handler.wasm");
    let output = format!("-o={}", built.display());
    // The SDK takes memory from the runtime's `sbrk`, which the linker hides by default.
    let linking = "-ldflags=-s -w -checklinkname=0";
    let mode = "-buildmode=c-shared";
    run(
        "build",
        &[mode, "-trimpath", "-buildvcs=false", linking, &output],
    )?;
    component::keep_exports(&component::from_wasm(fs::read(built)?)?, &kinds, false)
}

fn go(package: &Path) -> Command {
    let named = env::var_os("HOST_GO").filter(|name| !name.is_empty());
    let mut go = Command::new(named.unwrap_or("go".into()));
    go.current_dir(package).env("PWD", package);
    go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]);
    go
}

/// Older releases cannot export functions, and say so obscurely.
pub fn version(package: &Path) -> Result<String> {
    let said = toolchain::run(go(package).args(["env", "GOVERSION"]), REMEDY)?.stdout;
    let version = String::from_utf8_lossy(&said);
    let minor = version.strip_prefix("go1.").and_then(|rest| {
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse::<u32>().ok()
    });
    ensure!(
        minor.is_none_or(|minor| minor >= 24),
        "{} is too old; {REMEDY}",
        version.trim()
    );
    Ok(version.trim().into())
}

fn defines(source: &str, function: &str) -> bool {
    let after_name = |line: &str| {
        let rest = line.trim_start().strip_prefix("func ")?.trim_start();
        Some(rest.strip_prefix(function)?.trim_start().starts_with('('))
    };
    source.lines().any(|line| after_name(line) == Some(true))
}
