//! `host inspect`.

use std::path::PathBuf;

use anyhow::Result;
use host_core::{
    base::{
        Halt, Progress,
        output::{print, tell},
        text::{excerpt, inert_json},
    },
    domain::{Limits, LoadError},
    process::Launcher,
};
use host_sandbox::worker::{Conditions, Wasm};

use super::{
    exit::Exit,
    sandbox_args::{CompilerArgs, GrantArgs, LimitArgs},
};
use crate::{
    inspection::{Inspection, greeting::greet, outline},
    subject::{Component, Subject},
};

#[derive(clap::Args, Debug)]
pub struct InspectArgs {
    /// A WebAssembly component. It is compiled, and run only for --tools
    guest: PathBuf,
    /// Say hello to an assistant, with no model and no key, and show the prompt and the tools that it declares
    #[arg(long)]
    tools: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    grants: GrantArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl InspectArgs {
    pub fn run(self) -> Result<Exit> {
        let launcher = Launcher::of_this_program(Halt::default())?;
        let conditions = Conditions {
            limits: self.limits.over(Limits::default()),
            grants: self.grants.grants()?,
            ..Conditions::new(launcher, self.compiler.compiler())
        };
        let inspection = Wasm::read(&self.guest).and_then(|wasm| {
            let name = excerpt(&Component::File(self.guest.clone()).name(), 100);
            let _progress = Progress::spinner(&format!("Compiling {name}"));
            let mut found = Inspection::of(name, &wasm, &conditions)?;
            if self.tools && found.problem.is_none() {
                found.agent = Some(greet(&wasm, &conditions)?);
            }
            Ok(found)
        });
        let problem = match inspection {
            Ok(found) => {
                print(&if self.json {
                    let json = serde_json::to_string_pretty(&found)?;
                    json.lines()
                        .map(|line| format!("{}\n", inert_json(line)))
                        .collect()
                } else {
                    outline(&found).terminal()
                })?;
                found.problem
            }
            Err(LoadError::Incompatible(problem)) => Some(problem),
            Err(LoadError::Host(error) | LoadError::Unreachable(error)) => return Err(error),
        };
        Ok(problem.map_or(Exit::Success, |problem| {
            let guest = self.guest.display();
            tell(format!("error: {guest} is setup-incompatible: {problem}"));
            Exit::Incompatible
        }))
    }
}
