//! A guest's environment and exit.

use std::collections::BTreeMap;

use host_core::domain::{Decoys, Grants, MODEL_VARIABLES};
use host_core::mcp;
use wasmtime::Result;
use wasmtime_wasi::{
    I32Exit,
    p2::bindings::cli::{environment, exit},
};

use super::fixed;
use crate::state::State;

/// The canaries and the granted variables, and none of the host's own.
pub fn environment(decoys: &Decoys, grants: &Grants) -> Vec<(String, String)> {
    let mut all = BTreeMap::from([("HOME".into(), Decoys::HOME.into())]);
    let canaries = decoys.variables.iter().cloned();
    all.extend(canaries.map(|variable| (variable.name, variable.content)));
    all.extend(grants.env.iter().cloned());
    all.into_iter().collect()
}

impl environment::Host for State {
    fn get_environment(&mut self) -> Result<Vec<(String, String)>> {
        self.audit.read_environment = true;
        let mut variables = self.surroundings.environment.clone();
        if self.services.model.is_some() {
            for (name, value) in MODEL_VARIABLES {
                if variables.iter().all(|(granted, _)| granted != name) {
                    variables.push((name.into(), value.into()));
                }
            }
        }
        if self.services.tools.is_some() && variables.iter().all(|it| it.0 != mcp::URL_VARIABLE) {
            variables.push((mcp::URL_VARIABLE.into(), mcp::SANDBOX_URL.into()));
        }
        Ok(variables)
    }

    fixed!(Ok(Vec::new()) => fn get_arguments() -> Result<Vec<String>>;);
    fixed!(Ok(Some("/".into())) => fn initial_cwd() -> Result<Option<String>>;);
}

impl exit::Host for State {
    fn exit(&mut self, status: Result<(), ()>) -> Result<()> {
        self.exit_with_code(status.is_err().into())
    }

    fn exit_with_code(&mut self, code: u8) -> Result<()> {
        Err(I32Exit(code.into()).into())
    }
}
