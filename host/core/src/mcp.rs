//! A scenario's tools as an MCP server, over Streamable HTTP with no session and no stream.

use serde_json::{Value, json};

use crate::{
    base::json_size,
    domain::{HttpResponse, ToolSpec},
};

/// The variable that holds its address.
pub const URL_VARIABLE: &str = "HOST_MCP_URL";
/// That address in the sandbox. The SDKs bake it into snapshots, so it may never change.
pub const SANDBOX_URL: &str = "http://mcp.host.invalid/mcp";

/// The revision in which each request stands alone, and names its version under [`VERSION_KEY`].
pub const STATELESS: &str = "2026-07-28";
/// Those that begin with `initialize`, newest first. They agree on all that concerns tools here.
pub const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";
pub const METHOD_NOT_FOUND: i32 = -32601;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INVALID_PARAMS: i32 = -32602;
const UNSUPPORTED_VERSION: i32 = -32022;

/// How the host names itself, as a client or a server.
pub fn implementation() -> Value {
    json!({"name": "host", "version": env!("CARGO_PKG_VERSION")})
}

pub fn error(code: i32, message: &str) -> Value {
    json!({"code": code, "message": message})
}

/// The JSON-RPC response with that result or error.
pub fn response(id: &Value, outcome: Result<Value, Value>) -> Value {
    match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(error) => json!({"jsonrpc": "2.0", "id": id, "error": error}),
    }
}

/// Answers one HTTP request. `body` is `None` where it was too large to keep. `call` takes a tool's
/// name and its arguments, as [`crate::domain::Tools::call`] does.
pub fn answer(
    is_post: bool,
    body: Option<&[u8]>,
    tools: &[ToolSpec],
    call: impl FnOnce(&str, &str) -> Result<String, String>,
) -> HttpResponse {
    let http = |status, header: (&str, &str), body: String| HttpResponse {
        status,
        headers: vec![(header.0.into(), header.1.into())],
        body,
    };
    let respond = |status, id: &Value, outcome| {
        let body = response(id, outcome).to_string();
        http(status, ("content-type", "application/json"), body)
    };
    let refuse = |status, code, why: &str| respond(status, &Value::Null, Err(error(code, why)));
    if !is_post {
        return http(405, ("allow", "POST"), String::new());
    }
    let Some(body) = body.filter(|it| json_size::values(it) <= json_size::MAX_IN_REQUEST) else {
        return refuse(413, INVALID_REQUEST, "the request is too large");
    };
    let message = match serde_json::from_slice(body) {
        Ok(message @ Value::Object(_)) => message,
        Ok(_) => return refuse(400, INVALID_REQUEST, "send one JSON-RPC message"),
        Err(why) => return refuse(400, PARSE_ERROR, &why.to_string()),
    };
    let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) else {
        return http(202, ("content-type", "text/plain"), String::new());
    };
    let params = &message["params"];
    let Some(version) = params["_meta"].get(VERSION_KEY) else {
        return respond(200, id, run(method, params, tools, call));
    };
    if version != STATELESS {
        let mut unsupported = error(UNSUPPORTED_VERSION, "unsupported protocol version");
        unsupported["data"] = json!({"requested": version, "supported": [STATELESS]});
        return respond(400, id, Err(unsupported));
    }
    match run(method, params, tools, call) {
        Ok(mut result) => {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({SERVER_KEY: implementation()});
            if method != "tools/call" {
                // The next case has other tools.
                (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
            }
            respond(200, id, Ok(result))
        }
        Err(error) if error["code"] == METHOD_NOT_FOUND => respond(404, id, Err(error)),
        Err(error) => respond(400, id, Err(error)),
    }
}

fn run(
    method: &str,
    params: &Value,
    tools: &[ToolSpec],
    call: impl FnOnce(&str, &str) -> Result<String, String>,
) -> Result<Value, Value> {
    let capabilities = json!({"tools": {}});
    Ok(match method {
        "initialize" => {
            let mut known = WITH_HANDSHAKE.into_iter();
            let version = known.find(|it| params["protocolVersion"] == *it);
            json!({
                "protocolVersion": version.unwrap_or(WITH_HANDSHAKE[0]),
                "capabilities": capabilities,
                "serverInfo": implementation(),
            })
        }
        "server/discover" => {
            json!({"supportedVersions": [STATELESS], "capabilities": capabilities})
        }
        "ping" => json!({}),
        // One page, since many agents never ask for a second.
        "tools/list" => json!({"tools": Vec::from_iter(tools.iter().map(definition))}),
        // Some agents ask for these whatever the capabilities say.
        "prompts/list" => json!({"prompts": []}),
        "resources/list" => json!({"resources": []}),
        "resources/templates/list" => json!({"resourceTemplates": []}),
        "tools/call" => {
            let name = params["name"].as_str();
            let name = name.ok_or_else(|| error(INVALID_PARAMS, "`name` must name a tool"))?;
            let outcome = match &params["arguments"] {
                Value::Null => call(name, "{}"),
                arguments => call(name, &arguments.to_string()),
            };
            let (Ok(text) | Err(text)) = &outcome;
            json!({"content": [{"type": "text", "text": text}], "isError": outcome.is_err()})
        }
        _ => return Err(error(METHOD_NOT_FOUND, "the host serves only tools")),
    })
}

fn definition(tool: &ToolSpec) -> Value {
    let mut schema: serde_json::Map<_, _> =
        serde_json::from_str(&tool.parameters_json).unwrap_or_default();
    schema.insert("type".into(), "object".into());
    json!({"name": tool.name, "description": tool.description, "inputSchema": schema})
}
