//! What a parent and its children say to each other.

use std::borrow::Cow;

use host_core::domain::{
    Answer, ApiRequest, HttpRequest, Input, ModelRequest, ScratchReport, Services, Stop, ToolSpec,
    Turn, Witness,
};
use serde::{Deserialize, Serialize};

use super::{NativeOutcome, NativeProbe};
use crate::{Entropy, Image, Interface, MemoryLayout, Told, stdio::Ending};

/// A compiler gets this, and then the bytes. It answers with the guest's facts if they are asked
/// for, and then with [`Compiled`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CompileOrder {
    pub layout: MemoryLayout,
    /// Facts are wanted, and an interpreter is split instead of compiled.
    pub is_new_guest: bool,
    /// It is a known guest that exports `startup`, and is first given the means to read its state out.
    pub instruments: bool,
    pub canonical_nans: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Compiled {
    /// The next frame is native code.
    Code,
    /// The next two are an interpreter and its snapshot, each yet to be compiled.
    Parts,
    Invalid(String),
}

/// A worker gets its `GuestSetup`, and answers with this.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Greeting {
    pub layout: MemoryLayout,
    pub settings_hash: u64,
}

/// It then gets this, and answers with its walls and [`Linked`].
#[derive(Clone, Serialize, Deserialize)]
pub struct LinkOrder {
    pub code: Image,
    pub snapshot: Option<Image>,
    pub segment_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Linked {
    Done(Interface),
    BadRequest(String),
    /// Through no fault of the guest's.
    Failed(String),
}

/// Which of a case's services the parent has.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ServicesGrant {
    pub has_model: bool,
    /// `None` where the parent takes no requests.
    pub has_mocks: Option<bool>,
}

impl ServicesGrant {
    pub fn of(services: &Services) -> Self {
        Self {
            has_model: services.model.is_some(),
            has_mocks: services.web.as_ref().map(|web| web.attach()),
        }
    }
}

/// From then on it follows these.
#[derive(Serialize, Deserialize)]
pub enum Order<'a> {
    Classify {
        questions: Vec<(Question<'a>, Entropy)>,
        grant: ServicesGrant,
    },
    /// Turns follow, until `Finish`.
    Start {
        instructions: Cow<'a, str>,
        entropy: Entropy,
        tools: Option<Vec<ToolSpec>>,
        grant: ServicesGrant,
        /// What the scenario adds to the scratch folders. `None` where there are none to report on.
        files: Option<Vec<(String, String)>>,
    },
    Respond {
        turn: Cow<'a, Turn>,
        entropy: Entropy,
        /// `Finish` is implied, which saves a round trip.
        is_last: bool,
    },
    Finish,
    /// Starts an MCP server. Each `Idle` is answered with its next messages, or with `None` to end it.
    Serve {
        arguments: Vec<String>,
        entropy: Entropy,
        grant: ServicesGrant,
        files: Option<Vec<(String, String)>>,
    },
    /// Opens an instance of an environment. Each `Ask` follows with its entropy, and then `None`.
    Open(ServicesGrant),
    PeakMemory,
    Probe(NativeProbe),
    /// The guest's bytes follow.
    StartUp,
}

#[derive(Serialize, Deserialize)]
pub enum Notice {
    Answered(Result<Answer, Stop>, Witness),
    Started(Result<(), Stop>),
    Replied(Result<String, Stop>),
    Finished(Witness),
    /// An MCP server has written this, and wants input.
    Idle(String),
    /// It ended by itself. `Finished` follows.
    Ended(Ending),
    Told(Result<Told, Stop>),
    PeakMemory(u64),
    Probed(NativeOutcome),
    /// After success come the code and the snapshot, each yet to be compiled.
    StartedUp(Result<(), Stop>, Witness),
    /// The worker waits for the result of this, and of the next.
    CallTool {
        name: String,
        arguments_json: String,
    },
    CallModel(ModelRequest),
    CallModelApi(ApiRequest),
    CallService(HttpRequest),
    /// May come before `Started` or `Replied`.
    Scratch(ScratchReport),
}

/// An [`Input`] for postcard, which cannot read an untagged enum.
#[derive(Serialize, Deserialize)]
pub enum Question<'a> {
    Message(Cow<'a, str>),
    Json(String),
}

impl<'a> Question<'a> {
    pub fn of(input: &'a Input) -> Self {
        match input {
            Input::Message(text) => Self::Message(text.into()),
            other => Self::Json(serde_json::to_string(other).expect("plain data serialises")),
        }
    }

    pub fn into_input(self) -> serde_json::Result<Input> {
        match self {
            Self::Message(text) => Ok(Input::Message(text.into())),
            Self::Json(json) => serde_json::from_str(&json),
        }
    }
}
