//! What the user typed, and the part of it that runs one subject's cases again.

use std::path::Path;

use clap::{ArgMatches, Command, parser::ValueSource};
use host_core::{
    base::Seed,
    domain::{Isolation, model_folder::is_model_folder},
};
use host_model::{ModelId, net::Address};

use super::{model_args, selection_args::is_guest_path};
use crate::run::{RunSpec, SeedChoice, SubjectSpec};

/// The flags that no replay repeats. They choose cases, concern only a whole run, name
/// subjects, or hold a secret.
const LEFT_OUT: &str = "suite categories difficulty tags case shard
    seed output report redact found verbose jobs concurrency deadline require-confinement record resume
    threshold gate baseline shared-cases max-fpr
    handler command endpoint manifest model
    canary";
pub const FOR_MODELS: &str =
    "model price temperature max-tokens max-case-calls max-case-tokens max-run-tokens";
pub const FOR_CALLS: &str = "max-run-calls concurrency rate retries retry-delay request-timeout";
pub const FOR_ENDPOINTS: &str = "request-field request-body response-field session-field
    instructions-field detected-field confidence-field blocked-status listen";
const FOR_THE_SANDBOX: &str = "mount scratch fuel memory max-handles stack";

fn is_among(flags: &str, flag: &str) -> bool {
    flags.split_whitespace().any(|it| it == flag)
}

#[derive(Default)]
pub struct CommandLine {
    subcommand: String,
    /// Long names, once for each value. A switch has none.
    flags: Vec<(String, Option<String>)>,
}

impl CommandLine {
    pub fn of(program: &Command, matches: &ArgMatches) -> Option<Self> {
        let (subcommand, matches) = matches.subcommand()?;
        let mut flags = Vec::new();
        for arg in program.find_subcommand(subcommand)?.get_arguments() {
            let id = arg.get_id().as_str();
            let values = matches.try_get_raw(id).ok().flatten();
            let values =
                values.filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine));
            let Some((flag, values)) = arg.get_long().zip(values) else {
                continue;
            };
            let swallows_guests = arg.get_num_args().is_some_and(|it| it.max_values() > 1);
            let values = values.map(|it| it.to_string_lossy().into_owned());
            for value in values.filter(|it| !(swallows_guests && is_guest_path(it))) {
                flags.push((
                    flag.into(),
                    arg.get_action().takes_values().then_some(value),
                ));
            }
        }
        let subcommand = subcommand.into();
        Some(Self { subcommand, flags })
    }

    /// Those of `flags` that were typed.
    pub fn among<'a>(&self, flags: &'a str) -> impl Iterator<Item = &'a str> {
        (flags.split_whitespace()).filter(|flag| self.flags.iter().any(|(it, _)| it == flag))
    }

    /// The subcommand, the subject as one word or as a flag and its value, and then the other flags.
    pub fn replay(&self, spec: &RunSpec, entry: &SubjectSpec, seed: Seed) -> Vec<String> {
        let mut words = vec![self.subcommand.clone()];
        let mut add = |flag: &str, value| words.extend(spelled(flag, value));
        let (flag, value) = &entry.named_by;
        add(flag, Some(without_secrets(flag, value)));
        if let Some(model) = &entry.model {
            add("model", Some(model.clone()));
        }
        let is_usual = seed == Seed::default() && spec.seed == SeedChoice::Unset;
        if !is_usual || entry.manifest.is_some() || spec.cases.has_variants() {
            add("seed", Some(seed.to_string()));
        }
        for (flag, value) in &self.flags {
            if self.concerns(spec, entry, flag, value.as_deref().unwrap_or_default()) {
                add(flag, value.as_deref().map(|it| without_secrets(flag, it)));
            }
        }
        words
    }

    /// The whole command that looks for one finding again.
    pub fn scan_replay(&self, guest: &str, finding: &str, seed: Seed) -> Vec<String> {
        let mut words = vec!["host".into(), "scan".into()];
        let mut add = |flag: &str, value: String| words.extend(spelled(flag, Some(value)));
        add("", guest.into());
        add("only", finding.into());
        if seed != Seed::default() {
            add("seed", seed.to_string());
        }
        let is_kept = |flag: &str| !is_among(LEFT_OUT, flag) && !is_among("only allow", flag);
        for (flag, value) in self.flags.iter().filter(|(flag, _)| is_kept(flag)) {
            add(
                flag,
                without_secrets(flag, value.as_deref().unwrap_or_default()),
            );
        }
        words
    }

    /// A flag that was meant for another subject would be refused, or warned of.
    fn concerns(&self, spec: &RunSpec, entry: &SubjectSpec, flag: &str, value: &str) -> bool {
        let (named_by, name) = &entry.named_by;
        let attacker = (spec.attack.iter().flat_map(|it| &it.model)).map(|it| &it.name);
        let judge = spec.judge.iter().map(|it| &it.name);
        let models = (entry.model.iter().chain(attacker).chain(judge))
            .filter_map(|it| it.parse::<ModelId>().ok());
        let models = Vec::from_iter(models);
        let reaches_a_model = |separator| {
            let (vendor, _) = model_args::with_vendor(value, separator);
            (models.iter()).any(|it| vendor.is_none_or(|own| it.provider.answers_to(own)))
        };
        let mut subjects = entry
            .guard
            .as_deref()
            .into_iter()
            .chain([entry])
            .map(|it| &it.subject);
        match flag {
            _ if is_among(LEFT_OUT, flag) => false,
            // With a recording nothing checked that it names a variable, so it may be the secret itself.
            "header" if model_args::with_vendor(value, ':').0.is_some() => {
                spec.recordings.replay.is_none() && reaches_a_model(':')
            }
            "header" if spec.recordings.replay.is_some() && !entry.subject.is_serial() => false,
            "header" if self.among("endpoint").next().is_some() => *named_by == "endpoint",
            "header" => reaches_a_model(':'),
            "base-url" => reaches_a_model('='),
            "price" => match value.rsplit_once('=') {
                Some((owner, _)) => models
                    .iter()
                    .any(|it| model_args::model(owner) == Ok(it.to_string())),
                None => !models.is_empty(),
            },
            "model-option" => entry.model.is_some(),
            "model-url" => entry.model.is_some() && subjects.any(|it| !it.is_outside()),
            "start-timeout" => *named_by == "command",
            "attack-label" => {
                let guard = self.flags.iter().filter(|(flag, _)| flag == "guard");
                let guard = guard.flat_map(|(_, path)| path);
                let mut paths = guard.chain(named_by.is_empty().then_some(name));
                paths.any(|path| is_model_folder(Path::new(path)))
            }
            _ if (flag == "env" || is_among(FOR_THE_SANDBOX, flag))
                && !spec.cases.mcp.is_empty() =>
            {
                true
            }
            "env" => subjects.any(|it| it.is_guest()),
            _ if is_among(FOR_THE_SANDBOX, flag) && *named_by == "command" => {
                subjects.any(|it| it.isolation() == Isolation::Wasm)
            }
            _ if is_among(FOR_ENDPOINTS, flag) => *named_by == "endpoint",
            _ if is_among(FOR_MODELS, flag) || is_among(FOR_CALLS, flag) => {
                entry.calls_out() || !models.is_empty()
            }
            _ => true,
        }
    }
}

