//! The wire formats in which models are reached.

mod anthropic;
pub(crate) mod openai;
pub(crate) mod responses;

use http::HeaderName;
use serde_json::Value;

use super::request::{Completion, Request};

/// `--model` and `--base-url` take their names.
pub const ALL: &[&dyn Provider] = &[
    &openai::ChatCompletions,
    &responses::Responses,
    &anthropic::Messages,
];

pub fn named(name: &str) -> Option<&'static dyn Provider> {
    ALL.iter().copied().find(|provider| provider.name() == name)
}

/// What a vendor's formats share.
pub struct Vendor {
    /// The environment variable that holds the key.
    pub key_variable: &'static str,
    /// How the keys start that only this vendor issues.
    pub key_prefixes: &'static [&'static str],
    /// The one in which the vendor's SDK looks for another address.
    pub url_variable: &'static str,
    pub default_url: &'static str,
    /// Whether it keeps requests unless they say `store: false`.
    pub may_store: bool,
    pub headers: fn(key: Option<&str>) -> Vec<(HeaderName, String)>,
}

pub trait Provider: Sync {
    fn name(&self) -> &'static str;
    fn vendor(&self) -> &'static Vendor;
    /// Where a request says how hard to think; dots nest.
    fn effort_field(&self) -> &'static str;

    /// Whether a flag for the provider `name` holds for this one: a vendor's formats share theirs.
    fn answers_to(&self, name: &str) -> bool {
        named(name).is_some_and(|other| other.vendor().key_variable == self.vendor().key_variable)
    }
    /// Reads a base URL's path as the vendor's SDK does, and forgives one that goes further.
    fn route(&self, base_path: &str) -> String;

    fn body(&self, model: &str, request: &Request, quirks: &Quirks) -> Value;
    /// The error says what is malformed.
    fn completion(&self, reply: &Value) -> Result<Completion, String>;
    /// Whether the format has a place for `stop`, or for one of the extras.
    fn takes(&self, option: &str) -> bool;

    /// Whether every request must limit the reply's tokens.
    fn needs_limit(&self) -> bool {
        false
    }
}

/// What the preflight has learned about a server.
pub struct Quirks {
    pub takes_temperature: bool,
    /// Reasoning models refuse `max_tokens`, and many compatible servers know no other name.
    pub takes_max_tokens: bool,
    pub takes_store: bool,
}
