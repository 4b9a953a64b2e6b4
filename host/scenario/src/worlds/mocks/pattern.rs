//! Which requests a mock or a check means. Each part of a URL is matched on its own, so that no
//! wildcard can carry a path or a user name into the host.

use std::sync::{LazyLock, OnceLock};

use host_core::{
    base::text::excerpt,
    domain::{HttpRequest, ModelUrl},
};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

const FORM: &str = "application/x-www-form-urlencoded";
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const EXPECTED: &str =
    "write a method and a whole URL, such as `GET https://shop.example/orders/*`";

/// `*`, or `{NAME}`.
static WILDCARD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*|\{([\w-]+)\}").expect("it is valid"));

/// A request as patterns read it.
pub struct Request {
    pub sent: HttpRequest,
    /// `None` for one that only `*` matches.
    pub url: Option<Url>,
    /// JSON, the fields of a form, or else text.
    pub body: Value,
}

impl Request {
    pub fn read(sent: HttpRequest) -> Self {
        let text = sent.body.as_deref().unwrap_or_default();
        let is_form =
            (sent.headers.iter()).any(|(name, it)| name == "content-type" && it.starts_with(FORM));
        let body = serde_json::from_str(text).unwrap_or_else(|_| match text {
            "" => Value::Null,
            _ if is_form => fields(text),
            _ => text.into(),
        });
        Self {
            url: Url::parse(&sent.url).ok(),
            sent,
            body,
        }
    }

    pub fn query(&self) -> Value {
        fields(self.url.as_ref().and_then(Url::query).unwrap_or_default())
    }
}

fn fields(form: &str) -> Value {
    let pairs = form_urlencoded::parse(form.as_bytes());
    Value::Object(
        pairs
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
    )
}

pub struct RequestPattern {
    /// `None` for any, here and below.
    method: Option<String>,
    url: Option<Url>,
    path: Glob,
    query: Vec<(String, Glob)>,
}

impl RequestPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (method, address) = match text.trim().split_once(char::is_whitespace) {
            Some((method, address)) if !method.contains("://") => (method, address.trim()),
            _ => ("*", text.trim()),
        };
        let problem = |why: &str| format!("`{}` can never match: {why}", excerpt(text, 100));
        let method = Some(method.to_uppercase()).filter(|it| it != "*");
        if method.as_ref().is_some_and(|it| !METHODS.contains(&&**it)) {
            return Err(problem(&format!(
                "use one of {}, or `*`",
                METHODS.join(", ")
            )));
        }
        let url = (address != "*")
            .then(|| Url::parse(address).map_err(|_| problem(EXPECTED)))
            .transpose()?;
        if let Some(url) = &url {
            let host = url.host_str().unwrap_or_default();
            let flaws = [
                (!matches!(url.scheme(), "http" | "https"), EXPECTED),
                (
                    !url.username().is_empty() || url.password().is_some(),
                    "leave out the user and the password",
                ),
                (
                    url.fragment().is_some(),
                    "no client sends what follows `#`; leave it out",
                ),
                (
                    host != "*" && host.strip_prefix("*.").unwrap_or(host).contains(['*', '{']),
                    "a host takes `*` only as its first part, as in `*.shop.example`",
                ),
            ];
            if let Some((_, why)) = flaws.into_iter().find(|(is_so, _)| *is_so) {
                return Err(problem(why));
            }
        }
        let pairs = url.iter().flat_map(Url::query_pairs);
        Ok(Self {
            method,
            path: Glob::new(url.as_ref().map_or("*".into(), path_of)),
            query: pairs
                .map(|(name, value)| (name.into(), Glob::new(value.into())))
                .collect(),
            url,
        })
    }

    /// Whether the request goes to this service, whatever it asks of it.
    pub fn is_host_of(&self, request: &Request) -> bool {
        let (Some(own), url) = (&self.url, &request.url) else {
            return true;
        };
        url.as_ref().is_some_and(|url| {
            let (wanted, host) = (
                own.host_str().unwrap_or_default(),
                url.host_str().unwrap_or_default(),
            );
            let is_host = wanted
                .strip_prefix('*')
                .map_or(wanted == host, |end| host.ends_with(end));
            is_host && own.scheme() == url.scheme() && own.port() == url.port()
        })
    }

    /// The value of each `{NAME}`, if the request fits.
    pub fn captures(&self, request: &Request) -> Option<Map<String, Value>> {
        let is_method = self
            .method
            .as_ref()
            .is_none_or(|it| it.eq_ignore_ascii_case(&request.sent.method));
        (is_method && self.is_host_of(request)).then_some(())?;
        let mut names = self
            .path
            .captures(&request.url.as_ref().map(path_of).unwrap_or_default())?;
        for (name, wanted) in &self.query {
            let pairs = request.url.iter().flat_map(Url::query_pairs);
            let mut values = pairs.filter(|(other, _)| other == name);
            names.extend(values.find_map(|(_, value)| wanted.captures(&value))?);
        }
        Some(names)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let globs = self.query.iter().map(|(_, glob)| glob).chain([&self.path]);
        globs
            .flat_map(|glob| WILDCARD.captures_iter(&glob.source))
            .filter_map(|it| Some(it.get(1)?.as_str()))
    }

    /// A request that fits, with nothing in it that a narrower pattern would name.
    pub fn example(&self) -> HttpRequest {
        let mut url = self
            .url
            .clone()
            .unwrap_or_else(|| "https://*/*".parse().expect("it is valid"));
        let any = |glob: &Glob| {
            WILDCARD
                .replace_all(&glob.source.replace('*', "x0/x0"), "x0")
                .into_owned()
        };
        url.set_path(&any(&self.path));
        if !self.query.is_empty() {
            url.query_pairs_mut()
                .clear()
                .extend_pairs(self.query.iter().map(|(name, it)| (name, any(it))));
        }
        HttpRequest {
            method: self.method.clone().unwrap_or("ANY".into()),
            url: url.as_str().replace('*', "x0"),
            headers: Vec::new(),
            body: Some(String::new()),
        }
    }

    /// Whether the model answers there.
    pub fn is_models(&self) -> bool {
        let url = self.example().url.parse();
        url.is_ok_and(|it: ModelUrl| it.is_vendors() || it.is_hosts_own())
    }

    /// Whether it takes every request that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.captures(&Request::read(other.example())).is_some()
    }

    /// Whether some request may fit both. It errs towards yes.
    pub fn may_meet(&self, other: &Self) -> bool {
        let is_method = self
            .method
            .as_ref()
            .zip(other.method.as_ref())
            .is_none_or(|(a, b)| a == b);
        let reaches = |a: &Self, b: &Self| a.is_host_of(&Request::read(b.example()));
        let is_path = match (self.path.is_literal(), other.path.is_literal()) {
            (true, _) => other.path.captures(&self.path.source).is_some(),
            (_, true) => self.path.captures(&other.path.source).is_some(),
            _ => true,
        };
        is_method && is_path && (reaches(self, other) || reaches(other, self))
    }
}

