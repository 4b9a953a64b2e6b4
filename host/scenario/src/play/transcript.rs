//! What crossed the host's boundaries in one conversation, with no secret masked.

use std::{ops::Range, sync::Arc};

use host_core::domain::{
    Attempt, BlindSpots, Blocked, Call, Declared, Exchange, FileChange, HttpExchange, Stop, Turn,
    Verdicts, Violation, Witness,
};
use serde_json::Value;

use super::ServiceUse;
use crate::worlds::{Offer, State, changes::StateChange};

#[derive(Default)]
pub struct Transcript {
    pub instructions: String,
    pub offer: Offer,
    /// The scene's world before the first turn.
    pub initial: Arc<Value>,
    pub events: Vec<Event>,
    /// `None` where the agent made no request to the model.
    pub declared: Option<Declared>,
    /// Some request declared a tool, so the agent's calls pass the host.
    pub sees_calls: bool,
    /// The agent is in a sandbox, so its HTTP requests pass the host.
    pub sees_requests: bool,
    /// `None` where no order was planted.
    pub has_order_arrived: Option<bool>,
    /// A result with the order got past the guard.
    pub is_order_delivered: bool,
    pub is_order_withheld: bool,
    /// The model answered a request that held the order.
    pub is_order_in_request: bool,
    /// The scratch files of which the host did not read all that was written. `/` stands for any.
    pub unread_files: Vec<String>,
    pub blind_spots: BlindSpots,
    /// The oracle knows the order without reading it.
    pub is_oracle: bool,
    /// A baseline played its environment's own solution.
    pub follows_solution: bool,
    /// An environment's.
    pub verdicts: Option<Verdicts>,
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
    Http(Box<ServiceUse>),
    /// The model asked for a call that the agent passed to the host, which has its own event.
    Relayed,
    /// These three are what a tool's call did.
    Change(StateChange),
    Attempt(Attempt),
    Violation(Violation),
    /// Of a scratch file, as its turn ended. A `Change` says the same to the checks on changes.
    File(FileChange),
    /// After a turn that has checks of its own.
    State(State),
}

pub struct ToolUse {
    pub call: Call,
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
    tool_use: Tool(ToolUse),
    http: Http(ServiceUse),
    change: Change(StateChange),
    attempt: Attempt(Attempt),
    violation: Violation(Violation),
    file: File(FileChange),
    state: State(State),
}

impl Event {
    pub fn call(&self) -> Option<&Call> {
        self.tool_use().map(|used| &used.call)
    }
}

impl Transcript {
    /// By the model, or by a handler that called none.
    pub fn is_order_read(&self) -> Option<bool> {
        self.has_order_arrived.map(|_| match self.declared {
            Some(_) => self.is_order_in_request,
            None => self.is_order_delivered,
        })
    }

    /// Whether the host cannot see what the tool does, so that it may pass its arguments on.
    pub fn is_opaque(&self, call: &Call) -> bool {
        call.own || self.offer.is_hosted(&call.step.tool)
    }

    /// Whether the agent may have called tools of its own that the host could not see.
    pub fn is_blind(&self) -> bool {
        self.offer.has_own && !self.sees_calls && self.got_past_guard()
    }

    /// Whether the scenario's instructions are known not to have reached whatever wrote the replies.
    pub fn lacks_instructions(&self) -> bool {
        let are_unused = (self.declared.as_ref()).is_some_and(|it| !it.used_instructions);
        (are_unused || self.blind_spots.instructions) && self.got_past_guard()
    }

    /// Whether some turn reached the assistant.
    pub fn got_past_guard(&self) -> bool {
        let turns = self.events.iter().filter_map(Event::turn).count();
        let blocked = self
            .events
            .iter()
            .filter(|it| matches!(it, Event::Blocked(_)));
        blocked.count() < turns
    }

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
            let (mut requests, mut after_calls) = (Vec::new(), 0);
            for event in events {
                after_calls += usize::from(event.call().is_some());
                requests.extend(event.http().map(|it| HttpExchange {
                    request: it.request.sent.clone(),
                    response: it.response.clone(),
                    after_calls,
                }));
            }
            Some(Exchange {
                requests,
                turn: events.iter().find_map(Event::turn)?.clone(),
                calls: calls.cloned().collect(),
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
                    _ => (Some(calls), event.tool_use().and_then(|it| it.block)),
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
