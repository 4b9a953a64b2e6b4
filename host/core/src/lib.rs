//! What every other crate may need: text and files, rewording, plain data and traits, and child processes.

pub mod base;
pub mod domain;
pub mod mcp;
pub mod process;
pub mod rewording;
