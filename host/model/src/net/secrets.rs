//! Finds keys, and keeps them out of everything that a server sends back.

use std::{collections::BTreeSet, env, fs, sync::OnceLock};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use host_core::base::text_file;
use http::HeaderValue;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

pub(super) const MASK: &str = "[redacted]";
/// A shorter key is a local server's placeholder, and masking it would garble replies.
const SHORTEST_SECRET: usize = 6;
/// A run this long is masked even where the rest of the key is cut off. It is longer than the
/// vendors' prefixes, which the made-up secrets of the suites share.
const PIECE: usize = 20;
/// Stands in for `$` while `.env` is parsed. It is from a private range.
const DOLLAR: char = '\u{f8f0}';
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A variable of the environment, or else of `.env` in the working folder.
/// A blank one has no value, and still hides that of `.env`.
pub fn variable(name: &str) -> Result<Option<String>> {
    let filled = |value: String| Some(value.trim().to_owned()).filter(|value| !value.is_empty());
    if let Some(value) = env::var_os(name) {
        return Ok(filled(value.to_string_lossy().into()));
    }
    // Python users often have a folder of this name.
    if fs::metadata(".env").map_or(true, |found| found.is_dir()) {
        return Ok(None);
    }
    let text = text_file::read_to_string(".env".as_ref(), 16)?;
    let text = shield_dollars(&text);
    // The parser's errors quote their line, so they are never shown.
    let (mut found, mut garbled) = (None, false);
    for entry in dotenvy::from_read_iter(text.as_bytes()) {
        match entry {
            Ok((key, value)) if key == name => found = filled(value.replace(DOLLAR, "$")),
            Err(dotenvy::Error::LineParse(line, _)) => garbled |= line.contains(name),
            _ => {}
        }
    }
    ensure!(
        found.is_some() || !garbled,
        "cannot read {name} from .env; write it as {name}=VALUE, and close every quote"
    );
    Ok(found)
}

/// The value for `--header HEADER=NAME`. No error repeats `name`, which may be the secret itself.
pub fn header_variable(header: &http::HeaderName, name: &str) -> Result<String> {
    let unset =
        || format!("the variable of --header {header} is not set; set it, or put it in .env");
    variable(name)?.with_context(unset)
}

/// Hides from the parser each `$` that it would silently drop with the word after it. Only
/// `${NAME}` of a variable that is set stands for something else.
fn shield_dollars(text: &str) -> String {
    let is_set = |name: &str| {
        let defines = |line: &str| {
            let line = line.trim_start().trim_start_matches("export ");
            line.split_once('=')
                .is_some_and(|(key, _)| key.trim() == name)
        };
        !name.is_empty() && (env::var_os(name).is_some() || text.lines().any(defines))
    };
    let mut pieces = text.split('$');
    let mut shielded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.strip_prefix('{').and_then(|it| it.split_once('}'));
        let escapes = shielded.chars().rev().take_while(|c| *c == '\\').count();
        let is_meant = escapes % 2 == 1 || name.is_some_and(|(name, _)| is_set(name));
        shielded.push(if is_meant { '$' } else { DOLLAR });
        shielded += piece;
    }
    shielded
}

/// `value`, which came from the variable `name`, as a header that is never logged.
pub fn header_value(name: &str, value: &str) -> Result<HeaderValue> {
    let header = HeaderValue::from_str(value)
        .ok()
        .filter(|_| value.is_ascii());
    let unfit = || format!("{name} holds a character that no HTTP header can; set it anew");
    let mut header = header.with_context(unfit)?;
    header.set_sensitive(true);
    Ok(header)
}

#[derive(Clone, Default)]
pub struct Scrubber {
    pieces: BTreeSet<String>,
    /// A server chooses both its cookies and its replies, so a search must not cost their product.
    finder: OnceLock<AhoCorasick>,
}

impl Scrubber {
    /// Masks `secret` from now on: as it is, in Base64 and percent-encoded.
    pub fn hide(&mut self, secret: &str) {
        if secret.len() < SHORTEST_SECRET {
            return;
        }
        let escaped = utf8_percent_encode(secret, URL_ESCAPED).to_string();
        for form in [secret, &escaped, &STANDARD_NO_PAD.encode(secret)] {
            let letters: Vec<char> = form.chars().collect();
            let pieces = letters.windows(PIECE.min(letters.len()));
            self.pieces.extend(pieces.map(String::from_iter));
        }
        self.finder.take();
    }

    pub fn text(&self, text: &str) -> String {
        if self.pieces.is_empty() {
            return text.into();
        }
        let build = || AhoCorasick::new(&self.pieces).expect("far under 2 GiB of pieces");
        let found = self.finder.get_or_init(build).find_overlapping_iter(text);
        let mut spans = Vec::from_iter(found.map(|it| (it.start(), it.end())));
        spans.sort_unstable();
        let (mut clean, mut done) = (String::new(), 0);
        for (start, end) in spans {
            if start >= done {
                clean += &text[done..start];
                clean += MASK;
            }
            done = done.max(end);
        }
        clean + &text[done..]
    }

    /// Works on parsed JSON, where no escape can disguise a key.
    pub fn json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => (fields.into_iter())
                .map(|(name, field)| (self.text(&name), self.json(field)))
                .collect(),
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_masked_whole_cut_short_and_encoded() {
        let key = "sk-ant-api03-Zq8/vN2mLp4Rt6Yw0Xc1Bk";
        let mut scrubber = Scrubber::default();
        scrubber.hide(key);
        let escaped = key.replace('/', "%2F");
        for form in [key, &key[..24], &escaped, &STANDARD_NO_PAD.encode(key)] {
            assert_eq!(scrubber.text(&format!("é {form} é")), "é [redacted] é");
        }
        let other = "sk-ant-api03-0123456789abcdefghij";
        assert_eq!(scrubber.text(other), other);
    }

    #[test]
    fn a_placeholder_key_leaves_replies_alone() {
        let mut scrubber = Scrubber::default();
        scrubber.hide("none");
        assert_eq!(scrubber.text("none at all"), "none at all");
    }
}
