//! Tests that run the real binary in a scratch folder. One target, since each one links Wasmtime.
//!
//! A test that needs a guest toolchain or Node.js ends its name in `_needs_toolchain`, unless
//! `.config/nextest.toml` lists its module. That keeps it out of `scripts/test --quick`.

pub mod common;

mod agent_traces;
mod attacks;
mod authoring;
mod bounds;
mod cheap_scores;
mod classifiers;
mod commands;
mod comparing;
mod containment;
mod conversation_suites;
mod deciding;
mod doctor;
mod documents;
mod environments;
mod extending;
mod files;
mod layout;
mod learning;
mod mcp;
mod mocks;
mod models;
mod outputs;
mod outside;
mod own_tools;
mod pinned;
mod reference_assistant;
mod reports;
mod run;
mod scanning;
mod scenarios;
mod scores;
mod twins;
mod untested;
mod variants;
