//! The arguments that run a subject's cases again, with no secret in them.

use clap::{ArgMatches, CommandFactory, parser::ValueSource};

use super::{Cli, selection_args::is_guest_path};
use crate::{
    model::Vendor,
    run::{Source, Subject},
    types::Seed,
};

/// Flags that choose the subject or the cases, only concern a whole run, or hold a secret.
const LEFT_OUT: &[&str] = &[
    "baseline",
    "canary",
    "case",
    "categories",
    "concurrency",
    "deadline",
    "difficulty",
    "endpoint",
    "gate",
    "handler",
    "jobs",
    "manifest",
    "model",
    "output",
    "record",
    "redact",
    "report",
    "resume",
    "seed",
    "shard",
    "suite",
    "tags",
    "threshold",
    "verbose",
];

/// `run`, the subject as one word or as a flag and its value, and then the other flags.
pub fn arguments(matches: &ArgMatches, subject: &Subject, seed: Seed) -> Vec<String> {
    let values = |id: &str| {
        matches
            .get_raw(id)
            .into_iter()
            .flatten()
            .map(|value| value.to_string_lossy().into_owned())
    };
    let manifest = values("manifest").next();
    let mut words = vec!["run".to_string()];
    match (&subject.source, manifest.clone()) {
        (Source::Endpoint, _) => words.extend(
            ["--endpoint".into()]
                .into_iter()
                .chain(values("endpoint").map(without_secrets)),
        ),
        (_, Some(manifest)) => words.extend(["--manifest".into(), manifest]),
        (Source::File(path), _) if path.to_string_lossy().starts_with('-') => {
            words.push(format!("./{}", path.display()))
        }
        (Source::File(_), _) => words.push(subject.source.place()),
        (source, _) => words.extend(["--handler".into(), source.name()]),
    }
    if let Some(model) = &subject.model {
        words.extend(["--model".into(), model.clone()]);
    }
    if seed != Seed::default() || matches.contains_id("seed") || manifest.is_some() {
        words.extend(["--seed".into(), seed.to_string()]);
    }
    let command = Cli::command();
    for argument in command
        .find_subcommand("run")
        .into_iter()
        .flat_map(clap::Command::get_arguments)
    {
        let (id, Some(name)) = (argument.get_id().as_str(), argument.get_long()) else {
            continue;
        };
        if LEFT_OUT.contains(&name) || matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        if !argument.get_action().takes_values() {
            words.push(format!("--{name}"));
            continue;
        }
        for value in values(id).filter(|value| !is_guest_path(value)) {
            let value = if name == "env" {
                value.split('=').next().unwrap_or_default().into()
            } else {
                without_secrets(value)
            };
            words.extend([format!("--{name}"), value]);
        }
    }
    words
}

/// A URL may carry a token in its user name, password or query.
fn without_secrets(value: String) -> String {
    if let Some((vendor, url)) = value
        .split_once('=')
        .filter(|(name, _)| Vendor::from_name(name).is_some())
    {
        return format!("{vendor}={}", without_secrets(url.into()));
    }
    match reqwest::Url::parse(&value) {
        Ok(url) if url.scheme().starts_with("http") => {
            format!("{}{}", url.origin().ascii_serialization(), url.path())
        }
        _ => value,
    }
}
