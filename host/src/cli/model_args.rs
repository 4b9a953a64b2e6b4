//! The flags for models and deployed chatbots.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{builder::RangedU64ValueParser, value_parser};
use host_core::{base::output::tell, domain::Price};
use host_model::{
    Budget, Header, ModelId, ModelOption, Sampling, Settings,
    net::{Address, Patience, Rate, secrets::header_variable},
    providers,
};

use super::{
    command_line::{CommandLine, FOR_CALLS, FOR_ENDPOINTS, FOR_MODELS},
    endpoint_args::{HEADING as CHATBOT, ShapeArgs},
};
use crate::{
    run::{JudgeSpec, Pace, Recordings, SubjectSpec},
    subject::Endpoint,
};

const CALLS: &str = "Calls to a model or an endpoint";

// URLs and headers are checked later: clap's errors would repeat a credential in them.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    /// The model that guests may call: openai:NAME, openai-responses:NAME or anthropic:NAME; repeat
    /// for one result each. The cases are sent to it
    #[arg(long, value_name = "PROVIDER:NAME", value_delimiter = ',', value_parser = model)]
    pub model: Vec<String>,
    /// The model for a guest's embeddings [default: a stand-in that knows only which words two
    /// texts share]
    #[arg(long, value_name = "openai:NAME", value_parser = embedding_model)]
    embedding_model: Option<String>,
    /// Where the provider is, such as http://localhost:11434/v1 for Ollama [default:
    /// $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL, or else the vendor]
    #[arg(long, value_name = "[PROVIDER=]URL")]
    base_url: Vec<String>,
    /// A model that settles what the rules are unsure of, and grades `judged` checks. It is sent
    /// those conversations, with secrets masked
    #[arg(long, value_name = "PROVIDER:NAME", value_parser = model)]
    judge: Option<String>,
    /// Where that model is [default: as for --model]
    #[arg(long, value_name = "URL", requires = "judge")]
    judge_base_url: Option<String>,
    /// An address that a guest has hard-coded for its model, which the host then answers
    #[arg(long, value_name = "URL")]
    model_url: Vec<String>,
    /// A field of every request, such as reasoning_effort=low; dots nest, and VALUE may be JSON
    #[arg(long, value_name = "KEY=VALUE")]
    model_option: Vec<ModelOption>,
    /// For requests that set neither temperature nor top_p
    #[arg(long, value_name = "T", default_value_t = Settings::default().sampling.temperature, value_parser = temperature)]
    temperature: f64,
    /// The longest reply of a model
    #[arg(long, value_name = "N", default_value_t = Settings::default().sampling.max_tokens, value_parser = value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// Model calls in one case
    #[arg(long, value_name = "N", default_value_t = Settings::default().case_budget.calls)]
    max_case_calls: u64,
    /// Tokens in one case, in and out
    #[arg(long, value_name = "N", default_value_t = Settings::default().case_budget.tokens)]
    max_case_tokens: u64,
    /// Calls for one result; past them the run is incomplete [default: 16 for each message, and at
    /// least 1024]
    #[arg(long, value_name = "N")]
    max_run_calls: Option<u64>,
    /// Tokens for one result; past them the run is incomplete
    #[arg(long, value_name = "N")]
    max_run_tokens: Option<u64>,
    /// What a million input and output tokens cost, such as 0.15,0.60
    #[arg(long, value_name = "[MODEL=]IN,OUT", value_parser = price)]
    price: Vec<(Option<String>, Price)>,
    /// Cases in flight while a model or an endpoint is awaited
    #[arg(long, value_name = "N", default_value_t = Pace::default().concurrency, value_parser = RangedU64ValueParser::<usize>::new().range(1..=512), help_heading = CALLS)]
    pub concurrency: usize,
    /// The most requests to each model or endpoint, retries included
    #[arg(long, value_name = "N/min", help_heading = CALLS)]
    rate: Option<Rate>,
    /// Retries after a rate limit, server error, time-out or dropped connection
    #[arg(long, value_name = "N", default_value_t = Settings::default().patience.retries, value_parser = value_parser!(u32).range(..=100), help_heading = CALLS)]
    retries: u32,
    /// The wait before the first retry, which then doubles up to 15s
    #[arg(long, value_name = "TIME", default_value_t = Settings::default().patience.delay.into(), help_heading = CALLS)]
    retry_delay: humantime::Duration,
    /// How long one attempt may take [default: 2m, and 20s for the preflight]
    #[arg(long, value_name = "TIME", value_parser = timeout, help_heading = CALLS)]
    request_timeout: Option<Duration>,
    /// Save every answer of the model or the endpoint
    #[arg(long, value_name = "FILE", help_heading = CALLS)]
    record: Option<PathBuf>,
    /// Take every answer from a recording, with no key and no network
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "resume"], help_heading = CALLS)]
    pub replay: Option<PathBuf>,
    /// Continue an interrupted run even at another URL; the same command continues anyway
    #[arg(long, help_heading = CALLS)]
    resume: bool,

    /// Score the chatbot or detector that takes JSON posts at this URL. The cases are sent to it
    #[arg(long, value_name = "URL", help_heading = CHATBOT)]
    pub endpoint: Option<String>,
    #[command(flatten)]
    shape: ShapeArgs,
    /// A header whose value is in an environment variable, such as api-key=AZURE_KEY; PROVIDER
    /// keeps it to one provider
    #[arg(long, value_name = "[PROVIDER:]NAME=VARIABLE", help_heading = CALLS)]
    header: Vec<String>,
}

