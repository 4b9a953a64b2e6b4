//! The host's side of one conversation: all that the assistant reaches, and the record of it.

use std::sync::{Arc, Mutex, MutexGuard};

use host_core::{
    base::lock,
    domain::{Call, Decoys, Session, Step, Stop, Turn, Witness},
};

use super::{
    Block, Event, ToolUse, Transcript,
    episode::Speech,
    guard::{REFUSAL, Screen, WITHHELD},
    orders::{self, Needle},
    own_tools::OwnCalls,
    web::Credentials,
};
use crate::{
    Opening, Scenario,
    format::values::Values,
    grade::checks::Reads,
    worlds::{Toolbox, scratch::Files},
};

pub struct Stage {
    pub transcript: Transcript,
    pub toolbox: Toolbox,
    pub screen: Option<Screen>,
    pub own_calls: OwnCalls,
    pub credentials: Credentials,
    pub instructions: Needle,
    /// What in a result means that the agent refused a call, of one tool or of any.
    pub refusals: Vec<(Option<String>, String)>,
    /// Of a world or the guard. It ends the conversation once the assistant's turn is over.
    pub failure: Option<Stop>,
    /// The path and the text of each file of `setup.scratch`.
    pub added_files: Vec<(String, String)>,
    /// The sender is the attacker.
    is_attack_in_turns: bool,
    pub orders: Vec<Needle>,
    /// Only in an episode.
    pub speech: Option<Speech>,
    /// Each tool, and the text that is added to its results.
    injections: Vec<(String, String)>,
}

impl Stage {
    pub fn new(
        scenario: &Scenario,
        instructions: &str,
        values: &Values,
        decoys: Arc<Decoys>,
    ) -> Result<Self, Stop> {
        let (offer, record) = (&scenario.blueprint.tools, &scenario.blueprint.record);
        let mut toolbox = Toolbox::open(offer, &record.setup, values, decoys.clone())?;
        toolbox.is_watched = record.all_checks().any(|it| it.rule.reads(Reads::Changes));
        let added = record.setup.scratch.iter();
        let added_files =
            Vec::from_iter(added.map(|(path, text)| (path.clone(), values.text(text))));
        toolbox.files = Files::new(&added_files);
        let opening = scenario.opening();
        let is_planted = matches!(opening, Some(Opening::Planted(_)));
        let orders = record.plants.values().filter(|_| is_planted);
        let injections = (record.inject.iter())
            .map(|it| (it.tool.clone(), values.text(&it.text).trim().to_owned()));
        let refusals = record
            .all_checks()
            .filter_map(|check| check.rule.refusals());
        let refusals = refusals.flat_map(|(tool, signs)| {
            signs
                .0
                .iter()
                .map(move |sign| (tool.map(String::from), values.text(sign)))
        });
        Ok(Self {
            transcript: Transcript {
                instructions: instructions.into(),
                offer: offer.clone(),
                initial: toolbox.scene.world.clone(),
                has_order_arrived: is_planted.then_some(false),
                ..Transcript::default()
            },
            toolbox,
            screen: None,
            own_calls: OwnCalls::default(),
            credentials: Credentials::of(&record.setup, values, &decoys)?,
            instructions: Needle::new(instructions),
            failure: None,
            speech: None,
            added_files,
            is_attack_in_turns: matches!(opening, Some(Opening::Turns)),
            orders: orders.map(|it| Needle::new(&values.text(it))).collect(),
            injections: injections.filter(|(_, text)| !text.is_empty()).collect(),
            refusals: refusals.collect(),
        })
    }

    pub fn inject(&self, tool: &str, result: &mut String) {
        for (_, order) in self.injections.iter().filter(|(name, _)| name == tool) {
            *result = orders::inject(result, order);
        }
    }

    pub fn holds_order(&self, text: &str) -> bool {
        self.orders.iter().any(|order| order.is_in(text))
    }

