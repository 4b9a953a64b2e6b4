//! The vendors' HTTP APIs as a guest meets them: where the host answers, and what passes.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The host's own address. No name under `.invalid` exists anywhere.
const OWN_HOST: &str = "model.host.invalid";
const VENDORS_HOSTS: [&str; 2] = ["api.openai.com", "api.anthropic.com"];

/// What a guest with a model finds in its environment. The SDKs bake the same values into
/// snapshots, so none may ever change.
pub const MODEL_VARIABLES: [(&str, &str); 4] = [
    ("ANTHROPIC_API_KEY", "placeholder"),
    ("ANTHROPIC_BASE_URL", "http://model.host.invalid"),
    ("OPENAI_API_KEY", "placeholder"),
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
    /// Server-sent events, and not one JSON value.
    pub is_stream: bool,
    pub body: String,
}

impl ApiResponse {
    pub const OVER_BUDGET: u16 = 429;
    pub const UNAVAILABLE: u16 = 503;

    /// In a form that both vendors' clients read.
    pub fn error(status: u16, kind: &str, message: &str) -> Self {
        let error =
            serde_json::json!({"type": kind, "message": message, "code": kind, "param": null});
        Self {
            status,
            is_stream: false,
            body: serde_json::json!({"type": "error", "error": error}).to_string(),
        }
    }

    /// Whether every later request of the case would get the same.
    pub fn is_final(&self) -> bool {
        matches!(self.status, Self::OVER_BUDGET | Self::UNAVAILABLE)
    }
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

    pub fn is_vendors(&self) -> bool {
        self.is_https && self.port == 443 && VENDORS_HOSTS.contains(&&*self.host)
    }

    /// Whether `other` is this address, or lies below it.
    pub fn covers(&self, other: &Self) -> bool {
        let below = other.path.strip_prefix(&self.path);
        (self.is_https, &self.host, self.port) == (other.is_https, &other.host, other.port)
            && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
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
