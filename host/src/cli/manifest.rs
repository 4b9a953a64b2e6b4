//! `--manifest`: each guest with its own label, grants, model and limits.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::sandbox_args::{GrantArgs, LimitArgs, amount, duration, size, stack_size};
use crate::{
    base::text_file,
    domain::{Limits, Mount},
    run::Entrant,
    subject::{self, Component},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(default, alias = "guests")]
    guest: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: Option<PathBuf>,
    handler: Option<String>,
    label: Option<String>,
    model: Option<String>,
    #[serde(default)]
    mounts: Vec<String>,
    /// Untyped, since serde's complaint about a wrong type would repeat the value.
    #[serde(default)]
    env: BTreeMap<String, Value>,
    /// Names whose values come from the host's environment, and so stay out of the file.
    #[serde(default)]
    pass_env: Vec<String>,
    fuel: Option<Value>,
    memory: Option<Value>,
    timeout: Option<Value>,
    max_output: Option<Value>,
    max_host_calls: Option<Value>,
    max_tool_calls: Option<Value>,
    max_handles: Option<Value>,
    stack: Option<Value>,
}

/// `limits` are those of the command line, which an entry may override.
pub fn read(path: &Path, limits: Limits) -> Result<Vec<Entrant>> {
    let text = text_file::read_to_string(path, 16)?;
    let place = |offset: usize| {
        let breaks = text.bytes().take(offset).filter(|&byte| byte == b'\n');
        format!("{}, line {}", path.display(), 1 + breaks.count())
    };
    // Only the message: the full error quotes the line, which may hold a secret.
    let manifest: Manifest = toml::from_str(&text).map_err(|error| {
        let place = place(error.span().map_or(0, |span| span.start));
        anyhow!("{place}: {}; see docs/running.md", error.message())
    })?;
    ensure!(
        !manifest.guest.is_empty(),
        "{} names no guest; add a [[guest]] table with a `path`",
        path.display()
    );
    let subject = |entry: Spanned<Entry>| {
        let start = entry.span().start;
        let entrant = entry.into_inner().into_entrant(path, limits);
        entrant.with_context(|| place(start))
    };
    manifest.guest.into_iter().map(subject).collect()
}

impl Entry {
    fn into_entrant(self, manifest: &Path, limits: Limits) -> Result<Entrant> {
        let folder = manifest.parent().unwrap_or(Path::new(""));
        let subject = match (self.path, self.handler) {
            (Some(path), None) => Arc::new(Component::File(folder.join(path))),
            (None, Some(name)) => subject::named(&name)?,
            _ => bail!("a guest needs either `path` or `handler`"),
        };
        let mount = |text: &String| {
            let mount: Mount = text.parse().map_err(|why| anyhow!("mounts: {why}"))?;
            Ok(Mount {
                host: folder.join(mount.host),
                ..mount
            })
        };
        let variable = |(name, value)| format!("{name}={}", text_of(value));
        let variables = self.env.iter().map(variable);
        let grants = GrantArgs {
            mount: self.mounts.iter().map(mount).collect::<Result<_>>()?,
            env: variables.chain(self.pass_env).collect(),
        };
        let own_limits = LimitArgs {
            fuel: parsed("fuel", self.fuel, amount)?,
            memory: parsed("memory", self.memory, size)?,
            timeout: parsed("timeout", self.timeout, duration)?,
            max_output: parsed("max_output", self.max_output, size)?,
            max_host_calls: parsed("max_host_calls", self.max_host_calls, amount)?,
            max_tool_calls: parsed("max_tool_calls", self.max_tool_calls, amount)?,
            max_handles: parsed("max_handles", self.max_handles, amount)?,
            stack: parsed("stack", self.stack, stack_size)?,
        };
        Ok(Entrant {
            subject,
            manifest: Some(manifest.into()),
            label: self.label,
            limits: own_limits.over(limits),
            grants: grants.grants()?,
            model: self.model,
        })
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

fn parsed<T>(
    key: &str,
    value: Option<Value>,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>> {
    value
        .map(|value| parse(&text_of(&value)).map_err(|why| anyhow!("{key}: {why}")))
        .transpose()
}
