//! `host inspect --tools` on an MCP server: what it lists, and what it answers to some calls.

use host_core::domain::{LoadError, Services, Stop};
use host_results::report::outline::{Block, Outline, filled};
use host_sandbox::worker::{Conditions, LoadedGuest, Wasm};
use serde::Serialize;
use serde_json::Value;

use super::greeting::Tool;
use crate::{
    hosted::client::{Client, Identity, as_text},
    scan::masking::Mask,
};

#[derive(Serialize)]
pub struct Server {
    server: Identity,
    tools: Vec<Tool>,
    calls: Vec<Called>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Called {
    tool: String,
    /// As a model would read it.
    output: String,
    is_error: bool,
    /// As the server gave it. Null after an error of JSON-RPC.
    result: Value,
}

/// One session, with the calls in their order.
pub fn ask(
    wasm: &Wasm,
    conditions: &Conditions,
    arguments: &[String],
    calls: &[(String, Value)],
) -> Result<Server, LoadError> {
    let mut worker = LoadedGuest::load(wasm, conditions, |_| ())?.worker()?;
    let mut client = Client::start(&mut worker, arguments, Services::default());
    let mask = Mask(&conditions.grants.env);
    let mut session = || -> Result<_, Stop> {
        client.greet()?;
        let (mut listed, mut called) = (client.list()?, Vec::new());
        listed.iter_mut().for_each(|it| mask.json(&mut it.0));
        for (tool, arguments) in calls {
            let mut outcome = client.call(tool, arguments.clone())?;
            match &mut outcome {
                Ok(result) => mask.json(result),
                Err(why) => mask.whole(why),
            }
            let (result, text) = (outcome.clone().unwrap_or_default(), as_text(outcome));
            called.push(Called {
                tool: tool.clone(),
                is_error: text.is_err(),
                output: text.unwrap_or_else(|why| why),
                result,
            });
        }
        Ok((listed, called))
    };
    let (listed, calls) =
        session().map_err(|stop| LoadError::Incompatible(client.give_up(&stop, mask.0)))?;
    mask.identity(&mut client.identity);
    Ok(Server {
        server: client.identity.clone(),
        tools: listed.iter().map(|it| it.spec().into()).collect(),
        notes: client
            .oddities
            .iter()
            .map(|it| format!("It {it}."))
            .collect(),
        calls,
    })
}

impl Server {
    pub fn outline(&self, name: &str) -> Outline {
        let about = &self.server;
        let mut facts = filled([
            ("server", format!("{} {}", about.name, about.version)),
            ("protocol", about.protocol.clone()),
            ("instructions", about.instructions.clone()),
        ]);
        // Whoever makes a call has seen the tools.
        let tools = self.tools.iter().filter(|_| self.calls.is_empty());
        facts.extend(tools.flat_map(Tool::facts));
        for call in &self.calls {
            let label = if call.is_error { "  error" } else { "  result" };
            facts.extend([
                ("call".into(), call.tool.clone()),
                (label.into(), call.output.clone()),
            ]);
        }
        let mut outline = Outline::titled(name);
        outline.push(Block::Facts(facts));
        self.notes.iter().for_each(|it| outline.note(it));
        outline
    }
}
