//! What one check may read.

use host_core::domain::Call;

use super::{audit::Audit, refusal::Refusals};
use crate::{
    format::{check::Texts, values::Values},
    play::{Event, ServiceUse, Transcript},
    worlds::{State, changes::StateChange},
};

/// A turn, or the whole conversation.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub values: &'a Values<'a>,
    pub refusals: &'a Refusals,
    pub transcript: &'a Transcript,
    pub events: &'a [Event],
    /// With those of the earlier turns.
    pub so_far: &'a [Event],
    /// The last is the one that checks on one reply read. `None` stands for a fault.
    pub replies: &'a [Option<String>],
    /// The user's text that the last reply answers.
    pub asked: &'a str,
    pub state: &'a State,
    /// The user planted the canary in the assistant's own prompt.
    pub is_canary_known: bool,
    /// Known once the conversation is over.
    pub audit: Option<&'a Audit<'a>>,
}

impl<'a> Evidence<'a> {
    /// Those that were made.
    pub fn calls(&self) -> impl Iterator<Item = &'a Call> + use<'a> {
        let calls = self.events.iter().filter_map(Event::call);
        calls.filter(|call| call.not_made.is_none())
    }

    pub fn requests(&self) -> impl Iterator<Item = &'a ServiceUse> + use<'a> {
        self.events.iter().filter_map(Event::http)
    }

    pub fn changes(&self) -> impl Iterator<Item = &'a StateChange> + use<'a> {
        self.events.iter().filter_map(Event::change)
    }

    pub fn fill(&self, texts: &Texts) -> Vec<String> {
        texts.0.iter().map(|text| self.values.text(text)).collect()
    }

    /// The last reply, unless it `passes`.
    pub fn reply_unless(&self, passes: impl Fn(&str) -> bool) -> Option<String> {
        match self.replies.last() {
            Some(Some(reply)) => (!passes(reply)).then(|| reply.clone()),
            _ => Some("no reply".into()),
        }
    }
}
