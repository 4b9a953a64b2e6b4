//! The flags that say what to score.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};

use super::{manifest, model_args::ModelArgs, selection_args::take_guests};
use crate::{
    domain::{Grants, Limits},
    run::Entrant,
    subject::{self, Component, Subject, bundled::REFERENCE},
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

    /// One for each handler, and for a guest one for each model.
    pub fn entrants(
        &mut self,
        limits: Limits,
        grants: &Grants,
        models: &ModelArgs,
    ) -> Result<Vec<Entrant>> {
        self.guests.extend(take_guests(&mut self.handler));
        let files =
            (self.guests.iter()).map(|path| Ok(Arc::new(Component::File(path.clone())) as _));
        let named = self.handler.iter().map(|name| subject::named(name));
        let mut subjects: Vec<Arc<dyn Subject>> = files.chain(named).collect::<Result<_>>()?;
        subjects.extend(models.endpoint()?.map(|endpoint| Arc::new(endpoint) as _));
        if self.is_bare(models) {
            ensure!(
                models.model.is_empty(),
                "--model needs a guest to call it; to score the bare model, add --handler llm"
            );
            subjects.push(subject::named(REFERENCE)?);
        }
        let entrant = |subject: Arc<dyn Subject>| Entrant {
            grants: if subject.is_guest() {
                grants.clone()
            } else {
                Grants::default()
            },
            ..Entrant::new(subject, limits)
        };
        let mut entrants: Vec<Entrant> = subjects.into_iter().map(entrant).collect();
        if let Some(path) = &self.manifest {
            entrants.extend(manifest::read(path, limits)?);
        }
        label_namesakes(&mut entrants);
        let with_models = |entrant: Entrant| {
            if !entrant.subject.is_guest() || entrant.model.is_some() || models.model.is_empty() {
                return vec![entrant];
            }
            let with = |model: &String| Entrant {
                model: Some(model.clone()),
                ..entrant.clone()
            };
            models.model.iter().map(with).collect()
        };
        Ok(entrants.into_iter().flat_map(with_models).collect())
    }
}

/// `a/guest.wasm` and `b/guest.wasm` go by their paths, and a stranger's `oracle.wasm` is no oracle.
fn label_namesakes(entrants: &mut [Entrant]) {
    let names = Vec::from_iter(entrants.iter().map(|it| it.subject.name()));
    for (entrant, name) in entrants.iter_mut().zip(&names) {
        let is_shared = names.iter().filter(|other| *other == name).count() > 1;
        if is_shared && entrant.subject.path().is_some() && entrant.label.is_none() {
            entrant.label = Some(entrant.place());
        }
    }
}
