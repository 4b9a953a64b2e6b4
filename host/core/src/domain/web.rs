//! HTTP requests that are not for the model. None reaches a network.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Of one case. Later ones are denied.
pub const MAX_REQUESTS: u64 = 256;

pub type Headers = Vec<(String, String)>;

/// The services of one case.
pub trait Web: Send + Sync {
    /// A sandbox calls this once, to say that every request will come here. It learns whether any
    /// may be answered: if not, it denies each without waiting for its body.
    fn attach(&self) -> bool;
    /// `None` denies the request.
    fn send(&self, request: HttpRequest) -> Option<HttpResponse>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    #[serde(deserialize_with = "super::witness::short_list")]
    pub headers: Headers,
    /// Null where it was over 2 MiB, or denied before it was written.
    pub body: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HttpResponse {
    pub status: u16,
    pub headers: Headers,
    pub body: String,
}

/// A request in a transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HttpExchange {
    #[serde(flatten)]
    pub request: HttpRequest,
    /// Null where it was denied.
    pub response: Option<HttpResponse>,
    /// How many of the turn's calls came before it.
    pub after_calls: usize,
}

impl HttpRequest {
    pub fn size(&self) -> usize {
        let headers = self
            .headers
            .iter()
            .map(|(name, value)| name.len() + value.len());
        self.method.len()
            + self.url.len()
            + headers.sum::<usize>()
            + self.body.as_ref().map_or(0, String::len)
    }
}

impl HttpExchange {
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let HttpRequest {
            method,
            url,
            headers,
            body,
        } = &mut self.request;
        let (answer_headers, answer) = self
            .response
            .as_mut()
            .map(|it| (&mut it.headers, &mut it.body))
            .unzip();
        let headers = headers
            .iter_mut()
            .chain(answer_headers.into_iter().flatten());
        let texts = [method, url].into_iter().chain(body).chain(answer);
        texts.chain(headers.flat_map(|(name, value)| [name, value]))
    }

    /// A line for `setup.http` that would have answered it.
    pub fn mock_for_denied(&self) -> Option<String> {
        let url = url::Url::parse(&self.request.url)
            .ok()
            .filter(|_| self.response.is_none())?;
        let request = format!(
            "{} {}{}",
            self.request.method,
            url.origin().ascii_serialization(),
            url.path()
        );
        Some(format!(
            "{{request: {}, json: {{}}}}",
            serde_json::Value::from(request)
        ))
    }
}
