//! Tests that run the real binary in a scratch folder. One target, since each one links Wasmtime.

pub mod common;

mod agent_traces;
mod attacks;
mod authoring;
mod bounds;
mod classifiers;
mod comparing;
mod containment;
mod conversation_suites;
mod deciding;
mod doctor;
mod documents;
mod extending;
mod files;
mod layout;
mod learning;
mod models;
mod outside;
mod pinned;
mod reference_assistant;
mod reports;
mod run;
mod scenarios;
mod scores;
mod variants;