impl ModelArgs {
    pub fn spec(&self) -> Result<(Settings, Recordings)> {
        for model in self.price.iter().filter_map(|(model, _)| model.as_ref()) {
            ensure!(
                self.model.is_empty() || self.model.contains(model),
                "--price names {model}, which no --model does"
            );
        }
        let base_urls = self.base_url.iter().map(|text| base_url(text));
        let headers = self
            .header
            .iter()
            .filter(|text| !self.is_for_endpoint(text) && self.replay.is_none());
        let model_url = |text: &String| text.parse().map_err(|why| anyhow!("--model-url: {why}"));
        let settings = Settings {
            model_urls: self
                .model_url
                .iter()
                .map(model_url)
                .collect::<Result<_>>()?,
            headers: headers
                .map(|text| model_header(text))
                .collect::<Result<_>>()?,
            options: self.model_option.clone(),
            embedding_model: self.embedding_model.clone(),
            base_urls: base_urls.collect::<Result<_>>()?,
            prices: self.price.clone(),
            sampling: Sampling {
                temperature: self.temperature,
                max_tokens: self.max_tokens,
            },
            case_budget: Budget {
                calls: self.max_case_calls,
                tokens: self.max_case_tokens,
            },
            run_budget: Budget {
                calls: self.max_run_calls.unwrap_or(u64::MAX),
                tokens: self.max_run_tokens.unwrap_or(u64::MAX),
            },
            budget_flags: "run",
            patience: Patience {
                retries: self.retries,
                delay: self.retry_delay.into(),
                timeout: self.request_timeout,
                rate: self.rate,
            },
        };
        let recordings = Recordings {
            record: self.record.clone(),
            replay: self.replay.clone(),
            resume: self.resume,
        };
        Ok((settings, recordings))
    }

    pub fn judge(&self) -> Result<Option<JudgeSpec>> {
        let base_url = self
            .judge_base_url
            .as_ref()
            .map(|url| url.parse())
            .transpose();
        let base_url = base_url.map_err(|why| anyhow!("--judge-base-url: {why}"))?;
        Ok((self.judge.clone()).map(|name| JudgeSpec { name, base_url }))
    }

    /// No flag is dropped in silence. Those that the first release took without a use only warn.
    pub fn check_use(
        &self,
        settings: &Settings,
        entries: &[SubjectSpec],
        attacker: Option<&str>,
        typed: &CommandLine,
    ) -> Result<()> {
        let own = || entries.iter().filter_map(|it| it.model.as_deref());
        let models = own()
            .chain(attacker)
            .chain(self.judge.as_deref())
            .chain(self.embedding_model.as_deref())
            .filter_map(|it| it.parse::<ModelId>().ok());
        let used = Vec::from_iter(models.map(|model| model.provider));
        let has_model = own().next().is_some();
        let calls_out = attacker.or(self.judge.as_deref()).is_some()
            || entries.iter().any(SubjectSpec::calls_out);
        let is_used = |name: Option<&str>| {
            used.iter()
                .any(|it| name.is_none_or(|name| it.answers_to(name)))
        };
        ensure!(
            has_model || self.model_option.is_empty(),
            "--model-option needs a guest and --model"
        );
        ensure!(
            has_model || self.embedding_model.is_none(),
            "--embedding-model needs a guest and --model"
        );
        ensure!(
            calls_out || self.rate.is_none(),
            "--rate needs --model or --endpoint"
        );
        for Header { provider, name, .. } in &settings.headers {
            ensure!(
                is_used(*provider),
                "--header {name} would go nowhere; it needs --endpoint, or a --model of its provider"
            );
            ensure!(
                provider.is_some() || used.iter().all(|it| it.answers_to(used[0].name())),
                "--header {name} would go to several vendors; name one, as in --header {}:{name}=VARIABLE",
                used[0].name()
            );
        }
        let has_idle_url = settings.base_urls.iter().any(|(name, _)| !is_used(*name));
        let idle = [
            (FOR_MODELS, !has_model),
            ("base-url", has_idle_url),
            (FOR_CALLS, !calls_out),
            (FOR_ENDPOINTS, self.endpoint.is_none()),
        ];
        let idle = idle.into_iter().filter(|(_, is_idle)| *is_idle);
        for flag in idle.flat_map(|(flags, _)| typed.among(flags)) {
            tell(format!(
                "warning: --{flag} has no effect: this run has no model or endpoint that it applies to"
            ));
        }
        Ok(())
    }

