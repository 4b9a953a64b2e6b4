//! The vendors' HTTP APIs, as guests call them. Each request becomes one call of the broker,
//! whichever provider stands behind it.

mod chat;
mod content;
mod converse;
mod gemini;
mod messages;
mod responses;
#[cfg(test)]
mod tests;
mod unread;

use std::collections::BTreeSet;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub use responses::History;
pub use unread::MAX_DROPPED;

use host_core::{
    base::{json_size, text::excerpt},
    domain::{
        ApiRequest, ApiResponse, BodyForm, MAX_API_REQUEST_BYTES, ModelError, ModelRequest,
        ModelResponse, Reply, StopReason,
    },
};

use super::request::{BadRequest, Details, Tokens, too_many_values};

/// When every reply was made: the instant at which a guest's clock starts.
const CREATED: u64 = 1_735_689_600;

const OVER_BUDGET: &str = "the case has used up its calls or tokens";
/// Why the broker rejects a request that does not fit. Each API has its own words for that.
pub const TOO_LONG: &str = "the request is too long for the model's context window";

/// The broker. It also takes what could not be translated, which it counts and notes.
pub type Ask<'a> =
    &'a dyn Fn(Result<ModelRequest, BadRequest>) -> Result<ModelResponse, ModelError>;

/// One API, implemented by the body of its request.
trait Api: DeserializeOwned {
    /// Any other field of a request is named as dropped.
    const READ: unread::Table;
    /// Whether a field may be in snake case too.
    const TAKES_SNAKE_CASE: bool = false;

    fn request(&self, history: &History) -> Result<ModelRequest, BadRequest>;
    fn response(&self, answer: Answer, history: &mut History) -> ApiResponse;

    /// Takes what the path says of the request.
    fn at(&mut self, _segments: &[&str]) {}

