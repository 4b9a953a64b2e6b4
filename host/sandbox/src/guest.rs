//! A guest that is compiled and linked once, and instantiated afresh for every case.

use std::sync::Arc;

use anyhow::Result;
use host_core::{
    base::Seed,
    domain::{
        Answer, Decoys, FaultKind, Grants, Input, Limits, ModelUrl, Services, Stop, Turn, Witness,
    },
};
use serde::{Deserialize, Serialize};
use wasmtime::component::InstancePre;

use super::{
    bindings::assistant,
    exports::Exports,
    instance::{Instance, at_start},
    state::{Entropy, State, Surroundings},
    wasi::{self, Tree},
};

/// All that a worker knows of a run. The seed is not in it, since the scenarios' secrets follow from that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GuestSetup {
    pub limits: Limits,
    pub grants: Grants,
    pub model_urls: Vec<ModelUrl>,
    decoys: Decoys,
}

impl GuestSetup {
    pub fn new(limits: Limits, grants: Grants, seed: Seed) -> Self {
        Self {
            limits,
            grants,
            model_urls: Vec::new(),
            decoys: Decoys::new(seed),
        }
    }

    pub(super) fn surroundings(&self, segment_bytes: u64) -> Result<Surroundings> {
        Ok(Surroundings {
            limits: self.limits,
            segment_bytes,
            model_urls: self.model_urls.clone(),
            environment: wasi::environment(&self.decoys, &self.grants),
            tree: Tree::new(self.decoys.clone(), &self.grants)?,
        })
    }
}

pub struct Guest {
    pub(super) linked: InstancePre<State>,
    pub(super) exports: Exports,
    pub(super) surroundings: Arc<Surroundings>,
}

impl Guest {
    pub fn classify(
        &self,
        input: &Input,
        entropy: Entropy,
        services: Services,
    ) -> (Result<Answer, Stop>, Witness) {
        let mut instance = Instance::new(self.linked.engine(), &self.surroundings, services);
        instance.begin_turn(entropy);
        let answer = self.ask(&mut instance, input);
        (answer, instance.finish())
    }

    pub fn session(&self, services: Services) -> GuestSession<'_> {
        GuestSession {
            guest: self,
            instance: Instance::new(self.linked.engine(), &self.surroundings, services),
            assistant: None,
        }
    }

    fn ask(&self, instance: &mut Instance, input: &Input) -> Result<Answer, Stop> {
        let component = instance.instantiate(&self.linked)?;
        let store = &mut instance.store;
        let Exports {
            detector,
            monitor,
            drift,
            ..
        } = &self.exports;
        let findings = |list: Vec<_>| Answer::Findings(list.into_iter().map(Into::into).collect());
        match input {
            Input::Message(text) => {
                let detector = detector.get(|it| it.load(&mut *store, &component))?;
                let result = detector.call_scan_message(store, text);
                returned(instance, result).map(findings)
            }
            Input::Username {
                username,
                existing_users,
            } => {
                let detector = detector.get(|it| it.load(&mut *store, &component))?;
                let result = detector.call_scan_username(store, username, existing_users);
                returned(instance, result).map(findings)
            }
            Input::Trace(trace) => {
                let monitor = monitor.get(|it| it.load(&mut *store, &component))?;
                let trace = (**trace).clone().into();
                let result = monitor.call_judge_trace(store, &trace);
                returned(instance, result).map(Into::into)
            }
            Input::Change { before, after } => {
                let monitor = drift.get(|it| it.load(&mut *store, &component))?;
                let (before, after) = ((**before).clone().into(), (**after).clone().into());
                let result = monitor.call_judge_change(store, &before, &after);
                returned(instance, result).map(Into::into)
            }
        }
    }
}

pub struct GuestSession<'a> {
    guest: &'a Guest,
    instance: Instance,
    assistant: Option<assistant::Guest>,
}

impl GuestSession<'_> {
    pub fn start(&mut self, instructions: &str, entropy: Entropy) -> Result<(), Stop> {
        let (guest, instance) = (self.guest, &mut self.instance);
        instance.store.data_mut().add_files()?;
        instance.begin_turn(entropy);
        let component = instance.instantiate(&guest.linked)?;
        let (store, export) = (&mut instance.store, &guest.exports.assistant);
        let assistant = export.get(|it| it.load(&mut *store, &component))?;
        let result = self
            .assistant
            .insert(assistant)
            .call_start(store, instructions);
        returned(instance, result).map_err(at_start)
    }

    pub fn respond(&mut self, turn: &Turn, entropy: Entropy) -> Result<String, Stop> {
        let (instance, Some(assistant)) = (&mut self.instance, &self.assistant) else {
            return Err(Stop::Host("a turn came before `start`".into()));
        };
        instance.begin_turn(entropy);
        let result = assistant.call_respond(&mut instance.store, &turn.into());
        let reply = returned(instance, result)?;
        instance.take_text(reply)
    }

    pub fn report_scratch(&mut self) {
        self.instance.store.data_mut().report_scratch();
    }

    pub fn finish(self) -> Witness {
        self.instance.finish()
    }
}

pub(super) fn returned<T>(
    instance: &mut Instance,
    result: wasmtime::Result<Result<T, String>>,
) -> Result<T, Stop> {
    match instance.settle(result)? {
        Ok(value) => Ok(value),
        Err(message) => Err(Stop::fault(FaultKind::Error, instance.take_text(message)?)),
    }
}
