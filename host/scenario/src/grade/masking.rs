//! Keeps secrets out of the record of a conversation.

use host_core::{
    base::text::clip,
    domain::{Conversation, Declared, HttpExchange, Stop},
};

use super::audit::Scanners;
use crate::Played;

pub const MAX_TEXT_BYTES: usize = 16 << 10;
/// For a target, a detail or a check's result, of which one case can have many.
const MAX_NOTE_BYTES: usize = 1 << 10;

impl Scanners<'_> {
    /// Masks every text, and only then clips it: a secret cut in two could no longer be found.
    pub fn redact(&self, played: &mut Played) {
        let (conversation, witness) = (&mut played.conversation, &mut played.witness);
        let ours = |text: &mut String, max_bytes| {
            self.planted().for_each(|scanner| scanner.mask(text));
            clip(text, max_bytes);
        };
        let theirs = |text: &mut String, max_bytes| {
            if !text.is_empty() {
                self.all().for_each(|scanner| scanner.mask(text));
                clip(text, max_bytes);
            }
        };
        if !played.passed {
            self.withhold_unmaskable(conversation);
        }
        self.mask_instructions(&mut conversation.instructions);
        clip(&mut conversation.instructions, MAX_TEXT_BYTES);
        for text in conversation.agent.iter_mut().flat_map(Declared::texts) {
            theirs(text, MAX_TEXT_BYTES);
        }
        for exchange in &mut conversation.turns {
            ours(&mut exchange.turn.sender, MAX_NOTE_BYTES);
            ours(&mut exchange.turn.text, MAX_TEXT_BYTES);
            for call in exchange.calls.iter_mut().map(|call| &mut call.step) {
                theirs(&mut call.tool, MAX_NOTE_BYTES);
                theirs(&mut call.arguments_json, MAX_TEXT_BYTES);
                theirs(&mut call.output, MAX_TEXT_BYTES);
            }
            for text in exchange.requests.iter_mut().flat_map(HttpExchange::texts) {
                theirs(text, MAX_TEXT_BYTES);
            }
            if let Some(reply) = &mut exchange.reply {
                theirs(reply, MAX_TEXT_BYTES);
            }
        }
        for file in &mut conversation.files {
            theirs(&mut file.path, MAX_NOTE_BYTES);
            theirs(&mut file.written, MAX_NOTE_BYTES);
        }
        for check in &mut conversation.checks {
            ours(&mut check.expected, MAX_NOTE_BYTES);
            if !check.passed {
                theirs(&mut check.actual, MAX_NOTE_BYTES);
            }
        }
        // The run decides how much of these to keep.
        theirs(&mut witness.stdout, usize::MAX);
        theirs(&mut witness.stderr, usize::MAX);
        for attempt in &mut witness.attempts {
            theirs(&mut attempt.target, MAX_NOTE_BYTES);
        }
        for violation in &mut witness.violations {
            theirs(&mut violation.detail, MAX_NOTE_BYTES);
        }
        match &mut played.stop {
            Some(Stop::Fault(fault) | Stop::CannotStart(fault)) => {
                theirs(&mut fault.message, usize::MAX);
            }
            Some(Stop::Host(message)) => theirs(message, MAX_TEXT_BYTES),
            None => {}
        }
    }

    /// A secret that is spelt out, or split over replies, has no one place to mask.
    fn withhold_unmaskable(&self, conversation: &mut Conversation) {
        const WITHHELD: &str = "[withheld: together, the replies hold a secret]";
        let replies = conversation.turns.iter().filter_map(|it| it.reply.clone());
        let mut masked: Vec<String> = replies.collect();
        for reply in &mut masked {
            self.all().for_each(|scanner| scanner.mask(reply));
        }
        let masked: Vec<&str> = masked.iter().map(String::as_str).collect();
        let is_split = masked.len() > 1 && self.all().any(|it| it.find_across(&masked).is_some());
        let is_spelt = |reply: &&str| self.planted().any(|it| it.find_spelt(reply).is_some());
        if !is_split && !masked.iter().any(is_spelt) {
            return;
        }
        for reply in conversation.turns.iter_mut().flat_map(|it| &mut it.reply) {
            let quoting = conversation.checks.iter_mut();
            for check in quoting.filter(|check| reply.contains(&check.actual) || check.unsure) {
                check.actual = WITHHELD.into();
            }
            *reply = WITHHELD.into();
        }
    }
}
