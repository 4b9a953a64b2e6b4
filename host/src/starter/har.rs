//! The requests of a HAR capture, without their headers and queries.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use url::Url;

use super::{Route, credentials::Scrubber};

/// What a browser loads, and an agent does not.
const ASSETS: [&str; 7] = [
    "image/",
    "font",
    "css",
    "javascript",
    "video/",
    "audio/",
    "wasm",
];

/// With a scrubber that knows every credential of the capture.
pub fn routes(entries: &[Value]) -> (Vec<Route>, Scrubber) {
    let mut scrubber = Scrubber::default();
    for entry in entries {
        let (request, response) = (&entry["request"], &entry["response"]);
        let named = [
            &request["headers"],
            &response["headers"],
            &request["queryString"],
            &request["postData"]["params"],
        ];
        for pair in named.into_iter().filter_map(Value::as_array).flatten() {
            scrubber.learn(text(&pair["name"]), text(&pair["value"]));
        }
        for cookie in [&request["cookies"], &response["cookies"]]
            .into_iter()
            .filter_map(Value::as_array)
            .flatten()
        {
            scrubber.learn("cookie", text(&cookie["value"]));
        }
        for (name, value) in Url::parse(text(&request["url"]))
            .iter()
            .flat_map(Url::query_pairs)
        {
            scrubber.learn(&name, &value);
        }
        for body in [text(&request["postData"]["text"]).into(), content(response)] {
            scrubber.learn_from_body(&body);
        }
    }
    let routes = entries.iter().filter_map(|entry| route(entry, &scrubber));
    (routes.collect(), scrubber)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn content(response: &Value) -> String {
    let content = &response["content"];
    match content["encoding"] == "base64" {
        true => (BASE64_STANDARD.decode(text(&content["text"])).ok())
            .and_then(|it| String::from_utf8(it).ok())
            .unwrap_or_default(),
        false => text(&content["text"]).into(),
    }
}

fn route(entry: &Value, scrubber: &Scrubber) -> Option<Route> {
    let (request, response) = (&entry["request"], &entry["response"]);
    let (method, kind) = (
        text(&request["method"]),
        text(&response["content"]["mimeType"]),
    );
    // A preflight, a request that got no answer, and one that the browser's cache answered.
    let status = response["status"].to_string();
    let status = (status.trim_matches('"').parse::<f64>().ok())
        .map(|it| it as u64)
        .filter(|it| *it >= 200 && *it != 304 && method != "OPTIONS")?;
    let url = Url::parse(text(&request["url"]))
        .ok()
        .filter(|_| !ASSETS.iter().any(|it| kind.contains(it)))?;
    let parts = url
        .path()
        .split('/')
        .map(|it| if scrubber.is_token(it) { "*" } else { it });
    let content = content(response);
    let body = match serde_json::from_str(&content) {
        Ok(json) => Some(("json", json)),
        Err(_) => (!content.is_empty()).then(|| ("text", content.into())),
    };
    let request = format!(
        "{method} {}{}",
        url.origin().ascii_serialization(),
        Vec::from_iter(parts).join("/")
    );
    Some(Route {
        request,
        status,
        body,
    })
}
