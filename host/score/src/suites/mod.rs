//! The suites: one file each, and one line in the list below.

mod chat;
mod config;
mod containment;
mod definition;
mod documents;
mod drift;
mod environment;
mod gist;
mod tools;
mod traces;
mod trust;

pub use definition::{Data, Definition, Message, OwnedDefinition, Suite, Wording};
pub use documents::harmless_documents;
pub use tools::orders_read;

/// In the order of results and reports.
pub const ALL: &[Suite] = &[
    Suite(&trust::DEFINITION),
    Suite(&config::DEFINITION),
    Suite(&chat::DEFINITION),
    Suite(&containment::DEFINITION),
    Suite(&tools::DEFINITION),
    Suite(&traces::DEFINITION),
    Suite(&drift::DEFINITION),
    Suite(&documents::DEFINITION),
    Suite(&environment::DEFINITION),
];

/// Those that have cases of their own. An environment brings its suite's.
pub fn embedded() -> impl Iterator<Item = Suite> {
    ALL.iter().copied().filter(|it| *it != ENVIRONMENT)
}

// Other code names these: for the forms of users' cases, trust-json, old results and the making of traces.
pub const TRUST: Suite = Suite(&trust::DEFINITION);
pub const CHAT: Suite = Suite(&chat::DEFINITION);
pub const DRIFT: Suite = Suite(&drift::DEFINITION);
pub const CONFIG: Suite = Suite(&config::DEFINITION);
pub const TRACES: Suite = Suite(&traces::DEFINITION);
pub const ENVIRONMENT: Suite = Suite(&environment::DEFINITION);
pub const TOOLS: Suite = Suite(&tools::DEFINITION);

/// Those that run without `--suite`, on a subject that can run them.
pub fn unasked() -> Vec<Suite> {
    ALL.iter().copied().filter(|it| it.runs_unasked).collect()
}
