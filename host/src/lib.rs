//! Runs security benchmarks against AI-agent handlers that nobody has to trust.
//!
//! The product is the `host` command; its flags, exit codes and JSON are the stable interface.
//! These modules, and the crates under them, are public only for that binary and its tests.

mod attack;
pub mod cli;
pub mod hosted;
mod inspection;
pub mod run;
pub mod scan;
mod starter;
pub mod subject;
pub mod verify;
