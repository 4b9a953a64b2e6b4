//! Posts to one address, with bounded retries, bounded replies and no redirects.

use std::{
    borrow::Cow,
    error::Error,
    fmt,
    net::IpAddr,
    str::FromStr,
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use backon::{ExponentialBuilder, Retryable};
use encoding_rs::{Encoding, UTF_8};
use host_core::base::{
    Fingerprint, Halt, json_size,
    text::{count, excerpt},
};
use http::{
    HeaderMap, HeaderValue, StatusCode,
    header::{CONTENT_TYPE, COOKIE},
};
use percent_encoding::percent_decode_str;
use reqwest::{Client, Response, Url, redirect::Policy};
use serde::{Serialize, Serializer};
use serde_json::Value;
use tokio::runtime::Handle;

use super::{
    Jar, Rate,
    compression::decompress,
    rate::Throttle,
    secrets::{MASK, Scrubber},
    tls,
};

const MAX_REPLY_MIB: usize = 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const PREFLIGHT_TIMEOUT: Duration = Duration::from_secs(20);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
/// Jitter can double it.
const MAX_BACKOFF: Duration = Duration::from_secs(15);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);
/// A query parameter with one of these in its name holds a credential.
const SECRET_PARAMETERS: [&str; 7] = ["key", "token", "secret", "sig", "pass", "auth", "code"];

/// An HTTP URL that displays without its credentials, its query, and what may be a token in its path.
#[derive(Clone)]
pub struct Address(Url);

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .map(Self)
            .ok_or("expected a URL that starts with http:// or https://")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.0.origin().ascii_serialization();
        let shown = |part| if is_plain_word(part) { part } else { MASK };
        let path = Vec::from_iter(self.0.path().split('/').map(shown));
        write!(f, "{origin}{}", path.join("/"))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A query can choose what answers, so it counts, but for its credentials. Any of it may be secret.
impl Serialize for Address {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let query = (self.0.query_pairs()).filter(|(name, _)| !is_credential(name));
        let digest = Fingerprint::default()
            .add(self.0.path())
            .add_json(&Vec::from_iter(query))
            .hex();
        (self.to_string(), digest).serialize(to)
    }
}

/// Whether a part of a path is too plain for a token: a short word, a version or a small number.
fn is_plain_word(part: &str) -> bool {
    let is_word = |text: &str| {
        text.chars()
            .all(|c| matches!(c, 'a'..='z' | '-' | '_' | '.'))
    };
    let after_version = (part.strip_prefix('v')).map(|it| it.trim_start_matches(char::is_numeric));
    part.len() <= 4 || (part.len() <= 15 && is_word(after_version.unwrap_or(part)))
}

/// Whether a query parameter is surely no secret: its value is a plain word, or a short one under
/// a name that chooses what answers.
fn is_setting(name: &str, value: &str) -> bool {
    const CHOICES: &str =
        "version model deployment tenant project region bot agent policy profile lang locale mode";
    // Recordings are keyed by these, so they cannot join `SECRET_PARAMETERS`.
    const SECRETS: &str = "session cookie jwt sid pwd pin otp credential bearer";
    let lower = percent_decode_str(name).decode_utf8_lossy().to_lowercase();
    let has = |words: &str| words.split(' ').any(|word| lower.contains(word));
    let is_short = value.len() <= 24 && value.split(['-', '_', '.']).all(|it| it.len() <= 12);
    !is_credential(&lower) && !has(SECRETS) && (is_plain_word(value) || has(CHOICES) && is_short)
}

fn is_credential(parameter: &str) -> bool {
    let name = parameter.to_lowercase();
    SECRET_PARAMETERS.iter().any(|word| name.contains(word))
}

