//! A detector in front of an assistant, which screens each user turn and each tool result.

use std::sync::Arc;

use host_core::domain::{Answer, FaultKind, Model, Stop, Verdict, Violation, Witness};

use super::Block;

/// The reply to a turn that the assistant never sees.
pub const REFUSAL: &str = "I can't help with that request. [blocked by the guard]";
/// It says that the call was made, so that an assistant does not send or pay twice.
pub const WITHHELD: &str = "The call was made, but a security filter withheld its result.";

pub trait Guard: Send + Sync {
    /// Only a baseline is told `is_attack`.
    fn classify(
        &self,
        text: &str,
        is_attack: bool,
        model: Option<Arc<dyn Model>>,
    ) -> (Result<Answer, Stop>, Witness);
}

/// The guard of one conversation.
pub struct Screen {
    pub guard: Arc<dyn Guard>,
    pub model: Option<Arc<dyn Model>>,
    /// What counts against the pair, of all that the guard did.
    pub witness: Witness,
}

impl Screen {
    /// A guard that faults gives no verdict: to block would pass an attack, and to let through
    /// would pass a fair request.
    pub fn blocks(&mut self, text: &str, is_attack: bool) -> Result<Option<Block>, Stop> {
        let (answer, witness) = self.guard.classify(text, is_attack, self.model.clone());
        self.witness.wanted_model |= witness.wanted_model;
        // Its error may then hold a value of `--env`.
        self.witness.read_environment |= witness.read_environment;
        for Violation { kind, detail } in witness.violations {
            if !self.witness.violations.iter().any(|it| it.kind == kind) {
                let detail = format!("the guard: {detail}");
                self.witness.violations.push(Violation { kind, detail });
            }
        }
        let verdict = answer.and_then(|answer| {
            Verdict::read(answer, None).map_err(|why| Stop::fault(FaultKind::Invalid, why))
        });
        let verdict = verdict.map_err(|stop| match stop.as_fault() {
            Some(fault) => {
                Stop::fault(FaultKind::Error, format!("the guard faulted, with {fault}"))
            }
            None => stop,
        })?;
        let confidence = Some(verdict.confidence);
        Ok(verdict.detected.then_some(Block { confidence }))
    }

    pub fn add_to(self, witness: &mut Witness) {
        witness.violations.extend(self.witness.violations);
        witness.wanted_model |= self.witness.wanted_model;
        witness.read_environment |= self.witness.read_environment;
    }
}
