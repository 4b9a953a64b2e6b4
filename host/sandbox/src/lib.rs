//! Parses, compiles and runs untrusted components. This is the only module that names Wasmtime.
//! Each way in takes a [`host_core::process::Parent`], so none of it runs outside a child.

mod bindings;
mod breach;
mod engine;
mod episode;
mod exports;
mod facts;
mod guest;
mod imports;
mod instance;
mod link;
mod matrices;
mod segments;
mod setup;
mod snapshot;
mod startup;
mod state;
mod stdio;
mod ticker;
mod wasi;
mod watch;
pub mod worker;

pub use bindings::hosted::environment;
pub use engine::{MemoryLayout, compile};
pub use episode::{Ask, Told};
pub use facts::Facts;
pub use guest::{Guest, GuestSetup};
pub use instance::at_start;
pub use link::{Extension, Image, Interface, Sandbox};
#[cfg(fuzzing)]
pub use matrices::checking::compare as compare_product;
#[cfg(fuzzing)]
pub use snapshot::fuzzing;
pub use snapshot::split;
pub use startup::{StartedUp, instrument};
pub use state::{Entropy, State};
