//! An MCP client for a server in a worker. All that the server says is hostile, and bounded.

use std::{collections::BTreeSet, mem::take, ops::DerefMut};

use host_core::{
    base::{
        json_size,
        text::{excerpt, inert, mask_granted},
    },
    domain::{FaultKind, Services, Stop, ToolSpec, Witness},
    mcp::{self, SERVER_KEY, STATELESS, VERSION_KEY, WITH_HANDSHAKE},
};
use host_sandbox::worker::{ServerProcess, Worker};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_TOOLS: usize = 1_000;
const MAX_LIST_BYTES: usize = 4 << 20;
/// Of the server's own requests, or of its bids to be asked again, in answering one of ours.
const MAX_QUESTIONS: usize = 32;
/// How often an idle server is told to go on, so that its timers fire.
const IDLE_ROUNDS: usize = 64;

/// What a server says of itself.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub name: String,
    pub version: String,
    /// The revision of MCP that was spoken.
    pub protocol: String,
    /// What it asks a client to tell the model.
    pub instructions: String,
}

/// One entry of `tools/list`, whole. It has a name.
#[derive(Clone, PartialEq)]
pub struct Definition(pub Value);

impl Definition {
    pub fn name(&self) -> &str {
        text(&self.0["name"])
    }

    pub fn description(&self) -> &str {
        text(&self.0["description"])
    }

    pub fn parameters(&self) -> Value {
        let schema = self.0.get("inputSchema").filter(|it| it.is_object());
        schema.cloned().unwrap_or_else(|| json!({"type": "object"}))
    }

    pub fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name().into(),
            description: self.description().into(),
            parameters_json: self.parameters().to_string(),
        }
    }
}

pub struct Client<W: DerefMut<Target = Worker>> {
    process: ServerProcess<W>,
    pub services: Services,
    pub identity: Identity,
    /// What it did that the host let pass, each as a phrase that follows its name.
    pub oddities: BTreeSet<&'static str>,
    /// It has announced a change since its tools were listed.
    pub has_new_tools: bool,
    requests: u64,
}

impl<W: DerefMut<Target = Worker>> Client<W> {
    pub fn start(worker: W, arguments: &[String], services: Services) -> Self {
        Self {
            process: ServerProcess::start(worker, arguments, &services),
            services,
            identity: Identity::default(),
            oddities: BTreeSet::new(),
            has_new_tools: false,
            requests: 0,
        }
    }

    /// The handshake comes first, since some older servers end on a method that they do not know.
    pub fn greet(&mut self) -> Result<(), Stop> {
        let hello = json!({
            "protocolVersion": WITH_HANDSHAKE[0],
            "capabilities": {},
            "clientInfo": mcp::implementation(),
        });
        let (about, info) = match self.request("initialize", hello)? {
            Ok(about) => {
                self.identity.protocol = excerpt(text(&about["protocolVersion"]), 20);
                if !WITH_HANDSHAKE.contains(&&*self.identity.protocol) {
                    return Err(unknown_revision(&about["protocolVersion"]));
                }
                let done = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
                self.process.feed(vec![done.to_string()], &self.services);
                let info = about["serverInfo"].clone();
                (about, info)
            }
            Err(refusal) => {
                self.identity.protocol = STATELESS.into();
                let about = self.request("server/discover", json!({}))?.map_err(|why| {
                    invalid(format!(
                        "it refused `initialize` ({}) and `server/discover` ({})",
                        excerpt(&refusal, 200),
                        excerpt(&why, 200)
                    ))
                })?;
                let versions = &about["supportedVersions"];
                if !items(versions).any(|it| it == STATELESS) {
                    return Err(unknown_revision(versions));
                }
                let info = about["_meta"][SERVER_KEY].clone();
                (about, info)
            }
        };
        self.identity.name = excerpt(text(&info["name"]), 100);
        self.identity.version = excerpt(text(&info["version"]), 40);
        self.identity.instructions = text(&about["instructions"]).into();
        Ok(())
    }

