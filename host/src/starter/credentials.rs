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
        r"(?i){words}|auth($|[^o]|oriz)|keys?$|(^|[^a-z])(sid|sig|otp|pin|pass)$"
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
        r"[^\s/:@]*:[^\s/@]+@(?:$|\b)",
        r"(?i)\b(?:bearer|basic) [\w.~+/=-]{12,}",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});
/// `name=value` and `name: value`, within a text.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([\w-]+)(["']?\s*(?:(?:value|content)=|[=:])\s*["']?)([\w.~+/%=-]{6,})"#)
        .expect("it is valid")
});

/// A command line, less each word that has a credential's form, or follows a credential's name.
pub fn without_keys(command: &str) -> String {
    static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([\w-]+)(["']?[ =]["']?)(\w[\w+=-]{11,})"#).expect("it is valid")
    });
    let masked = GIVEN.replace_all(command, |found: &regex::Captures| {
        let is_key = NAME.is_match(&found[1]) && found[3].contains(|c: char| c.is_ascii_digit());
        format!(
            "{}{}{}",
            &found[1],
            &found[2],
            if is_key { LEFT_OUT } else { &found[3] }
        )
    });
    FORM.replace_all(&masked, LEFT_OUT).into()
}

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
                // As in {"name": "DB_PASSWORD", "value": ...}.
                let mut labels = ["name", "key"]
                    .iter()
                    .filter_map(|it| fields.get(*it)?.as_str());
                let is_labelled = labels.any(|it| NAME.is_match(it));
                for (name, field) in fields {
                    let is_secret = NAME.is_match(name) || is_labelled && name == "value";
                    match is_secret && !field.is_boolean() && !field.is_null() {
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
