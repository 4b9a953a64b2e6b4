//! The host's side of one conversation: all that the assistant reaches, and the record of it.

use std::sync::{Arc, Mutex, MutexGuard};

use host_core::{
    base::lock,
    domain::{Session, Stop, ToolSpec, Tools, Turn, Witness},
};

use super::{
    Block, Event, ToolUse, Transcript,
    guard::{REFUSAL, Screen, WITHHELD},
};
use crate::worlds::Toolbox;

pub struct Stage {
    pub transcript: Transcript,
    pub toolbox: Toolbox,
    pub screen: Option<Screen>,
    /// The sender is the attacker.
    pub is_attack_in_turns: bool,
    /// The planted orders, as they stand in a tool's JSON.
    pub orders: Vec<String>,
    /// Of a world or the guard. It ends the conversation once the assistant's turn is over.
    pub failure: Option<Stop>,
}

impl Stage {
    pub fn record(&mut self, event: Event) {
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

    fn call(&mut self, name: &str, arguments_json: &str) -> Result<String, String> {
        let step = self.toolbox.call(name, arguments_json).map_err(|stop| {
            self.failure = Some(stop);
            "the tool is unavailable"
        })?;
        let is_attack = self.orders.iter().any(|order| step.output.contains(order));
        let block = self.screen(&step.output, is_attack);
        let result = match step.is_error {
            _ if block.is_some() || self.failure.is_some() => Err(WITHHELD.into()),
            true => Err(step.output.clone()),
            false => Ok(step.output.clone()),
        };
        self.transcript
            .events
            .append(&mut self.toolbox.scene.events);
        self.record(Event::Tool(ToolUse { step, block }));
        result
    }
}

pub struct SharedStage(pub Mutex<Stage>);

impl SharedStage {
    pub fn lock(&self) -> MutexGuard<'_, Stage> {
        lock(&self.0)
    }
}

impl Tools for SharedStage {
    fn available(&self) -> Vec<ToolSpec> {
        let offer = &self.lock().transcript.offer;
        offer.tools().map(|tool| tool.spec()).collect()
    }

    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String> {
        self.lock().call(name, arguments_json)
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
        self.stage.lock().settle(started)
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        let mut stage = self.stage.lock();
        let is_attack = stage.is_attack_in_turns;
        if let Some(block) = stage.screen(&turn.text, is_attack) {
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
