//! Installs and runs other people's tools.

use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail};
use host_core::base::{cache_dir, output, text::clip};
use tempfile::NamedTempFile;

const MAX_SHOWN_BYTES: usize = 8000;

/// The cache's folder for a pinned tool. `install` fills it on first use, or when `program` has gone.
pub fn installed(
    name: &str,
    program: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let cache = fs::canonicalize(cache_dir::private_folder("toolchains")?)?;
    let folder = cache.join(name);
    let finished = folder.join("installed");
    let _lock = lock(name)?;
    if !(finished.exists() && folder.join(program).exists()) {
        output::tell(format!(
            "Installing {name} into {} (first use only)",
            folder.display()
        ));
        // What an interrupted installation left.
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        install(&folder).with_context(|| format!("cannot install {name}"))?;
        File::create(finished)?;
    }
    Ok(folder)
}

/// Waits for other builds that hold the lock `name`. Dropping the file releases it.
pub fn lock(name: &str) -> Result<File> {
    let path = cache_dir::private_folder("toolchains")?.join(format!("{name}.lock"));
    File::create(&path)
        .and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", path.display()))
}

/// Runs a tool to its end, however it ends. `remedy` says how to get it.
pub fn attempt(command: &mut Command, remedy: &str) -> Result<Output> {
    let ran = command.stdin(Stdio::null()).output();
    ran.map_err(|error| cannot_start(command, &error, remedy))
}

/// The same for a tool that loads code which may never end.
pub fn attempt_within(command: &mut Command, limit: Duration, remedy: &str) -> Result<Output> {
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    command.stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    let started = command.stdin(Stdio::null()).spawn();
    let mut child = started.map_err(|error| cannot_start(command, &error, remedy))?;
    let deadline = Instant::now() + limit;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if Instant::now() > deadline {
            child.kill().and_then(|()| child.wait())?;
            bail!("its code was still loading after {} s", limit.as_secs());
        }
        thread::sleep(Duration::from_millis(50));
    };
    Ok(Output {
        status,
        stdout: fs::read(stdout)?,
        stderr: fs::read(stderr)?,
    })
}

fn cannot_start(command: &Command, error: &io::Error, remedy: &str) -> anyhow::Error {
    let program = command.get_program().display();
    match error.kind() {
        ErrorKind::NotFound => anyhow!("`{program}` was not found; {remedy}"),
        _ => anyhow!("cannot run `{program}`: {error}; {remedy}"),
    }
}

/// Runs a tool that must succeed.
pub fn run(command: &mut Command, remedy: &str) -> Result<Output> {
    let output = attempt(command, remedy)?;
    if !output.status.success() {
        let program = Path::new(command.get_program()).file_name();
        let (program, status) = (program.unwrap_or_default().display(), output.status);
        bail!("{program} failed ({status}):\n{}", complaints(&output));
    }
    Ok(output)
}

/// What a tool wrote to stderr, or else to stdout, without its own backtrace.
pub fn complaints(output: &Output) -> String {
    let stream = if output.stderr.is_empty() {
        &output.stdout
    } else {
        &output.stderr
    };
    let all = String::from_utf8_lossy(stream);
    let before_backtrace = all.split("Stack backtrace:").next();
    let mut text = before_backtrace.unwrap_or_default().trim().to_owned();
    clip(&mut text, MAX_SHOWN_BYTES);
    text
}