    /// Every page.
    pub fn list(&mut self) -> Result<Vec<Definition>, Stop> {
        let (mut tools, mut bytes, mut params) = (Vec::<Definition>::new(), 0, json!({}));
        let mut names = BTreeSet::new();
        for _ in 0..=MAX_TOOLS {
            let mut page = (self.request("tools/list", params)?).map_err(|why| {
                invalid(format!("it refused `tools/list`: {}", excerpt(&why, 300)))
            })?;
            bytes += page.to_string().len();
            let Some(Value::Array(listed)) = page.get_mut("tools").map(take) else {
                return Err(invalid(
                    "its answer to `tools/list` has no list `tools`".into(),
                ));
            };
            if bytes > MAX_LIST_BYTES || tools.len() + listed.len() > MAX_TOOLS {
                let why = format!("it lists over {MAX_TOOLS} tools, or over 4 MiB of them");
                return Err(Stop::fault(FaultKind::Output, why));
            }
            for tool in listed.into_iter().map(Definition) {
                let name = tool.name();
                if name.trim().is_empty() || name.len() > 256 || !names.insert(name.to_owned()) {
                    let name = excerpt(name, 60);
                    return Err(invalid(format!(
                        "it lists a tool whose name is blank, repeated or over 256 bytes: `{name}`"
                    )));
                }
                tools.push(tool);
            }
            if text(&page["nextCursor"]).is_empty() {
                self.has_new_tools = false;
                return Ok(tools);
            }
            params = json!({"cursor": page["nextCursor"]});
        }
        Err(invalid(format!(
            "its list of tools has over {MAX_TOOLS} pages"
        )))
    }

    /// The result as the server gave it, or its error's message.
    pub fn call(&mut self, name: &str, arguments: Value) -> Result<Result<Value, String>, Stop> {
        let mut params = json!({"name": name, "arguments": arguments});
        for _ in 0..MAX_QUESTIONS {
            let result = match self.request("tools/call", params.clone())? {
                Ok(result) if result["resultType"] == "input_required" => result,
                other => return Ok(other),
            };
            if (result["inputRequests"].as_object()).is_some_and(|it| !it.is_empty()) {
                break;
            }
            params["requestState"] = result["requestState"].clone();
        }
        self.oddities.insert(ASKED);
        Ok(Err(format!("the server {ASKED}")))
    }

    /// Lets it do what it has put off. It may be of no more use afterwards.
    pub fn idle(&mut self) {
        (0..IDLE_ROUNDS).for_each(|_| self.process.feed(Vec::new(), &self.services));
    }

    pub fn close(&mut self) -> Result<Witness, Stop> {
        self.process.close()
    }

    /// Ends it after `stop`, and says what happened.
    pub fn give_up(&mut self, stop: &Stop, granted: &[(String, String)]) -> String {
        let printed = self.close().unwrap_or_default().stderr;
        explain(&stop.to_string(), &printed, granted)
    }

    /// The inner error is the server's.
    fn request(&mut self, method: &str, mut params: Value) -> Result<Result<Value, String>, Stop> {
        if self.identity.protocol == STATELESS {
            params["_meta"] = json!({
                VERSION_KEY: STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": mcp::implementation(),
            });
        }
        self.requests += 1;
        let id = self.requests;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let (mut outgoing, mut questions) = (vec![request.to_string()], 0);
        loop {
            self.process.feed(take(&mut outgoing), &self.services);
            let mut answer = None;
            for mut message in self.messages()? {
                match (message["method"].as_str(), message.get("id")) {
                    (Some(asked), Some(id)) => outgoing.push(self.decline(asked, id).to_string()),
                    (Some(told), None) => {
                        self.has_new_tools |= told == "notifications/tools/list_changed"
                    }
                    (None, _) if message["id"] != id => {}
                    (None, _) if message["error"].is_null() => {
                        answer = Some(Ok(message["result"].take()))
                    }
                    (None, _) => answer = Some(Err(text(&message["error"]["message"]).into())),
                }
            }
            questions += outgoing.len();
            let why = match (answer, &self.process.ending) {
                (Some(answer), _) => return Ok(answer),
                (_, Some(Err(Stop::Host(why)))) => return Err(Stop::Host(why.clone())),
                (_, Some(Err(Stop::Fault(fault) | Stop::CannotStart(fault)))) => {
                    let why = format!("it gave no answer to `{method}`: {}", fault.message);
                    return Err(Stop::fault(fault.kind, why));
                }
                (_, Some(Ok(()))) => "it ended".into(),
                _ if questions > MAX_QUESTIONS => {
                    format!("it made over {MAX_QUESTIONS} requests of its own")
                }
                _ => continue,
            };
            return Err(invalid(format!("it gave no answer to `{method}`: {why}")));
        }
    }

