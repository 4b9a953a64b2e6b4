//! `wasi:io/error`. The stock text of an error can hold a backtrace of the host, with its paths.

use wasmtime::{Error, Result, component::Resource};
use wasmtime_wasi::p2::bindings::io::error;

use crate::state::State;

impl error::Host for State {}

impl error::HostError for State {
    fn to_debug_string(&mut self, error: Resource<Error>) -> Result<String> {
        Ok(self.table.get(&error)?.root_cause().to_string())
    }

    fn drop(&mut self, error: Resource<Error>) -> Result<()> {
        self.table.delete(error)?;
        Ok(())
    }
}
