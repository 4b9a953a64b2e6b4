//! Runs cases on each subject, and gathers the rows.

mod case_runner;
mod environments_model;
mod finds;
mod forecast;
mod judge;
mod permit;
mod plan;
mod pool;
mod runner;
mod runtime;
mod seed;
mod shuffle;
mod smoke_test;
mod spec;
mod tries;

pub use finds::Finds;
pub use forecast::Forecast;
pub use judge::JudgeSpec;
pub use runner::{Finished, Runner};
pub use runtime::start_runtime;
pub use seed::SeedChoice;
pub use spec::{OutputSpec, Pace, Recordings, RunSpec, SubjectSpec, settings_apart};