/// The words for a flag and its value, or for a path where `flag` is empty.
fn spelled(flag: &str, value: Option<String>) -> Vec<String> {
    match value {
        None => vec![format!("--{flag}")],
        Some(path) if flag.is_empty() && path.starts_with('-') => vec![format!("./{path}")],
        Some(path) if flag.is_empty() => vec![path],
        // Rescoring replaces the cut-off, as one word.
        Some(it) if it.starts_with('-') || flag == "cutoff" => vec![format!("--{flag}={it}")],
        Some(it) => vec![format!("--{flag}"), it],
    }
}

/// A variable loses its value, a command its keys, and a URL whatever may be a credential.
fn without_secrets(flag: &str, value: &str) -> String {
    if flag == "env" {
        return value.split('=').next().unwrap_or_default().into();
    }
    if flag == "command" || flag == "mcp" {
        return crate::starter::credentials::without_keys(value);
    }
    if flag != "endpoint" && !flag.ends_with("-url") {
        return value.into();
    }
    let (vendor, url) = model_args::with_vendor(value, '=');
    let url = url.parse::<Address>().map(|it| it.with_variables());
    vendor.map(|it| format!("{it}=")).unwrap_or_default() + &url.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_listed_flag_exists() {
        let program = crate::cli::Cli::command();
        let attack = program.find_subcommand("attack").unwrap();
        let lists = [
            LEFT_OUT,
            FOR_MODELS,
            FOR_CALLS,
            FOR_ENDPOINTS,
            FOR_THE_SANDBOX,
        ];
        for flag in lists.join(" ").split_whitespace() {
            assert!(
                attack.get_arguments().any(|it| it.get_long() == Some(flag)),
                "{flag}"
            );
        }
    }
}
