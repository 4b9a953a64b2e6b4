//! The parts of a request that the APIs spell alike.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use host_core::domain::{Message, Reply, ToolCall, ToolSpec};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{invalid, unserved};
use crate::{
    extras::Extras,
    request::{BadRequest, Object, without_nulls},
};

/// The name that the guest asked for, which a reply repeats. It never learns the real one.
#[derive(Default, Deserialize)]
pub struct ModelName(pub Option<String>);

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

pub fn text_of_part(part: &Value) -> Result<String, BadRequest> {
    if let Some(text) = part["text"].as_str().or(part["refusal"].as_str()) {
        return Ok(text.into());
    }
    match part["type"].as_str() {
        None | Some("text" | "input_text" | "output_text") => Err(invalid("a part has no `text`")),
        Some("file") => openai_file(&part["file"]),
        Some("input_file") => openai_file(part),
        Some("document") => anthropic_document(part),
        Some(kind) => Err(unserved(format!("{kind} input"))),
    }
}

fn openai_file(file: &Value) -> Result<String, BadRequest> {
    let data = file["file_data"].as_str();
    let data = data.and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    let (media_type, data) = data.ok_or_else(|| unserved("stored files"))?;
    Ok(document(&[&file["filename"]], decoded(media_type, data)?))
}

fn anthropic_document(part: &Value) -> Result<String, BadRequest> {
    let source = &part["source"];
    let text = match source["type"].as_str() {
        Some("text") => string(source, "data")?,
        Some("content") => text_of(&source["content"])?,
        Some("base64") => decoded(&string(source, "media_type")?, &string(source, "data")?)?,
        _ => return Err(unserved("stored files")),
    };
    Ok(document(&[&part["title"], &part["context"]], text))
}

/// A document as the model reads it: each of its headings on a line, and then its text.
pub fn document(headings: &[&Value], text: String) -> String {
    let headings = headings.iter().filter_map(|it| it.as_str());
    Vec::from_iter(headings.chain([&*text])).join("\n")
}

/// The text of a document in Base64 of either alphabet.
pub fn decoded(media_type: &str, data: &str) -> Result<String, BadRequest> {
    if !media_type.starts_with("text/") && !media_type.starts_with("application/json") {
        return Err(unserved(format!("{media_type} input")));
    }
    let data = data
        .trim_end_matches('=')
        .replace('-', "+")
        .replace('_', "/");
    let bytes = STANDARD_NO_PAD.decode(data);
    let bytes = bytes.map_err(|_| invalid("a document is not in Base64"))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The parts of one turn, in a format that puts calls and results among its texts.
#[derive(Default)]
pub struct Parts {
    pub texts: Vec<String>,
    pub calls: Vec<ToolCall>,
    pub results: Vec<Message>,
}

impl Parts {
    /// Each result of a tool is a message of its own, ahead of the turn's text.
    pub fn add_to(self, messages: &mut Vec<Message>, role: &str) -> Result<(), BadRequest> {
        let is_only_results = self.texts.is_empty() && !self.results.is_empty();
        messages.extend(self.results);
        let mut message = said(role, self.texts.join("\n"))?;
        match &mut message {
            Message::Assistant(reply) => reply.tool_calls = self.calls,
            _ if is_only_results => return Ok(()),
            _ => {}
        }
        messages.push(message);
        Ok(())
    }
}

/// For a format that cannot carry arguments that are no object. The tool then gets none.
pub fn arguments(call: &ToolCall) -> Object {
    serde_json::from_str(&call.arguments_json).unwrap_or_default()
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

/// The names of the tools that are marked `strict`.
pub fn strict<'a>(definitions: impl Iterator<Item = &'a Value>) -> Option<Vec<String>> {
    names(definitions.filter(|it| it["strict"] == true))
}

pub fn names<'a>(definitions: impl Iterator<Item = &'a Value>) -> Option<Vec<String>> {
    Some(
        definitions
            .filter_map(|it| string(it, "name").ok())
            .collect(),
    )
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn schema_format(schema: &Value) -> Value {
    json!({"type": "json_schema", "json_schema": {"name": "output", "schema": schema}})
}

/// Options as the broker takes them, which is as chat completions spell them.
pub fn options(mut fields: Value, extras: Extras) -> Option<String> {
    fields["extras"] = extras.fields().into();
    Some(without_nulls(fields).to_string())
}
