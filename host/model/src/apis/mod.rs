//! The vendors' HTTP APIs, as guests call them. Each request becomes one call of the broker,
//! whichever provider stands behind it.

mod chat;
mod content;
mod messages;
mod responses;
#[cfg(test)]
mod tests;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use responses::History;

use host_core::{
    base::{json_size, text::excerpt},
    domain::{
        ApiRequest, ApiResponse, MAX_API_REQUEST_BYTES, ModelError, ModelRequest, ModelResponse,
        Reply, StopReason,
    },
};

use super::request::{BadRequest, Tokens, too_many_values};

/// When every reply was made: the instant at which a guest's clock starts.
const CREATED: u64 = 1_735_689_600;

/// The broker. It also takes what could not be translated, which it counts and notes.
pub type Ask<'a> =
    &'a dyn Fn(Result<ModelRequest, BadRequest>) -> Result<ModelResponse, ModelError>;

/// One API, implemented by the body of its request.
trait Api: DeserializeOwned {
    fn request(&self, history: &History) -> Result<ModelRequest, BadRequest>;
    fn response(&self, answer: Answer, history: &mut History) -> ApiResponse;
}

struct Answer {
    /// Unique in the case, for ids.
    number: u64,
    reply: Reply,
    stop: StopReason,
    tokens: Tokens,
}

pub fn serve(request: &ApiRequest, history: &mut History, ask: Ask) -> ApiResponse {
    // Clients disagree on whether a base URL includes `/v1`, and gateways add prefixes.
    let segments = Vec::from_iter(request.path.split('/').filter(|it| !it.is_empty()));
    let answered = match (request.is_post, &segments[..]) {
        (true, [.., "chat", "completions"]) => call::<chat::Body>(request, history, ask),
        (true, [.., "responses"]) => call::<responses::Body>(request, history, ask),
        (true, [.., "messages"]) if !segments.contains(&"threads") => {
            call::<messages::Body>(request, history, ask)
        }
        _ => {
            let start = segments.iter().position(|it| *it == "v1");
            let name = segments[start.map_or(0, |at| at + 1)..].join("/");
            let name = if name.is_empty() { "/" } else { &name };
            Err(refusal(unserved(name), ask))
        }
    };
    answered.unwrap_or_else(failure)
}

pub fn failure(error: ModelError) -> ApiResponse {
    match error {
        ModelError::Rejected(why) => ApiResponse::error(400, "invalid_request_error", &why),
        ModelError::Unavailable(why) => {
            ApiResponse::error(ApiResponse::UNAVAILABLE, "api_error", &why)
        }
        // Clients know this kind as one that waiting does not cure.
        ModelError::OverBudget => ApiResponse::error(
            ApiResponse::OVER_BUDGET,
            "insufficient_quota",
            "the case has used up its calls or tokens",
        ),
    }
}

fn call<A: Api>(
    request: &ApiRequest,
    history: &mut History,
    ask: Ask,
) -> Result<ApiResponse, ModelError> {
    let body: A = parse(request.body.as_deref()).map_err(|unfit| refusal(unfit, ask))?;
    let response = ask(body.request(history))?;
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
    };
    Ok(body.response(answer, history))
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
    let malformed = |why: String| invalid(format!("its body is malformed: {why}"));
    let parsed = serde_path_to_error::deserialize(&mut json);
    let parsed = parsed.map_err(|error| {
        let place = excerpt(&error.path().to_string(), 60);
        malformed(format!("{place}: {}", error.inner()))
    })?;
    json.end().map_err(|error| malformed(error.to_string()))?;
    Ok(parsed)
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
    ApiResponse {
        status: 200,
        is_stream: false,
        body: body.to_string(),
    }
}

/// A stream has all its events at once, since the broker waits for the whole reply.
fn stream(events: impl IntoIterator<Item = String>) -> ApiResponse {
    ApiResponse {
        status: 200,
        is_stream: true,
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