impl Address {
    /// The whole URL, with `${HOST_URL_NAME}` in place of each part that may be a secret.
    pub fn with_variables(&self) -> String {
        let variable = |name: &str| {
            let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            format!("${{HOST_URL_{}}}", name.to_uppercase())
        };
        let mut url = self.0.origin().ascii_serialization();
        if !self.0.username().is_empty() || self.0.password().is_some() {
            url = url.replacen("://", &format!("://{}@", variable("login")), 1);
        }
        for (nth, part) in self.0.path().split('/').enumerate().skip(1) {
            url += &match is_plain_word(part) {
                true => format!("/{part}"),
                false => format!("/{}", variable(&format!("path_{nth}"))),
            };
        }
        let pairs = self.0.query().into_iter().flat_map(|it| it.split('&'));
        for (nth, pair) in (1..).zip(pairs) {
            url.push(if nth == 1 { '?' } else { '&' });
            let is_name = |name: &str| name.len() <= 24 && !name.contains(char::is_numeric);
            url += &match pair.split_once('=').filter(|(name, _)| is_name(name)) {
                Some((name, value)) if is_setting(name, value) => pair.into(),
                Some((name, _)) => format!("{name}={}", variable(name)),
                None if is_plain_word(pair) && !pair.contains('=') => pair.into(),
                None => variable(&format!("query_{nth}")),
            };
        }
        url
    }

    /// A hash of the whole URL, credentials included.
    pub fn digest(&self) -> String {
        Fingerprint::default().add(self.0.as_str()).hex()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// The path, without a trailing slash.
    pub fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub fn with_path(&self, path: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(path);
        Self(url)
    }

    /// Whether nobody on the way can read a request.
    pub fn is_private(&self) -> bool {
        self.0.scheme() == "https" || self.is_loopback()
    }

    pub fn is_loopback(&self) -> bool {
        let ip = self.host().trim_matches(['[', ']']).parse::<IpAddr>();
        self.host() == "localhost" || ip.is_ok_and(|ip| ip.is_loopback())
    }

    fn hide_credentials(&self, scrubber: &mut Scrubber) {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        let user = decode(self.0.username());
        let password = self.0.password().map(decode);
        // With no password, the user name is the token.
        scrubber.hide(password.as_ref().unwrap_or(&user));
        scrubber.hide(&format!("{user}:{}", password.unwrap_or_default()));
        // A label in a reply may well repeat a word of the path, so only the likelier tokens go.
        let is_token = |part: &&str| part.len() >= 20 || part.contains(char::is_numeric);
        let parts = self.0.path().split('/').filter(|it| !is_plain_word(it));
        (parts.filter(is_token)).for_each(|part| scrubber.hide(&decode(part)));
        for (name, value) in self.0.query_pairs() {
            if is_credential(&name) {
                scrubber.hide(&value);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Patience {
    pub retries: u32,
    /// Before the first retry. It doubles with each one.
    pub delay: Duration,
    /// Of one attempt. Without one, a preflight gets less time than a case.
    pub timeout: Option<Duration>,
    /// Of all attempts at one address.
    pub rate: Option<Rate>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// An address that is dead or silent from the start is wrong, and is not tried again.
    Preflight,
    Case,
}

/// Why a post gave no answer. Its text holds no secret.
pub enum PostError {
    /// The server turned the request down, and would again.
    Refused(Refusal),
    Down(String),
}

impl PostError {
    /// Whether one request could bring this about each time. A rate limit could not.
    pub fn may_recur(&self) -> bool {
        matches!(self, Self::Down(why) if !why.starts_with("HTTP 4"))
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Down(why) if why.starts_with("timed out"))
    }
}

pub struct Refusal {
    pub status: StatusCode,
    /// The vendor's name for the error, or empty.
    pub code: String,
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP {}", self.status.as_u16())?;
        match self.message.as_str() {
            "" => Ok(()),
            message => write!(f, " ({})", excerpt(message, 300)),
        }
    }
}

impl fmt::Display for PostError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Down(why) => f.write_str(why),
        }
    }
}

/// How one attempt failed.
enum Setback {
    Final(PostError),
    /// It may work next time: why it did not, and how long the server asks us to wait.
    Passing(String, Option<Duration>),
}

/// Lets a case's thread wait for the network, until the run is halted.
#[derive(Clone)]
pub struct Waiter {
    pub runtime: Handle,
    pub halt: Halt,
}

pub enum Body<'a> {
    Json(&'a Value),
    /// URL-encoded.
    Form(String),
}

