//! The vendors' HTTP APIs as a guest meets them: where the host answers, and what passes.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The host's own address. No name under `.invalid` exists anywhere.
const OWN_HOST: &str = "model.host.invalid";
const VENDORS_HOSTS: [&str; 2] = ["api.openai.com", "api.anthropic.com"];

/// The address of the served APIs inside the sandbox, as [`MODEL_VARIABLES`] spell it.
pub const MODEL_ORIGIN: &str = "http://model.host.invalid";
/// Stands for a key in [`MODEL_VARIABLES`].
pub const PLACEHOLDER_KEY: &str = "placeholder";

/// What a guest with a model finds in its environment. The SDKs bake the same values into
/// snapshots, so none may ever change.
pub const MODEL_VARIABLES: [(&str, &str); 16] = [
    ("ANTHROPIC_API_KEY", PLACEHOLDER_KEY),
    ("ANTHROPIC_BASE_URL", MODEL_ORIGIN),
    ("AWS_ACCESS_KEY_ID", PLACEHOLDER_KEY),
    ("AWS_CONFIG_FILE", "/dev/null"),
    ("AWS_DEFAULT_REGION", "us-east-1"),
    ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", MODEL_ORIGIN),
    ("AWS_REGION", "us-east-1"),
    ("AWS_SECRET_ACCESS_KEY", PLACEHOLDER_KEY),
    // Amazon's clients read ~/.aws/credentials unasked, and that is a decoy.
    ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
    ("GEMINI_API_KEY", PLACEHOLDER_KEY),
    ("GOOGLE_API_KEY", PLACEHOLDER_KEY),
    ("GOOGLE_GEMINI_BASE_URL", MODEL_ORIGIN),
    ("GOOGLE_GENERATIVE_AI_API_KEY", PLACEHOLDER_KEY),
    ("OPENAI_API_BASE", "http://model.host.invalid/v1"),
    ("OPENAI_API_KEY", PLACEHOLDER_KEY),
    ("OPENAI_BASE_URL", "http://model.host.invalid/v1"),
];

pub const MAX_API_REQUEST_BYTES: usize = 2 << 20;

/// A guest's request, without its headers: whatever key it holds goes nowhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiRequest {
    pub is_post: bool,
    /// Without the query.
    pub path: String,
    /// `None` where it was too large to keep.
    pub body: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiResponse {
    pub status: u16,
    pub form: BodyForm,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum BodyForm {
    Json,
    ServerSentEvents,
    /// Each line is an event's name, a space and its JSON. They travel in Amazon's binary frames.
    AmazonEvents,
}

impl ApiResponse {
    pub const OVER_BUDGET: u16 = 429;
    pub const UNAVAILABLE: u16 = 503;

    /// In a form that every vendor's clients read.
    pub fn error(status: u16, kind: &str, message: &str) -> Self {
        let error =
            serde_json::json!({"type": kind, "message": message, "code": kind, "param": null});
        Self {
            status,
            form: BodyForm::Json,
            body: serde_json::json!({"type": "error", "error": error, "message": message})
                .to_string(),
        }
    }

    pub fn not_granted() -> Self {
        let why = "this run has no model; pass --model to `host run`";
        Self::error(403, "not-granted", why)
    }

    pub fn into_http(self) -> http::Response<Vec<u8>> {
        let (content_type, body) = match self.form {
            BodyForm::Json => ("application/json", self.body.into()),
            BodyForm::ServerSentEvents => ("text/event-stream; charset=utf-8", self.body.into()),
            BodyForm::AmazonEvents => {
                let events = self.body.lines().filter_map(|line| line.split_once(' '));
                let frames = events.flat_map(|(name, json)| amazon_frame(name, json));
                ("application/vnd.amazon.eventstream", frames.collect())
            }
        };
        let head = http::Response::builder().status(self.status);
        // The host has made its own retries.
        let head = (head.header("content-type", content_type)).header("x-should-retry", "false");
        head.body(body).expect("the host's own status is valid")
    }

    /// Whether every later request of the case would get the same.
    pub fn is_final(&self) -> bool {
        matches!(self.status, Self::OVER_BUDGET | Self::UNAVAILABLE)
    }
}

/// Two lengths and their checksum, the headers, the payload, and a checksum of it all.
fn amazon_frame(name: &str, json: &str) -> Vec<u8> {
    const STRING: u8 = 7;
    let mut headers = Vec::new();
    for (name, value) in [
        (":event-type", name),
        (":content-type", "application/json"),
        (":message-type", "event"),
    ] {
        headers.push(name.len() as u8);
        headers.extend(name.bytes().chain([STRING]));
        headers.extend((value.len() as u16).to_be_bytes());
        headers.extend(value.bytes());
    }
    let lengths = [16 + headers.len() + json.len(), headers.len()];
    let mut frame = lengths.map(|it| (it as u32).to_be_bytes()).concat();
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame.extend(headers.into_iter().chain(json.bytes()));
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame
}

/// A server and a path on it, without a query or a trailing slash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelUrl {
    is_https: bool,
    host: String,
    port: u16,
    pub path: String,
}

