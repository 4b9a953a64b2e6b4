//! Anthropic's Messages.

use host_core::domain::{ApiResponse, Message, ModelError, ModelRequest, StopReason, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Api, History, TOO_LONG,
    content::{
        ModelName, Parts, arguments, options, require_kind, said, schema_format, strict, string,
        text_of, text_of_part, tool,
    },
    failure, named_event, stream,
    unread::Table,
    whole, with,
};
use crate::{extras::Extras, providers::openai::forced_tool, request::BadRequest};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Body {
    model: ModelName,
    system: Value,
    messages: Vec<Turn>,
    tools: Option<Vec<Value>>,
    max_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    top_k: Option<u32>,
    stop_sequences: Option<Vec<String>>,
    tool_choice: Value,
    output_config: Value,
    /// The older place of `output_config.format`.
    output_format: Value,
    stream: Option<bool>,
}

#[derive(Deserialize)]
struct Turn {
    role: String,
    content: Value,
}

impl Turn {
    fn read_into(&self, messages: &mut Vec<Message>) -> Result<(), BadRequest> {
        let Some(blocks) = self.content.as_array() else {
            messages.push(said(&self.role, text_of(&self.content)?)?);
            return Ok(());
        };
        let mut parts = Parts::default();
        for block in blocks {
            match block["type"].as_str() {
                Some("tool_use") => parts.calls.push(ToolCall {
                    id: string(block, "id")?,
                    name: string(block, "name")?,
                    arguments_json: block["input"].to_string(),
                }),
                Some("tool_result") => parts.results.push(Message::Tool {
                    call_id: string(block, "tool_use_id")?,
                    content: text_of(&block["content"])?,
                    is_error: block["is_error"] == true,
                }),
                Some("thinking" | "redacted_thinking") => {}
                _ => parts.texts.push(text_of_part(block)?),
            }
        }
        parts.add_to(messages, &self.role)
    }
}

impl Api for Body {
    const READ: Table = &[
        (
            "",
            "model system messages tools max_tokens temperature top_p top_k stop_sequences
             tool_choice output_config output_format stream",
        ),
        ("system", "type text"),
        ("messages", "role content"),
        (
            "messages.content",
            "type text id name input tool_use_id content is_error source title context",
        ),
        ("tools", "type name description input_schema strict"),
        ("tool_choice", "type name disable_parallel_tool_use"),
        ("output_config", "format effort"),
    ];

    fn failure(error: ModelError) -> ApiResponse {
        failure(match error {
            ModelError::Rejected(why) if why == TOO_LONG => {
                ModelError::Rejected("prompt is too long".into())
            }
            other => other,
        })
    }

    fn request(&self, _: &History) -> Result<ModelRequest, BadRequest> {
        let system = Some(text_of(&self.system)?).filter(|text| !text.is_empty());
        let mut messages = Vec::from_iter(system.map(Message::System));
        for turn in &self.messages {
            turn.read_into(&mut messages)?;
        }
        let tools = self.tools.iter().flatten().map(|offered| {
            require_kind(offered, "custom")?;
            tool(offered, "input_schema")
        });
        let tool_choice = match self.tool_choice["type"].as_str() {
            Some("any") => json!("required"),
            Some("tool") => forced_tool(&self.tool_choice["name"]),
            Some(mode) => json!(mode),
            None => self.tool_choice.clone(),
        };
        let mut formats = [&self.output_config["format"], &self.output_format].into_iter();
        let format = formats.find(|it| !it.is_null());
        let usual = json!({
            "temperature": self.temperature, "top_p": self.top_p,
            "stop": self.stop_sequences.as_ref().filter(|it| !it.is_empty()),
            "tool_choice": tool_choice,
            "response_format": format.map(|it| schema_format(&it["schema"])),
        });
        let is_serial = self.tool_choice["disable_parallel_tool_use"].as_bool();
        let extras = Extras {
            parallel_tool_calls: is_serial.map(|it| !it),
            strict: strict(self.tools.iter().flatten()),
            reasoning_effort: string(&self.output_config, "effort").ok(),
            top_k: self.top_k,
            ..Extras::default()
        };
        Ok(ModelRequest {
            messages,
            tools: tools.collect::<Result<_, _>>()?,
            max_tokens: self.max_tokens,
            options_json: options(usual, extras),
        })
    }

    fn response(&self, answer: Answer, _: &mut History) -> ApiResponse {
        let reply = &answer.reply;
        let has_text = !reply.text.is_empty() || reply.tool_calls.is_empty();
        let text = has_text.then(|| json!({"type": "text", "text": reply.text}));
        let calls = reply.tool_calls.iter().map(|call| {
            json!({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments(call)})
        });
        let blocks = Vec::from_iter(text.into_iter().chain(calls));
        let sequence = &answer.details.stop_sequence;
        let stop = match answer.stop {
            StopReason::Finished if sequence.is_some() => "stop_sequence",
            StopReason::Finished | StopReason::Other => "end_turn",
            StopReason::ToolCalls => "tool_use",
            StopReason::Length => "max_tokens",
            StopReason::Filtered => "refusal",
        };
        let usage =
            json!({"input_tokens": answer.tokens.input, "output_tokens": answer.tokens.output});
        let message = json!({
            "id": format!("msg_{}", answer.number), "type": "message", "role": "assistant",
            "model": self.model.shown(), "content": blocks,
            "stop_reason": stop, "stop_sequence": sequence, "usage": usage,
        });
        if self.stream != Some(true) {
            return whole(&message);
        }
        let unspent = with(&usage, json!({"output_tokens": 0}));
        let opening =
            json!({"content": [], "stop_reason": null, "stop_sequence": null, "usage": unspent});
        let mut events = vec![json!({"type": "message_start", "message": with(&message, opening)})];
        for (index, block) in blocks.iter().enumerate() {
            let (emptied, delta) = match block.get("input") {
                Some(input) => (
                    json!({"input": {}}),
                    json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                ),
                None => (
                    json!({"text": ""}),
                    json!({"type": "text_delta", "text": block["text"]}),
                ),
            };
            let block = with(block, emptied);
            events.extend([
                json!({"type": "content_block_start", "index": index, "content_block": block}),
                json!({"type": "content_block_delta", "index": index, "delta": delta}),
                json!({"type": "content_block_stop", "index": index}),
            ]);
        }
        let delta = json!({"stop_reason": stop, "stop_sequence": sequence});
        let usage = json!({"output_tokens": answer.tokens.output});
        events.push(json!({"type": "message_delta", "delta": delta, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        stream(events.into_iter().map(named_event))
    }
}
