//! A guest's request once it is checked, and what comes back, in neither vendor's form.

use std::{collections::BTreeMap, slice};

use host_core::{
    base::{json_size, text::excerpt},
    domain::{Message, ModelRequest, Reply, StopReason, ToolCall},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{ModelOption, Sampling, extras::Extras, reasoning::Reasoning};

const MAX_REQUEST_MIB: usize = 2;

pub type Object = Map<String, Value>;

/// Recordings file an answer under the hash of this.
#[derive(Clone, Default, Serialize)]
pub struct Request {
    pub messages: Vec<Message>,
    pub tools: Vec<OfferedTool>,
    pub max_tokens: u32,
    pub options: RequestOptions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub model_options: Vec<ModelOption>,
    /// By the index of its message. It follows from earlier answers, so it is no part of the hash.
    #[serde(skip)]
    pub reasoning: BTreeMap<usize, Reasoning>,
    /// `max_tokens` is that of `--max-tokens`, and not the guest's.
    #[serde(skip)]
    pub is_limit_ours: bool,
    /// The server is to choose it.
    #[serde(skip)]
    pub omits_limit: bool,
}

#[derive(Clone, Serialize)]
pub struct OfferedTool {
    pub name: String,
    pub description: String,
    pub parameters: Object,
}

/// These serialise as OpenAI's chat completions spell them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestOptions {
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub stop: Option<StopSequences>,
    pub tool_choice: Option<ToolChoice>,
    pub response_format: Option<ResponseFormat>,
    /// Stored recordings' keys leave these out, so an answer has their digest in [`Sent`].
    #[serde(default, skip_serializing)]
    pub extras: Extras,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum StopSequences {
    One(String),
    Many(Vec<String>),
}

impl StopSequences {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(sequence) => slice::from_ref(sequence),
            Self::Many(sequences) => sequences,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected auto, none, required or a function")]
pub enum ToolChoice {
    Mode(ToolMode),
    Named(NamedChoice),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolMode {
    Auto,
    None,
    Required,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
pub enum NamedChoice {
    Function { name: String },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ResponseFormat {
    Text,
    JsonObject,
    JsonSchema { json_schema: Object },
}

/// Why a request is not sent.
pub enum BadRequest {
    Invalid(String),
    /// It asks for this operation, which is not chat.
    Lacking(String),
}

impl Request {
    pub fn check(request: ModelRequest, sampling: Sampling) -> Result<Self, BadRequest> {
        let invalid = |why: &str| Err(BadRequest::Invalid(why.into()));
        if json_len(&request) > MAX_REQUEST_MIB << 20 {
            return invalid(&format!("it is too large, at over {MAX_REQUEST_MIB} MiB"));
        }
        if json_values(&request) > json_size::MAX_IN_REQUEST {
            return Err(too_many_values());
        }
        let mut options = RequestOptions::parse(request.options_json.as_deref().unwrap_or("{}"))?;
        if request.messages.is_empty() {
            return invalid("it has no messages");
        }
        if request.max_tokens == Some(0) {
            return invalid("max-tokens is 0");
        }
        if options.top_p.is_none() {
            // Some models take only one of the two.
            options.temperature.get_or_insert(sampling.temperature);
        }
        if request.tools.is_empty() {
            options.tool_choice = None;
        }
        options.extras.tidy(!request.tools.is_empty());
        let tools = request.tools.into_iter().map(|tool| {
            let place = format!("parameters-json of `{}`", excerpt(&tool.name, 64));
            Ok(OfferedTool {
                parameters: object(&tool.parameters_json, &place)?,
                name: tool.name,
                description: tool.description,
            })
        });
        let asked = request.max_tokens.unwrap_or(u32::MAX);
        Ok(Self {
            tools: tools.collect::<Result<_, _>>()?,
            messages: request.messages,
            max_tokens: sampling.max_tokens.min(asked),
            is_limit_ours: request.max_tokens.is_none(),
            options,
            ..Self::default()
        })
    }

    pub fn limit(&self) -> Option<u32> {
        (!self.omits_limit).then_some(self.max_tokens)
    }

    /// Each message, with what the provider wants back beside it.
    pub fn with_reasoning(&self) -> impl Iterator<Item = (&Message, Reasoning)> {
        let kept = |index| self.reasoning.get(&index).cloned().unwrap_or_default();
        (self.messages.iter().enumerate()).map(move |(index, message)| (message, kept(index)))
    }
}

impl RequestOptions {
    /// Whether the model must call one of the allowed tools.
    pub fn allowed_mode(&self) -> ToolMode {
        match self.tool_choice {
            Some(ToolChoice::Mode(ToolMode::Required)) => ToolMode::Required,
            _ => ToolMode::Auto,
        }
    }

    fn parse(json: &str) -> Result<Self, BadRequest> {
        let mut fields = object(json, "options-json")?;
        match fields.remove("operation").as_ref().and_then(Value::as_str) {
            None | Some("chat") => {}
            Some(other) => return Err(BadRequest::Lacking(excerpt(other, 40))),
        }
        let invalid =
            |why: &str| BadRequest::Invalid(format!("options-json: {}", excerpt(why, 200)));
        let options: Self = serde_path_to_error::deserialize(Value::Object(fields))
            .map_err(|error| invalid(&error.to_string()))?;
        let within = |value: Option<f64>, max| value.is_none_or(|x| (0.0..=max).contains(&x));
        if within(options.temperature, 2.0) && within(options.top_p, 1.0) {
            Ok(options)
        } else {
            Err(invalid("temperature runs from 0 to 2, and top_p to 1"))
        }
    }
}

/// What the body that is sent for `request` would come to.
fn json_values(request: &ModelRequest) -> usize {
    const WRAPPING: usize = 8;
    let messages = request.messages.iter().map(|message| match message {
        Message::Assistant(reply) => values_in_calls(&reply.tool_calls),
        _ => 0,
    });
    let tools = (request.tools.iter()).map(|tool| json_size::values(&tool.parameters_json));
    let parts = messages
        .chain(tools)
        .chain(request.options_json.iter().map(json_size::values));
    parts.map(|values| values + WRAPPING).sum()
}

pub fn values_in_calls(calls: &[ToolCall]) -> usize {
    let values = calls
        .iter()
        .map(|call| json_size::values(&call.arguments_json));
    values.map(|values| values + 12).sum()
}

pub fn too_many_values() -> BadRequest {
    let most = json_size::MAX_IN_REQUEST;
    BadRequest::Invalid(format!("it is too large, at over {most} JSON values"))
}

fn object(json: &str, place: &str) -> Result<Object, BadRequest> {
    serde_json::from_str(json)
        .map_err(|_| BadRequest::Invalid(format!("{place} is not a JSON object")))
}

pub fn json_len(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}

/// Reads a vendor's reply, or says which part of it is malformed.
pub fn parse<'a, T: Deserialize<'a>>(reply: &'a Value) -> Result<T, String> {
    serde_path_to_error::deserialize(reply).map_err(|error| excerpt(&error.to_string(), 200))
}

/// Drops the fields of a body that are not set.
pub fn without_nulls(mut body: Value) -> Value {
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    body
}

/// What a model made of a request. Recordings hold this.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(
    clippy::large_enum_variant,
    reason = "nearly every answer is of the large one"
)]
pub enum ModelAnswer {
    Completed(Completion),
    /// The provider's reason for finding the request invalid or too large.
    Rejected(String),
    /// Its reason, where the request does not fit the model's window.
    TooLong(String),
    /// Its reason for turning down a request in which the host finds no fault.
    Refused(String),
    /// Why no answer came, from a provider that still answered the preflight's request.
    Failed(String),
}

#[derive(Serialize, Deserialize)]
pub struct Completion {
    pub reply: Reply,
    pub stop: StopReason,
    /// Null where the provider gave no counts.
    pub tokens: Option<Tokens>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
    /// Why the reply is unusable, where `stop` does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub details: Details,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sent: Sent,
}

/// What a vendor's API tells of a reply, beside its text and its calls.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// The text is the model's own refusal, which OpenAI sets apart.
    #[serde(skip_serializing_if = "is_default")]
    pub is_refusal: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub stop_sequence: Option<String>,
    /// For each token, as OpenAI gives them.
    #[serde(skip_serializing_if = "is_default")]
    pub logprobs: Option<Vec<Value>>,
    /// The choices after the first.
    #[serde(skip_serializing_if = "is_default")]
    pub others: Vec<Choice>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub text: String,
    pub stop: StopReason,
    pub details: Details,
}

/// How the request that was answered differs from the guest's.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sent {
    /// The digest of the guest's [`Extras`]. A recording from before they were forwarded has none.
    pub extras: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub dropped: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub changes: Vec<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Completion {
    pub fn new(reply: Reply, stop: StopReason, tokens: Option<Tokens>) -> Self {
        Self {
            reply,
            stop,
            tokens,
            reasoning: None,
            remark: None,
            details: Details::default(),
            sent: Sent::default(),
        }
    }

    /// Of a request that a content filter kept from the model.
    pub fn blocked() -> Self {
        let tokens = Some(Tokens::default());
        Self::new(Reply::default(), StopReason::Filtered, tokens)
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}
