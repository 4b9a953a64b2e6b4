//! The parts of a request that the APIs spell alike.

use host_core::domain::{Message, Reply, ToolSpec};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{invalid, unserved};
use crate::request::{BadRequest, without_nulls};

/// The name that the guest asked for, which a reply repeats. It never learns the real one.
#[derive(Default, Deserialize)]
pub struct ModelName(Option<String>);

impl ModelName {
    pub fn shown(&self) -> &str {
        let name = self.0.as_deref().unwrap_or("model");
        &name[..name.floor_char_boundary(200)]
    }
}

/// The text of a `content`: nothing, a string, or a list of parts.
pub fn text_of(content: &Value) -> Result<String, BadRequest> {
    match content {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.clone()),
        Value::Array(parts) => {
            let texts: Result<Vec<_>, _> = parts.iter().map(text_of_part).collect();
            Ok(texts?.join("\n"))
        }
        _ => Err(invalid("a content is neither text nor a list of parts")),
    }
}

pub fn text_of_part(part: &Value) -> Result<&str, BadRequest> {
    let text = part["text"].as_str().or(part["refusal"].as_str());
    text.ok_or_else(|| match part["type"].as_str() {
        None | Some("text" | "input_text" | "output_text") => invalid("a part has no `text`"),
        Some(kind) => unserved(format!("{kind} input")),
    })
}

pub fn string(object: &Value, field: &str) -> Result<String, BadRequest> {
    let text = object[field].as_str().map(Into::into);
    text.ok_or_else(|| invalid(format!("`{field}` is missing, or is not text")))
}

/// A message that is text alone.
pub fn said(role: &str, text: String) -> Result<Message, BadRequest> {
    match role {
        "system" | "developer" => Ok(Message::System(text)),
        "user" => Ok(Message::User(text)),
        "assistant" => Ok(Message::Assistant(Reply {
            text,
            tool_calls: Vec::new(),
        })),
        "function" => Err(unserved("function messages")),
        other => Err(invalid(format!("`{other}` is not a role"))),
    }
}

/// A tool of the guest's own, with its JSON Schema in the field `schema`.
pub fn tool(definition: &Value, schema: &str) -> Result<ToolSpec, BadRequest> {
    let description = definition["description"].as_str().unwrap_or_default();
    Ok(ToolSpec {
        name: string(definition, "name")?,
        description: description.into(),
        parameters_json: match &definition[schema] {
            Value::Null => json!({"type": "object", "properties": {}}).to_string(),
            schema => schema.to_string(),
        },
    })
}

/// Refuses the tools that a vendor runs itself, such as web search.
pub fn require_kind(tool: &Value, served: &str) -> Result<(), BadRequest> {
    match tool["type"].as_str() {
        Some(kind) if kind != served => Err(unserved(format!("{kind} tools"))),
        _ => Ok(()),
    }
}

/// Options as the broker takes them, which is as chat completions spell them.
pub fn options(fields: Value) -> Option<String> {
    Some(without_nulls(fields).to_string())
}

pub fn forced_tool(name: &Value) -> Value {
    json!({"type": "function", "function": {"name": name}})
}
