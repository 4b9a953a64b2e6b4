//! Tests that run the real binary in a scratch folder. One target, since each one links Wasmtime.

pub mod common;

mod authoring;
mod conversation_suites;
mod files;
mod models;
mod scenarios;
