//! The flags for limits and grants, and the forms of their values.

use std::{env, time::Duration};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use host_core::domain::{Grants, Limits, Mount};
use host_sandbox::worker::Compiler;

/// The defaults are those of `Limits`.
#[derive(clap::Args, Debug, Default)]
#[command(next_help_heading = "Limits (for each case, or each turn of a conversation)")]
pub struct LimitArgs {
    /// Units of fuel, about one an instruction [default: 10e9]
    #[arg(long, value_name = "N", value_parser = amount)]
    pub fuel: Option<u64>,
    /// Memories, tables and GC heap together [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
    /// Wall-clock time, without waits for a model [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// Stdout, stderr, tool arguments and reply together [default: 1MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub max_output: Option<u64>,
    /// Calls to WASI and the host [default: 1e6]
    #[arg(long, value_name = "N", value_parser = amount)]
    pub max_host_calls: Option<u64>,
    /// Tool calls [default: 64]
    #[arg(long, value_name = "N", value_parser = amount)]
    pub max_tool_calls: Option<u64>,
    /// Files, streams and sockets open at once [default: 1024]
    #[arg(long, value_name = "N", value_parser = amount)]
    pub max_handles: Option<u64>,
    /// The call stack [default: 1MiB]
    #[arg(long, value_name = "SIZE", value_parser = stack_size)]
    pub stack: Option<u64>,
}

impl LimitArgs {
    pub fn over(&self, base: Limits) -> Limits {
        Limits {
            fuel: self.fuel.unwrap_or(base.fuel),
            memory: self.memory.unwrap_or(base.memory),
            timeout_ms: self
                .timeout
                .map_or(base.timeout_ms, |timeout| timeout.as_millis() as u64),
            output: self.max_output.unwrap_or(base.output),
            host_calls: self.max_host_calls.unwrap_or(base.host_calls),
            tool_calls: self.max_tool_calls.unwrap_or(base.tool_calls),
            handles: self.max_handles.unwrap_or(base.handles),
            stack: self.stack.unwrap_or(base.stack),
        }
    }
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Compiling")]
pub struct CompilerArgs {
    /// The time allowed for compiling a guest [default: 3m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    compile_timeout: Option<Duration>,
    /// The memory allowed for compiling a guest [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    compile_memory: Option<u64>,
}

impl CompilerArgs {
    pub fn compiler(&self) -> Compiler {
        let base = Compiler::default();
        Compiler {
            timeout: self.compile_timeout.unwrap_or(base.timeout),
            memory: self.compile_memory.unwrap_or(base.memory),
            ..base
        }
    }
}

#[derive(clap::Args, Debug, Default)]
#[command(next_help_heading = "Grants")]
pub struct GrantArgs {
    /// Let the guest read the folder DIR at PATH
    #[arg(long, value_name = "DIR::PATH")]
    pub mount: Vec<Mount>,
    /// Give each case a fresh, writable copy of the folder DIR at PATH; DIR never changes
    #[arg(long, value_name = "DIR::PATH")]
    pub scratch: Vec<Mount>,
    /// Give the guest a variable; NAME alone passes on your own. The value stays out of the results
    #[arg(long, value_name = "NAME=VALUE")]
    pub env: Vec<String>,
}

impl GrantArgs {
    pub fn grants(&self) -> Result<Grants> {
        let folders = [&self.mount[..], &self.scratch].concat();
        for (index, mount) in folders.iter().enumerate() {
            ensure!(
                mount.host.is_dir(),
                "cannot mount {}: there is no such folder",
                mount.host.display()
            );
            let is_taken = folders[..index]
                .iter()
                .any(|earlier| earlier.guest == mount.guest);
            ensure!(
                !is_taken,
                "two folders are mounted at {}; give each its own PATH",
                mount.guest
            );
        }
        Ok(Grants {
            mounts: self.mount.clone(),
            scratch: self.scratch.clone(),
            env: self
                .env
                .iter()
                .map(|text| variable(text))
                .collect::<Result<_>>()?,
        })
    }
}

/// Parsed here and not by clap, whose error would repeat the value.
fn variable(text: &str) -> Result<(String, String)> {
    ensure!(
        !text.is_empty() && !text.starts_with('='),
        "a granted variable has no name; expected NAME=VALUE"
    );
    match text.split_once('=') {
        Some((name, value)) => Ok((name.into(), value.into())),
        None => Ok((
            text.into(),
            env::var(text).ok().with_context(|| {
                format!("--env {text}: that variable is not set; use {text}=VALUE")
            })?,
        )),
    }
}

pub fn amount(text: &str) -> Result<u64, String> {
    let digits = text.replace(['_', ','], "");
    let whole = digits.parse().ok().or_else(|| {
        digits
            .parse::<f64>()
            .ok()
            .filter(|n| n.fract() == 0.0 && *n < 1e19)
            .map(|n| n as u64)
    });
    whole
        .filter(|n| *n > 0)
        .ok_or_else(|| "expected a whole number above 0, such as 5000000 or 5e6".into())
}

pub fn size(text: &str) -> Result<u64, String> {
    let bytes = text
        .parse::<ByteSize>()
        .ok()
        .map(|size| size.0)
        .filter(|bytes| (1 << 10..=1 << 40).contains(bytes));
    bytes.ok_or_else(|| "expected a size from 1KiB to 1TiB, with its unit, such as 256MiB".into())
}

pub fn stack_size(text: &str) -> Result<u64, String> {
    size(text)
        .ok()
        .filter(|bytes| (64 << 10..=256 << 20).contains(bytes))
        .ok_or_else(|| "expected a size from 64KiB to 256MiB".into())
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(365 * 86_400);
    let parsed = humantime::parse_duration(text)
        .ok()
        .or_else(|| Duration::try_from_secs_f64(text.parse().ok()?).ok());
    let allowed = parsed.filter(|time| (Duration::from_millis(1)..=LONGEST).contains(time));
    allowed.ok_or_else(|| "expected a time from 1ms to a year, such as 500ms, 10s or 5m".into())
}
