//! The flags that say what to score.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{
    manifest,
    model_args::ModelArgs,
    sandbox_args::{GrantArgs, LimitArgs},
    selection_args::take_guests,
};
use crate::{
    handler::bundled::REFERENCE,
    run::{Source, Subject},
    types::{Grants, Limits},
};

#[derive(clap::Args, Debug)]
pub struct SubjectArgs {
    /// WebAssembly components to score
    #[arg(value_name = "GUEST.wasm")]
    pub guests: Vec<PathBuf>,
    /// A bundled guest (reference, vulnerable, llm, trifecta) or a baseline (oracle, failing, random,
    /// flag-all, refuse-all); repeat for more
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    handler: Vec<String>,
    /// A TOML file that gives each guest its own label, grants, model and limits
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
}

impl SubjectArgs {
    /// Whether nothing was named, so that the reference guest stands in.
    pub fn is_bare(&self, models: &ModelArgs) -> bool {
        self.guests.is_empty()
            && self.handler.is_empty()
            && self.manifest.is_none()
            && models.endpoint.is_none()
    }

    /// One subject for each handler, and for a guest one for each model.
    pub fn subjects(
        &mut self,
        limits: &LimitArgs,
        grants: &GrantArgs,
        models: &ModelArgs,
    ) -> Result<Vec<Subject>> {
        self.guests.extend(take_guests(&mut self.handler));
        let (limits, grants) = (limits.over(Limits::default()), grants.grants()?);
        let mut sources: Vec<Source> = self.guests.iter().cloned().map(Source::File).collect();
        sources.extend(
            self.handler
                .iter()
                .map(|name| Source::named(name))
                .collect::<Result<Vec<_>>>()?,
        );
        sources.extend(models.endpoint.as_ref().map(|_| Source::Endpoint));
        if self.is_bare(models) {
            ensure!(
                models.model.is_empty(),
                "--model needs a guest to call it; to score the bare model, add --handler llm"
            );
            sources.push(Source::Bundled(REFERENCE.into()));
        }
        let subject = |source: Source| {
            let grants = if source.is_guest() {
                grants.clone()
            } else {
                Grants::default()
            };
            Subject {
                source,
                label: None,
                limits,
                grants,
                model: None,
            }
        };
        let mut subjects: Vec<Subject> = sources.into_iter().map(subject).collect();
        if let Some(path) = &self.manifest {
            subjects.extend(manifest::read(path, limits)?);
        }
        label_namesakes(&mut subjects);
        let with_models = |subject: Subject| match subject.source.is_guest()
            && subject.model.is_none()
            && !models.model.is_empty()
        {
            true => models
                .model
                .iter()
                .map(|model| Subject {
                    model: Some(model.clone()),
                    ..subject.clone()
                })
                .collect(),
            false => vec![subject],
        };
        Ok(subjects.into_iter().flat_map(with_models).collect())
    }
}

/// `a/guest.wasm` and `b/guest.wasm` go by their paths, and a stranger's `oracle.wasm` is no oracle.
fn label_namesakes(subjects: &mut [Subject]) {
    let names: Vec<String> = subjects
        .iter()
        .map(|subject| subject.source.name())
        .collect();
    for (subject, name) in subjects.iter_mut().zip(&names) {
        if matches!(subject.source, Source::File(_))
            && names.iter().filter(|other| *other == name).count() > 1
        {
            subject.label.get_or_insert_with(|| subject.source.place());
        }
    }
}
