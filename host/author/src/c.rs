//! Builds C with clang and wasi-libc.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::{output, text::list},
    domain::Kind,
};

use super::{
    Language, component, embedded,
    project::{Project, language_of},
    toolchain,
};

const REMEDY: &str = "run `apt install clang lld wasi-libc libclang-rt-dev-wasm32` (Debian, Ubuntu) or \
    `brew install llvm lld wasi-libc wasi-runtimes` (macOS), or set WASI_SDK_PATH to an unpacked wasi-sdk";

const STARTUP: &str = "on_startup";
const FUNCTIONS: [(&str, Kind); 5] = [
    ("scan_message", Kind::Detector),
    ("scan_username", Kind::Detector),
    ("respond", Kind::Assistant),
    ("judge_trace", Kind::Monitor),
    ("judge_change", Kind::DriftMonitor),
];

pub fn build(project: &Project, work: &Path) -> Result<Vec<u8>> {
    let mut sources = vec![project.entry.clone()];
    if project.is_whole_folder {
        sources = project.files_in(&project.root, |_| true)?;
        sources.retain(|file| language_of(file) == Some(Language::C));
    }
    embedded::unpack_sdk("c", work)?;
    let built = work.join("handler.wasm");
    let mut clang = find_clang(work)?;
    clang
        .args(["-O2", "-Wall", "-Wl,--strip-debug", "-I.", "-I"])
        .arg(work);
    // With the stack first, an overflow traps and does not overwrite data.
    clang.args(["-Wl,--stack-first", "-Wl,-z,stack-size=1048576"]);
    clang.args(FUNCTIONS.map(|(name, _)| format!("-Wl,--export-if-defined={name}")));
    clang.arg(format!("-Wl,--export-if-defined={STARTUP}"));
    clang.args(sources.iter().map(|file| Path::new(".").join(file)));
    clang.arg(work.join("handler_sdk.c")).arg("-o").arg(&built);
    let ran = toolchain::run(clang.current_dir(&project.root), REMEDY)?;
    if !ran.stderr.is_empty() {
        output::tell(toolchain::complaints(&ran));
    }

    let module = fs::read(built)?;
    let exports = component::export_names(&module)?;
    let defined = FUNCTIONS.iter().filter(|(name, _)| exports.contains(name));
    let kinds: Vec<_> = defined.map(|&(_, kind)| kind).collect();
    ensure!(
        !kinds.is_empty(),
        "it defines none of {}",
        list(FUNCTIONS.map(|(name, _)| name))
    );
    let starts_up = exports.contains(&STARTUP);
    component::keep_exports(&component::from_wasm(module)?, &kinds, starts_up)
}

/// The first clang that links a WASI program, with the flags that it took.
pub fn find_clang(work: &Path) -> Result<Command> {
    let probe = work.join("probe.c");
    embedded::write(&probe, "#include <stdlib.h>\n")?;
    let installed = candidates().into_iter().flat_map(which::which);
    let mut attempts = installed
        .flat_map(|clang| ["wasm32-wasip1", "wasm32-wasi"].map(|target| (clang.clone(), target)));
    let command = |(clang, target): &(PathBuf, &str)| {
        let mut command = Command::new(clang);
        command.args([&format!("--target={target}"), "-mexec-model=reactor"]);
        if let Some(sysroot) = env::var_os("WASI_SYSROOT") {
            command.arg("--sysroot").arg(sysroot);
        }
        command
    };
    let working = attempts.find(|attempt| {
        let mut clang = command(attempt);
        clang.arg(&probe).arg("-o").arg(work.join("probe.wasm"));
        clang.output().is_ok_and(|ran| ran.status.success())
    });
    let working = working.with_context(|| format!("no clang here can link for WASI; {REMEDY}"))?;
    Ok(command(&working))
}

fn candidates() -> Vec<PathBuf> {
    let wasi_sdk = env::var_os("WASI_SDK_PATH").map(|folder| Path::new(&folder).join("bin/clang"));
    // Apple's clang has no WebAssembly back end, and Homebrew keeps its own off the PATH.
    let usual = [
        "clang",
        "/opt/homebrew/opt/llvm/bin/clang",
        "/usr/local/opt/llvm/bin/clang",
    ];
    let mut all = Vec::from_iter(wasi_sdk);
    all.extend(usual.map(PathBuf::from));
    all.extend((14..=30).rev().map(|n| format!("clang-{n}").into()));
    all
}
