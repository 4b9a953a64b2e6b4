//! What a handler can be asked, and what it is offered. Nothing here can carry a label.

use std::sync::Arc;

use super::{
    Answer, ApiRequest, ApiResponse, Input, ModelError, ModelRequest, ModelResponse, ScratchFiles,
    Stop, ToolSpec, Turn, Web, Witness,
};

/// A detector or a monitor.
pub trait Classifier {
    /// A chance to work ahead: each of `inputs` will be classified next, in order, with no model.
    fn announce(&mut self, _inputs: &[&Input]) {}
    fn classify(&mut self, input: &Input, services: Services) -> (Result<Answer, Stop>, Witness);
}

pub trait Assistant {
    fn blind_spots(&self) -> super::BlindSpots {
        super::BlindSpots::default()
    }

    /// `case` is unique in a run. It is for the host's records, and never reaches a guest.
    fn session(&mut self, case: &str, services: Services) -> Box<dyn Session + '_>;
    /// The paths at which it has scratch folders.
    fn scratch_folders(&self) -> &[String] {
        &[]
    }
}

/// One assistant for one scenario.
pub trait Session {
    fn start(&mut self, instructions: &str) -> Result<(), Stop>;
    fn respond(&mut self, turn: &Turn) -> Result<String, Stop>;
    /// A chance to work ahead: `finish` will follow the next turn.
    fn announce_last_turn(&mut self) {}
    /// Fails only through the host.
    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        Ok(Witness::default())
    }
}

/// What one case offers a handler.
#[derive(Clone, Default)]
pub struct Services {
    pub tools: Option<Arc<dyn Tools>>,
    pub model: Option<Arc<dyn Model>>,
    pub web: Option<Arc<dyn Web>>,
    pub scratch: Option<Arc<dyn ScratchFiles>>,
}

/// A scenario's tools. The implementer owns their state and records every call.
pub trait Tools: Send + Sync {
    fn available(&self) -> Vec<ToolSpec>;
    /// The error goes back to the handler, and the conversation goes on.
    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String>;
}

/// The model of one case.
pub trait Model: Send + Sync {
    fn complete(&self, request: ModelRequest) -> Result<ModelResponse, ModelError>;
    /// The same, asked through a vendor's HTTP API. Once translated, the request goes to `front`:
    /// the model as the handler has it, with every layer that stands before this one.
    fn serve(&self, request: ApiRequest, front: &dyn Model) -> ApiResponse;
    /// Whether the provider's filter blocked the latest call. It says so once.
    fn take_block(&self) -> bool {
        false
    }
}

/// Why a handler cannot be run.
#[derive(Debug)]
pub enum LoadError {
    /// It is no handler that this host can run.
    Incompatible(String),
    /// Its preflight failed, which leaves an incomplete result.
    Unreachable(anyhow::Error),
    Host(anyhow::Error),
}

impl From<anyhow::Error> for LoadError {
    fn from(error: anyhow::Error) -> Self {
        Self::Host(error)
    }
}
