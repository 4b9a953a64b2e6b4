//! OpenAI's chat completions.

use host_core::domain::{ApiResponse, Message, ModelRequest, Reply, StopReason, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Api, CREATED, History,
    content::{
        ModelName, items, names, options, require_kind, said, strict, string, text_of, tool,
    },
    stream,
    unread::Table,
    unserved, whole, with,
};
use crate::{
    extras::Extras,
    providers::openai::tool_call,
    request::{BadRequest, Details},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Body {
    model: ModelName,
    messages: Vec<ChatMessage>,
    tools: Option<Vec<Value>>,
    functions: Option<Vec<Value>>,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    stop: Value,
    tool_choice: Value,
    response_format: Value,
    stream: Option<bool>,
    stream_options: Value,
    store: Option<bool>,
    parallel_tool_calls: Option<bool>,
    seed: Option<i64>,
    n: Option<u32>,
    logprobs: Option<bool>,
    top_logprobs: Option<u32>,
    reasoning_effort: Option<String>,
    verbosity: Option<String>,
    frequency_penalty: Option<f64>,
    presence_penalty: Option<f64>,
}

#[derive(Deserialize)]
struct ChatMessage {
    role: String,
    #[serde(default)]
    content: Value,
    name: Option<String>,
    refusal: Option<String>,
    tool_call_id: Option<String>,
    tool_calls: Option<Vec<Value>>,
}

impl ChatMessage {
    fn read(&self) -> Result<Message, BadRequest> {
        let text = Some(text_of(&self.content)?).filter(|text| !text.is_empty());
        let text = text.or(self.refusal.clone()).unwrap_or_default();
        let call = |call: &Value| {
            require_kind(call, "function")?;
            Ok(ToolCall {
                id: string(call, "id")?,
                name: string(&call["function"], "name")?,
                arguments_json: string(&call["function"], "arguments")?,
            })
        };
        match (&*self.role, &self.tool_calls) {
            ("tool", _) => Ok(Message::Tool {
                call_id: self.tool_call_id.clone().unwrap_or_default(),
                content: text,
                is_error: false,
            }),
            ("assistant", Some(calls)) => Ok(Message::Assistant(Reply {
                text,
                tool_calls: calls.iter().map(call).collect::<Result<_, _>>()?,
            })),
            (role, _) => said(role, text),
        }
    }
}

impl Api for Body {
    const READ: Table = &[
        (
            "",
            "model messages tools functions max_tokens max_completion_tokens temperature top_p stop
             tool_choice response_format stream stream_options store parallel_tool_calls seed n
             logprobs top_logprobs reasoning_effort verbosity frequency_penalty presence_penalty",
        ),
        (
            "messages",
            "role content name refusal tool_call_id tool_calls",
        ),
        ("messages.content", "type text refusal file"),
        ("tools", "type function"),
        ("tools.function", "name description parameters strict"),
    ];

    fn unheeded(&self) -> Vec<&'static str> {
        Vec::from_iter((self.store == Some(true)).then_some("store"))
    }

    fn request(&self, _: &History) -> Result<ModelRequest, BadRequest> {
        if self.functions.as_ref().is_some_and(|it| !it.is_empty()) {
            return Err(unserved("`functions` in place of `tools`"));
        }
        let messages = self.messages.iter().map(ChatMessage::read);
        let tools = self.tools.iter().flatten().map(|offered| {
            require_kind(offered, "function")?;
            tool(&offered["function"], "parameters")
        });
        let allowed = self.tool_choice.get("allowed_tools");
        let tool_choice = allowed.map_or(&self.tool_choice, |it| &it["mode"]);
        // A tool's message may repeat the tool's name, which its call has already.
        let named = (self.messages.iter().enumerate()).filter(|(_, it)| it.role != "tool");
        let named = named.filter_map(|(index, it)| Some((index, it.name.clone()?)));
        let extras = Extras {
            parallel_tool_calls: self.parallel_tool_calls,
            allowed_tools: allowed
                .and_then(|it| names(items(&it["tools"]).map(|it| &it["function"]))),
            strict: strict(self.tools.iter().flatten().map(|it| &it["function"])),
            name: Some(named.collect()),
            seed: self.seed,
            n: self.n,
            logprobs: self.logprobs,
            top_logprobs: self.top_logprobs,
            reasoning_effort: self.reasoning_effort.clone(),
            verbosity: self.verbosity.clone(),
            frequency_penalty: self.frequency_penalty,
            presence_penalty: self.presence_penalty,
            top_k: None,
        };
        let usual = json!({
            "temperature": self.temperature, "top_p": self.top_p, "stop": self.stop,
            "tool_choice": tool_choice, "response_format": self.response_format,
        });
        Ok(ModelRequest {
            messages: messages.collect::<Result<_, _>>()?,
            tools: tools.collect::<Result<_, _>>()?,
            max_tokens: self.max_completion_tokens.or(self.max_tokens),
            options_json: options(usual, extras),
        })
    }

    fn response(&self, answer: Answer, _: &mut History) -> ApiResponse {
        let choices = Vec::from_iter(answer.choices().enumerate().map(choice));
        let (input, output) = (answer.tokens.input, answer.tokens.output);
        let usage = json!({
            "prompt_tokens": input, "completion_tokens": output,
            "total_tokens": input.saturating_add(output),
        });
        let head = json!({
            "id": format!("chatcmpl-{}", answer.number), "object": "chat.completion",
            "created": CREATED, "model": self.model.shown(),
        });
        if self.stream != Some(true) {
            return whole(&with(&head, json!({"choices": choices, "usage": usage})));
        }
        let head = with(&head, json!({"object": "chat.completion.chunk"}));
        let chunk = |choice: Value| with(&head, json!({"choices": [choice]}));
        let mut chunks = Vec::from_iter(choices.into_iter().flat_map(deltas).map(chunk));
        if self.stream_options["include_usage"] == true {
            chunks.push(with(&head, json!({"choices": [], "usage": usage})));
        }
        let events = chunks.iter().map(|chunk| format!("data: {chunk}"));
        stream(events.chain(["data: [DONE]".into()]))
    }
}

