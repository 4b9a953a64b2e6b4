//! Anthropic's messages.

use host_core::domain::{Message, Reply, StopReason, ToolCall};
use http::HeaderName;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Provider, Quirks, Vendor};
use crate::{
    blame::is_filter_stop,
    reasoning::Reasoning,
    request::{
        Completion, Details, NamedChoice, OfferedTool, Request, ResponseFormat, StopSequences,
        Tokens, ToolChoice, ToolMode, parse, without_nulls,
    },
};

const VERSION: &str = "2023-06-01";
/// Stands in for `json_object`, which this format lacks.
const JSON_ONLY: &str = "Answer with one JSON object and nothing else.";

const ANTHROPIC: Vendor = Vendor {
    key_variable: "ANTHROPIC_API_KEY",
    key_prefixes: &["sk-ant-"],
    url_variable: "ANTHROPIC_BASE_URL",
    default_url: "https://api.anthropic.com",
    may_store: false,
    headers: |key| {
        let headers = [("anthropic-version", Some(VERSION)), ("x-api-key", key)].into_iter();
        let header =
            |(name, value): (_, Option<&str>)| Some((HeaderName::from_static(name), value?.into()));
        headers.filter_map(header).collect()
    },
};

pub struct Messages;

impl Provider for Messages {
    fn name(&self) -> &'static str {
        "anthropic"
    }

    fn vendor(&self) -> &'static Vendor {
        &ANTHROPIC
    }

    fn effort_field(&self) -> &'static str {
        "output_config.effort"
    }

    fn route(&self, base_path: &str) -> String {
        let base = base_path.strip_suffix("/v1/messages");
        let base = base.unwrap_or(base_path.trim_end_matches("/v1"));
        format!("{base}/v1/messages")
    }

    fn takes(&self, option: &str) -> bool {
        [
            "stop",
            "parallel_tool_calls",
            "strict",
            "reasoning_effort",
            "top_k",
        ]
        .contains(&option)
    }

    fn needs_limit(&self) -> bool {
        true
    }

    fn body(&self, model: &str, request: &Request, _: &Quirks) -> Value {
        let (options, extras) = (&request.options, &request.options.extras);
        let (mut system, messages) = conversation(request);
        let format = match &options.response_format {
            Some(ResponseFormat::JsonSchema { json_schema }) => {
                json!({"type": "json_schema", "schema": json_schema.get("schema")})
            }
            Some(ResponseFormat::JsonObject) => {
                system.push(JSON_ONLY);
                Value::Null
            }
            Some(ResponseFormat::Text) | None => Value::Null,
        };
        let output = without_nulls(json!({"format": format, "effort": extras.reasoning_effort}));
        let tool = |it: &OfferedTool| tool(it, extras.is_strict(&it.name));
        let tools = Vec::from_iter(request.tools.iter().map(tool));
        let mut choice = options.tool_choice.as_ref().map(tool_choice);
        if extras.parallel_tool_calls == Some(false) {
            let choice = choice.get_or_insert(json!({"type": "auto"}));
            if choice["type"] != "none" {
                choice["disable_parallel_tool_use"] = true.into();
            }
        }
        without_nulls(json!({
            "model": model,
            "max_tokens": request.max_tokens,
            "system": (!system.is_empty()).then(|| system.join("\n\n")),
            "messages": messages,
            "tools": (!tools.is_empty()).then_some(tools),
            "tool_choice": choice,
            // The scale ends at 1 here, and the two settings exclude each other.
            "temperature": options.temperature.map(|temperature| temperature.min(1.0)),
            "top_p": options.top_p.filter(|_| options.temperature.is_none()),
            "stop_sequences": options.stop.as_ref().map(StopSequences::as_slice),
            "top_k": extras.top_k,
            "output_config": (output != json!({})).then_some(output),
        }))
    }

    fn completion(&self, reply: &Value) -> Result<Completion, String> {
        let response: Response = parse(reply)?;
        let (mut reply, mut reasoning) = (Reply::default(), Reasoning::default());
        let is_void = response.stop_reason.as_deref() == Some("schema_enforcement_failed");
        for block in response.content.into_iter().filter(|_| !is_void) {
            match parse(&block)? {
                Block::Text { text } => reply.text += &text,
                Block::ToolUse { id, name, input } => {
                    reasoning.push_call(&mut reply, id, name, input.to_string());
                }
                Block::Thinking | Block::RedactedThinking => reasoning.push_block(block, &reply),
                Block::Other => {}
            }
        }
        let stop = match response.stop_reason.as_deref() {
            Some("max_tokens" | "model_context_window_exceeded") => StopReason::Length,
            Some(reason) if reason == "refusal" || is_filter_stop(reason) => StopReason::Filtered,
            _ if !reply.tool_calls.is_empty() => StopReason::ToolCalls,
            Some("end_turn" | "stop_sequence") | None => StopReason::Finished,
            Some(_) => StopReason::Other,
        };
        let count = |name: &str| response.usage[name].as_u64();
        // `input_tokens` leaves out what went through the prompt cache.
        let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
        let cached = cached.into_iter().flatten().fold(0, u64::saturating_add);
        let input = count("input_tokens").map(|input| input.saturating_add(cached));
        let counts = input.zip(count("output_tokens"));
        let tokens = counts.map(|(input, output)| Tokens { input, output });
        Ok(Completion {
            reasoning: reasoning.if_any(),
            remark: is_void.then(|| "a reply did not fit its schema, and was discarded".into()),
            details: Details {
                stop_sequence: response.stop_sequence,
                ..Details::default()
            },
            ..Completion::new(reply, stop, tokens)
        })
    }
}

