//! The cookies of one conversation. They go back only to the URL that set them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use cookie::{Cookie, time::OffsetDateTime};
use host_core::base::lock;
use http::{HeaderMap, HeaderValue, header::SET_COOKIE};
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::secrets::Scrubber;

/// Of all that a conversation is sent, since a cookie that was replaced stays a secret.
const MAX_KIB: usize = 64;
/// A shorter value of letters alone is a setting, such as a language, that a reply may well name.
const LONGEST_SETTING: usize = 15;

#[derive(Default)]
pub struct Jar(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    /// By name: the value, and when it expires.
    cookies: BTreeMap<String, (String, Option<OffsetDateTime>)>,
    seen: BTreeSet<String>,
    bytes: usize,
    scrubber: Arc<Scrubber>,
}

impl Jar {
    pub(super) fn new(scrubber: Arc<Scrubber>) -> Self {
        Self(Mutex::new(Contents {
            scrubber,
            ..Contents::default()
        }))
    }

    /// Knows the secrets of the request, and those in the cookies so far.
    pub fn scrubber(&self) -> Arc<Scrubber> {
        lock(&self.0).scrubber.clone()
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).seen.is_empty()
    }

    /// Ours, after those of the user's `given` headers that they do not replace. None if we have none.
    pub(super) fn header(&self, given: &[HeaderValue]) -> Option<HeaderValue> {
        let contents = lock(&self.0);
        let now = OffsetDateTime::now_utc();
        let fresh = (contents.cookies.iter()).filter(|(_, (_, end))| end.is_none_or(|it| it > now));
        let ours = Vec::from_iter(fresh.map(|(name, (value, _))| (name.as_str(), value)));
        let given = given.iter().filter_map(|it| it.to_str().ok());
        let kept = (given.flat_map(|it| it.split(';')).map(str::trim))
            .filter(|pair| !ours.iter().any(|it| pair.split('=').next() == Some(it.0)));
        let pairs = ours.iter().map(|(name, value)| format!("{name}={value}"));
        let all = Vec::from_iter(kept.map(String::from).chain(pairs)).join("; ");
        let mut header = (HeaderValue::try_from(all).ok()).filter(|_| !ours.is_empty())?;
        header.set_sensitive(true);
        Some(header)
    }

    /// The error says which limit was passed.
    pub(super) fn keep(&self, url: &Url, headers: &HeaderMap) -> Result<(), String> {
        let contents = &mut *lock(&self.0);
        for header in headers.get_all(SET_COOKIE) {
            let text = String::from_utf8_lossy(header.as_bytes()).into_owned();
            let Ok(cookie) = Cookie::parse(text) else {
                continue;
            };
            let (name, value) = (cookie.name(), cookie.value_trimmed());
            if contents.seen.insert(format!("{name}={value}")) {
                contents.bytes += name.len() + value.len();
                if contents.bytes > MAX_KIB << 10 {
                    return Err(format!("over {MAX_KIB} KiB of cookies in one conversation"));
                }
                if value.len() > LONGEST_SETTING
                    || value.contains(char::is_numeric)
                    || cookie.http_only().is_some()
                {
                    let scrubber = Arc::make_mut(&mut contents.scrubber);
                    scrubber.hide(value);
                    scrubber.hide(&percent_decode_str(value).decode_utf8_lossy());
                }
            }
            if cookie.path().is_none_or(|it| url.path().starts_with(it)) {
                let end = (cookie.max_age()).map(|it| OffsetDateTime::now_utc().saturating_add(it));
                let kept = (cookie.value().into(), end.or(cookie.expires_datetime()));
                contents.cookies.insert(name.into(), kept);
            }
        }
        Ok(())
    }
}