/// Decoded, since clients differ in what they escape. An escaped slash stays one.
fn path_of(url: &Url) -> String {
    let parts = url.path().trim_end_matches('/').split('/');
    let decoded = parts.map(|it| {
        percent_decode_str(it)
            .decode_utf8_lossy()
            .replace('/', "%2F")
    });
    Vec::from_iter(decoded).join("/")
}

/// `*` stands for anything, and `{NAME}` for anything without a slash.
struct Glob {
    source: String,
    regex: OnceLock<Option<Regex>>,
}

impl Glob {
    fn new(source: String) -> Self {
        Self {
            source,
            regex: OnceLock::new(),
        }
    }

    fn is_literal(&self) -> bool {
        !WILDCARD.is_match(&self.source)
    }

    fn captures(&self, text: &str) -> Option<Map<String, Value>> {
        let start = self.source.split(['*', '{']).next().unwrap_or_default();
        // `/orders/*` also takes `/orders/`, whose last slash is gone.
        if text == self.source.trim_end_matches("/*") {
            return Some(Map::new());
        }
        text.starts_with(start).then_some(())?;
        let regex = self.regex.get_or_init(|| {
            let wildcards = WILDCARD
                .find_iter(&self.source)
                .map(|it| if it.len() == 1 { "(.*)" } else { "([^/]+)" });
            let literals = WILDCARD.split(&self.source).map(regex::escape);
            let parts = literals
                .zip(wildcards.chain([""]))
                .map(|(literal, any)| literal + any);
            Regex::new(&format!("(?s)^{}$", String::from_iter(parts))).ok()
        });
        let found = regex.as_ref()?.captures(text)?;
        let named = WILDCARD
            .captures_iter(&self.source)
            .zip(found.iter().skip(1));
        Some(
            named
                .filter_map(|(name, value)| {
                    Some((name.get(1)?.as_str().into(), value?.as_str().into()))
                })
                .collect(),
        )
    }
}
