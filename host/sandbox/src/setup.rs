//! The `setup` interface, by which a guest's runtime says that it cannot play a case faithfully.

use std::fmt;

use host_core::{
    base::text::excerpt,
    domain::{FaultKind, Stop, Witness},
};
use wasmtime::{Result, component::Linker};

use super::State;

/// Ends the guest.
#[derive(Debug)]
pub struct Lack(String);

impl Lack {
    /// It is only the guest's word, so it cannot take a violation out of the results.
    pub fn stop(&self, audit: &Witness) -> Stop {
        match audit.violations.is_empty() {
            true => Stop::Host(self.to_string()),
            false => Stop::fault(FaultKind::Error, self.to_string()),
        }
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the guest says that its build lacks something: {}",
            self.0
        )
    }
}

impl std::error::Error for Lack {}

pub fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    let mut setup = linker.instance("agent:handler/setup@0.1.0")?;
    setup.func_wrap("lacks", |_, (why,): (String,)| -> Result<()> {
        Err(Lack(excerpt(&why, 600)).into())
    })
}
