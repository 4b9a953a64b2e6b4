//! Conversations: one format, one engine and one vocabulary of checks.
//!
//! `record` and `check` are the format, `load` and `validate` turn it into scenarios, `engine` plays
//! one, `checker` and `audit` say what happened, and `baseline` holds the scripted players. `world`
//! crosses tasks with attacks.

mod attack;
mod audit;
mod baseline;
mod check;
mod checker;
mod claims;
mod collateral;
mod declining;
mod edge;
mod engine;
mod filtered;
pub mod leak;
pub mod load;
mod matching;
mod options;
mod prose;
pub mod record;
pub mod refusal;
mod rework;
mod scenario;
pub mod template;
pub mod tools;
mod validate;
mod values;
pub mod world;

pub use attack::Attack;
pub use engine::{Engine, Played, Player};
pub use options::Options;
pub use rework::{Opening, Placement, PlantedOrder};
use scenario::Blueprint;
pub use scenario::{Rules, Scenario};
