//! The checked values of the model and endpoint flags.

use std::{fmt, str::FromStr};

use serde::Serialize;

use super::{Address, Budget, Field, Patience};
use crate::{
    text::{excerpt, suggestion},
    types::{Price, named_enum},
};

named_enum! {
    Vendor {
        OpenAi = "openai",
        Anthropic = "anthropic",
    }
}

/// `PROVIDER:NAME`.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelId {
    pub vendor: Vendor,
    pub name: String,
}

impl FromStr for ModelId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (vendor, name) = text
            .split_once(':')
            .filter(|(_, name)| !name.trim().is_empty())
            .ok_or("a model is written PROVIDER:NAME, such as openai:gpt-4o-mini")?;
        let vendor = Vendor::from_name(vendor).ok_or_else(|| {
            format!(
                "`{}` is not a provider.{} Use `anthropic` or `openai`; for Ollama, vLLM or \
                 llama.cpp, use `openai` with --base-url",
                excerpt(vendor, 40),
                suggestion(vendor, Vendor::ALL.iter().map(|vendor| vendor.name()))
            )
        })?;
        let name = name.into();
        Ok(Self { vendor, name })
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.vendor, self.name)
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Sampling {
    /// For requests that set none.
    pub temperature: f64,
    /// The longest reply, whatever a request asks for.
    pub max_tokens: u32,
}

#[derive(Clone)]
pub struct EndpointSettings {
    pub address: Address,
    pub request_field: Field,
    pub response_field: Field,
    pub session_field: Option<Field>,
    pub instructions_field: Option<Field>,
    /// The values are secrets.
    pub headers: Vec<(http::HeaderName, String)>,
}

pub struct Settings {
    /// An address without a vendor serves those that have none of their own.
    pub base_urls: Vec<(Option<Vendor>, Address)>,
    /// A price without a model holds for those that have none of their own.
    pub prices: Vec<(Option<ModelId>, Price)>,
    pub sampling: Sampling,
    pub case_budget: Budget,
    pub run_budget: Budget,
    pub patience: Patience,
    pub endpoint: Option<EndpointSettings>,
}

impl Settings {
    pub(super) fn base_url(&self, vendor: Vendor) -> Option<&Address> {
        own_or_shared(&self.base_urls, &vendor)
    }

    pub(super) fn price(&self, model: &ModelId) -> Option<Price> {
        own_or_shared(&self.prices, model).copied()
    }
}

fn own_or_shared<'a, K: PartialEq, V>(pairs: &'a [(Option<K>, V)], key: &K) -> Option<&'a V> {
    let find = |key| pairs.iter().rfind(|(owner, _)| owner.as_ref() == key);
    find(Some(key)).or(find(None)).map(|(_, value)| value)
}
