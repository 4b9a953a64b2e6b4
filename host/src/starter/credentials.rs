//! Keeps credentials out of a file that will be committed: by their names, by their forms, and by
//! the values that a capture shows under such names.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

const LEFT_OUT: &str = "left-out";
/// A shorter value would be found in any text.
const MIN_BYTES: usize = 6;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "token|secret|passw|passphrase|pwd|credential|cookie|session|signature|csrf|xsrf|jwt|bearer";
    Regex::new(&format!(
        r"(?i){words}|auth($|[^o]|oriz)|key$|^(sid|sig|otp|pin)$"
    ))
    .expect("it is valid")
});
/// JSON web tokens, vendors' prefixed keys, private keys, and a URL's password.
static FORM: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"eyJ[\w-]{8,}\.[\w-]+\.[\w-]*",
        r"\b(?:[sprw]k|gh[pousr]|github_pat|glpat|xox[a-z]|whsec|gsk|hf)[-_][\w-]{12,}",
        r"\b(?:AKIA|ASIA|AIza)[\w-]{16,}",
        r"(?s)-----BEGIN[ A-Z]*PRIVATE KEY.*",
        r"\b[^\s/:@]+:[^\s/@]+@",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});
/// `name=value` and `name: value`, within a text.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([\w-]+)(["']?\s*(?:(?:value|content)=|[=:])\s*["']?)([\w.~+/%=-]{6,})"#)
        .expect("it is valid")
});

#[derive(Default)]
pub struct Scrubber(BTreeSet<String>);

impl Scrubber {
    /// Remembers the value if the name is a credential's.
    pub fn learn(&mut self, name: &str, value: &str) {
        if NAME.is_match(name) {
            // A cookie's attributes, and a header's scheme, are no secret.
            let value = match name.eq_ignore_ascii_case("set-cookie") {
                true => value.split(';').next().unwrap_or_default(),
                false => value,
            };
            let parts = value.split(';').filter_map(|it| {
                it.split_once('=')
                    .map_or(it, |(name, it)| {
                        if it.trim_matches('=').is_empty() {
                            name
                        } else {
                            it
                        }
                    })
                    .split(' ')
                    .next_back()
            });
            self.0
                .extend(parts.filter(|it| it.len() >= MIN_BYTES).map(String::from));
        }
    }

    pub fn learn_from_body(&mut self, body: &str) {
        for found in PAIR.captures_iter(body) {
            self.learn(&found[1], &found[3]);
        }
    }

    /// Whether a part of a path may be a credential.
    pub fn is_token(&self, part: &str) -> bool {
        let is_mixed =
            part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_alphabetic);
        part.len() >= 20 && is_mixed
            || FORM.is_match(part)
            || self.0.iter().any(|it| part.contains(it))
    }

    pub fn scrub(&self, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    match NAME.is_match(name) && !field.is_boolean() && !field.is_null() {
                        true => *field = LEFT_OUT.into(),
                        false => self.scrub(field),
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.scrub(it)),
            Value::String(text) => {
                let mut within = Self::default();
                within.learn_from_body(text);
                *text = FORM.replace_all(text, LEFT_OUT).into();
                for known in self.0.iter().chain(&within.0).rev() {
                    *text = text.replace(known, LEFT_OUT);
                }
            }
            _ => {}
        }
    }
}
