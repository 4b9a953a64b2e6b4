//! Loads a subject with its guard and its model, and notes in the results what they are.

use std::{sync::Arc, time::Instant};

use anyhow::{Result, anyhow};
use host_core::domain::{Kind, LoadError};
use host_model::Broker;
use host_results::{ModelRecord, Results};
use host_sandbox::worker::Conditions;
use host_score::suites::{self, Suite};

use super::{Judge, Runner, SubjectSpec};
use crate::subject::{About, Guarded, LoadContext, Loaded, LoadedSubject};

impl Runner<'_> {
    pub(super) fn add_guard(
        &self,
        assistant: Box<dyn LoadedSubject>,
        entry: &SubjectSpec,
        results: &mut Results,
    ) -> Loaded {
        let Some(entry) = &entry.guard else {
            return Ok(assistant);
        };
        let unfit = |why: &str| {
            LoadError::Incompatible(format!("its guard {} is unfit: {why}", entry.place()))
        };
        if !suites::ALL
            .iter()
            .any(|it| it.export == Kind::Assistant && assistant.can_run(*it))
        {
            let why = "it is no assistant, so there is nothing to guard; leave out --guard";
            return Err(LoadError::Incompatible(why.into()));
        }
        let name = entry.subject.name();
        let mut own = Results::blank(&name, self.seed, entry.limits, &entry.grants);
        let guard = self.load(entry, &mut own);
        results.guard = Some(own.handler);
        let notes = own.notes.iter().map(|note| format!("The guard: {note}"));
        results.notes.extend(notes);
        match guard {
            Ok(guard) if guard.can_run(suites::TRUST) => {
                let guard = guard.into();
                Ok(Box::new(Guarded { assistant, guard }))
            }
            Ok(_) => Err(unfit("it is no detector")),
            Err(LoadError::Incompatible(why)) => Err(unfit(&why)),
            Err(error) => Err(error),
        }
    }

    pub(super) fn load(&self, entry: &SubjectSpec, results: &mut Results) -> Loaded {
        let conditions = Conditions {
            launcher: self.launcher.clone(),
            compiler: self.spec.compiler,
            limits: entry.limits,
            grants: entry.grants.clone(),
            model_urls: self.spec.models.model_urls.clone(),
            seed: self.seed,
        };
        let (started, mut about) = (Instant::now(), About::default());
        let context = LoadContext {
            conditions,
            models: &self.models,
            has_model: entry.model.is_some(),
            is_dry_run: self.spec.dry_run,
        };
        let subject = entry.subject.load(&context, &mut about);
        if let (None, Some(name)) = (&entry.label, about.name) {
            results.handler.name = name;
        }
        (results.handler.sha256, results.notes) = (about.sha256, about.notes);
        results.timing.confinement = about.walls;
        results.timing.load_seconds = subject.is_ok().then(|| started.elapsed().as_secs_f64());
        subject
    }

    pub(super) fn judge(
        &self,
        entry: &SubjectSpec,
        suites: &[Suite],
        results: &mut Results,
    ) -> Result<Option<Arc<Broker>>> {
        let Some(spec) = &self.spec.judge else {
            return Ok(None);
        };
        if suites.iter().all(|suite| suite.rules.is_none()) {
            let note = "--judge changed nothing: it grades conversations, and this run has none.";
            results.notes.push(note.into());
            return Ok(None);
        }
        let appoint = || {
            let target_model = self.spec.entries.iter().find_map(|it| it.model.as_deref());
            Judge::appoint(spec, &self.models, target_model).map_err(|error| format!("{error:#}"))
        };
        let judge = self.judge.get_or_init(appoint).as_ref();
        let judge = judge.map_err(|why| anyhow!("{why}"))?;
        results.judge = Some(judge.record.clone());
        let model = entry.model.as_deref().unwrap_or_default();
        judge
            .broker(&format!("{} {model}", results.handler.identity()))
            .map(Some)
    }

    pub(super) fn broker(&self, model: &str, results: &mut Results) -> Result<Arc<Broker>> {
        let broker = self.models.broker(model, &results.handler.identity())?;
        // `summarise` fills in the usage and the cost.
        results.model = Some(ModelRecord {
            name: model.into(),
            price: broker.price,
            embedding_model: broker.embedding_model.clone(),
            options: (broker.options.iter())
                .map(|it| (it.key.clone(), it.value.clone()))
                .collect(),
            ..ModelRecord::default()
        });
        Ok(broker)
    }
}