fn choice((index, (reply, stop, details)): (usize, (Reply, StopReason, &Details))) -> Value {
    let Reply { text, tool_calls } = reply;
    let text = (tool_calls.is_empty() || !text.is_empty()).then_some(text);
    let (content, refusal) = match details.is_refusal {
        true => (None, text),
        false => (text, None),
    };
    let mut message = json!({"role": "assistant", "content": content, "refusal": refusal});
    if !tool_calls.is_empty() {
        message["tool_calls"] = tool_calls.iter().map(tool_call).collect();
    }
    let finish = match stop {
        StopReason::Filtered if !details.is_refusal => "content_filter",
        StopReason::Finished | StopReason::Filtered | StopReason::Other => "stop",
        StopReason::ToolCalls => "tool_calls",
        StopReason::Length => "length",
    };
    let logprobs = (details.logprobs.as_ref()).map(|it| json!({"content": it, "refusal": null}));
    json!({"index": index, "message": message, "finish_reason": finish, "logprobs": logprobs})
}

/// A choice as a stream gives it: its text, each of its calls, and its end.
fn deltas(mut choice: Value) -> Vec<Value> {
    let mut message = choice["message"].take();
    let calls = (message.as_object_mut()).and_then(|it| it.shift_remove("tool_calls"));
    let blank =
        json!({"index": choice["index"], "delta": {}, "finish_reason": null, "logprobs": null});
    let mut deltas = vec![with(&blank, json!({"delta": message}))];
    // A client that gathers a stream starts from the first chunk, and then adds that chunk's again.
    if !choice["logprobs"].is_null() {
        deltas.push(with(&blank, json!({"logprobs": choice["logprobs"]})));
    }
    for (index, call) in calls.iter().flat_map(items).enumerate() {
        let call = with(call, json!({"index": index}));
        deltas.push(with(&blank, json!({"delta": {"tool_calls": [call]}})));
    }
    deltas.push(with(
        &blank,
        json!({"finish_reason": choice["finish_reason"]}),
    ));
    deltas
}
