//! OpenAI's Responses API, with no state on the server.

use host_core::domain::{Message, Reply, StopReason};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Provider, Quirks, Vendor, openai::OPENAI};
use crate::{
    blame::is_filter_code,
    reasoning::{Reasoning, add_fields, pick},
    request::{
        Completion, NamedChoice, Request, RequestOptions, ResponseFormat, StopSequences, Tokens,
        ToolChoice, parse, without_nulls,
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

    fn body(&self, model: &str, request: &Request, quirks: &Quirks) -> Value {
        let options = &request.options;
        let tools = request.tools.iter().map(|tool| {
            let mut tool = json!(tool);
            // Left out, this format would make the schema strict, which chat completions do not.
            (tool["type"], tool["strict"]) = ("function".into(), false.into());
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
        without_nulls(json!({
            "model": model,
            "input": Vec::from_iter(request.with_reasoning().flat_map(items)),
            "tools": (!request.tools.is_empty()).then(|| Vec::from_iter(tools)),
            "tool_choice": options.tool_choice.as_ref().map(|choice| match choice {
                ToolChoice::Mode(mode) => json!(mode),
                ToolChoice::Named(NamedChoice::Function { name }) => {
                    json!({"type": "function", "name": name})
                }
            }),
            "max_output_tokens": request.max_tokens.max(MIN_OUTPUT_TOKENS),
            "temperature": options.temperature,
            "top_p": options.top_p,
            "text": format.map(|format| json!({"format": format})),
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
        let mut is_refusal = false;
        for item in &response.output {
            match parse(item)? {
                Item::Message { content } => {
                    if !said.text.is_empty() {
                        said.text += "\n\n";
                    }
                    for part in content {
                        is_refusal |= part.refusal.is_some();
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
            (Some("completed") | None, _) if is_refusal => StopReason::Filtered,
            (Some("completed") | None, _) if said.tool_calls.is_empty() => StopReason::Finished,
            (Some("completed") | None, _) => StopReason::ToolCalls,
            _ => return Err("`status` is not `completed`".into()),
        };
        let count = |name: &str| reply["usage"][name].as_u64();
        let counts = count("input_tokens").zip(count("output_tokens"));
        Ok(Completion {
            reply: said,
            stop,
            tokens: counts.map(|(input, output)| Tokens { input, output }),
            reasoning: reasoning.if_any(),
            remark: None,
        })
    }

    /// The format has no stop sequences, so the reply is cut here.
    fn finish(&self, completion: &mut Completion, options: &RequestOptions) {
        let text = &mut completion.reply.text;
        let stops = options.stop.iter().flat_map(StopSequences::as_slice);
        let stops = stops.filter(|stop| !stop.is_empty());
        if let Some(end) = stops.filter_map(|stop| text.find(stop)).min() {
            text.truncate(end);
        }
    }
}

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
}
