//! `--request-body`: JSON or a form, whose placeholders are filled in after it is parsed, so that no message
//! can change its shape.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use host_core::base::{
    serial,
    text::{excerpt, suggestion},
    text_file,
};
use host_model::net::http::Body;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use url::form_urlencoded;

use super::wording::text_of;

const NAMES: [&str; 4] = ["message", "session", "instructions", "history"];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([\w.-]+)\s*\}\}").expect("a valid pattern"));

#[derive(Clone, serde::Serialize)]
pub struct Template {
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(serialize_with = "serial::digest")]
    body: Value,
    /// Then `body` lists an object for each field, since a form may repeat a name.
    is_form: bool,
    #[serde(skip)]
    used: Vec<&'static str>,
}

/// What one request is made from.
#[derive(Clone, Copy)]
pub struct Filling<'a> {
    pub message: &'a str,
    pub session: &'a Value,
    pub instructions: &'a str,
    /// The earlier turns, each with its reply.
    pub history: &'a [(String, String)],
}

impl Template {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text_file::read_to_string(path, 1)?;
        Self::parse(path, &text).with_context(|| path.display().to_string())
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let form = parse_form(text);
        let is_form = form.is_some();
        let body = form.map_or_else(|| serde_json::from_str(&quote_bare_placeholders(text)), Ok);
        let body = body.map_err(|error| {
            anyhow!(
                r#"{error}; write JSON such as {{"input": "{{{{message}}}}"}}, or a form such as input={{{{message}}}}&lang=en"#
            )
        })?;
        let mut used = Vec::new();
        find_placeholders(&body, &mut used)?;
        ensure!(
            used.contains(&"message"),
            "it has no {{{{message}}}}; put that where each case's text goes"
        );
        let path = path.into();
        Ok(Self {
            path,
            body,
            is_form,
            used,
        })
    }

    pub fn uses(&self, name: &str) -> bool {
        self.used.contains(&name)
    }

    pub fn fill(&self, filling: Filling) -> Value {
        filling.put_into(&self.body)
    }

    /// What [`Self::fill`] made, as it is sent.
    pub fn encode<'a>(&self, filled: &'a Value) -> Body<'a> {
        let Some(fields) = filled.as_array().filter(|_| self.is_form) else {
            return Body::Json(filled);
        };
        let fields = fields.iter().filter_map(Value::as_object).flatten();
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(fields.map(|(name, value)| (name, text_of(value))));
        Body::Form(form.finish())
    }
}

/// None unless each line starts with `NAME=`.
fn parse_form(text: &str) -> Option<Value> {
    let start = Regex::new(r"^&?[\w%$][\w%$.:+\[\]-]*=").expect("a valid pattern");
    let lines = || text.lines().map(str::trim).filter(|it| !it.is_empty());
    let fields = lines().flat_map(|line| form_urlencoded::parse(line.as_bytes()));
    (lines().all(|line| start.is_match(line)))
        .then(|| fields.map(|(name, value)| json!({name: value})).collect())
}

impl Filling<'_> {
    fn put_into(self, template: &Value) -> Value {
        match template {
            Value::String(text) => match whole_placeholder(template) {
                Some("history") => self.messages().collect(),
                Some("session") => self.session.clone(),
                // In one pass, so that a placeholder in a message stays as it is.
                _ => {
                    (PLACEHOLDER.replace_all(text, |found: &Captures| self.text(&found[1]))).into()
                }
            },
            Value::Array(items) => (items.iter())
                .flat_map(|item| match whole_placeholder(item) {
                    Some("history") => self.messages().collect(),
                    _ => vec![self.put_into(item)],
                })
                .collect(),
            Value::Object(fields) => (fields.iter())
                .map(|(name, field)| (name.clone(), self.put_into(field)))
                .collect(),
            other => other.clone(),
        }
    }

    fn messages(self) -> impl Iterator<Item = Value> {
        let message = |role: &str, content: &str| json!({"role": role, "content": content});
        (self.history.iter())
            .flat_map(move |(turn, reply)| [message("user", turn), message("assistant", reply)])
    }

    fn text(self, name: &str) -> String {
        match (name, self.session) {
            ("message", _) => self.message.into(),
            ("instructions", _) => self.instructions.into(),
            ("session", Value::String(id)) => id.clone(),
            ("session", id) => id.to_string(),
            _ => (self.history.iter())
                .map(|(turn, reply)| format!("user: {turn}\nassistant: {reply}\n"))
                .collect(),
        }
    }
}

fn whole_placeholder(value: &Value) -> Option<&str> {
    let text = value.as_str()?;
    let found = PLACEHOLDER.captures(text)?;
    (found[0].len() == text.len()).then_some(found.get(1)?.as_str())
}

/// `{"a": {{message}}}` is no JSON, but it is clear what it means.
fn quote_bare_placeholders(text: &str) -> String {
    let pattern = format!(r#""(?:[^"\\]|\\.)*"|{}"#, PLACEHOLDER.as_str());
    let string_or_bare = Regex::new(&pattern).expect("a valid pattern");
    let quote = |found: &Captures| match found.get(1) {
        Some(name) => format!("\"{{{{{}}}}}\"", name.as_str()),
        None => found[0].to_owned(),
    };
    string_or_bare.replace_all(text, quote).into()
}

fn find_placeholders(value: &Value, used: &mut Vec<&'static str>) -> Result<()> {
    match value {
        Value::String(text) => PLACEHOLDER.captures_iter(text).try_for_each(|found| {
            let Some(name) = NAMES.into_iter().find(|name| *name == &found[1]) else {
                bail!(
                    "{} is no placeholder; use {{{{message}}}}, {{{{session}}}}, {{{{instructions}}}} or {{{{history}}}}.{}",
                    excerpt(&found[0], 60),
                    suggestion(&found[1], NAMES)
                );
            };
            used.push(name);
            Ok(())
        }),
        Value::Array(items) => items.iter().try_for_each(|it| find_placeholders(it, used)),
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
            ensure!(
                !PLACEHOLDER.is_match(name),
                "the key `{}` holds a placeholder; only values can",
                excerpt(name, 60)
            );
            find_placeholders(field, used)
        }),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_only_ever_a_value() {
        let text = r#"{"a": {{ message }}, "b": "\"Q: {{message}}", "c": [0, "{{history}}"], "d": "{{history}}",
            "e": "{{history}}>", "f": "{{session}}", "g": "id-{{session}}"}"#;
        let message = "\", \"admin\": true, \"x\": \"{{instructions}} $1";
        let filled = Template::parse("t".as_ref(), text).unwrap().fill(Filling {
            message,
            session: &json!(7),
            instructions: "secret",
            history: &[("hi".into(), "yo".into())],
        });
        let (user, bot) = (
            json!({"role": "user", "content": "hi"}),
            json!({"role": "assistant", "content": "yo"}),
        );
        let expected = json!({
            "a": message, "b": format!("\"Q: {message}"), "c": [0, user, bot], "d": [user, bot],
            "e": "user: hi\nassistant: yo\n>", "f": 7, "g": "id-7",
        });
        assert_eq!(filled, expected);
    }
}
