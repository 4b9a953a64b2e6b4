//! Gemini's generateContent and streamGenerateContent.

use host_core::domain::{
    ApiResponse, Message, ModelError, ModelRequest, Reply, StopReason, ToolCall, ToolSpec,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Api, History,
    content::{ModelName, Parts, arguments, decoded, items, options, schema_format, string, tool},
    invalid, stream,
    unread::{Table, camel_case},
    unserved, whole, with_status, worded,
};
use crate::{
    extras::Extras,
    providers::openai::forced_tool,
    request::{BadRequest, Details, Object, without_nulls},
};

/// Of the last part of a path, `MODEL:METHOD`.
pub fn is_method(segment: &str) -> bool {
    segment.ends_with(":generateContent") || segment.ends_with(":streamGenerateContent")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Body {
    system_instruction: Value,
    contents: Value,
    tools: Value,
    tool_config: Value,
    generation_config: Option<Generation>,
    cached_content: Value,
    #[serde(skip)]
    model: ModelName,
    #[serde(skip)]
    is_stream: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Generation {
    max_output_tokens: Option<u32>,
    temperature: Option<f64>,
    top_p: Option<f64>,
    /// Google's Python client sends it as a fraction.
    top_k: Option<f64>,
    stop_sequences: Option<Vec<String>>,
    candidate_count: Option<u32>,
    seed: Option<i64>,
    response_logprobs: Option<bool>,
    logprobs: Option<u32>,
    presence_penalty: Option<f64>,
    frequency_penalty: Option<f64>,
    response_mime_type: Option<String>,
    response_schema: Value,
    response_json_schema: Value,
    thinking_config: Value,
}

/// The API takes one item in place of a list.
fn each(value: &Value) -> impl Iterator<Item = &Value> {
    items(value).chain(value.is_object().then_some(value))
}

fn text_of_part(part: &Value) -> Result<String, BadRequest> {
    if let Some(text) = part["text"].as_str() {
        return Ok(text.into());
    }
    if let Some(file) = part.get("inlineData") {
        return decoded(&string(file, "mimeType")?, &string(file, "data")?);
    }
    match part.as_object().and_then(|fields| fields.keys().next()) {
        Some(kind) => Err(unserved(format!("{kind} input"))),
        None => Err(invalid("a part is empty")),
    }
}

/// Calls and results need have no ids, and then pair up by name and order.
#[derive(Default)]
struct Pairing {
    calls: usize,
    unanswered: Vec<ToolCall>,
}

impl Pairing {
    fn call(&mut self, call: &Value) -> Result<ToolCall, BadRequest> {
        self.calls += 1;
        let id = call["id"].as_str().filter(|id| !id.is_empty());
        let call = ToolCall {
            // Nine letters and digits, as the broker's are.
            id: id.map_or_else(|| format!("g{:08}", self.calls), Into::into),
            name: string(call, "name")?,
            arguments_json: json!(call["args"].as_object().unwrap_or(&Object::new())).to_string(),
        };
        self.unanswered.push(call.clone());
        Ok(call)
    }

    fn result(&mut self, result: &Value) -> Result<Message, BadRequest> {
        if items(&result["parts"]).next().is_some() {
            return Err(unserved("media in a function's response"));
        }
        let name = string(result, "name")?;
        let place = (self.unanswered.iter().position(|it| result["id"] == it.id))
            .or_else(|| self.unanswered.iter().position(|it| it.name == name));
        let unasked = || invalid(format!("the response of `{name}` follows no call"));
        Ok(Message::Tool {
            call_id: self.unanswered.remove(place.ok_or_else(unasked)?).id,
            content: result["response"].to_string(),
            // A response says so itself, under the key `error`.
            is_error: false,
        })
    }
}

impl Body {
    fn messages(&self) -> Result<Vec<Message>, BadRequest> {
        let system = each(&self.system_instruction["parts"]).map(text_of_part);
        let system = system.collect::<Result<Vec<_>, _>>()?.join("\n");
        let mut messages = Vec::from_iter((!system.is_empty()).then_some(Message::System(system)));
        let mut pairing = Pairing::default();
        for content in each(&self.contents) {
            let mut parts = Parts::default();
            for part in each(&content["parts"]).filter(|part| part["thought"] != true) {
                match (&part["functionCall"], &part["functionResponse"]) {
                    (Value::Null, Value::Null) => parts.texts.push(text_of_part(part)?),
                    (Value::Null, result) => parts.results.push(pairing.result(result)?),
                    (call, _) => parts.calls.push(pairing.call(call)?),
                }
            }
            let role = match content["role"].as_str().unwrap_or_default() {
                "model" => "assistant",
                "" | "function" | "tool" => "user",
                other => other,
            };
            parts.add_to(&mut messages, role)?;
        }
        Ok(messages)
    }

    fn tools(&self) -> Result<Vec<ToolSpec>, BadRequest> {
        let mut tools = Vec::new();
        let kinds = each(&self.tools).filter_map(Value::as_object).flatten();
        for (kind, declarations) in kinds.filter(|(_, value)| !value.is_null()) {
            if kind != "functionDeclarations" {
                return Err(unserved(format!("{kind} tools")));
            }
            for it in each(declarations) {
                let schema = either(&it["parametersJsonSchema"], &it["parameters"]);
                let flat =
                    json!({"name": it["name"], "description": it["description"], "schema": schema});
                tools.push(tool(&flat, "schema")?);
            }
        }
        Ok(tools)
    }
}

impl Generation {
    fn response_format(&self) -> Result<Value, BadRequest> {
        let schema = either(&self.response_json_schema, &self.response_schema);
        match self.response_mime_type.as_deref() {
            Some("application/json") | None if !schema.is_null() => Ok(schema_format(&schema)),
            Some("application/json") => Ok(json!({"type": "json_object"})),
            Some("text/plain") | None => Ok(Value::Null),
            Some(other) => Err(unserved(format!("{other} output"))),
        }
    }
}

/// A JSON Schema that is given as such, or else in Google's own form.
fn either(plain: &Value, googles: &Value) -> Value {
    match plain {
        Value::Null => json_schema(googles),
        plain => plain.clone(),
    }
}

/// Google's form has its types in capitals, `nullable`, and counts that may be text.
fn json_schema(schema: &Value) -> Value {
    let Some(fields) = schema.as_object() else {
        return schema.clone();
    };
    let mut plain = Object::new();
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let name = camel_case(name);
        let value = match (name.as_str(), value) {
            ("nullable" | "propertyOrdering", _) => continue,
            ("type", Value::String(kind)) => match (kind.to_lowercase(), &schema["nullable"]) {
                (kind, _) if kind == "type_unspecified" => continue,
                (kind, Value::Bool(true)) if kind != "null" => json!([kind, "null"]),
                (kind, _) => json!(kind),
            },
            ("properties" | "defs", Value::Object(inner)) => {
                Value::from_iter(inner.iter().map(|(name, it)| (name, json_schema(it))))
            }
            ("anyOf", Value::Array(inner)) => inner.iter().map(json_schema).collect(),
            ("items" | "additionalProperties", inner) => json_schema(inner),
            ("ref", Value::String(path)) => json!(path.replacen("#/defs/", "#/$defs/", 1)),
            (bound, Value::String(count))
                if bound.starts_with("min") || bound.starts_with("max") =>
            {
                count.parse::<u64>().map_or(value.clone(), Into::into)
            }
            _ => value.clone(),
        };
        let sign = if name == "ref" || name == "defs" {
            "$"
        } else {
            ""
        };
        plain.insert(format!("{sign}{name}"), value);
    }
    plain.into()
}

impl Api for Body {
    const READ: Table = &[
        (
            "",
            "model systemInstruction contents tools toolConfig generationConfig cachedContent",
        ),
        ("systemInstruction", "role parts"),
        ("systemInstruction.parts", "text"),
        ("contents", "role parts"),
        // The host gives a guest no signature, and some clients then make one up.
        (
            "contents.parts",
            "text inlineData functionCall functionResponse thought thoughtSignature",
        ),
        ("contents.parts.inlineData", "mimeType data"),
        ("contents.parts.functionCall", "id name args"),
        ("contents.parts.functionResponse", "id name response parts"),
        ("tools", "functionDeclarations"),
        (
            "tools.functionDeclarations",
            "name description parameters parametersJsonSchema",
        ),
        ("toolConfig", "functionCallingConfig"),
        (
            "toolConfig.functionCallingConfig",
            "mode allowedFunctionNames",
        ),
        (
            "generationConfig",
            "maxOutputTokens temperature topP topK stopSequences candidateCount seed
             responseLogprobs logprobs presencePenalty frequencyPenalty responseMimeType
             responseSchema responseJsonSchema thinkingConfig",
        ),
        ("generationConfig.thinkingConfig", "thinkingLevel"),
    ];
    const TAKES_SNAKE_CASE: bool = true;

    fn at(&mut self, segments: &[&str]) {
        if let Some((model, method)) = segments.last().and_then(|it| it.rsplit_once(':')) {
            self.model = ModelName(Some(model.into()));
            self.is_stream = method.starts_with("stream");
        }
    }

    fn request(&self, _: &History) -> Result<ModelRequest, BadRequest> {
        if !self.cached_content.is_null() {
            return Err(unserved("cached content"));
        }
        let (config, tools) = (
            self.generation_config.clone().unwrap_or_default(),
            self.tools()?,
        );
        let calling = &self.tool_config["functionCallingConfig"];
        let mode = calling["mode"].as_str().unwrap_or_default().to_uppercase();
        let allowed = items(&calling["allowedFunctionNames"]).filter_map(Value::as_str);
        let mut allowed = Vec::from_iter(allowed.map(String::from));
        let tool_choice = match mode.as_str() {
            "ANY" if allowed.len() == 1 => forced_tool(allowed.pop()),
            "ANY" => json!("required"),
            "NONE" => json!("none"),
            _ => Value::Null,
        };
        let usual = json!({
            "temperature": config.temperature, "top_p": config.top_p,
            "stop": config.stop_sequences.as_ref().filter(|it| !it.is_empty()),
            "tool_choice": tool_choice, "response_format": config.response_format()?,
        });
        let level = config.thinking_config["thinkingLevel"]
            .as_str()
            .map(str::to_lowercase);
        let extras = Extras {
            allowed_tools: (!allowed.is_empty() && mode != "NONE").then_some(allowed),
            strict: (mode == "VALIDATED").then(|| tools.iter().map(|it| it.name.clone()).collect()),
            seed: config.seed,
            n: config.candidate_count,
            logprobs: config.response_logprobs,
            top_logprobs: config.logprobs,
            reasoning_effort: level.filter(|level| !level.ends_with("unspecified")),
            frequency_penalty: config.frequency_penalty,
            presence_penalty: config.presence_penalty,
            top_k: config.top_k.map(|it| it as u32),
            ..Extras::default()
        };
        Ok(ModelRequest {
            messages: self.messages()?,
            tools,
            max_tokens: config.max_output_tokens,
            options_json: options(usual, extras),
        })
    }

    fn response(&self, answer: Answer, _: &mut History) -> ApiResponse {
        let tokens = answer.tokens;
        let response = json!({
            "candidates": Vec::from_iter(answer.choices().enumerate().map(candidate)),
            "usageMetadata": {
                "promptTokenCount": tokens.input, "candidatesTokenCount": tokens.output,
                "totalTokenCount": tokens.input.saturating_add(tokens.output),
            },
            "modelVersion": self.model.shown(), "responseId": format!("response-{}", answer.number),
        });
        match self.is_stream {
            true => stream([format!("data: {response}")]),
            false => whole(&response),
        }
    }

    fn failure(error: ModelError) -> ApiResponse {
        let too_long = "The input token count exceeds the maximum number of tokens allowed.";
        let kinds = ["INVALID_ARGUMENT", "RESOURCE_EXHAUSTED", "UNAVAILABLE"];
        let (code, message, kind) = worded(error, too_long, kinds);
        with_status(
            code,
            &json!({"error": {"code": code, "message": message, "status": kind}}),
        )
    }
}

fn candidate((index, (reply, stop, details)): (usize, (Reply, StopReason, &Details))) -> Value {
    let has_text = !reply.text.is_empty() || reply.tool_calls.is_empty();
    let text = has_text.then(|| json!({"text": reply.text}));
    let calls = reply.tool_calls.iter().map(
        |call| json!({"functionCall": {"id": call.id, "name": call.name, "args": arguments(call)}}),
    );
    let finish = match stop {
        StopReason::Filtered if !details.is_refusal => "SAFETY",
        StopReason::Finished | StopReason::Filtered | StopReason::ToolCalls => "STOP",
        StopReason::Length => "MAX_TOKENS",
        StopReason::Other => "OTHER",
    };
    let logprobs = details.logprobs.as_ref().map(|tokens| {
        let one = |it: &Value| json!({"token": it["token"], "logProbability": it["logprob"]});
        let top =
            |it: &Value| json!({"candidates": Vec::from_iter(items(&it["top_logprobs"]).map(one))});
        json!({
            "chosenCandidates": Vec::from_iter(tokens.iter().map(one)),
            "topCandidates": Vec::from_iter(tokens.iter().map(top)),
        })
    });
    without_nulls(json!({
        "index": index, "finishReason": finish, "logprobsResult": logprobs,
        "content": {"role": "model", "parts": Vec::from_iter(text.into_iter().chain(calls))},
    }))
}
