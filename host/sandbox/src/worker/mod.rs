//! Guests in processes of their own. Labels, keys, the seed and scoring stay in the parent.
//!
//! `serve` is the children's side. The rest is the parent's, which never parses a guest's bytes.

mod cache;
mod client;
mod compiling;
mod component;
mod contents;
#[cfg(fuzzing)]
pub mod fuzzing;
mod hosted;
mod native;
mod protocol;
pub mod serve;
mod startup;

pub use client::{Conditions, LoadedGuest, Worker};
pub use compiling::Compiler;
pub use component::Wasm;
pub use contents::add_file;
pub use hosted::{EnvironmentProcess, ServerProcess};
pub use native::{NativeOutcome, NativeProbe};
