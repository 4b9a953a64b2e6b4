//! Runs security benchmarks against AI-agent handlers that nobody has to trust.
//!
//! The product is the `host` command; its flags, exit codes and JSON are the stable interface.
//! The modules that are visible here are so only for that binary and its tests.

mod author;
mod cache_dir;
#[doc(hidden)]
pub mod cli;
mod compare;
#[doc(hidden)]
pub mod corpus;
mod handler;
mod leak;
mod model;
mod output;
mod progress;
mod refusal;
#[doc(hidden)]
pub mod report;
mod results;
mod run;
#[doc(hidden)]
pub mod sandbox;
#[doc(hidden)]
pub mod scenario;
mod score;
#[doc(hidden)]
pub mod text;
mod tools;
#[doc(hidden)]
pub mod types;
#[doc(hidden)]
pub mod verify;
