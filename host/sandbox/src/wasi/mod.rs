//! WASI 0.2 as a guest sees it: stock runtimes link and run, and nothing leads out.
//!
//! Stock WASI denies silently and reads real clocks, so all but the streams and the HTTP types
//! are implemented here. No socket or writable file of the machine stands behind any handle, so no
//! call waits for the outside, and all are synchronous.

mod account;
mod clocks;
mod console;
mod errors;
mod exchange;
mod files;
mod held;
mod http;
mod outgoing;
mod process;
mod random;
mod scratch;
mod sockets;
mod streams;
mod tree;

use wasmtime::{
    Result,
    component::{HasSelf, Linker, Resource},
};
use wasmtime_wasi::p2::bindings::{cli, clocks as time, filesystem, io, random as entropy, sync};

pub use clocks::Clock;
pub use console::Console;
pub use http::Http;
pub use process::environment;
pub use scratch::Scratch;
pub use tree::Tree;

use super::state::State;

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    for add in [
        sync::io::poll::add_to_linker::<_, HasSelf<State>>,
        sync::io::streams::add_to_linker::<_, HasSelf<State>>,
        io::error::add_to_linker::<_, HasSelf<State>>,
        cli::environment::add_to_linker::<_, HasSelf<State>>,
        cli::exit::add_to_linker::<_, HasSelf<State>>,
        cli::stdin::add_to_linker::<_, HasSelf<State>>,
        cli::stdout::add_to_linker::<_, HasSelf<State>>,
        cli::stderr::add_to_linker::<_, HasSelf<State>>,
        cli::terminal_input::add_to_linker::<_, HasSelf<State>>,
        cli::terminal_output::add_to_linker::<_, HasSelf<State>>,
        cli::terminal_stdin::add_to_linker::<_, HasSelf<State>>,
        cli::terminal_stdout::add_to_linker::<_, HasSelf<State>>,
        cli::terminal_stderr::add_to_linker::<_, HasSelf<State>>,
        time::monotonic_clock::add_to_linker::<_, HasSelf<State>>,
        time::wall_clock::add_to_linker::<_, HasSelf<State>>,
        entropy::random::add_to_linker::<_, HasSelf<State>>,
        entropy::insecure::add_to_linker::<_, HasSelf<State>>,
        entropy::insecure_seed::add_to_linker::<_, HasSelf<State>>,
        filesystem::preopens::add_to_linker::<_, HasSelf<State>>,
        sync::filesystem::types::add_to_linker::<_, HasSelf<State>>,
    ] {
        add(linker, State::enter)?;
    }
    http::add_to_linker(linker)?;
    sockets::add_to_linker(linker)
}

/// The generated traits name wasmtime-wasi's resource types, while the table holds ours. The table
/// checks the type of every entry, so a wrong handle is a trap.
fn retype<From: 'static, To: 'static>(resource: &Resource<From>) -> Resource<To> {
    Resource::new_own(resource.rep())
}

/// Implements methods that ignore their arguments and always give the same result.
macro_rules! fixed {
    ($result:expr => $(fn $name:ident($($argument:ty),*) -> $returns:ty;)+) => {
        $(fn $name(&mut self, $(_: $argument),*) -> $returns { $result })+
    };
}
use fixed;
