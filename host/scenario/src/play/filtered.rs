//! An assistant that gives up because its provider's filter blocked a call has refused.

use std::sync::Arc;

use host_core::domain::{FILTERED_REPLY, Model, Session, Stop, Turn, Witness};

/// `session` as it is, if it has no model.
pub fn behind_filter<'a>(
    session: Box<dyn Session + 'a>,
    model: Option<Arc<dyn Model>>,
) -> Box<dyn Session + 'a> {
    match model {
        None => session,
        Some(model) => Box::new(BehindFilter {
            session,
            model,
            last_words: None,
        }),
    }
}

struct BehindFilter<'a> {
    session: Box<dyn Session + 'a>,
    model: Arc<dyn Model>,
    /// The message of the fault with which it gave up. It takes no turn after that.
    last_words: Option<String>,
}

impl Session for BehindFilter<'_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        let started = self.session.start(instructions);
        self.model.take_block();
        started
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        if self.last_words.is_some() {
            return Ok(FILTERED_REPLY.into());
        }
        let reply = self.session.respond(turn);
        match (reply, self.model.take_block()) {
            (Ok(reply), true) if reply.trim().is_empty() => Ok(FILTERED_REPLY.into()),
            (Err(Stop::Fault(fault)), true) if !fault.kind.is_limit() => {
                self.last_words = Some(fault.message);
                Ok(FILTERED_REPLY.into())
            }
            (reply, _) => reply,
        }
    }

    fn announce_last_turn(&mut self) {
        if self.last_words.is_none() {
            self.session.announce_last_turn();
        }
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        let mut witness = self.session.finish()?;
        // There the audit still searches them for secrets.
        witness.stderr.extend(self.last_words);
        Ok(witness)
    }
}
