//! The checked values of the model flags.

use std::{fmt, str::FromStr, time::Duration};

use host_core::{
    base::text::{excerpt, list, suggestion},
    domain::{ModelUrl, Price},
};
use http::HeaderName;
use serde::Serialize;

use super::{
    Budget, ModelOption,
    providers::{self, Provider},
};
use crate::net::{Address, Patience, secrets::variable};

/// `PROVIDER:NAME`.
#[derive(Clone)]
pub struct ModelId {
    pub provider: &'static dyn Provider,
    pub name: String,
}

impl FromStr for ModelId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (vendor, name) = text
            .split_once(':')
            .filter(|(_, name)| !name.trim().is_empty())
            .ok_or("a model is written PROVIDER:NAME, such as openai:gpt-6-luna")?;
        let names = || providers::ALL.iter().map(|known| known.name());
        let provider = providers::named(vendor).ok_or_else(|| {
            format!(
                "`{}` is not a provider.{} Use one of {}; for Ollama, vLLM or llama.cpp, use \
                 `openai` with --base-url",
                excerpt(vendor, 40),
                suggestion(vendor, names()),
                list(names())
            )
        })?;
        let name = name.into();
        Ok(Self { provider, name })
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider.name(), self.name)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sampling {
    /// For requests that set none.
    pub temperature: f64,
    /// The longest reply, whatever a request asks for.
    pub max_tokens: u32,
}

/// A header of the user's, for models.
#[derive(Clone)]
pub struct Header {
    /// None for every provider.
    pub provider: Option<&'static str>,
    pub name: HeaderName,
    /// The environment variable that holds its value.
    pub variable: String,
}

/// Serialised without what may change when a run is resumed.
#[derive(Clone, Serialize)]
pub struct Settings {
    /// An address without a provider's name serves those that have none of their own.
    #[serde(skip)]
    pub base_urls: Vec<(Option<&'static str>, Address)>,
    /// Further addresses at which guests reach the broker.
    pub model_urls: Vec<ModelUrl>,
    /// A price without a model holds for those that have none of their own.
    #[serde(skip)]
    pub prices: Vec<(Option<String>, Price)>,
    #[serde(skip)]
    pub headers: Vec<Header>,
    pub options: Vec<ModelOption>,
    /// `openai:NAME`. Without one, a stand-in gives embeddings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedding_model: Option<String>,
    pub sampling: Sampling,
    #[serde(skip)]
    pub case_budget: Budget,
    #[serde(skip)]
    pub run_budget: Budget,
    /// Whose that budget is, as in `--max-run-calls`.
    #[serde(skip)]
    pub budget_flags: &'static str,
    #[serde(skip)]
    pub patience: Patience,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base_urls: Vec::new(),
            model_urls: Vec::new(),
            prices: Vec::new(),
            headers: Vec::new(),
            options: Vec::new(),
            embedding_model: None,
            sampling: Sampling {
                temperature: 0.0,
                max_tokens: 4096,
            },
            case_budget: Budget {
                calls: 64,
                tokens: 200_000,
            },
            run_budget: Budget {
                calls: u64::MAX,
                tokens: u64::MAX,
            },
            budget_flags: "run",
            patience: Patience {
                retries: 5,
                delay: Duration::from_millis(500),
                timeout: None,
                rate: None,
            },
        }
    }
}

impl Settings {
    /// A hash of each address that a model may be called at.
    pub fn servers(&self) -> Vec<Option<String>> {
        let server = |provider: &&dyn Provider| match self.base_url(*provider) {
            Some(address) => Some(address.digest()),
            None => {
                let url = variable(provider.vendor().url_variable).ok()??;
                Some(url.parse::<Address>().ok()?.digest())
            }
        };
        providers::ALL.iter().map(server).collect()
    }

    pub(super) fn base_url(&self, provider: &dyn Provider) -> Option<&Address> {
        let urls = || self.base_urls.iter().rev();
        let found = (urls().find(|(owner, _)| *owner == Some(provider.name())))
            .or_else(|| urls().find(|(owner, _)| owner.is_some_and(|it| provider.answers_to(it))))
            .or_else(|| urls().find(|(owner, _)| owner.is_none()));
        found.map(|(_, url)| url)
    }

    pub fn headers_for(&self, provider: &dyn Provider) -> impl Iterator<Item = &Header> {
        let is_meant = |header: &&Header| header.provider.is_none_or(|it| provider.answers_to(it));
        self.headers.iter().filter(is_meant)
    }

    pub(super) fn price(&self, model: &ModelId) -> Option<Price> {
        own_or_shared(&self.prices, &model.to_string()).copied()
    }
}

fn own_or_shared<'a, K: PartialEq, V>(pairs: &'a [(Option<K>, V)], key: &K) -> Option<&'a V> {
    let find = |key| pairs.iter().rfind(|(owner, _)| owner.as_ref() == key);
    find(Some(key)).or(find(None)).map(|(_, value)| value)
}
