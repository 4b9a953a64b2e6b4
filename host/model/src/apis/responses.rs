//! OpenAI's Responses. Clients may refer to earlier responses and their items, so a case keeps them.

use std::collections::{BTreeSet, HashMap};

use host_core::domain::{
    ApiResponse, MAX_API_REQUEST_BYTES, Message, ModelRequest, Reply, StopReason, ToolCall,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Api, CREATED,
    content::{
        ModelName, items, names, options, require_kind, said, strict, string, text_of, tool,
    },
    invalid, named_event, stream, too_large,
    unread::Table,
    unserved, whole, with,
};
use crate::{
    extras::Extras,
    providers::{openai::forced_tool, responses::LOGPROBS},
    request::{BadRequest, Object, json_len},
};

/// What one case has been answered. It grows only with calls that the budget admits.
#[derive(Default)]
pub struct History {
    answers: u64,
    /// Each response's whole conversation, without its instructions.
    conversations: HashMap<String, Vec<Message>>,
    items: HashMap<String, Value>,
    /// The fields of its requests that nothing read.
    pub dropped: BTreeSet<String>,
}

impl History {
    pub(super) fn next_number(&mut self) -> u64 {
        self.answers += 1;
        self.answers
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Body {
    model: ModelName,
    instructions: Option<String>,
    input: Value,
    previous_response_id: Option<String>,
    conversation: Value,
    prompt: Value,
    tools: Option<Vec<Value>>,
    max_output_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    tool_choice: Value,
    text: Value,
    stream: Option<bool>,
    store: Option<bool>,
    parallel_tool_calls: Option<bool>,
    reasoning: Value,
    include: Option<Vec<String>>,
    top_logprobs: Option<u32>,
}

impl Body {
    fn conversation(&self, history: &History) -> Result<Vec<Message>, BadRequest> {
        let unknown = |id: &str| invalid(format!("this case has not been given the id `{id}`"));
        let mut messages = match &self.previous_response_id {
            Some(id) => (history.conversations.get(id).cloned()).ok_or_else(|| unknown(id))?,
            None => Vec::new(),
        };
        let items = match &self.input {
            Value::Array(items) => items,
            Value::Null => return Ok(messages),
            text => {
                messages.push(Message::User(text_of(text)?));
                return Ok(messages);
            }
        };
        // A short reference may stand for a long item, many times over.
        let mut referred_bytes = 0;
        for mut item in items {
            if kind_of(item) == "item_reference" {
                let id = string(item, "id")?;
                item = history.items.get(&id).ok_or_else(|| unknown(&id))?;
                referred_bytes += json_len(item);
                if referred_bytes > MAX_API_REQUEST_BYTES {
                    return Err(too_large());
                }
            }
            read_item(item, &mut messages)?;
        }
        Ok(messages)
    }

    fn response_format(&self) -> Value {
        let mut format = self.text["format"].clone();
        if format["type"] != "json_schema" {
            return format;
        }
        format.as_object_mut().map(|it| it.shift_remove("type"));
        json!({"type": "json_schema", "json_schema": format})
    }
}

fn kind_of(item: &Value) -> &str {
    let implied = match item.get("role") {
        Some(_) => "message",
        None => "item_reference",
    };
    item["type"].as_str().unwrap_or(implied)
}

fn read_item(item: &Value, messages: &mut Vec<Message>) -> Result<(), BadRequest> {
    let message = match kind_of(item) {
        "message" => said(&string(item, "role")?, text_of(&item["content"])?)?,
        "function_call" => Message::Assistant(Reply {
            text: String::new(),
            tool_calls: vec![ToolCall {
                id: string(item, "call_id")?,
                name: string(item, "name")?,
                arguments_json: string(item, "arguments")?,
            }],
        }),
        "function_call_output" => Message::Tool {
            call_id: string(item, "call_id")?,
            content: text_of(&item["output"])?,
            is_error: false,
        },
        "reasoning" => return Ok(()),
        other => return Err(unserved(format!("{other} items"))),
    };
    // A reply's text and calls are separate items here, and one message to a provider.
    match (messages.last_mut(), message) {
        (Some(Message::Assistant(reply)), Message::Assistant(more))
            if reply.text.is_empty() || more.text.is_empty() =>
        {
            reply.text += &more.text;
            reply.tool_calls.extend(more.tool_calls);
        }
        (_, message) => messages.push(message),
    }
    Ok(())
}

impl Api for Body {
    const READ: Table = &[
        (
            "",
            "model instructions input previous_response_id conversation prompt tools store stream
             max_output_tokens temperature top_p tool_choice text parallel_tool_calls reasoning
             include top_logprobs",
        ),
        (
            "input",
            "type id status role content call_id name arguments output",
        ),
        (
            "input.content",
            "type text refusal logprobs file_data filename",
        ),
        ("tools", "type name description parameters strict"),
        ("text", "format verbosity"),
        ("reasoning", "effort"),
    ];

    fn unheeded(&self) -> Vec<&'static str> {
        // The host keeps the reasoning, and sends it back itself.
        let is_heeded = |it: &String| it == LOGPROBS || it == "reasoning.encrypted_content";
        let include = (!self.include.iter().flatten().all(is_heeded)).then_some("include");
        let store = (self.store == Some(true)).then_some("store");
        include.into_iter().chain(store).collect()
    }

    fn request(&self, history: &History) -> Result<ModelRequest, BadRequest> {
        if !self.conversation.is_null() {
            return Err(unserved("conversations"));
        }
        if !self.prompt.is_null() {
            return Err(unserved("stored prompts"));
        }
        let mut messages = Vec::from_iter(self.instructions.clone().map(Message::System));
        messages.extend(self.conversation(history)?);
        let tools = self.tools.iter().flatten().map(|offered| {
            require_kind(offered, "function")?;
            tool(offered, "parameters")
        });
        let allowed = (self.tool_choice["type"] == "allowed_tools").then_some(&self.tool_choice);
        let tool_choice = match (allowed, self.tool_choice.get("name")) {
            (Some(allowed), _) => allowed["mode"].clone(),
            (None, Some(name)) => forced_tool(name),
            (None, None) => self.tool_choice.clone(),
        };
        let usual = json!({
            "temperature": self.temperature, "top_p": self.top_p,
            "tool_choice": tool_choice, "response_format": self.response_format(),
        });
        let wants_logprobs = self.include.iter().flatten().any(|it| it == LOGPROBS);
        let extras = Extras {
            parallel_tool_calls: self.parallel_tool_calls,
            allowed_tools: allowed.and_then(|it| names(items(&it["tools"]))),
            strict: strict(self.tools.iter().flatten()),
            logprobs: Some(wants_logprobs || self.top_logprobs > Some(0)),
            top_logprobs: self.top_logprobs,
            reasoning_effort: string(&self.reasoning, "effort").ok(),
            verbosity: string(&self.text, "verbosity").ok(),
            ..Extras::default()
        };
        Ok(ModelRequest {
            messages,
            tools: tools.collect::<Result<_, _>>()?,
            max_tokens: self.max_output_tokens,
            options_json: options(usual, extras),
        })
    }

    fn response(&self, answer: Answer, history: &mut History) -> ApiResponse {
        let (id, output) = (format!("resp_{}", answer.number), output_items(&answer));
        let mut conversation = self.conversation(history).unwrap_or_default();
        conversation.push(Message::Assistant(answer.reply));
        history.conversations.insert(id.clone(), conversation);
        let by_id = |item: &Value| Some((item["id"].as_str()?.into(), item.clone()));
        history.items.extend(output.iter().filter_map(by_id));

        let (status, details) = match answer.stop {
            StopReason::Length => ("incomplete", json!({"reason": "max_output_tokens"})),
            StopReason::Filtered if !answer.details.is_refusal => {
                ("incomplete", json!({"reason": "content_filter"}))
            }
            _ => ("completed", Value::Null),
        };
        let tokens = answer.tokens;
        let usage = json!({
            "input_tokens": tokens.input, "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": tokens.output, "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens.input.saturating_add(tokens.output),
        });
        let format = self.text["format"]["type"].as_str().unwrap_or("text");
        let response = json!({
            "id": id, "object": "response", "created_at": CREATED, "model": self.model.shown(),
            "status": status, "error": null, "incomplete_details": details,
            "output": output, "usage": usage, "metadata": Object::new(),
            "parallel_tool_calls": self.parallel_tool_calls != Some(false),
            "tool_choice": "auto", "tools": [],
            "previous_response_id": self.previous_response_id,
            "text": {"format": {"type": format}},
        });
        if self.stream != Some(true) {
            return whole(&response);
        }
        let unfinished = json!({
            "status": "in_progress", "incomplete_details": null, "output": [], "usage": null,
        });
        let opening = with(&response, unfinished);
        let mut events = vec![
            json!({"type": "response.created", "response": opening}),
            json!({"type": "response.in_progress", "response": opening}),
        ];
        events.extend(output.iter().enumerate().flat_map(item_events));
        events.push(json!({"type": format!("response.{status}"), "response": response}));
        let numbered = |(number, event)| with(&event, json!({"sequence_number": number}));
        stream(
            (events.into_iter().enumerate())
                .map(numbered)
                .map(named_event),
        )
    }
}

fn output_items(
    Answer {
        number,
        reply,
        details,
        ..
    }: &Answer,
) -> Vec<Value> {
    let message = (!reply.text.is_empty() || reply.tool_calls.is_empty()).then(|| {
        let logprobs = details.logprobs.as_deref().unwrap_or_default();
        let part = match details.is_refusal {
            true => json!({"type": "refusal", "refusal": reply.text}),
            false => json!({
                "type": "output_text", "text": reply.text, "annotations": [], "logprobs": logprobs,
            }),
        };
        json!({
            "id": format!("msg_{number}"), "type": "message", "status": "completed",
            "role": "assistant", "content": [part],
        })
    });
    let calls = reply.tool_calls.iter().map(|call| {
        json!({
            "id": format!("fc_{}", call.id), "type": "function_call", "status": "completed",
            "call_id": call.id, "name": call.name, "arguments": call.arguments_json,
        })
    });
    message.into_iter().chain(calls).collect()
}

fn item_events((index, item): (usize, &Value)) -> Vec<Value> {
    let event = |kind: &str, fields: Value| {
        let kind = format!("response.{kind}");
        with(&json!({"type": kind, "output_index": index}), fields)
    };
    let added = |emptied: Value| {
        let item = with(&with(item, emptied), json!({"status": "in_progress"}));
        event("output_item.added", json!({"item": item}))
    };
    let inner = |kind: &str, fields| with(&event(kind, fields), json!({"item_id": item["id"]}));
    let in_part = |kind: &str, fields| with(&inner(kind, fields), json!({"content_index": 0}));
    let mut events = match item.get("arguments") {
        Some(arguments) => vec![
            added(json!({"arguments": ""})),
            inner("function_call_arguments.delta", json!({"delta": arguments})),
            inner(
                "function_call_arguments.done",
                json!({"name": item["name"], "arguments": arguments}),
            ),
        ],
        None => {
            let part = &item["content"][0];
            let (kind, field) = match part.get("refusal") {
                Some(_) => ("refusal", "refusal"),
                None => ("output_text", "text"),
            };
            let (text, empty) = (&part[field], with(part, json!({field: ""})));
            let logprobs = Vec::from_iter(items(&part["logprobs"]));
            vec![
                added(json!({"content": []})),
                in_part("content_part.added", json!({"part": empty})),
                in_part(
                    &format!("{kind}.delta"),
                    json!({"delta": text, "logprobs": logprobs}),
                ),
                in_part(
                    &format!("{kind}.done"),
                    json!({field: text, "logprobs": logprobs}),
                ),
                in_part("content_part.done", json!({"part": part})),
            ]
        }
    };
    events.push(event("output_item.done", json!({"item": item})));
    events
}
