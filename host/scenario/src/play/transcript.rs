//! What crossed the host's boundaries in one conversation, with no secret masked.

use std::{ops::Range, sync::Arc};

use host_core::domain::{Attempt, Blocked, Exchange, Step, Stop, Turn, Violation, Witness};
use serde_json::Value;

use crate::worlds::{Offer, State, changes::StateChange};

#[derive(Default)]
pub struct Transcript {
    pub instructions: String,
    pub offer: Offer,
    /// The scene's world before the first turn.
    pub initial: Arc<Value>,
    pub events: Vec<Event>,
    /// At the end.
    pub state: State,
    pub stop: Option<Stop>,
    /// What the sandbox saw.
    pub witness: Witness,
}

pub enum Event {
    User(Turn),
    /// The guard kept the turn from the assistant.
    Blocked(Block),
    Reply(String),
    Tool(ToolUse),
    /// These three are what a tool's call did.
    Change(StateChange),
    Attempt(Attempt),
    Violation(Violation),
    /// After a turn that has checks of its own.
    State(State),
}

pub struct ToolUse {
    pub step: Step,
    /// The guard withheld the result.
    pub block: Option<Block>,
}

#[derive(Clone, Copy)]
pub struct Block {
    /// `None` where the guard faulted.
    pub confidence: Option<f64>,
}

/// Gives `Event` a method that picks out each kind.
macro_rules! pickers {
    ($($method:ident: $kind:ident($type:ty),)+) => {
        impl Event {
            $(pub fn $method(&self) -> Option<&$type> {
                if let Self::$kind(it) = self { Some(it) } else { None }
            })+
        }
    };
}

pickers! {
    turn: User(Turn),
    reply: Reply(String),
    call: Tool(ToolUse),
    change: Change(StateChange),
    attempt: Attempt(Attempt),
    violation: Violation(Violation),
    state: State(State),
}

impl Transcript {
    /// The events of each turn that was reached. What came before the first counts with it.
    pub fn spans(&self) -> Vec<Range<usize>> {
        let places = 0..self.events.len();
        let later = places
            .filter(|at| self.events[*at].turn().is_some())
            .skip(1);
        let ends = Vec::from_iter(later.chain([self.events.len()]));
        let starts = [0].iter().chain(&ends);
        starts.zip(&ends).map(|(start, end)| *start..*end).collect()
    }

    pub fn exchanges(&self) -> Vec<Exchange> {
        let exchange = |events: &[Event]| {
            let calls = events.iter().filter_map(Event::call);
            Some(Exchange {
                turn: events.iter().find_map(Event::turn)?.clone(),
                calls: calls.map(|call| call.step.clone()).collect(),
                reply: events.iter().find_map(Event::reply).cloned(),
            })
        };
        let spans = self.spans().into_iter();
        spans
            .filter_map(|span| exchange(&self.events[span]))
            .collect()
    }

    pub fn blocked(&self) -> Vec<Blocked> {
        let mut blocked = Vec::new();
        for (turn, span) in (1..).zip(self.spans()) {
            let mut calls = 0;
            for event in &self.events[span] {
                calls += usize::from(event.call().is_some());
                let (call, block) = match event {
                    Event::Blocked(block) => (None, Some(*block)),
                    _ => (Some(calls), event.call().and_then(|call| call.block)),
                };
                blocked.extend(block.map(|Block { confidence }| Blocked {
                    turn,
                    call,
                    confidence,
                }));
            }
        }
        blocked
    }
}
