//! OpenAI's chat completions, which Ollama, vLLM and llama.cpp speak too.

use host_core::domain::{Message, Reply, StopReason, ToolCall};
use http::header::AUTHORIZATION;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Provider, Quirks, Vendor};
use crate::{
    blame::{is_filter_code, is_filter_stop},
    reasoning::{CallState, Reasoning, add_fields, pick},
    request::{Choice, Completion, Details, Request, Tokens, parse, without_nulls},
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

    fn takes(&self, option: &str) -> bool {
        option != "top_k"
    }

    fn body(&self, model: &str, request: &Request, quirks: &Quirks) -> Value {
        let extras = &request.options.extras;
        let tools = Vec::from_iter(request.tools.iter().map(|tool| {
            let mut function = json!(tool);
            if extras.is_strict(&tool.name) {
                function["strict"] = true.into();
            }
            json!({"type": "function", "function": function})
        }));
        let mut body = json!(request.options);
        let mut fields = extras.fields();
        fields.retain(|name, _| !["allowed_tools", "strict", "name"].contains(&&**name));
        add_fields(&mut body, &fields);
        if let Some(names) = &extras.allowed_tools {
            let tools = names.iter().map(forced_tool);
            let allowed =
                json!({"mode": request.options.allowed_mode(), "tools": Vec::from_iter(tools)});
            body["tool_choice"] = json!({"type": "allowed_tools", "allowed_tools": allowed});
        }
        body["model"] = model.into();
        body["messages"] = request.with_reasoning().map(message).collect();
        for (index, name) in extras.name.iter().flatten() {
            if let Some(message) = body["messages"].get_mut(index) {
                message["name"] = name.as_str().into();
            }
        }
        body["store"] = quirks.takes_store.then_some(false).into();
        body["tools"] = (!tools.is_empty()).then_some(tools).into();
        let limit_field = if quirks.takes_max_tokens {
            "max_tokens"
        } else {
            "max_completion_tokens"
        };
        body[limit_field] = request.limit().into();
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
        let mut choices = choices.into_iter().map(WireChoice::read);
        let mut completion = choices.next().ok_or("`choices` is empty")??;
        for other in choices {
            let Completion {
                reply,
                stop,
                details,
                ..
            } = other?;
            let text = reply.text;
            (completion.details.others).push(Choice {
                text,
                stop,
                details,
            });
        }
        let counts = (usage["prompt_tokens"].as_u64()).zip(usage["completion_tokens"].as_u64());
        Ok(Completion {
            reasoning: reasoning(&reply["choices"][0]["message"]).if_any(),
            tokens: counts.map(|(input, output)| Tokens { input, output }),
            ..completion
        })
    }
}

impl WireChoice {
    fn read(self) -> Result<Completion, String> {
        let is_filtered = self.finish_reason.as_deref().is_some_and(is_filter_stop);
        let message = self.message.or(is_filtered.then(ChatMessage::default));
        let message = message.ok_or("the choice has no `message`")?;
        let refusal = message.refusal.filter(|refusal| !refusal.is_empty());
        let calls = message.tool_calls.unwrap_or_default();
        let stop = match self.finish_reason.as_deref() {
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
        let details = Details {
            is_refusal: refusal.is_some() && !is_filtered,
            stop_sequence: self.stop_reason.as_str().map(Into::into),
            logprobs: self.logprobs["content"].as_array().cloned(),
            others: Vec::new(),
        };
        let reply = Reply {
            text: text + &refusal.unwrap_or_default(),
            tool_calls: tool_calls.collect(),
        };
        Ok(Completion {
            details,
            ..Completion::new(reply, stop, None)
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

pub fn forced_tool(name: impl Serialize) -> Value {
    json!({"type": "function", "function": {"name": name}})
}

pub fn tool_call(call: &ToolCall) -> Value {
    let function = json!({"name": call.name, "arguments": call.arguments_json});
    json!({"id": call.id, "type": "function", "function": function})
}

#[derive(Deserialize)]
struct ChatCompletion {
    choices: Vec<WireChoice>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct WireChoice {
    message: Option<ChatMessage>,
    finish_reason: Option<String>,
    /// vLLM's: the stop sequence, or the number of a token.
    #[serde(default)]
    stop_reason: Value,
    #[serde(default)]
    logprobs: Value,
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
