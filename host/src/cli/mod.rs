//! The command line: flags become checked values once, and the library does the work.

pub mod author;
pub mod file_args;
pub mod model_args;
pub mod scenario_args;
