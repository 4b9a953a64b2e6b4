//! What `host build` would find on this machine, by the searches that it makes itself.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{c, go, javascript, python, rust, toolchain};

/// Each thing that can be built, with what was found for it. An error says how to add it.
pub fn toolchains() -> Result<Vec<(&'static str, Result<String>)>> {
    let work = tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR")?;
    let work = work.path();
    let clang = |clang: Command| clang.get_program().display().to_string();
    let rust = |rust: rust::Rust| format!("{}, for {}", rust.cargo.display(), rust.target);
    Ok(vec![
        ("Python, and models from safetensors", find_python()),
        ("JavaScript and TypeScript", find_node()),
        ("Rust", rust::Rust::find(work).map(rust)),
        ("C", c::find_clang(work).map(clang)),
        ("Go", go::version(work)),
    ])
}

fn said(program: &str, arguments: &[&str], remedy: &str) -> Result<String> {
    let ran = toolchain::attempt(Command::new(program).args(arguments), remedy)?;
    ensure!(ran.status.success(), "`{program}` will not do; {remedy}");
    Ok(String::from_utf8_lossy(&ran.stdout).trim().into())
}

fn find_python() -> Result<String> {
    let probe = "import ensurepip, platform, sys, venv; print(platform.python_version()); sys.exit(sys.version_info < (3, 10))";
    Ok(format!(
        "python3 {}",
        said("python3", &["-I", "-c", probe], python::REMEDY)?
    ))
}

fn find_node() -> Result<String> {
    let probe = "const [a, b] = process.versions.node.split('.').map(Number); console.log(process.versions.node); process.exit(a * 100 + b < 2019 ? 1 : 0)";
    let node = said("node", &["-e", probe], javascript::REMEDY)?;
    Ok(format!(
        "node {node}, npm {}",
        said("npm", &["--version"], javascript::REMEDY)?
    ))
}