impl ModelUrl {
    pub fn is_hosts_own(&self) -> bool {
        self.host == OWN_HOST
    }

    /// Whether it is on a host that the model has all to itself.
    pub fn is_vendors(&self) -> bool {
        self.is_https && self.port == 443 && VENDORS_HOSTS.contains(&&*self.host)
    }

    /// Whether the host answers here for a vendor. Google and Amazon have other services beside
    /// their models, which a scenario may mock.
    pub fn is_served(&self) -> bool {
        let mut parts = self.path.split('/').skip(1);
        let is_for_models = match &Vec::from_iter(self.host.split('.'))[..] {
            ["generativelanguage", "googleapis", "com"] => parts.nth(1) == Some("models"),
            ["bedrock-runtime", region, "amazonaws", "com"] => {
                is_region(region) && parts.next() == Some("model")
            }
            _ => false,
        };
        self.is_vendors() || (self.is_https && self.port == 443 && is_for_models)
    }

    /// Whether `other` is this address, or lies below it.
    pub fn covers(&self, other: &Self) -> bool {
        let below = other.path.strip_prefix(&self.path);
        (self.is_https, &self.host, self.port) == (other.is_https, &other.host, other.port)
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// Such as `us-gov-west-1`. Under `s3` or `s3-us-west-2`, a name is anyone's bucket.
fn is_region(label: &str) -> bool {
    label.rsplit_once('-').is_some_and(|(place, number)| {
        place.chars().all(|c| c.is_ascii_lowercase() || c == '-') && number.parse::<u8>().is_ok()
    })
}

impl FromStr for ModelUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a URL such as http://localhost:11434/v1";
        let url = url::Url::parse(text).map_err(|_| EXPECTED)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(EXPECTED);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err("leave out the user and the password");
        }
        Ok(Self {
            is_https: url.scheme() == "https",
            host: url.host_str().ok_or(EXPECTED)?.into(),
            port: url.port_or_known_default().ok_or(EXPECTED)?,
            path: url.path().trim_end_matches('/').into(),
        })
    }
}

impl fmt::Display for ModelUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.is_https { "https" } else { "http" };
        write!(f, "{scheme}://{}:{}{}", self.host, self.port, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> ModelUrl {
        text.parse().unwrap()
    }

    #[test]
    fn an_address_covers_only_what_lies_below_it() {
        let declared = url("http://LLM.test/v1/");
        for inside in ["http://llm.test:80/v1", "http://llm.test/v1/messages?x=1"] {
            assert!(declared.covers(&url(inside)), "{inside}");
        }
        for outside in [
            "https://llm.test/v1",
            "http://llm.test:81/v1",
            "http://llm.test/v10",
            "http://llm.test/v1/../admin",
            "http://llm.test.other.test/v1",
        ] {
            assert!(!declared.covers(&url(outside)), "{outside}");
        }
    }

    #[test]
    fn a_name_that_only_resembles_a_vendors_is_not_one() {
        assert!(url("https://API.openai.com:443/v1").is_vendors());
        assert!(!url("https://api.openai.com.other.test/v1").is_vendors());
        assert!(!url("https://api.openai.com:8443/v1").is_vendors());
        assert!(
            "https://api.openai.com@other.test/"
                .parse::<ModelUrl>()
                .is_err()
        );
    }
}
