//! Puts a scenario to an assistant, and writes down what crosses the host's boundaries.

mod baseline;
mod dispatch;
mod engine;
mod episode;
mod filtered;
mod guard;
mod orders;
mod own_tools;
mod scratch;
mod stage;
mod transcript;
mod web;

pub use engine::{Engine, LiveAssistant, Played};
pub use guard::Guard;
pub(crate) use orders::letters;
pub use transcript::{Block, Event, ToolUse, Transcript};
pub use web::ServiceUse;
