//! Runs security benchmarks against AI-agent handlers that nobody has to trust.
//!
//! The product is the `host` command; its flags, exit codes and JSON are the stable interface.
//! The modules here are visible only for that binary, its tests and its benchmarks.

#[doc(hidden)]
pub mod author;
#[doc(hidden)]
pub mod cache_dir;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod corpus;
#[doc(hidden)]
pub mod handler;
#[doc(hidden)]
pub mod leak;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod progress;
#[doc(hidden)]
pub mod refusal;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod results;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod sandbox;
#[doc(hidden)]
pub mod scenario;
#[doc(hidden)]
pub mod score;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod tools;
#[doc(hidden)]
pub mod types;
#[doc(hidden)]
pub mod verify;
