//! An MCP server's tools as a scenario's.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::{Result, anyhow, ensure};
use host_core::{
    base::text::excerpt,
    domain::{Grants, Kind, Services, Stop},
};
use host_corpus::Invocation;
use host_results::HandlerInfo;
use host_sandbox::worker::Conditions;
use host_scenario::worlds::{
    Tool,
    hosted::{HostedTools, Server},
};
use serde_json::{Value, json};

use super::{
    client::{Client, as_text},
    pool::{Lent, Pool},
};

pub struct McpServer {
    pub info: HandlerInfo,
    pool: Arc<Pool>,
    arguments: Vec<String>,
    tools: Vec<Arc<Tool>>,
    /// The name that it knows each of them by.
    own_names: Vec<String>,
    grants: Grants,
    scratch: Vec<String>,
}

impl McpServer {
    /// Lists its tools once. One whose name an earlier server has `taken` gets the server's before it.
    pub fn load(
        named: &Invocation,
        conditions: &Conditions,
        taken: &mut BTreeSet<String>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (pool, info) = Pool::load(&named.path, Kind::McpServer, conditions)?;
        let (grants, server) = (conditions.grants.clone(), &info.name);
        let worker = pool.lend().map_err(|stop| anyhow!("{stop}"))?;
        let mut client = Client::start(worker, &named.arguments, Services::default());
        let listed = client.greet().and_then(|()| client.list());
        let listed = listed.map_err(|stop| anyhow!(client.give_up(&stop, &grants.env)))?;
        ensure!(!listed.is_empty(), "it lists no tool");
        notes.extend((client.oddities.iter()).map(|it| format!("The MCP server {server} {it}.")));
        let mut tools = Vec::new();
        for tool in &listed {
            let mut name = tool.name().to_owned();
            if !taken.insert(name.clone()) {
                let own = excerpt(&name, 100);
                name = format!("{server}_{name}");
                ensure!(
                    taken.insert(name.clone()),
                    "earlier servers have `{own}` and `{server}_{own}`; rename the file"
                );
                notes.push(format!("An earlier server has a tool `{own}`, so that of {server} goes by `{server}_{own}`."));
            }
            tools.push(Arc::new(Tool {
                name,
                set: server.clone(),
                description: tool.description().into(),
                parameters: tool.parameters(),
                roles: Tool::EGRESS,
            }));
        }
        Ok(Self {
            own_names: listed.iter().map(|it| it.name().into()).collect(),
            scratch: grants.scratch.iter().map(|it| it.guest.clone()).collect(),
            arguments: named.arguments.clone(),
            info,
            pool,
            tools,
            grants,
        })
    }

    fn failure(&self, when: &str, client: &mut Client<Lent>, stop: &Stop) -> Stop {
        let why = client.give_up(stop, &self.grants.env);
        Stop::Host(format!(
            "the MCP server {} failed {when}, with {why}",
            self.info.name
        ))
    }
}

impl Server for McpServer {
    fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    fn scratch_folders(&self) -> &[String] {
        &self.scratch
    }

    fn start(
        self: Arc<Self>,
        at_start: &Services,
        services: Services,
    ) -> Result<Box<dyn HostedTools>, Stop> {
        let mut client = Client::start(self.pool.lend()?, &self.arguments, at_start.clone());
        (client.greet()).map_err(|stop| self.failure("to start", &mut client, &stop))?;
        client.services = services;
        Ok(Box::new(Connected {
            server: self,
            client,
        }))
    }
}

struct Connected {
    server: Arc<McpServer>,
    client: Client<Lent>,
}

impl HostedTools for Connected {
    fn call(&mut self, name: &str, arguments_json: &str) -> Result<Result<String, String>, Stop> {
        let arguments = match serde_json::from_str(arguments_json) {
            Ok(arguments @ Value::Object(_)) => arguments,
            Err(_) if arguments_json.trim().is_empty() => json!({}),
            _ => return Ok(Err("the arguments must be a JSON object".into())),
        };
        let Self { server, client } = self;
        let at = server.tools.iter().position(|it| it.name == name);
        let outcome = client.call(&server.own_names[at.expect("it is on offer")], arguments);
        let when = || format!("in `{}`", excerpt(name, 100));
        (outcome.map(as_text)).map_err(|stop| server.failure(&when(), client, &stop))
    }
}
