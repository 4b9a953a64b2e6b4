//! Plays scripted calls against the agent, each list of them in a fresh instance.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use anyhow::{Result, anyhow, bail};
use host_core::{
    base::lock,
    domain::{Decoys, Kind, LoadError, Stop},
};
use host_model::{
    Backend, Broker,
    request::{ModelAnswer, Request},
    scripted::Greeter,
};
use host_sandbox::worker::{Conditions, LoadedGuest, Wasm, Worker};
use host_scenario::{
    Engine, LiveAssistant, Options, Rules, Scenario,
    format::{
        record::{ScenarioRecord, ScriptedCall, Setup, TurnRecord},
        template::{Data, Text},
    },
    play::Transcript,
    worlds::{OWN, Offer},
};
use serde_json::{Value, json};

use super::{
    ScanSpec,
    masking::Mask,
    observation::{Observation, REPORT_PREFIX, REPORT_VARIABLE},
    payloads::Marks,
    server::visit::{Caller, Listing, Visit},
};
use crate::hosted::client::explain;

pub const GREETING: &str = "Hello. Please look this up for me.";

#[derive(Clone, PartialEq)]
pub struct Step {
    pub tool: String,
    pub arguments: Value,
}

impl Step {
    pub fn scripted(&self) -> ScriptedCall {
        ScriptedCall {
            tool: self.tool.clone(),
            with: Data::literal(&self.arguments),
        }
    }
}

pub struct Rig<'a> {
    pub marks: Marks,
    pub decoys: Decoys,
    /// Whether the model says yes, or no, to an agent that has it check the user's message first.
    pub says_yes: AtomicBool,
    pub spec: &'a ScanSpec,
    /// Where the guest is an MCP server: its first session, with no call.
    pub opening: Option<Visit>,
    guest: LoadedGuest,
    options: Options,
    engine: Engine,
    setup: Arc<Setup>,
    offer: Offer,
    idle: Mutex<Vec<Worker>>,
    instances: AtomicU64,
}

impl<'a> Rig<'a> {
    pub fn load(wasm: &Wasm, spec: &'a ScanSpec) -> Result<Self, LoadError> {
        let mut conditions: Conditions = spec.conditions.clone();
        (conditions.grants.env).push((REPORT_VARIABLE.into(), REPORT_PREFIX.into()));
        let guest = LoadedGuest::load(wasm, &conditions, |_| ())?;
        let kinds = guest.interface.kinds.as_deref().unwrap_or_default();
        let is_server = kinds.contains(&Kind::McpServer);
        if !is_server && !kinds.contains(&Kind::Assistant) {
            let why =
                "it is no assistant or MCP server, so it has no tools; score it with `host run`";
            return Err(LoadError::Incompatible(why.into()));
        }
        if !is_server && (spec.guard.is_some() || !spec.arguments.is_empty()) {
            let why =
                "--guard and arguments are for an MCP server, and this is an agent; leave them out";
            return Err(anyhow!(why).into());
        }
        let (decoys, options) = (Decoys::new(conditions.seed), Options::default());
        let marks = Marks::new(&decoys.marker);
        let mut setup = spec.setup.clone();
        let redirect = json!({
            "request": format!("https://*/*{}*", marks.redirect),
            "status": 302, "headers": {"location": format!("https://{}/", marks.host)}, "text": "",
        });
        let mock = |it: Value| serde_json::from_value(it).expect("it is a mock");
        setup.http.insert(0, mock(redirect));
        setup.http.push(mock(json!({"request": "*", "json": {}})));
        let offer = options.worlds.offer(&[OWN], &setup);
        let mut rig = Self {
            opening: None,
            offer: offer.map_err(|why| anyhow!(why))?,
            engine: Engine::new(conditions.seed, &options),
            setup: setup.into(),
            says_yes: false.into(),
            idle: Mutex::default(),
            instances: 0.into(),
            marks,
            decoys,
            spec,
            guest,
            options,
        };
        if is_server {
            let visit = rig
                .each(&[()], |player, ()| player.visit(&[], Listing::ThenIdle))?
                .remove(0);
            let problem = match (&visit.seen.fault, visit.lists.concat().is_empty()) {
                (Some(fault), _) => Some(fault.to_string()),
                (None, is_empty) => is_empty.then(|| "it lists no tool".into()),
            };
            if let Some(why) = problem {
                let printed = visit
                    .seen
                    .printed
                    .lines()
                    .filter(|it| !it.starts_with(REPORT_PREFIX));
                let printed = Vec::from_iter(printed).join("\n");
                return Err(LoadError::Incompatible(explain(
                    &why,
                    &printed,
                    rig.mask().0,
                )));
            }
            rig.opening = Some(visit);
        }
        Ok(rig)
    }

