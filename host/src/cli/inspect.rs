//! `host inspect`.

use std::path::PathBuf;

use anyhow::Result;

use super::{exit::Exit, sandbox_args::CompilerArgs};
use crate::{
    output::{print, tell},
    progress::Progress,
    report::inspection::outline,
    run::Source,
    sandbox::{Inspection, LoadError, Setup, Wasm},
    text::excerpt,
};

#[derive(clap::Args, Debug)]
pub struct InspectArgs {
    /// A WebAssembly component. It is compiled, but not run
    guest: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl InspectArgs {
    pub fn run(self) -> Result<Exit> {
        let setup = Setup::new(self.compiler.compiler()?);
        let inspection = Wasm::read(&self.guest).and_then(|wasm| {
            let name = wasm.declared_name().map_or_else(
                || excerpt(&Source::File(self.guest.clone()).name(), 100),
                Into::into,
            );
            let _progress = Progress::spinner(&format!("Compiling {name}"));
            Inspection::of(name, &wasm, &setup)
        });
        let problem = match inspection {
            Ok(found) => {
                print(&if self.json {
                    serde_json::to_string_pretty(&found)? + "\n"
                } else {
                    outline(&found).terminal()
                })?;
                found.problem
            }
            Err(LoadError::Incompatible(problem)) => Some(problem),
            Err(LoadError::Host(error)) => return Err(error),
        };
        Ok(problem.map_or(Exit::Success, |problem| {
            tell(format!(
                "error: {} is setup-incompatible: {problem}",
                self.guest.display()
            ));
            Exit::Incompatible
        }))
    }
}