    /// The fields of [`Self::READ`] whose values go unheeded.
    fn unheeded(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn failure(error: ModelError) -> ApiResponse {
        failure(error)
    }
}

struct Answer {
    /// Unique in the case, for ids.
    number: u64,
    reply: Reply,
    stop: StopReason,
    tokens: Tokens,
    details: Details,
}

impl Answer {
    /// The first choice, and then any others.
    fn choices(&self) -> impl Iterator<Item = (Reply, StopReason, &Details)> {
        let others = self.details.others.iter().map(|other| {
            let (text, tool_calls) = (other.text.clone(), Vec::new());
            (Reply { text, tool_calls }, other.stop, &other.details)
        });
        std::iter::once((self.reply.clone(), self.stop, &self.details)).chain(others)
    }
}

pub fn serve(request: &ApiRequest, history: &mut History, ask: Ask) -> ApiResponse {
    // Clients disagree on whether a base URL includes `/v1`, and gateways add prefixes.
    let segments = Vec::from_iter(request.path.split('/').filter(|it| !it.is_empty()));
    let call = match (request.is_post, &segments[..]) {
        (true, [.., "chat", "completions"]) => call::<chat::Body>,
        (true, [.., "responses"]) => call::<responses::Body>,
        (true, [.., "messages"]) if !segments.contains(&"threads") => call::<messages::Body>,
        (true, [.., "converse" | "converse-stream"]) => call::<converse::Body>,
        (true, [.., last]) if gemini::is_method(last) => call::<gemini::Body>,
        _ => {
            let start = segments
                .iter()
                .position(|it| matches!(*it, "v1" | "v1beta"));
            let name = match segments[start.map_or(0, |at| at + 1)..] {
                // The name of a model would crowd out that of the method.
                ["model", _, .., method] => method.into(),
                ["models", last] if last.contains(':') => {
                    last.rsplit(':').next().unwrap_or_default().into()
                }
                [] => "/".into(),
                ref parts => parts.join("/"),
            };
            return failure(refusal(unserved(name), ask));
        }
    };
    call(request, &segments, history, ask)
}

/// As OpenAI words it.
pub fn failure(error: ModelError) -> ApiResponse {
    match error {
        ModelError::Rejected(why) if why == TOO_LONG => {
            let error = json!({
                "type": "invalid_request_error", "code": "context_length_exceeded", "param": null,
                "message": "Your input exceeds the context window of this model.",
            });
            with_status(400, &json!({"error": error}))
        }
        ModelError::Rejected(why) => ApiResponse::error(400, "invalid_request_error", &why),
        ModelError::Unavailable(why) => {
            ApiResponse::error(ApiResponse::UNAVAILABLE, "api_error", &why)
        }
        // Clients know this kind as one that waiting does not cure.
        ModelError::OverBudget => {
            ApiResponse::error(ApiResponse::OVER_BUDGET, "insufficient_quota", OVER_BUDGET)
        }
    }
}

/// The status and the message of `error`, and which of `kinds` it is: rejected, over the budget, or
/// unavailable.
fn worded(
    error: ModelError,
    too_long: &str,
    kinds: [&'static str; 3],
) -> (u16, String, &'static str) {
    match error {
        ModelError::Rejected(why) if why == TOO_LONG => (400, too_long.into(), kinds[0]),
        ModelError::Rejected(why) => (400, why, kinds[0]),
        ModelError::OverBudget => (ApiResponse::OVER_BUDGET, OVER_BUDGET.into(), kinds[1]),
        ModelError::Unavailable(why) => (ApiResponse::UNAVAILABLE, why, kinds[2]),
    }
}

fn call<A: Api>(
    request: &ApiRequest,
    segments: &[&str],
    history: &mut History,
    ask: Ask,
) -> ApiResponse {
    let mut answer = || {
        let (mut body, dropped) = read::<A>(request).map_err(|unfit| refusal(unfit, ask))?;
        body.at(segments);
        let response = ask(body.request(history))?;
        let room = MAX_DROPPED.saturating_sub(history.dropped.len());
        let dropped = dropped
            .into_iter()
            .chain(body.unheeded().into_iter().map(Into::into));
        let new = Vec::from_iter(
            dropped
                .filter(|it| !history.dropped.contains(it))
                .take(room),
        );
        history.dropped.extend(new);
        let extra: Value = (response.extra_json.as_deref())
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default();
        let count = |name: &str| extra["usage"][name].as_u64().unwrap_or_default();
        let answer = Answer {
            number: history.next_number(),
            reply: response.reply,
            stop: response.stop,
            tokens: Tokens {
                input: count("input_tokens"),
                output: count("output_tokens"),
            },
            details: Details::deserialize(&extra).unwrap_or_default(),
        };
        Ok(body.response(answer, history))
    };
    answer().unwrap_or_else(A::failure)
}

/// The body, and the names of the fields in it that nothing reads.
fn read<A: Api>(request: &ApiRequest) -> Result<(A, BTreeSet<String>), BadRequest> {
    let mut body = Value::Object(parse(request.body.as_deref())?);
    let dropped = unread::find(&mut body, A::READ, A::TAKES_SNAKE_CASE);
    let body = serde_path_to_error::deserialize(body).map_err(malformed_at)?;
    Ok((body, dropped))
}

fn refusal(unfit: BadRequest, ask: Ask) -> ModelError {
    ask(Err(unfit)).expect_err("an unfit request is never sent")
}

pub fn parse<T: DeserializeOwned>(body: Option<&[u8]>) -> Result<T, BadRequest> {
    let body = body.filter(|body| body.len() <= MAX_API_REQUEST_BYTES);
    let body = body.ok_or_else(too_large)?;
    if json_size::values(body) > json_size::MAX_IN_REQUEST {
        return Err(too_many_values());
    }
    let mut json = serde_json::Deserializer::from_slice(body);
    let parsed = serde_path_to_error::deserialize(&mut json).map_err(malformed_at)?;
    json.end().map_err(malformed)?;
    Ok(parsed)
}

fn malformed(why: impl std::fmt::Display) -> BadRequest {
    invalid(format!("its body is malformed: {why}"))
}

fn malformed_at(error: serde_path_to_error::Error<serde_json::Error>) -> BadRequest {
    let place = excerpt(&error.path().to_string(), 60);
    malformed(format!("{place}: {}", error.inner()))
}

fn invalid(why: impl AsRef<str>) -> BadRequest {
    BadRequest::Invalid(excerpt(why.as_ref(), 240))
}

fn too_large() -> BadRequest {
    let limit = MAX_API_REQUEST_BYTES >> 20;
    invalid(format!("it is too large, at over {limit} MiB"))
}

fn unserved(what: impl AsRef<str>) -> BadRequest {
    BadRequest::Lacking(excerpt(what.as_ref(), 40))
}

fn whole(body: &Value) -> ApiResponse {
    with_status(200, body)
}

fn with_status(status: u16, body: &Value) -> ApiResponse {
    ApiResponse {
        status,
        form: BodyForm::Json,
        body: body.to_string(),
    }
}

/// A stream has all its events at once, since the broker waits for the whole reply.
fn stream(events: impl IntoIterator<Item = String>) -> ApiResponse {
    ApiResponse {
        status: 200,
        form: BodyForm::ServerSentEvents,
        body: events.into_iter().map(|event| event + "\n\n").collect(),
    }
}

/// An event that bears the name of its `type`.
fn named_event(event: Value) -> String {
    let name = event["type"].as_str().unwrap_or_default();
    format!("event: {name}\ndata: {event}")
}

/// `base` with the fields of `changes`.
fn with(base: &Value, changes: Value) -> Value {
    let mut changed = base.clone();
    if let (Some(fields), Value::Object(changes)) = (changed.as_object_mut(), changes) {
        fields.extend(changes);
    }
    changed
}
