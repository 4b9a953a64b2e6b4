//! OpenAI's Responses API, with no state on the server.

use host_core::domain::{Message, Reply, StopReason};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Provider, Quirks, Vendor, openai::OPENAI};
use crate::{
    blame::is_filter_code,
    reasoning::{Reasoning, add_fields, pick},
    request::{
        Completion, Details, NamedChoice, Request, ResponseFormat, Tokens, ToolChoice, parse,
        without_nulls,
    },
};

pub struct Responses;

impl Provider for Responses {
    fn name(&self) -> &'static str {
        "openai-responses"
    }

    fn vendor(&self) -> &'static Vendor {
        &OPENAI
    }

    fn effort_field(&self) -> &'static str {
        "reasoning.effort"
    }

    fn route(&self, base_path: &str) -> String {
        format!("{}/responses", base_path.trim_end_matches("/responses"))
    }

    fn takes(&self, option: &str) -> bool {
        const TAKEN: [&str; 7] = [
            "parallel_tool_calls",
            "allowed_tools",
            "strict",
            "logprobs",
            "top_logprobs",
            "reasoning_effort",
            "verbosity",
        ];
        TAKEN.contains(&option)
    }

    fn body(&self, model: &str, request: &Request, quirks: &Quirks) -> Value {
        let (options, extras) = (&request.options, &request.options.extras);
        let tools = request.tools.iter().map(|tool| {
            let (is_strict, mut tool) = (extras.is_strict(&tool.name), json!(tool));
            // Left out, this format would make the schema strict, which chat completions do not.
            (tool["type"], tool["strict"]) = ("function".into(), is_strict.into());
            tool
        });
        let format = options.response_format.as_ref().map(|format| match format {
            ResponseFormat::JsonSchema { json_schema } => {
                let mut format = json!({"type": "json_schema"});
                add_fields(&mut format, json_schema);
                format
            }
            plain => json!(plain),
        });
        let function = |name| json!({"type": "function", "name": name});
        let allowed = extras.allowed_tools.as_ref().map(|names| {
            let tools = Vec::from_iter(names.iter().map(function));
            json!({"type": "allowed_tools", "mode": options.allowed_mode(), "tools": tools})
        });
        let chosen = options.tool_choice.as_ref().map(|choice| match choice {
            ToolChoice::Mode(mode) => json!(mode),
            ToolChoice::Named(NamedChoice::Function { name }) => function(name),
        });
        let text = without_nulls(json!({"format": format, "verbosity": extras.verbosity}));
        without_nulls(json!({
            "model": model,
            "input": Vec::from_iter(request.with_reasoning().flat_map(items)),
            "tools": (!request.tools.is_empty()).then(|| Vec::from_iter(tools)),
            "tool_choice": allowed.or(chosen),
            "parallel_tool_calls": extras.parallel_tool_calls,
            "max_output_tokens": request.limit().map(|it| it.max(MIN_OUTPUT_TOKENS)),
            "reasoning": extras.reasoning_effort.as_ref().map(|it| json!({"effort": it})),
            "include": extras.logprobs.map(|_| [LOGPROBS]),
            "top_logprobs": extras.top_logprobs,
            "temperature": options.temperature,
            "top_p": options.top_p,
            "text": (text != json!({})).then_some(text),
            "store": quirks.takes_store.then_some(false),
        }))
    }

    fn completion(&self, reply: &Value) -> Result<Completion, String> {
        let code = reply["error"]["code"].as_str().unwrap_or_default();
        if is_filter_code(code) {
            return Ok(Completion::blocked());
        }
        let response: Response = parse(reply)?;
        let (mut said, mut reasoning) = (Reply::default(), Reasoning::default());
        let mut details = Details::default();
        for item in &response.output {
            match parse(item)? {
                Item::Message { content } => {
                    if !said.text.is_empty() {
                        said.text += "\n\n";
                    }
                    for part in content {
                        details.is_refusal |= part.refusal.is_some();
                        if let Some(more) = part.logprobs.filter(|it| !it.is_empty()) {
                            details.logprobs.get_or_insert_default().extend(more);
                        }
                        said.text.extend(part.text.or(part.refusal));
                    }
                    reasoning.fields = pick(item, &["phase"]);
                }
                Item::FunctionCall {
                    call_id,
                    name,
                    arguments,
                } => {
                    let arguments = match arguments.trim() {
                        "" => "{}".into(),
                        _ => arguments,
                    };
                    reasoning.push_call(&mut said, call_id, name, arguments);
                }
                // With neither, it only points to a state that the server was told not to keep.
                Item::Reasoning if pick(item, &["encrypted_content", "content"]).is_empty() => {}
                Item::Reasoning => reasoning.push_block(without_nulls(item.clone()), &said),
                Item::Other => {}
            }
        }
        let cut_short = reply["incomplete_details"]["reason"].as_str();
        let stop = match (response.status.as_deref(), cut_short) {
            (_, Some("content_filter")) => StopReason::Filtered,
            (_, Some("max_output_tokens")) => StopReason::Length,
            (Some("incomplete"), _) => StopReason::Other,
            (Some("completed") | None, _) if details.is_refusal => StopReason::Filtered,
            (Some("completed") | None, _) if said.tool_calls.is_empty() => StopReason::Finished,
            (Some("completed") | None, _) => StopReason::ToolCalls,
            _ => return Err("`status` is not `completed`".into()),
        };
        let count = |name: &str| reply["usage"][name].as_u64();
        let counts = count("input_tokens").zip(count("output_tokens"));
        let tokens = counts.map(|(input, output)| Tokens { input, output });
        Ok(Completion {
            reasoning: reasoning.if_any(),
            details,
            ..Completion::new(said, stop, tokens)
        })
    }
}

/// What `include` names to get them.
pub const LOGPROBS: &str = "message.output_text.logprobs";
/// The service refuses a lower limit, which a guest that wants one word may well set.
const MIN_OUTPUT_TOKENS: u32 = 16;

fn items((message, reasoning): (&Message, Reasoning)) -> Vec<Value> {
    match message {
        Message::System(text) => vec![json!({"role": "system", "content": text})],
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Assistant(reply) => {
            let text = (!reply.text.is_empty() || reply.tool_calls.is_empty()).then(|| {
                let mut text =
                    json!({"type": "message", "role": "assistant", "content": reply.text});
                add_fields(&mut text, &reasoning.fields);
                text
            });
            let calls = reply.tool_calls.iter().map(|call| {
                json!({
                    "type": "function_call", "call_id": call.id,
                    "name": call.name, "arguments": call.arguments_json,
                })
            });
            reasoning.around(text, calls)
        }
        Message::Tool {
            call_id,
            content,
            is_error,
        } => {
            let output = format!("{}{content}", if *is_error { "Error: " } else { "" });
            vec![json!({"type": "function_call_output", "call_id": call_id, "output": output})]
        }
    }
}

#[derive(Deserialize)]
struct Response {
    output: Vec<Value>,
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    Message {
        content: Vec<Part>,
    },
    FunctionCall {
        #[serde(default)]
        call_id: String,
        name: String,
        arguments: String,
    },
    Reasoning,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Part {
    text: Option<String>,
    refusal: Option<String>,
    logprobs: Option<Vec<Value>>,
}
