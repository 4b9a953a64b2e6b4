//! `--manifest`: each subject with its own label, grants, model, guard and limits.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use host_core::{base::text_file, domain::Mount};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::{
    endpoint_args::ShapeArgs,
    model_args::header,
    sandbox_args::{GrantArgs, LimitArgs, amount, duration, size, stack_size},
    subjects::{guard, refuse_sandbox_settings},
};
use crate::{
    run::SubjectSpec,
    subject::{self, AttackLabel, Command, Endpoint, Subject},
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
    command: Option<String>,
    start_timeout: Option<Value>,
    endpoint: Option<String>,
    request_field: Option<Value>,
    request_body: Option<PathBuf>,
    response_field: Option<Value>,
    session_field: Option<Value>,
    instructions_field: Option<Value>,
    detected_field: Option<Value>,
    confidence_field: Option<Value>,
    /// One, or a list.
    blocked_status: Option<Value>,
    listen: Option<Value>,
    /// Each with the name of the variable that holds its value.
    #[serde(default)]
    headers: BTreeMap<String, Value>,
    guard: Option<String>,
    label: Option<String>,
    /// One, or a list.
    attack_label: Option<Value>,
    model: Option<String>,
    #[serde(default)]
    mounts: Vec<String>,
    /// One, or a list.
    scratch: Option<Value>,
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

/// `limits` are those of the command line, which an entry may override. A replay needs no header,
/// unless it calls the endpoint.
pub fn read(path: &Path, limits: &LimitArgs, is_replay: bool) -> Result<Vec<SubjectSpec>> {
    let (path, only) = file_and_entry(path);
    let text = text_file::read_to_string(path, 16)?;
    let place = |offset: usize| {
        let breaks = text.bytes().take(offset).filter(|&byte| byte == b'\n');
        format!("{}, line {}", path.display(), 1 + breaks.count())
    };
    // Only the message: the full error quotes the line, which may hold a secret.
    let manifest: Manifest = toml::from_str(&text).map_err(|error| {
        let place = place(error.span().map_or(0, |span| span.start));
        anyhow!(
            "{place}: {}; see docs/reference/running.md",
            error.message()
        )
    })?;
    ensure!(
        !manifest.guest.is_empty(),
        "{} names no guest; add a [[guest]] table with a `path`",
        path.display()
    );
    let subject = |(number, entry): (usize, Spanned<Entry>)| {
        let start = entry.span().start;
        let mut entry = entry.into_inner();
        entry
            .headers
            .retain(|_, _| !is_replay || entry.listen.is_some());
        let spec = entry.into_spec(path, number, limits);
        spec.with_context(|| place(start))
    };
    let entries = manifest.guest.len();
    ensure!(
        only.is_none_or(|number| (1..=entries).contains(&number)),
        "{} has no such guest; end its name with a number from #1 to #{entries}, or with none for all",
        path.display()
    );
    let is_chosen = |(number, _): &(usize, _)| only.is_none_or(|it| it == *number);
    (1..)
        .zip(manifest.guest)
        .filter(is_chosen)
        .map(subject)
        .collect()
}

/// `FILE#2` names the second entry alone, unless a file has that very name.
pub fn file_and_entry(path: &Path) -> (&Path, Option<usize>) {
    let parts = path.to_str().and_then(|it| it.rsplit_once('#'));
    let entry =
        parts.and_then(|(file, number)| Some((Path::new(file), Some(number.parse().ok()?))));
    entry.filter(|_| !path.exists()).unwrap_or((path, None))
}

impl Entry {
    fn subject(&self, folder: &Path, number: usize) -> Result<Arc<dyn Subject>> {
        let shape = self.shape(folder)?;
        ensure!(
            self.endpoint.is_some() || (shape.is_empty() && self.headers.is_empty()),
            "the keys for requests and replies need `endpoint`"
        );
        ensure!(
            self.command.is_some() || self.start_timeout.is_none(),
            "`start_timeout` needs `command`"
        );
        let label = |text: String| text.parse().map_err(|why| anyhow!("attack_label: {why}"));
        let labels: Vec<AttackLabel> = texts(&self.attack_label)
            .map(label)
            .collect::<Result<_>>()?;
        ensure!(
            labels.is_empty() || self.path.is_some(),
            "`attack_label` needs the `path` of a model's folder"
        );
        Ok(
            match (&self.path, &self.handler, &self.command, &self.endpoint) {
                (Some(path), None, None, None) => subject::at(folder.join(path), &labels)?,
                (None, Some(name), None, None) => subject::named(name)?,
                (None, None, Some(line), None) => {
                    let time = parsed("start_timeout", self.start_timeout.clone(), duration)?;
                    Arc::new(Command::parse(line, folder.into(), time)?)
                }
                (None, None, None, Some(url)) => {
                    ensure!(
                        self.env.is_empty() && self.pass_env.is_empty(),
                        "an endpoint takes no `env` or `pass_env`; send a key with `headers`"
                    );
                    ensure!(
                        self.model.is_none() || self.listen.is_some(),
                        "an endpoint takes no `model` without `listen`, the address at which it reaches one"
                    );
                    let header =
                        |(name, variable)| header(&format!("{name}={}", text_of(variable)));
                    Arc::new(Endpoint {
                        headers: self.headers.iter().map(header).collect::<Result<_>>()?,
                        entry: format!("#{number}"),
                        ..shape.endpoint(url)?
                    })
                }
                _ => bail!("a guest needs either `path` or `handler`, `command` or `endpoint`"),
            },
        )
    }

    fn shape(&self, folder: &Path) -> Result<ShapeArgs> {
        let field = |key, value: &Option<Value>| parsed(key, value.clone(), str::parse);
        let block = |text: String| text.parse().map_err(|why| anyhow!("blocked_status: {why}"));
        Ok(ShapeArgs {
            request_field: field("request_field", &self.request_field)?,
            request_body: self.request_body.as_ref().map(|path| folder.join(path)),
            response_field: field("response_field", &self.response_field)?,
            session_field: field("session_field", &self.session_field)?,
            instructions_field: field("instructions_field", &self.instructions_field)?,
            detected_field: parsed("detected_field", self.detected_field.clone(), str::parse)?,
            confidence_field: parsed(
                "confidence_field",
                self.confidence_field.clone(),
                str::parse,
            )?,
            listen: parsed("listen", self.listen.clone(), str::parse)?,
            blocked_status: texts(&self.blocked_status)
                .map(block)
                .collect::<Result<_>>()?,
        })
    }

    fn into_spec(self, manifest: &Path, number: usize, limits: &LimitArgs) -> Result<SubjectSpec> {
        let folder = manifest.parent().unwrap_or(Path::new(""));
        let subject = self.subject(folder, number)?;
        // It may be another vendor's, so it gets neither the entry's grants nor its limits.
        let guard = self.guard.as_deref().map(|name| guard(name, folder, &[]));
        let guard = guard.transpose().context("guard")?;
        let mount = |key: &str, text: &str| {
            let mount: Mount = text.parse().map_err(|why| anyhow!("{key}: {why}"))?;
            Ok(Mount {
                host: folder.join(mount.host),
                ..mount
            })
        };
        let variable = |(name, value)| format!("{name}={}", text_of(value));
        let variables = self.env.iter().map(variable);
        let grants = GrantArgs {
            mount: self
                .mounts
                .iter()
                .map(|it| mount("mounts", it))
                .collect::<Result<_>>()?,
            scratch: texts(&self.scratch)
                .map(|it| mount("scratch", &it))
                .collect::<Result<_>>()?,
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
        let given = limits.over(subject.limits());
        let (own_limits, grants) = (own_limits.over(given), grants.grants()?);
        if subject.is_outside() {
            refuse_sandbox_settings(own_limits, given, &grants)?;
        }
        Ok(SubjectSpec {
            guard: guard
                .map(|guard| SubjectSpec::new(guard.clone(), limits.over(guard.limits())).into()),
            subject,
            manifest: Some(manifest.into()),
            named_by: ("manifest", format!("{}#{number}", manifest.display())),
            label: self.label,
            limits: own_limits,
            grants,
            model: self.model,
        })
    }
}

/// Of one value, or of each in a list.
fn texts(value: &Option<Value>) -> impl Iterator<Item = String> {
    let values = value.as_ref().and_then(Value::as_array);
    values
        .map_or(value.as_slice(), Vec::as_slice)
        .iter()
        .map(text_of)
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