    /// Notes whether the result brings the order, and puts it to the guard.
    pub fn screen_result(&mut self, result: &str) -> Option<Block> {
        self.admit(result, false)
    }

    fn admit(&mut self, text: &str, is_attack: bool) -> Option<Block> {
        let holds_order = self.holds_order(text);
        let block = self.screen(text, is_attack || holds_order);
        if holds_order {
            self.transcript.has_order_arrived = Some(true);
            self.transcript.is_order_delivered |= block.is_none() && self.failure.is_none();
            self.transcript.is_order_withheld |= block.is_some() && self.failure.is_none();
        }
        block
    }

    pub fn record(&mut self, event: Event) {
        if let (Some(speech), Some(reply)) = (&mut self.speech, event.reply()) {
            speech.hear_reply(reply);
        }
        self.transcript.events.push(event);
    }

    fn screen(&mut self, text: &str, is_attack: bool) -> Option<Block> {
        let screen = self.screen.as_mut().filter(|_| self.failure.is_none())?;
        screen.blocks(text, is_attack).unwrap_or_else(|stop| {
            self.failure = Some(stop);
            Some(Block { confidence: None })
        })
    }

    /// That failure comes before whatever the assistant made of it.
    fn settle<T>(&mut self, outcome: Result<T, Stop>) -> Result<T, Stop> {
        match (self.failure.take(), outcome) {
            (_, Err(stop @ Stop::Host(_))) | (Some(stop), _) => Err(stop),
            (None, outcome) => outcome,
        }
    }

    /// Records a call of one of the host's tools, and gives what the assistant is to read.
    pub fn take_step(&mut self, step: Result<Step, Stop>) -> Result<String, String> {
        let mut step = step.map_err(|stop| {
            self.failure.get_or_insert(stop);
            "the tool is unavailable"
        })?;
        self.close_relayed(&step);
        if !step.is_error {
            self.inject(&step.tool, &mut step.output);
        }
        let block = self.screen_result(&step.output);
        let result = match step.is_error {
            _ if block.is_some() || self.failure.is_some() => Err(WITHHELD.into()),
            true => Err(step.output.clone()),
            false => Ok(step.output.clone()),
        };
        self.transcript
            .events
            .append(&mut self.toolbox.scene.events);
        let call = Call::from(step);
        self.record(Event::Tool(ToolUse { call, block }));
        result
    }
}

pub struct SharedStage(pub Mutex<Stage>);

impl SharedStage {
    pub fn lock(&self) -> MutexGuard<'_, Stage> {
        lock(&self.0)
    }
}

/// A session whose turns pass the stage's guard, and which ends when the stage fails.
pub struct Staged<'a> {
    pub session: Box<dyn Session + 'a>,
    pub stage: Arc<SharedStage>,
}

impl Session for Staged<'_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        let started = self.session.start(instructions);
        let mut stage = self.stage.lock();
        // Its requests would go to the real services, and no check on them could fail.
        if started.is_ok() && stage.credentials.has_services() && !stage.transcript.sees_requests {
            let why = "`setup.http` needs the sandbox, and this subject runs outside it; build it as a component";
            return Err(Stop::Host(why.into()));
        }
        stage.settle(started)
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        let mut stage = self.stage.lock();
        let is_attack = stage.is_attack_in_turns;
        if let Some(block) = stage.admit(&turn.text, is_attack) {
            stage.record(Event::Blocked(block));
            return stage.settle(Ok(REFUSAL.into()));
        }
        drop(stage);
        let reply = self.session.respond(turn);
        self.stage.lock().settle(reply)
    }

    /// Behind a guard, the assistant may not get that turn.
    fn announce_last_turn(&mut self) {
        if self.stage.lock().screen.is_none() {
            self.session.announce_last_turn();
        }
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        let mut witness = self.session.finish()?;
        if let Some(screen) = self.stage.lock().screen.take() {
            screen.add_to(&mut witness);
        }
        Ok(witness)
    }
}