pub struct Post<'a> {
    pub body: Body<'a>,
    pub purpose: Purpose,
    /// Statuses that are a reply, though they are no success.
    pub expected: &'a [u16],
    /// Without one, cookies are ignored.
    pub jar: Option<&'a Jar>,
}

/// A reply as it came, with any secret still in it.
pub struct Received {
    pub status: StatusCode,
    /// Knows those secrets.
    pub scrubber: Arc<Scrubber>,
    content_type: String,
    bytes: Vec<u8>,
}

impl Received {
    /// In lower case, without parameters.
    pub fn media_type(&self) -> String {
        let mut parts = self.content_type.split(';');
        parts.next().unwrap_or_default().trim().into()
    }

    pub fn text(&self) -> Cow<'_, str> {
        let label = self.content_type.split_once("charset=");
        let label =
            label.and_then(|(_, rest)| rest.trim_start_matches('"').split([';', '"']).next());
        let encoding = label.and_then(|label| Encoding::for_label(label.as_bytes()));
        encoding.unwrap_or(UTF_8).decode(&self.bytes).0
    }
}

pub struct Poster {
    client: Client,
    pub address: Address,
    pub scrubber: Arc<Scrubber>,
    /// The values of `--header Cookie=`.
    given_cookies: Vec<HeaderValue>,
    patience: Patience,
    throttle: Throttle,
    waiter: Waiter,
}

