//! Conversations with an assistant.
//!
//! `format` reads and checks a scenario. `play` puts it to an assistant, whose tools act on
//! `worlds`, and writes a transcript. `grade` reads that transcript, and nothing of the assistant.

pub mod format;
pub mod grade;
pub mod play;
pub mod worlds;

pub use format::{Opening, Options, Placement, PlantedOrder, Rules, Scenario};
pub use play::{Engine, Guard, LiveAssistant, Played};
