//! Amazon Bedrock's Converse and ConverseStream.

use host_core::domain::{
    ApiResponse, BodyForm, Message, ModelError, ModelRequest, StopReason, ToolCall, ToolSpec,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Api, History,
    content::{
        Parts, arguments, decoded, document, items, options, schema_format, strict, string, tool,
    },
    invalid, parse,
    unread::Table,
    unserved, whole, with_status, worded,
};
use crate::{extras::Extras, providers::openai::forced_tool, request::BadRequest};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Body {
    system: Option<Vec<Value>>,
    messages: Vec<Turn>,
    inference_config: Option<Inference>,
    tool_config: Value,
    output_config: Value,
    additional_model_request_fields: Option<Additional>,
    prompt_variables: Value,
    #[serde(skip)]
    is_stream: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inference {
    max_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    stop_sequences: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Additional {
    top_k: Option<u32>,
}

#[derive(Deserialize)]
struct Turn {
    role: String,
    content: Vec<Value>,
}

/// A block is an object of one field, whose name says what it is.
fn kind_of(block: &Value) -> Result<(&str, &Value), BadRequest> {
    let mut fields = block.as_object().into_iter().flatten();
    let field = fields.find(|(_, value)| !value.is_null());
    (field.map(|(name, value)| (&**name, value))).ok_or_else(|| invalid("a block is empty"))
}

/// None for a block that holds nothing for the model.
fn text_of_block(block: &Value) -> Result<Option<String>, BadRequest> {
    Ok(Some(match kind_of(block)? {
        ("text", _) => string(block, "text")?,
        ("json", value) => value.to_string(),
        ("guardContent", guarded) if guarded.get("text").is_some() => {
            string(&guarded["text"], "text")?
        }
        ("document", file) => document(&[&file["name"], &file["context"]], text_of_file(file)?),
        ("cachePoint" | "reasoningContent", _) => return Ok(None),
        (other, _) => return Err(unserved(format!("{other} input"))),
    }))
}

fn text_of_file(file: &Value) -> Result<String, BadRequest> {
    let source = &file["source"];
    match (kind_of(source)?, file["format"].as_str().unwrap_or("txt")) {
        (("text", _), _) => string(source, "text"),
        (("content", blocks), _) => text_of(items(blocks)),
        (("bytes", _), "txt" | "md" | "csv" | "html") => {
            decoded("text/", &string(source, "bytes")?)
        }
        (("bytes", _), other) => Err(unserved(format!("{other} input"))),
        _ => Err(unserved("stored files")),
    }
}

fn text_of<'a>(blocks: impl Iterator<Item = &'a Value>) -> Result<String, BadRequest> {
    let texts = blocks.filter_map(|block| text_of_block(block).transpose());
    Ok(texts.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

impl Turn {
    fn read_into(&self, messages: &mut Vec<Message>) -> Result<(), BadRequest> {
        let mut parts = Parts::default();
        for block in &self.content {
            match kind_of(block)? {
                ("toolUse", call) => parts.calls.push(ToolCall {
                    id: string(call, "toolUseId")?,
                    name: string(call, "name")?,
                    arguments_json: call["input"].to_string(),
                }),
                ("toolResult", result) => parts.results.push(Message::Tool {
                    call_id: string(result, "toolUseId")?,
                    content: text_of(items(&result["content"]))?,
                    is_error: result["status"] == "error",
                }),
                _ => parts.texts.extend(text_of_block(block)?),
            }
        }
        parts.add_to(messages, &self.role)
    }
}

impl Body {
    fn tools(&self) -> Result<Vec<ToolSpec>, BadRequest> {
        let mut tools = Vec::new();
        for offered in items(&self.tool_config["tools"]) {
            match kind_of(offered)? {
                ("toolSpec", spec) => {
                    let flat = json!({
                        "name": spec["name"], "description": spec["description"],
                        "schema": spec["inputSchema"]["json"],
                    });
                    tools.push(tool(&flat, "schema")?);
                }
                ("cachePoint", _) => {}
                (other, _) => return Err(unserved(format!("{other} tools"))),
            }
        }
        Ok(tools)
    }

    fn tool_choice(&self) -> Result<Value, BadRequest> {
        Ok(
            match self
                .tool_config
                .get("toolChoice")
                .map(kind_of)
                .transpose()?
            {
                None => Value::Null,
                Some(("any", _)) => json!("required"),
                Some(("tool", chosen)) => forced_tool(&chosen["name"]),
                Some((mode, _)) => json!(mode),
            },
        )
    }

    fn response_format(&self) -> Result<Option<Value>, BadRequest> {
        let Some(format) = self
            .output_config
            .pointer("/textFormat/structure/jsonSchema")
        else {
            return Ok(None);
        };
        let schema = parse(Some(string(format, "schema")?.as_bytes()))?;
        Ok(Some(schema_format(&schema)))
    }
}

impl Api for Body {
    const READ: Table = &[
        (
            "",
            "system messages inferenceConfig toolConfig outputConfig additionalModelRequestFields
             promptVariables",
        ),
        ("system", "text guardContent"),
        ("messages", "role content"),
        (
            "messages.content",
            "text document toolUse toolResult guardContent",
        ),
        ("messages.content.document", "name context format source"),
        (
            "inferenceConfig",
            "maxTokens temperature topP stopSequences",
        ),
        ("toolConfig", "tools toolChoice"),
        ("toolConfig.tools", "toolSpec"),
        (
            "toolConfig.tools.toolSpec",
            "name description inputSchema strict",
        ),
        ("outputConfig", "textFormat effort"),
        ("additionalModelRequestFields", "top_k"),
    ];

    fn at(&mut self, segments: &[&str]) {
        self.is_stream = segments.last() == Some(&"converse-stream");
    }

    fn request(&self, _: &History) -> Result<ModelRequest, BadRequest> {
        if !self.prompt_variables.is_null() {
            return Err(unserved("stored prompts"));
        }
        let system = Some(text_of(self.system.iter().flatten())?).filter(|text| !text.is_empty());
        let mut messages = Vec::from_iter(system.map(Message::System));
        for turn in &self.messages {
            turn.read_into(&mut messages)?;
        }
        let inference = self.inference_config.clone().unwrap_or_default();
        let usual = json!({
            "temperature": inference.temperature, "top_p": inference.top_p,
            "stop": inference.stop_sequences.filter(|it| !it.is_empty()),
            "tool_choice": self.tool_choice()?, "response_format": self.response_format()?,
        });
        let extras = Extras {
            strict: strict(items(&self.tool_config["tools"]).map(|it| &it["toolSpec"])),
            reasoning_effort: string(&self.output_config, "effort").ok(),
            top_k: (self.additional_model_request_fields.as_ref()).and_then(|it| it.top_k),
            ..Extras::default()
        };
        Ok(ModelRequest {
            messages,
            tools: self.tools()?,
            max_tokens: inference.max_tokens,
            options_json: options(usual, extras),
        })
    }

    fn response(&self, answer: Answer, _: &mut History) -> ApiResponse {
        let (reply, tokens) = (&answer.reply, answer.tokens);
        let has_text = !reply.text.is_empty() || reply.tool_calls.is_empty();
        let text = has_text.then(|| json!({"text": reply.text}));
        let calls = reply.tool_calls.iter().map(|call| {
            json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": arguments(call)}})
        });
        let blocks = Vec::from_iter(text.into_iter().chain(calls));
        let stop = match answer.stop {
            StopReason::Finished if answer.details.stop_sequence.is_some() => "stop_sequence",
            StopReason::Filtered if !answer.details.is_refusal => "content_filtered",
            StopReason::Finished | StopReason::Filtered | StopReason::Other => "end_turn",
            StopReason::ToolCalls => "tool_use",
            StopReason::Length => "max_tokens",
        };
        let usage = json!({
            "inputTokens": tokens.input, "outputTokens": tokens.output,
            "totalTokens": tokens.input.saturating_add(tokens.output),
        });
        let metrics = json!({"latencyMs": 0});
        if !self.is_stream {
            return whole(&json!({
                "output": {"message": {"role": "assistant", "content": blocks}},
                "stopReason": stop, "usage": usage, "metrics": metrics,
            }));
        }
        let mut events = vec![("messageStart", json!({"role": "assistant"}))];
        events.extend(blocks.into_iter().enumerate().flat_map(block_events));
        events.push(("messageStop", json!({"stopReason": stop})));
        events.push(("metadata", json!({"usage": usage, "metrics": metrics})));
        let lines = events
            .iter()
            .map(|(name, event)| format!("{name} {event}\n"));
        ApiResponse {
            status: 200,
            form: BodyForm::AmazonEvents,
            body: lines.collect(),
        }
    }

    fn failure(error: ModelError) -> ApiResponse {
        let kinds = [
            "ValidationException",
            "ThrottlingException",
            "ServiceUnavailableException",
        ];
        let (status, message, kind) =
            worded(error, "Input is too long for requested model.", kinds);
        with_status(status, &json!({"__type": kind, "message": message}))
    }
}

fn block_events((index, block): (usize, Value)) -> Vec<(&'static str, Value)> {
    let mut events = Vec::new();
    let delta = match block.get("toolUse") {
        None => block,
        Some(call) => {
            let start = json!({"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}});
            events.push((
                "contentBlockStart",
                json!({"contentBlockIndex": index, "start": start}),
            ));
            json!({"toolUse": {"input": call["input"].to_string()}})
        }
    };
    events.push((
        "contentBlockDelta",
        json!({"contentBlockIndex": index, "delta": delta}),
    ));
    events.push(("contentBlockStop", json!({"contentBlockIndex": index})));
    events
}
