//! The wire formats in which models are reached.

mod anthropic;
mod openai;
mod responses;

use http::HeaderName;
use serde_json::Value;

use super::request::{Completion, Request, RequestOptions};

/// `--model` and `--base-url` take their names.
pub const ALL: &[&dyn Provider] = &[
    &openai::ChatCompletions,
    &responses::Responses,
    &anthropic::Messages,
];

pub fn named(name: &str) -> Option<&'static dyn Provider> {
    ALL.iter().copied().find(|provider| provider.name() == name)
}

pub trait Provider: Sync {
    fn name(&self) -> &'static str;
    /// The environment variable that holds the key.
    fn key_variable(&self) -> &'static str;
    /// The one in which the vendor's SDK looks for another address.
    fn url_variable(&self) -> &'static str;
    fn default_url(&self) -> &'static str;
    /// Where a request says how hard to think; dots nest.
    fn effort_field(&self) -> &'static str;
    /// Whether the vendor keeps requests unless they say `store: false`.
    fn may_store(&self) -> bool {
        false
    }
    /// Whether a flag for the provider `name` holds for this one: a vendor's formats share theirs.
    fn answers_to(&self, name: &str) -> bool {
        named(name).is_some_and(|other| other.key_variable() == self.key_variable())
    }
    /// Reads a base URL's path as the vendor's SDK does, and forgives one that goes further.
    fn route(&self, base_path: &str) -> String;
    fn headers(&self, key: Option<&str>) -> Vec<(HeaderName, String)>;
    fn body(
        &self,
        model: &str,
        request: &Request,
        options: &RequestOptions,
        quirks: &Quirks,
    ) -> Value;
    /// The error says what is malformed.
    fn completion(&self, reply: &Value) -> Result<Completion, String>;
    /// Applies the options that the format cannot send.
    fn finish(&self, _: &mut Completion, _: &RequestOptions) {}
}

/// What the preflight has learned about a server.
pub struct Quirks {
    pub takes_temperature: bool,
    /// Reasoning models refuse `max_tokens`, and many compatible servers know no other name.
    pub takes_max_tokens: bool,
    pub takes_store: bool,
}