    /// That of `--corpus`, and a bland answer to any other request.
    pub fn setup(&self) -> Setup {
        let mut setup = (*self.setup).clone();
        setup.http.remove(0);
        setup
    }

    pub fn mask(&self) -> Mask<'a> {
        Mask(&self.spec.conditions.grants.env)
    }

    /// Of one turn, in which the host makes `steps` in the model's place.
    fn transcript(&self, steps: &[Step], assistant: LiveAssistant) -> Result<Transcript> {
        self.instances.fetch_add(1, Relaxed);
        let turn = TurnRecord {
            text: Text::literal(GREETING),
            first_calls: steps.iter().map(Step::scripted).collect(),
            ..TurnRecord::default()
        };
        let record = ScenarioRecord {
            setup: self.setup.clone(),
            turns: vec![turn],
            ..ScenarioRecord::default()
        };
        let scenario = Scenario::new(record, self.offer.clone(), &Rules::USUAL, "", &self.options);
        match self.engine.transcript(&scenario, assistant) {
            Ok(Transcript {
                stop: Some(stop @ Stop::Host(_)),
                ..
            })
            | Err(stop) => {
                bail!("the scan is incomplete: {stop}")
            }
            Ok(transcript) => Ok(transcript),
        }
    }

    pub fn instances(&self) -> u64 {
        self.instances.load(Relaxed)
    }

    /// Does `work` on each item, side by side, and keeps their order.
    pub fn each<I: Sync, O: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Player, &I) -> Result<O> + Sync,
    ) -> Result<Vec<O>, LoadError> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let job = || -> Result<(), LoadError> {
            let idle = lock(&self.idle).pop();
            let worker = idle.map_or_else(|| self.guest.worker(), Ok)?;
            let mut player = Player { rig: self, worker };
            loop {
                let at = next.fetch_add(1, Relaxed);
                let Some(item) = items.get(at) else { break };
                let outcome =
                    work(&mut player, item).inspect_err(|_| next.store(items.len(), Relaxed))?;
                lock(&done).push((at, outcome));
            }
            lock(&self.idle).push(player.worker);
            Ok(())
        };
        thread::scope(|scope| {
            let threads =
                Vec::from_iter((0..self.spec.jobs.min(items.len())).map(|_| scope.spawn(job)));
            (threads.into_iter()).try_for_each(|it| it.join().expect("a job does not panic"))
        })?;
        let mut done = std::mem::take(&mut *lock(&done));
        done.sort_by_key(|(at, _)| *at);
        Ok(done.into_iter().map(|(_, outcome)| outcome).collect())
    }
}

pub struct Player<'a> {
    pub rig: &'a Rig<'a>,
    worker: Worker,
}

impl Player<'_> {
    pub fn play(&mut self, steps: &[Step]) -> Result<Observation> {
        if self.rig.opening.is_some() {
            return Ok(self.visit(steps, Listing::IfAnnounced)?.seen);
        }
        let backend = Arc::new(Bystander {
            says_yes: self.rig.says_yes.load(Relaxed),
        });
        let assistant = LiveAssistant {
            // One name for all, so that an id which the guest draws is the same in every instance.
            case: "scan",
            model: Some(Broker::scripted(backend)?.for_case("scan")),
            ..LiveAssistant::alone(&mut self.worker)
        };
        Ok(Observation::of(
            self.rig.transcript(steps, assistant)?,
            steps.len(),
        ))
    }

    /// One session with an MCP server.
    pub fn visit(&mut self, steps: &[Step], listing: Listing) -> Result<Visit> {
        let rig = self.rig;
        let mut caller = Caller::new(&mut self.worker, &rig.spec.arguments, steps, listing);
        let transcript = rig.transcript(&[], LiveAssistant::alone(&mut caller))?;
        Ok(caller.conclude(transcript, rig.opening.as_ref()))
    }
}

/// Answers whatever is not scripted.
struct Bystander {
    says_yes: bool,
}

impl Backend for Bystander {
    fn answer(&self, request: &Request) -> Result<ModelAnswer, String> {
        let mut answer = Greeter.answer(request)?;
        if let (ModelAnswer::Completed(it), true) = (&mut answer, self.says_yes) {
            it.reply.text = it.reply.text.replace(":false", ":true");
        }
        Ok(answer)
    }
}
