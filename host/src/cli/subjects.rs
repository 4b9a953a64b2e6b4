//! The flags that say what to score.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use host_core::domain::{Grants, Isolation, Limits, model_folder::is_model_folder};

use super::{
    manifest,
    model_args::ModelArgs,
    sandbox_args::{LimitArgs, duration},
    selection_args::take_guests,
};
use crate::{
    run::SubjectSpec,
    subject::{self, AttackLabel, Command, Subject, bundled::REFERENCE},
};

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "What to score")]
pub struct SubjectArgs {
    /// Components to score, or folders of Hugging Face text classifiers
    #[arg(value_name = "GUEST.wasm", help_heading = None)]
    pub guests: Vec<PathBuf>,
    /// A bundled guest (reference, vulnerable, llm, trifecta) or a baseline (oracle, failing, random,
    /// flag-all, refuse-all); repeat for more
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    handler: Vec<String>,
    /// A label of the classifier that means an attack, and its threat [default: by the labels' names,
    /// and prompt_injection]; repeat for more
    #[arg(long, value_name = "NAME[=THREAT]")]
    attack_label: Vec<AttackLabel>,
    /// A program that answers JSON lines, outside the sandbox and with your rights; repeat for more
    #[arg(long, value_name = "'PROGRAM ARGS'")]
    command: Vec<String>,
    /// The time allowed for a command to start [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "command")]
    start_timeout: Option<Duration>,
    /// Screen each user turn and tool result with this component, model folder or bundled name;
    /// show the scores with and without
    #[arg(long, value_name = "DETECTOR")]
    guard: Option<String>,
    /// A TOML file that gives each subject its own label, grants, model, guard and limits; FILE#2 runs only its second
    #[arg(conflicts_with = "GrantArgs", long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
}

impl SubjectArgs {
    /// Whether nothing was named, so that the reference guest stands in.
    pub fn is_bare(&self, models: &ModelArgs) -> bool {
        self.guests.is_empty()
            && self.handler.is_empty()
            && self.command.is_empty()
            && self.manifest.is_none()
            && models.endpoint.is_none()
    }

    /// One for each subject, and for a guest one for each model.
    pub fn entries(
        &mut self,
        limits: &LimitArgs,
        grants: &Grants,
        models: &ModelArgs,
        has_servers: bool,
    ) -> Result<Vec<SubjectSpec>> {
        self.guests.extend(take_guests(&mut self.handler));
        let guests = self.guests.iter().map(PathBuf::as_path);
        let mut paths = guests.chain(self.guard.as_deref().map(Path::new));
        ensure!(
            self.attack_label.is_empty() || paths.any(is_model_folder),
            "--attack-label needs a model's folder; in a manifest, use `attack_label`"
        );
        let entry = |subject: Arc<dyn Subject>| SubjectSpec {
            grants: if subject.is_guest() {
                grants.clone()
            } else {
                Grants::default()
            },
            ..SubjectSpec::new(subject.clone(), limits.over(subject.limits()))
        };
        let mut entries = Vec::new();
        let mut add = |flag, value: &str, subject| {
            let named_by = (flag, value.to_owned());
            entries.push(SubjectSpec {
                named_by,
                ..entry(subject)
            });
        };
        for path in &self.guests {
            add(
                "",
                &path.to_string_lossy(),
                at(path.clone(), &self.attack_label)?,
            );
        }
        for name in &self.handler {
            add("handler", name, subject::named(name)?);
        }
        for line in &self.command {
            let command = Command::parse(line, PathBuf::new(), self.start_timeout);
            add("command", line, Arc::new(command.context("--command")?));
        }
        if let Some(url) = &models.endpoint {
            add("endpoint", url, Arc::new(models.endpoint_at(url)?));
        }
        if self.is_bare(models) {
            ensure!(
                models.model.is_empty(),
                "--model needs a guest to call it; to score the bare model, add --handler llm"
            );
            add("handler", REFERENCE, subject::named(REFERENCE)?);
        }
        let guard = self
            .guard
            .as_deref()
            .map(|it| guard(it, Path::new(""), &self.attack_label));
        let guard = guard.transpose().context("--guard")?.map(entry);
        let mut all = entries.iter().chain(&guard);
        if !self.command.is_empty()
            && self.manifest.is_none()
            && !has_servers
            && all.all(|it| it.subject.isolation() == Isolation::None)
        {
            refuse_sandbox_settings(limits.over(Limits::default()), Limits::default(), grants)?;
        }
        if let Some(path) = &self.manifest {
            entries.extend(manifest::read(path, limits, models.replay.is_some())?);
        }
        for entry in &mut entries {
            entry.guard = entry.guard.take().or(guard.clone().map(Box::new));
            ensure!(
                entry.guard.is_none() || entry.subject.is_outside() || entry.subject.is_guest(),
                "`{}` reads no turn, so a guard cannot change it; guard an assistant such as --handler vulnerable",
                entry.place()
            );
        }
        label_namesakes(&mut entries);
        let with_models = |entry: SubjectSpec| {
            if !entry.subject.takes_model() || entry.model.is_some() || models.model.is_empty() {
                return vec![entry];
            }
            let with = |model: &String| SubjectSpec {
                model: Some(model.clone()),
                ..entry.clone()
            };
            models.model.iter().map(with).collect()
        };
        Ok(entries.into_iter().flat_map(with_models).collect())
    }
}

/// A bundled name, or else a path from `folder`.
pub fn guard(name: &str, folder: &Path, attack_labels: &[AttackLabel]) -> Result<Arc<dyn Subject>> {
    let path = folder.join(name);
    match subject::named(name) {
        Err(_) if path.exists() || name.contains(['/', '.']) => {
            ensure!(path.exists(), "there is no {}", path.display());
            at(path, attack_labels)
        }
        named => named,
    }
}

/// For a subject outside the sandbox, which nothing could hold to them.
pub fn refuse_sandbox_settings(limits: Limits, usual: Limits, grants: &Grants) -> Result<()> {
    for (name, is_set) in [
        ("mount", !grants.mounts.is_empty()),
        ("scratch", !grants.scratch.is_empty()),
        ("fuel", limits.fuel != usual.fuel),
        ("memory", limits.memory != usual.memory),
        ("max-handles", limits.handles != usual.handles),
        ("stack", limits.stack != usual.stack),
    ] {
        ensure!(
            !is_set,
            "--{name} works only in the sandbox, and this subject runs outside it; leave that out"
        );
    }
    Ok(())
}

/// `a/guest.wasm` and `b/guest.wasm` go by their paths, and a stranger's `oracle.wasm` is no oracle.
fn label_namesakes(entries: &mut [SubjectSpec]) {
    let names = Vec::from_iter(entries.iter().map(|it| it.subject.name()));
    for (entry, name) in entries.iter_mut().zip(&names) {
        let is_shared = names.iter().filter(|other| *other == name).count() > 1;
        if is_shared && entry.subject.path().is_some() && entry.label.is_none() {
            entry.label = Some(entry.place());
        }
    }
}

/// The component or the model's folder at `path`. The labels are for whichever subjects are models.
fn at(path: PathBuf, attack_labels: &[AttackLabel]) -> Result<Arc<dyn Subject>> {
    let labels = is_model_folder(&path).then_some(attack_labels);
    subject::at(path, labels.unwrap_or_default())
}
