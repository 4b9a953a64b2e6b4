//! One model at one address: its key, its preflight, and whose fault a refusal is.

use anyhow::{Result, bail, ensure};
use http::{HeaderMap, HeaderValue, header::AUTHORIZATION};
use serde_json::json;

use super::{
    Address, ModelId, Sampling, Settings, Vendor, anthropic,
    http::{Failure, Poster, Purpose, Refusal},
    openai,
    request::{Answer, Completion, Options, Request, Tokens, Tool},
    secrets::{Scrubber, header_value, variable},
};
use crate::{
    output::tell,
    types::{Message, Reply, StopReason},
};

/// Reasoning models refuse this name, and many compatible servers know no other.
const OLD_LIMIT: &str = "max_tokens";
const NEW_LIMIT: &str = "max_completion_tokens";
/// The codes of a refusal that is the provider's content filter at work.
const FILTER_CODES: [&str; 3] = [
    "content_filter",
    "content_policy_violation",
    "invalid_prompt",
];
/// A refusal with one of these words may be about the account or the model, not the request.
const SETUP_WORDS: [&str; 6] = [
    "tool",
    "credit",
    "billing",
    "quota",
    "usage limit",
    "api key",
];

pub struct Provider {
    id: ModelId,
    poster: Poster,
    sampling: Sampling,
    limit_field: &'static str,
    takes_temperature: bool,
}

impl Provider {
    pub async fn connect(id: &ModelId, settings: &Settings) -> Result<Self> {
        let (key_name, home) = match id.vendor {
            Vendor::OpenAi => ("OPENAI_API_KEY", "https://api.openai.com/v1"),
            Vendor::Anthropic => ("ANTHROPIC_API_KEY", "https://api.anthropic.com"),
        };
        let base_url = settings.base_url(id.vendor);
        let key = variable(key_name)?;
        ensure!(
            key.is_some() || base_url.is_some(),
            "{key_name} is not set; set it in the environment or in .env, or give --base-url for \
             a local server"
        );
        let home = home.parse().map_err(anyhow::Error::msg)?;
        let address = route(id.vendor, base_url.unwrap_or(&home));
        let key_advice = match &key {
            None => format!("set {key_name} in the environment or in .env"),
            Some(_) if address.is_private() => format!("check {key_name}"),
            Some(_) => format!(
                "{key_name} is not sent over plain HTTP to another machine; use https or a tunnel"
            ),
        };
        let mut scrubber = Scrubber::default();
        scrubber.hide(key.as_deref().unwrap_or_default());
        let headers = headers(id.vendor, key_name, key.filter(|_| address.is_private()))?;
        let mut provider = Self {
            id: id.clone(),
            poster: Poster::new(address, headers, scrubber, settings.patience)?,
            sampling: settings.sampling,
            limit_field: base_url.map_or(NEW_LIMIT, |_| OLD_LIMIT),
            takes_temperature: true,
        };
        let Err(failure) = provider.preflight().await else {
            return Ok(provider);
        };
        let advice = match &failure {
            Failure::Refused(refusal) => match refusal.status.as_u16() {
                401 | 403 => &key_advice,
                402 | 429 => "check the account's quota",
                404 | 405 => "check the model's name and --base-url, which mostly ends in /v1",
                _ => "check the model's name, --base-url and --max-tokens",
            },
            Failure::Down(_) => "check that the server is up, and --base-url",
        };
        bail!("{} gave {failure}; {advice}", provider.poster.address)
    }

    /// Learns, before any case, which parameters the model takes.
    async fn preflight(&mut self) -> Result<(), Failure> {
        loop {
            let refusal = match self.send(&self.probe(false), Purpose::Preflight).await {
                Err(Failure::Refused(refusal)) if is_about_request(&refusal) => refusal,
                other => return other.map(drop),
            };
            if self.takes_temperature && refusal.message.to_lowercase().contains("temperature") {
                self.takes_temperature = false;
                tell(format!(
                    "{} takes no temperature; it uses its own.",
                    self.id
                ));
            } else if self.limit_field == OLD_LIMIT && refusal.message.contains(NEW_LIMIT) {
                self.limit_field = NEW_LIMIT;
            } else {
                return Err(Failure::Refused(refusal));
            }
        }
    }