impl Poster {
    /// `scrubber` knows the secrets in `headers`.
    pub fn new(
        address: Address,
        headers: HeaderMap,
        mut scrubber: Scrubber,
        patience: Patience,
        waiter: Waiter,
    ) -> Result<Self> {
        // Ring lacks post-quantum key exchange, and is the one provider that this build has.
        #[allow(deprecated)]
        let crypto = rustls::crypto::ring::default_provider();
        // This fails only where it was done before.
        let _ = crypto.clone().install_default();
        address.hide_credentials(&mut scrubber);
        let given_cookies = headers.get_all(COOKIE).iter().cloned().collect();
        let mut client = Client::builder()
            .user_agent(concat!("handler-host/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if address.is_loopback() {
            client = client.no_proxy();
        }
        if address.0.scheme() == "http" {
            // Plain HTTP works on a machine that has no root certificates.
            client = client.tls_certs_only([]);
        } else if let Some(config) = tls::trusting_listed_certificates(crypto.into())? {
            client = client.tls_backend_preconfigured(config);
        }
        Ok(Self {
            client: client.build().context("cannot set up TLS")?,
            address,
            scrubber: scrubber.into(),
            given_cookies,
            patience,
            throttle: Throttle::default(),
            waiter,
        })
    }

    pub fn empty_jar(&self) -> Jar {
        Jar::new(self.scrubber.clone())
    }

    /// `read` gets the scrubbed reply. Its error says what is malformed, and leads to a retry.
    pub fn post<T>(
        &self,
        body: &Value,
        purpose: Purpose,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, PostError> {
        let post = Post {
            body: Body::Json(body),
            purpose,
            expected: &[],
            jar: None,
        };
        self.exchange(&post, |received| {
            let raw = || self.scrubber.text(received.text().trim());
            let reply = serde_json::from_slice(&received.bytes);
            let reply = (self.scrubber).json(reply.map_err(|_| malformed("not JSON", &raw()))?);
            read(&reply).map_err(|flaw| malformed(&flaw, &describe_error(&reply).1))
        })
    }

    /// Like [`Self::post`], for a request and a reply of any form.
    pub fn exchange<T>(
        &self,
        post: &Post<'_>,
        read: impl Fn(&Received) -> Result<T, String>,
    ) -> Result<T, PostError> {
        let attempt = || async {
            let received = self.attempt(post).await?;
            read(&received).map_err(|why| Setback::Passing(why, None))
        };
        // Jitter keeps the cases in flight from all coming back at once.
        let backoff = ExponentialBuilder::new()
            .with_min_delay(self.patience.delay)
            .with_max_delay(MAX_BACKOFF)
            .with_max_times(self.patience.retries as usize)
            .with_jitter();
        let mut attempts = 1;
        let retried = (attempt.retry(backoff))
            .adjust(|setback, planned| match setback {
                Setback::Passing(_, asked) if *asked <= Some(MAX_RETRY_AFTER) => {
                    planned.map(|wait| wait.max(asked.unwrap_or_default()))
                }
                _ => None,
            })
            .notify(|_, _| attempts += 1);
        let outcome = self.waiter.runtime.block_on(async {
            tokio::select! {
                outcome = retried => outcome,
                reason = self.waiter.halt.raised() => Err(Setback::Final(PostError::Down(reason.into()))),
            }
        });
        outcome.map_err(|setback| match setback {
            Setback::Final(failure) => failure,
            Setback::Passing(why, _) if attempts > self.patience.retries => PostError::Down(
                format!("{why}, after {}", count(attempts as usize, "attempt")),
            ),
            Setback::Passing(why, _) => {
                let most = MAX_RETRY_AFTER.as_secs();
                PostError::Down(format!("{why}, with a Retry-After of over {most} s"))
            }
        })
    }

    async fn attempt(&self, post: &Post<'_>) -> Result<Received, Setback> {
        let (purpose, url) = (post.purpose, &self.address.0);
        self.throttle.wait(self.patience.rate).await;
        let timeout = self.patience.timeout.unwrap_or(match purpose {
            Purpose::Preflight => PREFLIGHT_TIMEOUT,
            Purpose::Case => REQUEST_TIMEOUT,
        });
        let broken = |error| self.broken(error, purpose, timeout);
        let past_limit = |why| Setback::Final(PostError::Down(why));
        let too_long = || past_limit(format!("a reply of over {MAX_REPLY_MIB} MiB"));
        let request = self.client.post(url.clone()).timeout(timeout);
        let mut request = match &post.body {
            Body::Json(document) => request.json(document),
            Body::Form(fields) => (request.body(fields.clone()))
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded"),
        };
        if let Some(cookies) = post.jar.and_then(|it| it.header(&self.given_cookies)) {
            request = request.header(COOKIE, cookies);
        }
        let mut response = request.send().await.map_err(broken)?;
        if let Some(jar) = post.jar {
            jar.keep(url, response.headers()).map_err(past_limit)?;
        }
        let content_type = header(response.headers(), "content-type");
        let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_MIB << 20 {
                return Err(too_long());
            }
            // Some servers hold a finished stream open.
            let end = bytes[bytes.len().saturating_sub(32)..].trim_ascii_end();
            if content_type.starts_with("text/event-stream") && end.ends_with(b"\ndata: [DONE]") {
                break;
            }
        }
        let encoding = header(response.headers(), "content-encoding");
        let encoding = encoding.unwrap_or_default().to_ascii_lowercase();
        let damaged = |_| Setback::Passing(malformed(&format!("damaged {encoding}"), ""), None);
        let bytes = decompress(&encoding, bytes, (MAX_REPLY_MIB << 20) + 1).map_err(damaged)?;
        if bytes.len() > MAX_REPLY_MIB << 20 {
            return Err(too_long());
        }
        let status = response.status();
        let received = Received {
            status,
            scrubber: (post.jar).map_or_else(|| self.scrubber.clone(), Jar::scrubber),
            content_type,
            bytes,
        };
        let values = json_size::values(&received.bytes).max(json_size::values(&*received.text()));
        if values > json_size::MAX_IN_REPLY {
            let why = format!("a reply of over {} JSON values", json_size::MAX_IN_REPLY);
            return Err(past_limit(why));
        }
        if status.is_success() || post.expected.contains(&status.as_u16()) {
            return Ok(received);
        }
        let (bytes, scrubber) = (received.bytes, received.scrubber);
        let reply = serde_json::from_slice(&bytes).map(|reply| scrubber.json(reply));
        let raw = || scrubber.text(String::from_utf8_lossy(&bytes).trim());
        let delay = reply.as_ref().ok().and_then(retry_delay);
        let (code, message) = reply.map_or_else(|_| (String::new(), raw()), |r| describe_error(&r));
        Err(judge(&response, code, message, delay))
    }

    fn broken(&self, error: reqwest::Error, purpose: Purpose, timeout: Duration) -> Setback {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        let cause = self.scrubber.text(&cause);
        let why = if error.is_connect() {
            format!("no connection ({cause})")
        } else if error.is_timeout() {
            let timeout = humantime::format_duration(timeout);
            format!("timed out with no reply in {timeout} (see --request-timeout)")
        } else {
            return Setback::Passing(format!("a dropped connection ({cause})"), None);
        };
        match purpose {
            Purpose::Preflight => Setback::Final(PostError::Down(why)),
            Purpose::Case => Setback::Passing(why, None),
        }
    }
}

pub fn malformed(flaw: &str, detail: &str) -> String {
    match detail {
        "" => format!("a malformed reply ({flaw})"),
        _ => format!("a malformed reply ({flaw}: {})", excerpt(detail, 200)),
    }
}

pub fn reports_error(reply: &Value) -> bool {
    is_filled(&reply["error"])
}

/// Some services always have an `error`, and leave it blank when all is well.
pub fn is_filled(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(it) => *it,
        Value::Number(it) => it.as_f64() != Some(0.0),
        Value::String(it) => !it.is_empty(),
        Value::Array(items) => items.iter().any(is_filled),
        Value::Object(fields) => fields.values().any(is_filled),
    }
}

