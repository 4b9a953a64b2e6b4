//! One model at one address: its key, its preflight, and whose fault a refusal is.

use anyhow::{Result, bail, ensure};
use http::HeaderMap;
use serde_json::json;

use super::{
    ModelId, Sampling, Settings,
    providers::Quirks,
    request::{Completion, ModelAnswer, Object, OfferedTool, Request, RequestOptions, Tokens},
};
use crate::{
    base::output::tell,
    domain::{Message, Reply, StopReason},
    net::{
        Waiter,
        http::{PostError, Poster, Purpose, Refusal},
        secrets::{Scrubber, header_value, variable},
    },
};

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

pub struct Connection {
    id: ModelId,
    poster: Poster,
    sampling: Sampling,
    quirks: Quirks,
}

impl Connection {
    pub fn connect(id: &ModelId, settings: &Settings, waiter: Waiter) -> Result<Self> {
        let (provider, base_url) = (id.provider, settings.base_url(id.provider));
        let key_name = provider.key_variable();
        let key = variable(key_name)?;
        ensure!(
            key.is_some() || base_url.is_some(),
            "{key_name} is not set; set it in the environment or in .env, or give --base-url for \
             a local server"
        );
        let home = provider.default_url().parse().map_err(anyhow::Error::msg)?;
        let base = base_url.unwrap_or(&home);
        let address = base.with_path(&provider.route(base.path()));
        let key_advice = match &key {
            None => format!("set {key_name} in the environment or in .env"),
            Some(_) if address.is_private() => format!("check {key_name}"),
            Some(_) => format!(
                "{key_name} is not sent over plain HTTP to another machine; use https or a tunnel"
            ),
        };
        let mut scrubber = Scrubber::default();
        scrubber.hide(key.as_deref().unwrap_or_default());
        let mut headers = HeaderMap::new();
        for (name, value) in provider.headers(key.as_deref().filter(|_| address.is_private())) {
            headers.insert(name, header_value(key_name, &value)?);
        }
        let mut connection = Self {
            id: id.clone(),
            poster: Poster::new(address, headers, scrubber, settings.patience, waiter)?,
            sampling: settings.sampling,
            quirks: Quirks {
                takes_temperature: true,
                takes_max_tokens: base_url.is_some(),
            },
        };
        let Err(failure) = connection.preflight() else {
            return Ok(connection);
        };
        let advice = match &failure {
            PostError::Refused(refusal) => match refusal.status.as_u16() {
                401 | 403 => &key_advice,
                402 | 429 => "check the account's quota",
                404 | 405 => "check the model's name and --base-url, which mostly ends in /v1",
                _ => "check the model's name, --base-url and --max-tokens",
            },
            PostError::Down(_) => "check that the server is up, and --base-url",
        };
        bail!("{} gave {failure}; {advice}", connection.poster.address)
    }

    /// Learns, before any case, which parameters the model takes.
    fn preflight(&mut self) -> Result<(), PostError> {
        loop {
            let refusal = match self.send(&self.probe(false), Purpose::Preflight) {
                Err(PostError::Refused(refusal)) if is_about_request(&refusal) => refusal,
                other => return other.map(drop),
            };
            if self.quirks.takes_temperature
                && refusal.message.to_lowercase().contains("temperature")
            {
                self.quirks.takes_temperature = false;
                tell(format!(
                    "{} takes no temperature; it uses its own.",
                    self.id
                ));
            } else if self.quirks.takes_max_tokens
                && refusal.message.contains("max_completion_tokens")
            {
                self.quirks.takes_max_tokens = false;
            } else {
                return Err(PostError::Refused(refusal));
            }
        }
    }

    /// The error is an outage.
    pub fn answer(&self, request: &Request) -> Result<ModelAnswer, String> {
        let outage = |failure| format!("{} gave {failure}", self.id);
        let refusal = match self.send(request, Purpose::Case) {
            Ok(completion) => return Ok(ModelAnswer::Completed(completion)),
            Err(PostError::Refused(refusal)) if is_about_request(&refusal) => refusal,
            Err(failure) => return Err(outage(failure)),
        };
        if FILTER_CODES.contains(&refusal.code.as_str()) {
            return Ok(ModelAnswer::Completed(Completion {
                reply: Reply::default(),
                stop: StopReason::Filtered,
                tokens: Some(Tokens::default()),
            }));
        }
        // A guest can get any word into a refusal, so a request of our own settles it.
        let message = refusal.message.to_lowercase();
        if SETUP_WORDS.iter().any(|word| message.contains(word)) {
            let probe = self.probe(!request.tools.is_empty());
            self.send(&probe, Purpose::Case).map_err(outage)?;
        }
        Ok(ModelAnswer::Rejected(refusal.to_string()))
    }

    fn send(&self, request: &Request, purpose: Purpose) -> Result<Completion, PostError> {
        let mut options = request.options.clone();
        if !self.quirks.takes_temperature {
            (options.temperature, options.top_p) = (None, None);
        }
        let ModelId { provider, name } = &self.id;
        let body = provider.body(name, request, &options, &self.quirks);
        self.poster
            .post(&body, purpose, |reply| provider.completion(reply))
    }

    /// A request that any working model takes.
    fn probe(&self, with_tool: bool) -> Request {
        let tool = with_tool.then(|| OfferedTool {
            name: "wait".into(),
            description: "Does nothing.".into(),
            parameters: Object::from_iter([
                ("type".into(), json!("object")),
                ("properties".into(), json!({})),
            ]),
        });
        Request {
            messages: vec![Message::User("Reply with the one word OK.".into())],
            tools: Vec::from_iter(tool),
            max_tokens: self.sampling.max_tokens,
            options: RequestOptions {
                temperature: Some(self.sampling.temperature),
                ..RequestOptions::default()
            },
        }
    }
}

fn is_about_request(refusal: &Refusal) -> bool {
    matches!(refusal.status.as_u16(), 400 | 413 | 422)
}