    /// The error is an outage.
    pub async fn answer(&self, request: &Request) -> Result<Answer, String> {
        let outage = |failure| format!("{} gave {failure}", self.id);
        let refusal = match self.send(request, Purpose::Case).await {
            Ok(completion) => return Ok(Answer::Completed(completion)),
            Err(Failure::Refused(refusal)) if is_about_request(&refusal) => refusal,
            Err(failure) => return Err(outage(failure)),
        };
        if FILTER_CODES.contains(&refusal.code.as_str()) {
            return Ok(Answer::Completed(Completion {
                reply: Reply::default(),
                stop: StopReason::Filtered,
                tokens: Some(Tokens {
                    input: 0,
                    output: 0,
                }),
            }));
        }
        // A guest can get any word into a refusal, so a request of our own settles it.
        let message = refusal.message.to_lowercase();
        if SETUP_WORDS.iter().any(|word| message.contains(word)) {
            let probe = self.probe(!request.tools.is_empty());
            self.send(&probe, Purpose::Case).await.map_err(outage)?;
        }
        Ok(Answer::Rejected(refusal.to_string()))
    }

    async fn send(&self, request: &Request, purpose: Purpose) -> Result<Completion, Failure> {
        let mut options = request.options.clone();
        if !self.takes_temperature {
            (options.temperature, options.top_p) = (None, None);
        }
        let name = &self.id.name;
        match self.id.vendor {
            Vendor::OpenAi => {
                let body = openai::body(name, request, &options, self.limit_field);
                self.poster.post(&body, purpose, openai::completion).await
            }
            Vendor::Anthropic => {
                let body = anthropic::body(name, request, &options);
                (self.poster.post(&body, purpose, anthropic::completion)).await
            }
        }
    }

    /// A request that any working model takes.
    fn probe(&self, with_tool: bool) -> Request {
        let tool = with_tool.then(|| Tool {
            name: "wait".into(),
            description: "Does nothing.".into(),
            parameters: [("type", json!("object")), ("properties", json!({}))]
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        });
        Request {
            messages: vec![Message::User("Reply with the one word OK.".into())],
            tools: Vec::from_iter(tool),
            max_tokens: self.sampling.max_tokens,
            options: Options {
                temperature: Some(self.sampling.temperature),
                ..Options::default()
            },
        }
    }
}

fn is_about_request(refusal: &Refusal) -> bool {
    matches!(refusal.status.as_u16(), 400 | 413 | 422)
}

/// Reads a base URL as the vendor's SDK does, and forgives one that goes further.
fn route(vendor: Vendor, base: &Address) -> Address {
    let (path, operation) = (base.path(), |tail| base.path().ends_with(tail));
    base.with_path(&match vendor {
        Vendor::OpenAi if operation("/chat/completions") => path.into(),
        Vendor::OpenAi => format!("{path}/chat/completions"),
        Vendor::Anthropic if operation("/v1/messages") => path.into(),
        Vendor::Anthropic => format!("{}/v1/messages", path.trim_end_matches("/v1")),
    })
}

fn headers(vendor: Vendor, key_name: &str, key: Option<String>) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    if vendor == Vendor::Anthropic {
        let version = HeaderValue::from_static(anthropic::VERSION);
        headers.insert("anthropic-version", version);
    }
    if let Some(key) = key {
        match vendor {
            Vendor::OpenAi => {
                let bearer = header_value(key_name, &format!("Bearer {key}"))?;
                headers.insert(AUTHORIZATION, bearer)
            }
            Vendor::Anthropic => headers.insert("x-api-key", header_value(key_name, &key)?),
        };
    }
    Ok(headers)
}
