//! `host inspect`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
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
use serde_json::Map;

use super::{
    exit::Exit,
    sandbox_args::{CompilerArgs, GrantArgs, LimitArgs},
};
use crate::{
    inspection::{Inspection, greeting::greet, outline, server},
    subject::{Component, Subject},
};

#[derive(clap::Args, Debug)]
pub struct InspectArgs {
    /// A WebAssembly component. It is compiled, and run only for --tools and --call
    guest: PathBuf,
    /// Show an assistant's own prompt and tools, or an MCP server's tools, with no key
    #[arg(long)]
    tools: bool,
    /// Call a tool of an MCP server, and show its result; repeated calls share one session
    #[arg(long, num_args = 2, value_names = ["TOOL", "JSON"])]
    call: Vec<String>,
    /// The arguments of an MCP server
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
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
        let call = |words: &[String]| {
            let arguments = serde_json::from_str::<Map<_, _>>(&words[1]).with_context(|| {
                format!(
                    "--call {}: expected a JSON object of arguments, such as '{{}}'",
                    excerpt(&words[0], 100)
                )
            })?;
            Ok((words[0].clone(), arguments.into()))
        };
        let calls = self.call.chunks(2).map(call).collect::<Result<Vec<_>>>()?;
        let is_for_server = !(calls.is_empty() && self.arguments.is_empty());
        let inspection = Wasm::read(&self.guest).and_then(|wasm| {
            let name = excerpt(&Component::File(self.guest.clone()).name(), 100);
            let _progress = Progress::spinner(&format!("Compiling {name}"));
            let mut found = Inspection::of(name, &wasm, &conditions)?;
            if found.problem.is_some() || !(self.tools || is_for_server) {
                return Ok(found);
            }
            if found.is_server {
                found.server = Some(server::ask(&wasm, &conditions, &self.arguments, &calls)?);
            } else if is_for_server {
                return Err(anyhow!(
                    "--call and arguments are for an MCP server, and {} is none",
                    found.name
                )
                .into());
            } else {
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