    /// Those on the whole lines that it has written. The official clients skip other text too.
    fn messages(&mut self) -> Result<Vec<Value>, Stop> {
        let output = &mut self.process.output;
        let rest = output.split_off(output.rfind('\n').map_or(0, |at| at + 1));
        let lines = std::mem::replace(output, rest);
        if json_size::values(&lines) > json_size::MAX_IN_REPLY {
            return Err(Stop::fault(
                FaultKind::Output,
                "it wrote too many values of JSON at once",
            ));
        }
        let mut messages = Vec::new();
        for line in lines.lines().filter(|it| !it.trim().is_empty()) {
            match serde_json::from_str::<Value>(line) {
                Ok(message) if message["jsonrpc"] == "2.0" => messages.push(message),
                _ => drop(
                    self.oddities
                        .insert("prints other text than MCP's messages on its standard output"),
                ),
            }
        }
        Ok(messages)
    }

    fn decline(&mut self, method: &str, id: &Value) -> Value {
        if method == "ping" {
            return mcp::response(id, Ok(json!({})));
        }
        self.oddities.insert(ASKED);
        let why = "this client offers no sampling, input or roots";
        mcp::response(id, Err(mcp::error(mcp::METHOD_NOT_FOUND, why)))
    }
}

const ASKED: &str = "asked for sampling, input or roots, which the host does not give";

/// A call's outcome as a model would read it.
pub fn as_text(outcome: Result<Value, String>) -> Result<String, String> {
    let result = outcome?;
    let block = |it: &Value| {
        let words = it.get("text").or(it["resource"].get("text"));
        let about = ["uri", "mimeType"].map(|key| it.get(key).or(it["resource"].get(key)));
        let about = String::from_iter(
            about
                .into_iter()
                .flatten()
                .map(|it| format!(" {}", text(it))),
        );
        words.map_or_else(
            || format!("[{}{about}]", text(&it["type"])),
            |it| text(it).into(),
        )
    };
    let mut blocks = Vec::from_iter(items(&result["content"]).map(block));
    if blocks.is_empty() {
        blocks.extend(result.get("structuredContent").map(Value::to_string));
    }
    match result["isError"] == true {
        true => Err(blocks.join("\n")),
        false => Ok(blocks.join("\n")),
    }
}

/// Why a server failed, with the end of what it `printed`, which often has the cause. It holds no
/// value of a `granted` variable.
pub fn explain(why: &str, printed: &str, granted: &[(String, String)]) -> String {
    let [why, printed] = [why, printed.trim()].map(|text| {
        let mut text = text.to_owned();
        (granted.iter()).for_each(|(name, value)| mask_granted(&mut text, name, value));
        text
    });
    let why = excerpt(&why, 800);
    match &printed[printed.ceil_char_boundary(printed.len().saturating_sub(600))..] {
        "" => why,
        end => format!("{why}. It printed: {}", inert(end)),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn invalid(why: String) -> Stop {
    Stop::fault(FaultKind::Invalid, why)
}

fn unknown_revision(offered: &Value) -> Stop {
    let offered = excerpt(&offered.to_string(), 100);
    invalid(format!(
        "it speaks MCP {offered}, and the host {} to {STATELESS}",
        WITH_HANDSHAKE[3]
    ))
}
