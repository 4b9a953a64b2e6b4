//! OpenAI's chat completions, which Ollama, vLLM and llama.cpp speak too.

use host_core::domain::{Message, Reply, StopReason, ToolCall};
use http::header::AUTHORIZATION;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Provider, Quirks, Vendor};
use crate::{
    blame::is_filter_code,
    reasoning::{CallState, Reasoning, add_fields, pick},
    request::{Completion, Request, Tokens, parse, without_nulls},
};

/// The fields of a message that DeepSeek, vLLM, OpenRouter and Gemini want back.
const REASONING_FIELDS: [&str; 4] = [
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "extra_content",
];

pub const OPENAI: Vendor = Vendor {
    key_variable: "OPENAI_API_KEY",
    key_prefixes: &["sk-proj-", "sk-svcacct-", "sk-admin-"],
    url_variable: "OPENAI_BASE_URL",
    default_url: "https://api.openai.com/v1",
    may_store: true,
    headers: |key| Vec::from_iter(key.map(|key| (AUTHORIZATION, format!("Bearer {key}")))),
};

pub struct ChatCompletions;

impl Provider for ChatCompletions {
    fn name(&self) -> &'static str {
        "openai"
    }

    fn vendor(&self) -> &'static Vendor {
        &OPENAI
    }

    fn effort_field(&self) -> &'static str {
        "reasoning_effort"
    }

    fn route(&self, base_path: &str) -> String {
        let base = base_path.trim_end_matches("/chat/completions");
        format!("{base}/chat/completions")
    }

    fn body(&self, model: &str, request: &Request, quirks: &Quirks) -> Value {
        let tools: Vec<Value> = (request.tools.iter())
            .map(|tool| json!({"type": "function", "function": tool}))
            .collect();
        let mut body = json!(request.options);
        body["model"] = model.into();
        body["messages"] = request.with_reasoning().map(message).collect();
        body["store"] = quirks.takes_store.then_some(false).into();
        body["tools"] = (!tools.is_empty()).then_some(tools).into();
        let limit_field = if quirks.takes_max_tokens {
            "max_tokens"
        } else {
            "max_completion_tokens"
        };
        body[limit_field] = request.max_tokens.into();
        without_nulls(body)
    }

    fn completion(&self, reply: &Value) -> Result<Completion, String> {
        // OpenRouter has sent its status by the time that a provider behind it blocks the request.
        let errors = [&reply["error"], &reply["choices"][0]["error"]];
        let codes = errors.map(|error| error["metadata"]["error_type"].as_str());
        if codes.into_iter().flatten().any(is_filter_code) {
            return Ok(Completion::blocked());
        }
        if crate::net::http::reports_error(reply)
            || crate::net::http::reports_error(&reply["choices"][0])
        {
            return Err("it holds an `error`".into());
        }
        let ChatCompletion { choices, usage } = parse(reply)?;
        let choice = choices.into_iter().next().ok_or("`choices` is empty")?;
        let is_filtered =
            (choice.finish_reason.as_ref()).is_some_and(|it| it.starts_with("content_filter"));
        let message = choice.message.or(is_filtered.then(ChatMessage::default));
        let message = message.ok_or("the choice has no `message`")?;
        let refusal = message.refusal.filter(|refusal| !refusal.is_empty());
        let calls = message.tool_calls.unwrap_or_default();
        let stop = match choice.finish_reason.as_deref() {
            Some("error") => return Err("`finish_reason` is `error`".into()),
            Some("length") => StopReason::Length,
            _ if is_filtered || refusal.is_some() => StopReason::Filtered,
            // A forced tool call finishes with `stop`.
            _ if !calls.is_empty() => StopReason::ToolCalls,
            Some("stop") | None => StopReason::Finished,
            Some(_) => StopReason::Other,
        };
        let text = match message.content {
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => parts.into_iter().filter_map(|part| part.text).collect(),
            None => String::new(),
        };
        let tool_calls = calls.into_iter().map(|WireToolCall { function }| ToolCall {
            id: String::new(),
            name: function.name,
            arguments_json: match function.arguments {
                Value::String(json) if !json.trim().is_empty() => json,
                Value::String(_) | Value::Null => "{}".into(),
                object => object.to_string(),
            },
        });
        let counts = (usage["prompt_tokens"].as_u64()).zip(usage["completion_tokens"].as_u64());
        Ok(Completion {
            reasoning: reasoning(&reply["choices"][0]["message"]).if_any(),
            remark: None,
            reply: Reply {
                text: text + &refusal.unwrap_or_default(),
                tool_calls: tool_calls.collect(),
            },
            stop,
            tokens: counts.map(|(input, output)| Tokens { input, output }),
        })
    }
}

fn reasoning(message: &Value) -> Reasoning {
    let calls = message["tool_calls"].as_array().into_iter().flatten();
    let state = |call: &Value| CallState {
        id: call["id"].as_str().unwrap_or_default().into(),
        // Gemini's `thought_signature` is in here.
        fields: pick(call, &["extra_content"]),
    };
    Reasoning {
        fields: pick(message, &REASONING_FIELDS),
        blocks: Vec::new(),
        calls: calls.map(state).collect(),
    }
}

fn message((message, reasoning): (&Message, Reasoning)) -> Value {
    match message {
        Message::System(text) => json!({"role": "system", "content": text}),
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(reply) => {
            let mut message = json!({"role": "assistant", "content": reply.text});
            if !reply.tool_calls.is_empty() {
                let calls = reply.tool_calls.iter().map(tool_call);
                message["tool_calls"] = reasoning.around(None, calls).into();
            }
            add_fields(&mut message, &reasoning.fields);
            message
        }
        // This format has no mark for a tool that failed.
        Message::Tool {
            call_id,
            content,
            is_error,
        } => {
            let content = format!("{}{content}", if *is_error { "Error: " } else { "" });
            json!({"role": "tool", "tool_call_id": call_id, "content": content})
        }
    }
}

pub fn tool_call(call: &ToolCall) -> Value {
    let function = json!({"name": call.name, "arguments": call.arguments_json});
    json!({"id": call.id, "type": "function", "function": function})
}

#[derive(Deserialize)]
struct ChatCompletion {
    choices: Vec<Choice>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Choice {
    message: Option<ChatMessage>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct ChatMessage {
    content: Option<Content>,
    refusal: Option<String>,
    tool_calls: Option<Vec<WireToolCall>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text or a list of parts")]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
struct Part {
    text: Option<String>,
}

#[derive(Deserialize)]
struct WireToolCall {
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    /// JSON text, though some compatible servers send the object itself.
    #[serde(default)]
    arguments: Value,
}
