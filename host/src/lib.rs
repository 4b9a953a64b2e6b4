//! Runs security benchmarks against AI-agent handlers that nobody has to trust.
//!
//! The product is the `host` command; its flags, exit codes and JSON are the stable interface.
//! The modules that are visible here are so only for that binary and its tests.
//! docs/architecture.md gives their order, in which each uses only those before it.

mod attack;
mod author;
#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod cli;
mod compare;
#[doc(hidden)]
pub mod conversation;
#[doc(hidden)]
pub mod corpus;
#[doc(hidden)]
pub mod domain;
#[doc(hidden)]
pub mod model;
mod net;
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod results;
#[doc(hidden)]
pub mod rows;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod sandbox;
#[doc(hidden)]
pub mod score;
#[doc(hidden)]
pub mod subject;
#[doc(hidden)]
pub mod suites;
#[doc(hidden)]
pub mod verify;
#[doc(hidden)]
pub mod worker;