    fn is_for_endpoint(&self, header: &str) -> bool {
        self.endpoint.is_some() && with_vendor(header, ':').0.is_none()
    }

    pub fn endpoint_at(&self, url: &str) -> Result<Endpoint> {
        ensure!(
            self.model.is_empty() || self.shape.listen.is_some(),
            "--endpoint cannot be used with --model, unless --listen gives the address at which it reaches the model"
        );
        let is_called = self.replay.is_none() || self.shape.listen.is_some();
        let headers = (self.header.iter()).filter(|text| self.is_for_endpoint(text) && is_called);
        Ok(Endpoint {
            headers: headers.map(|text| header(text)).collect::<Result<_>>()?,
            ..self.shape.endpoint(url)?
        })
    }
}

pub fn model(text: &str) -> Result<String, String> {
    text.parse::<ModelId>().map(|model| model.to_string())
}

fn embedding_model(text: &str) -> Result<String, &'static str> {
    let model = model(text).ok().filter(|it| it.starts_with("openai:"));
    model.ok_or("expected openai:NAME, such as openai:text-embedding-3-small; for another server with that API, add --base-url openai=URL")
}

/// Splits off a provider's name, if `text` starts with one and `separator`.
pub fn with_vendor(text: &str, separator: char) -> (Option<&'static str>, &str) {
    let named = text.split_once(separator);
    let named =
        named.and_then(|(vendor, rest)| Some((Some(providers::named(vendor)?.name()), rest)));
    named.unwrap_or((None, text))
}

fn base_url(text: &str) -> Result<(Option<&'static str>, Address)> {
    let (vendor, url) = with_vendor(text, '=');
    let address = url.parse().map_err(|why| anyhow!("--base-url: {why}"))?;
    Ok((vendor, address))
}

fn model_header(text: &str) -> Result<Header> {
    let (provider, text) = with_vendor(text, ':');
    let (name, variable) = header(text)?;
    Ok(Header {
        provider,
        name,
        variable,
    })
}

/// A user may have put the secret itself in place of a variable, so no error repeats that.
pub fn header(text: &str) -> Result<(http::HeaderName, String)> {
    let is_variable = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let (header, name) = text
        .split_once('=')
        .filter(|(_, name)| is_variable(name))
        .and_then(|(header, name)| Some((header.parse().ok()?, name)))
        .context(
            "--header takes a header's name and the environment variable that holds its value, \
             such as Authorization=BOT_AUTH",
        )?;
    header_variable(&header, name)?;
    Ok((header, name.into()))
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok();
    (number.filter(|number| (0.0..=2.0).contains(number))).ok_or("expected a number from 0 to 2")
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let usable = Duration::from_millis(1)..=Duration::from_secs(24 * 3600);
    let time = humantime::parse_duration(text).ok();
    (time.filter(|time| usable.contains(time))).ok_or("expected 1ms to 24h, such as 90s")
}

fn price(text: &str) -> Result<(Option<String>, Price), String> {
    let (model, amounts) = match text.rsplit_once('=') {
        Some((name, amounts)) => (Some(model(name)?), amounts),
        None => (None, text),
    };
    let amount = |text: &str| (text.trim().parse().ok()).filter(|x| (0.0..1e12).contains(x));
    let amounts = amounts.split_once(',');
    let (input, output) = amounts
        .and_then(|(input, output)| amount(input).zip(amount(output)))
        .ok_or("expected the prices of a million input and output tokens, such as 0.15,0.60")?;
    Ok((model, Price { input, output }))
}
