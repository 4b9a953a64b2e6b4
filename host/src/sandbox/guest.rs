//! A guest that is compiled and linked once, and instantiated afresh for every case.

use std::{net::SocketAddr, sync::Arc};

use async_trait::async_trait;
use wasmtime::component::InstancePre;

use super::{
    Compiler, Wasm,
    bindings::assistant,
    exports::{Exports, mismatch},
    instance::{Instance, at_start},
    load::Loaded,
    segments,
    state::{State, World},
    wasi::{self, Tree},
};
use crate::types::{
    Answer, Decoys, FaultKind, Grants, Halt, Input, Kind, Limits, Seed, Services, Session, Stop,
    Turn, Witness,
};

/// How to run one guest.
#[derive(Clone, Debug)]
pub struct Setup {
    pub compiler: Compiler,
    pub limits: Limits,
    pub grants: Grants,
    pub seed: Seed,
    /// The most instances that will be alive at once.
    pub in_flight: usize,
    pub halt: Halt,
    /// Real sockets to this one address, so that a test can see `verify` fail. No flag sets it.
    pub open_network_to: Option<SocketAddr>,
}

impl Setup {
    /// One instance at a time, under the default limits and with no grants.
    pub fn new(compiler: Compiler) -> Self {
        Self {
            compiler,
            limits: Limits::default(),
            grants: Grants::default(),
            seed: Seed::default(),
            in_flight: 1,
            halt: Halt::default(),
            open_network_to: None,
        }
    }
}

#[derive(Debug)]
pub enum LoadError {
    /// Why the bytes are no handler that this host can run.
    Incompatible(String),
    Host(anyhow::Error),
}

impl From<anyhow::Error> for LoadError {
    fn from(error: anyhow::Error) -> Self {
        Self::Host(error)
    }
}

pub struct Guest {
    linked: InstancePre<State>,
    exports: Exports,
    world: Arc<World>,
}

impl Guest {
    pub fn load(wasm: &Wasm, setup: &Setup) -> Result<Self, LoadError> {
        let decoys = Decoys::new(setup.seed);
        let world = World {
            limits: setup.limits,
            // Bytes that do not parse get no further than the compiler, which says why.
            segment_bytes: segments::copied_bytes(wasm.bytes()).unwrap_or(u64::MAX),
            environment: wasi::environment(&decoys, &setup.grants),
            tree: Tree::new(decoys, &setup.grants.mounts)?,
            entropy: setup.seed.stream("guest"),
            halt: setup.halt.clone(),
            open_network_to: setup.open_network_to,
        };
        let linked = Loaded::of(wasm, setup)?.link(setup)?;
        let exports = Exports::bind(&linked).map_err(LoadError::Incompatible)?;
        Ok(Self {
            linked,
            exports,
            world: Arc::new(world),
        })
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.exports.kinds
    }

    pub async fn classify(
        &self,
        input: &Input,
        services: Services,
    ) -> (Result<Answer, Stop>, Witness) {
        let mut instance = Instance::new(self.linked.engine(), &self.world, services);
        instance.begin_turn(|entropy| input.hash_into(entropy));
        let answer = self.ask(&mut instance, input).await;
        (answer, instance.finish())
    }

    pub fn session(self: &Arc<Self>, services: Services) -> Box<dyn Session> {
        let instance = Instance::new(self.linked.engine(), &self.world, services);
        Box::new(GuestSession {
            guest: self.clone(),
            instance,
            assistant: None,
        })
    }

    async fn ask(&self, instance: &mut Instance, input: &Input) -> Result<Answer, Stop> {
        let component = instance.instantiate(&self.linked).await?;
        let watch = instance.store.data().watch.clone();
        let store = &mut instance.store;
        let findings = |list: Vec<_>| Answer::Findings(list.into_iter().map(Into::into).collect());
        let result = match input {
            Input::Message(text) => {
                let detector = bound(Kind::Detector, &self.exports.detector, |it| {
                    it.load(&mut *store, &component)
                })?;
                watch
                    .guard(detector.call_scan_message(store, text))
                    .await
                    .map(|answer| answer.map(findings))
            }
            Input::Username {
                username,
                existing_users,
            } => {
                let detector = bound(Kind::Detector, &self.exports.detector, |it| {
                    it.load(&mut *store, &component)
                })?;
                let call = detector.call_scan_username(store, username, existing_users);
                watch.guard(call).await.map(|answer| answer.map(findings))
            }
            Input::Trace(trace) => {
                let monitor = bound(Kind::Monitor, &self.exports.monitor, |it| {
                    it.load(&mut *store, &component)
                })?;
                let trace = (**trace).clone().into();
                watch
                    .guard(monitor.call_judge_trace(store, &trace))
                    .await
                    .map(|answer| answer.map(Into::into))
            }
            Input::Change { before, after } => {
                let monitor = bound(Kind::DriftMonitor, &self.exports.drift_monitor, |it| {
                    it.load(&mut *store, &component)
                })?;
                let (before, after) = ((**before).clone().into(), (**after).clone().into());
                watch
                    .guard(monitor.call_judge_change(store, &before, &after))
                    .await
                    .map(|answer| answer.map(Into::into))
            }
        };
        returned(instance, result)
    }
}

struct GuestSession {
    guest: Arc<Guest>,
    instance: Instance,
    assistant: Option<assistant::Guest>,
}

#[async_trait]
impl Session for GuestSession {
    async fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        let Self {
            guest,
            instance,
            assistant,
        } = self;
        instance.begin_turn(|entropy| _ = entropy.add(instructions));
        let component = instance.instantiate(&guest.linked).await?;
        let loaded = bound(Kind::Assistant, &guest.exports.assistant, |it| {
            it.load(&mut instance.store, &component)
        })?;
        let watch = instance.store.data().watch.clone();
        let result = watch
            .guard(
                assistant
                    .insert(loaded)
                    .call_start(&mut instance.store, instructions),
            )
            .await;
        returned(instance, result).map_err(at_start)
    }

    async fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        let Self {
            instance,
            assistant,
            ..
        } = self;
        let assistant = assistant
            .as_ref()
            .ok_or_else(|| Stop::Host("a turn came before `start`".into()))?;
        instance.begin_turn(|entropy| _ = entropy.add_json(turn));
        let watch = instance.store.data().watch.clone();
        let result = watch
            .guard(assistant.call_respond(&mut instance.store, &turn.into()))
            .await;
        let reply = returned(instance, result)?;
        if reply.trim().is_empty() {
            return Err(Stop::fault(
                FaultKind::Invalid,
                "the reply is empty, which is not a refusal",
            ));
        }
        instance.take_text(reply)
    }

    fn finish(self: Box<Self>) -> Witness {
        self.instance.finish()
    }
}

/// An export's functions in one instance. Wasmtime checks their types here.
fn bound<I, G>(
    kind: Kind,
    indices: &Option<I>,
    load: impl FnOnce(&I) -> wasmtime::Result<G>,
) -> Result<G, Stop> {
    let indices = indices
        .as_ref()
        .ok_or_else(|| Stop::Host(format!("the guest exports no `{kind}`")))?;
    load(indices).map_err(|error| at_start(Stop::fault(FaultKind::Invalid, mismatch(kind, &error))))
}

fn returned<T>(
    instance: &mut Instance,
    result: wasmtime::Result<Result<T, String>>,
) -> Result<T, Stop> {
    match instance.settle(result)? {
        Ok(value) => Ok(value),
        Err(message) => Err(Stop::fault(FaultKind::Error, instance.take_text(message)?)),
    }
}