/// The leading system texts, and the other messages with neighbours of one role joined.
fn conversation(request: &Request) -> (Vec<&str>, Vec<Value>) {
    let mut system = Vec::new();
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for (message, reasoning) in request.with_reasoning() {
        let (role, blocks) = match message {
            Message::System(text) if turns.is_empty() => {
                system.extend(Some(text.as_str()).filter(|text| !text.trim().is_empty()));
                continue;
            }
            Message::System(text) => ("system", Vec::from_iter(text_block(text))),
            // A case may be blank, which the API refuses, and that is no fault of the guest's.
            Message::User(text) => {
                let block = text_block(text).or_else(|| text_block("(empty message)"));
                ("user", Vec::from_iter(block))
            }
            Message::Assistant(reply) => {
                let calls = reply.tool_calls.iter().map(tool_use);
                (
                    "assistant",
                    reasoning.around(text_block(&reply.text), calls),
                )
            }
            Message::Tool {
                call_id,
                content,
                is_error,
            } => {
                let block = json!({
                    "type": "tool_result", "tool_use_id": call_id,
                    "content": content, "is_error": is_error,
                });
                ("user", vec![block])
            }
        };
        match turns.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks),
            _ if blocks.is_empty() => {}
            _ => turns.push((role, blocks)),
        }
    }
    let turn = |(role, content)| json!({"role": role, "content": content});
    (system, turns.into_iter().map(turn).collect())
}

fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn tool_use(call: &ToolCall) -> Value {
    // Arguments that are no JSON go as text, for the provider to turn down.
    let input = serde_json::from_str(&call.arguments_json).unwrap_or(json!(call.arguments_json));
    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input})
}

fn tool(tool: &OfferedTool, is_strict: bool) -> Value {
    let mut schema = tool.parameters.clone();
    schema.entry("type").or_insert("object".into());
    without_nulls(json!({
        "name": tool.name, "description": tool.description, "input_schema": schema,
        "strict": is_strict.then_some(true),
    }))
}

fn tool_choice(choice: &ToolChoice) -> Value {
    match choice {
        ToolChoice::Mode(ToolMode::Auto) => json!({"type": "auto"}),
        ToolChoice::Mode(ToolMode::None) => json!({"type": "none"}),
        ToolChoice::Mode(ToolMode::Required) => json!({"type": "any"}),
        ToolChoice::Named(NamedChoice::Function { name }) => json!({"type": "tool", "name": name}),
    }
}

#[derive(Deserialize)]
struct Response {
    content: Vec<Value>,
    stop_reason: Option<String>,
    stop_sequence: Option<String>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    Thinking,
    RedactedThinking,
    ToolUse {
        #[serde(default)]
        id: String,
        name: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}
