//! Puts cases to a handler, and gathers the rows.

mod affinity;
mod judge;
pub mod lane;
mod plan;
mod pool;
mod runner;
mod runtime;
mod seat;
mod subject;
mod trial;

pub use plan::Plan;
pub use runner::{Finished, Runner};
pub use runtime::start_runtime;
pub use subject::{Source, Subject};