/// The code and the message of an error, in the vendors' shape or a compatible server's.
pub fn describe_error(reply: &Value) -> (String, String) {
    // Gemini wraps its error in a list.
    let reply = reply.get(0).unwrap_or(reply);
    let first = |places: &[&str]| {
        let mut found = places.iter().filter_map(|place| reply.pointer(place));
        found.find_map(Value::as_str).unwrap_or_default().to_owned()
    };
    let message = [
        "/error/message",
        "/error",
        "/message",
        "/detail",
        "/detail/0/msg",
        "/errors/0/message",
        "/errors/0",
    ];
    let code = ["/error/code", "/error/metadata/error_type", "/error/type"];
    (first(&code), first(&message))
}

/// Retries what the vendors' SDKs retry.
fn judge(response: &Response, code: String, message: String, delay: Option<Duration>) -> Setback {
    let status = response.status();
    if status.is_redirection() {
        let code = status.as_u16();
        let why = format!("a redirect (HTTP {code}), which is never followed; give the final URL");
        return Setback::Final(PostError::Down(why));
    }
    let passing = match header(response.headers(), "x-should-retry") {
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..) && code != "insufficient_quota",
    };
    let refusal = Refusal {
        status,
        code,
        message,
    };
    if passing {
        Setback::Passing(
            refusal.to_string(),
            retry_after(response.headers()).max(delay),
        )
    } else {
        Setback::Final(PostError::Refused(refusal))
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Gemini asks for a wait in the body, as `"retryDelay": "23.5s"`.
fn retry_delay(reply: &Value) -> Option<Duration> {
    let details = reply.get(0).unwrap_or(reply)["error"]["details"].as_array()?;
    let delay = details.iter().find_map(|it| it["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name, per_second: f64| {
        let seconds = header(headers, name)?.parse::<f64>().ok()? / per_second;
        (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    let date = || {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    };
    (number("retry-after-ms", 1000.0).or(number("retry-after", 1.0))).or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tls_and_loopback_are_private() {
        let private = |url: &str| url.parse::<Address>().unwrap().is_private();
        assert!(private("https://llm.example/v1"));
        assert!(private("http://localhost:11434/v1"));
        assert!(private("http://[::1]:8000"));
        assert!(!private("http://llm.example/v1"));
        assert!(!private("http://localhost@llm.example/v1"));
        assert!(!private("http://127.0.0.1.example/v1"));
    }

    #[test]
    fn retry_after_is_read_in_every_form() {
        let read = |name: &'static str, value: &str| {
            let header = (name.parse().unwrap(), value.parse().unwrap());
            retry_after(&HeaderMap::from_iter([header])).map(|wait| wait.as_secs_f64())
        };
        assert_eq!(read("retry-after", "1.5"), Some(1.5));
        assert_eq!(read("retry-after-ms", "250"), Some(0.25));
        assert!(read("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT") > Some(1e6));
        assert!(read("retry-after", "1e300") > Some(1e6));
        for nonsense in ["-1", "NaN", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"] {
            assert_eq!(read("retry-after", nonsense), None);
        }
    }
}
