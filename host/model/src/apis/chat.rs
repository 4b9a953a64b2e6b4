//! OpenAI's chat completions.

use host_core::domain::{ApiResponse, Message, ModelRequest, Reply, StopReason, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Api, CREATED, History,
    content::{ModelName, options, require_kind, said, string, text_of, tool},
    stream, unserved, whole, with,
};
use crate::{providers::openai::tool_call, request::BadRequest};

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
}

#[derive(Deserialize)]
struct ChatMessage {
    role: String,
    #[serde(default)]
    content: Value,
    tool_call_id: Option<String>,
    tool_calls: Option<Vec<Value>>,
}

impl ChatMessage {
    fn read(&self) -> Result<Message, BadRequest> {
        let text = text_of(&self.content)?;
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
    fn request(&self, _: &History) -> Result<ModelRequest, BadRequest> {
        if self.functions.as_ref().is_some_and(|it| !it.is_empty()) {
            return Err(unserved("`functions` in place of `tools`"));
        }
        let messages = self.messages.iter().map(ChatMessage::read);
        let tools = self.tools.iter().flatten().map(|offered| {
            require_kind(offered, "function")?;
            tool(&offered["function"], "parameters")
        });
        Ok(ModelRequest {
            messages: messages.collect::<Result<_, _>>()?,
            tools: tools.collect::<Result<_, _>>()?,
            max_tokens: self.max_completion_tokens.or(self.max_tokens),
            options_json: options(json!({
                "temperature": self.temperature, "top_p": self.top_p, "stop": self.stop,
                "tool_choice": self.tool_choice, "response_format": self.response_format,
            })),
        })
    }

    fn response(&self, answer: Answer, _: &mut History) -> ApiResponse {
        let Reply { text, tool_calls } = answer.reply;
        let calls = Vec::from_iter(tool_calls.iter().map(tool_call));
        let content = (calls.is_empty() || !text.is_empty()).then_some(text);
        let mut message = json!({"role": "assistant", "content": content, "refusal": null});
        let finish = match answer.stop {
            StopReason::Finished | StopReason::Other => "stop",
            StopReason::ToolCalls => "tool_calls",
            StopReason::Length => "length",
            StopReason::Filtered => "content_filter",
        };
        let (input, output) = (answer.tokens.input, answer.tokens.output);
        let usage = json!({
            "prompt_tokens": input, "completion_tokens": output,
            "total_tokens": input.saturating_add(output),
        });
        let head = json!({
            "id": format!("chatcmpl-{}", answer.number), "object": "chat.completion",
            "created": CREATED, "model": self.model.shown(),
        });
        let choices = |field: &str, value: Value, finish: Option<&str>| json!([{"index": 0, field: value, "finish_reason": finish, "logprobs": null}]);
        if self.stream != Some(true) {
            if !calls.is_empty() {
                message["tool_calls"] = calls.into();
            }
            let choices = choices("message", message, Some(finish));
            return whole(&with(&head, json!({"choices": choices, "usage": usage})));
        }
        let head = with(&head, json!({"object": "chat.completion.chunk"}));
        let chunk =
            |delta, finish| with(&head, json!({"choices": choices("delta", delta, finish)}));
        let mut chunks = vec![chunk(message, None)];
        for (index, call) in calls.iter().enumerate() {
            let call = with(call, json!({"index": index}));
            chunks.push(chunk(json!({"tool_calls": [call]}), None));
        }
        chunks.push(chunk(json!({}), Some(finish)));
        if self.stream_options["include_usage"] == true {
            chunks.push(with(&head, json!({"choices": [], "usage": usage})));
        }
        let events = chunks.iter().map(|chunk| format!("data: {chunk}"));
        stream(events.chain(["data: [DONE]".into()]))
    }
}
