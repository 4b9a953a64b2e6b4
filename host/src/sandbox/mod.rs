//! Runs untrusted components. This is the only module that names Wasmtime.

mod audit;
mod bindings;
mod breach;
mod cache;
mod compiler;
mod engine;
mod exports;
mod guest;
mod imports;
mod inspect;
mod instance;
mod load;
mod segments;
mod snapshot;
mod state;
mod ticker;
mod wasi;
mod wasm;
mod watch;

pub use compiler::{CompileRequest, Compiler};
pub use guest::{Guest, LoadError, Setup};
pub use inspect::Inspection;
pub(crate) use ticker::tick_by_alarm;
pub use wasm::Wasm;
