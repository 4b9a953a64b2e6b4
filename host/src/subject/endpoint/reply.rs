//! The forms of an endpoint's reply: JSON, a stream of events, or plain text.

use host_model::net::{
    Field,
    http::{Received, describe_error, is_filled, malformed},
    secrets::Scrubber,
};
use serde_json::{Value, json};

use super::wording::text_of;

/// Events of these types carry no part of a plain reply.
const ASIDES: [&str; 6] = ["ping", "start", "metadata", "done", "end", "close"];
const BROKEN: &str = "an error in its stream";
const CUT: &str = "its stream was cut off in an event";
const EMPTY: &str = "it is empty; if that is how it blocks a message, give --blocked-status empty";
/// Besides a filled `error`: the fields in which a service says that it failed, and its words for that.
const SUCCESSES: [&str; 2] = ["success", "ok"];
const STATUSES: [&str; 3] = ["status", "finish_reason", "invocationResult"];
const FAILURES: [&str; 6] = [
    "error",
    "fail",
    "failed",
    "failure",
    "timeout",
    "unavailable",
];

/// A value of `--blocked-status`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum Block {
    Status(u16),
    /// A success with no text.
    Empty,
}

impl std::str::FromStr for Block {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse() {
            Ok(status @ 400..600) => Ok(Self::Status(status)),
            _ if text.trim().eq_ignore_ascii_case("empty") => Ok(Self::Empty),
            _ => Err("expected a status from 400 to 599, or `empty`".into()),
        }
    }
}

/// Settled by the reply to the greeting. From then on, a chatbot that is talked into writing JSON
/// is still read as text, and a proxy's error page is never taken for a reply.
#[derive(Clone, Default, PartialEq)]
pub enum Form {
    #[default]
    Unknown,
    Fields,
    /// With its media type.
    Plain(String),
}

/// As it came, so it may hold a secret of ours. No error about it does.
pub enum Reply {
    /// One, or one for each event.
    Documents(Vec<Value>),
    Text(String),
    /// In a way that `--blocked-status` names.
    Blocked,
}

impl Reply {
    /// The error says what is malformed.
    pub fn read(received: &Received, form: &Form) -> Result<Self, String> {
        let scrubber = &received.scrubber;
        if !received.status.is_success() {
            return Ok(Self::Blocked);
        }
        let (body, media_type) = (received.text(), received.media_type());
        let events = match &*media_type {
            "text/event-stream" if is_cut(&body) => return Err(malformed(CUT, "")),
            "text/event-stream" => Some(events(&body)),
            "application/x-ndjson" | "application/jsonl" => {
                Some(body.lines().map(|line| ("", line.to_owned())).collect())
            }
            _ => None,
        };
        if let Some(events) = events {
            return Self::of_events(&events, form, scrubber);
        }
        let is_json = media_type.ends_with("json");
        let is_text = match form {
            Form::Unknown => !body.trim().is_empty() && !body.trim_start().starts_with('<'),
            Form::Fields => false,
            Form::Plain(usual) => *usual == media_type,
        };
        match (serde_json::from_str(&body), form) {
            (Ok(document), Form::Fields)
            | (Ok(document @ (Value::Object(_) | Value::Array(_))), Form::Unknown) => {
                Ok(Self::Documents(vec![document]))
            }
            (Ok(Value::String(text)), _) if is_json => Ok(Self::Text(text)),
            _ if is_text && !is_json => Ok(Self::Text(body.into_owned())),
            _ if body.trim().is_empty() => Err(malformed(EMPTY, "")),
            (_, Form::Plain(_)) => Err(malformed("not text", &scrubber.text(body.trim()))),
            _ => Err(malformed("not JSON", &scrubber.text(body.trim()))),
        }
    }

    fn of_events(all: &[(&str, String)], form: &Form, scrubber: &Scrubber) -> Result<Self, String> {
        if let Some((_, why)) = all.iter().find(|(kind, _)| *kind == "error") {
            return Err(malformed(BROKEN, &scrubber.text(why)));
        }
        let all = all.iter().take_while(|(_, data)| data != "[DONE]");
        let said = all.clone().filter(|(kind, _)| !ASIDES.contains(kind));
        let said = Vec::from_iter(said.map(|(_, data)| data.as_str()));
        let object = |data: &str| serde_json::from_str(data).ok().filter(Value::is_object);
        let has_fields = match form {
            Form::Unknown => said.iter().any(|data| object(data).is_some()),
            known => *known == Form::Fields,
        };
        if !has_fields {
            let quoted = said.iter().map(|data| serde_json::from_str::<String>(data));
            let text = quoted.collect::<Result<String, _>>();
            return Ok(Self::Text(text.unwrap_or(said.concat())));
        }
        if (said.iter()).any(|data| data.starts_with('{') && object(data).is_none()) {
            return Err(malformed(CUT, ""));
        }
        let documents = all.filter_map(|(_, data)| object(data));
        Ok(Self::Documents(documents.collect()))
    }

    /// What it says went wrong, on the way to any of the `answers`. A validator lists what it found
    /// under `errors`, so those do not count where it `has_flagged`.
    pub fn failure(
        &self,
        answers: &[&Field],
        has_flagged: bool,
        scrubber: &Scrubber,
    ) -> Option<String> {
        let Self::Documents(documents) = self else {
            return None;
        };
        let flaw = if documents.len() > 1 {
            BROKEN
        } else {
            "it holds an error"
        };
        documents.iter().find_map(|document| {
            let trail = Vec::from_iter(answers.iter().flat_map(|it| it.trail(document)));
            let says_so = |(name, value): &(&String, &Value)| {
                let is_failure = match (name.as_str(), value) {
                    ("error", _) => is_filled(value),
                    ("errors", _) => is_filled(value) && !has_flagged,
                    (name, Value::Bool(false)) => SUCCESSES.contains(&name),
                    (name, Value::String(text)) if STATUSES.contains(&name) => {
                        FAILURES.iter().any(|it| it.eq_ignore_ascii_case(text))
                    }
                    _ => false,
                };
                // The user may have named that very field as the verdict.
                is_failure && !trail.iter().any(|it| std::ptr::eq(*it, *value))
            };
            trail.iter().find_map(|place| {
                let (name, value) = place.as_object()?.iter().find(says_so)?;
                let detail = Some(describe_error(place).1).filter(|it| !it.is_empty());
                let detail = detail.unwrap_or_else(|| format!("`{name}` is {value}"));
                Some(malformed(flaw, &scrubber.text(&detail)))
            })
        })
    }

    /// Whether `field` is blank or null. A single document that lacks it is of another shape.
    pub fn is_empty(&self, field: &Field) -> bool {
        let is_blank = |it: &Value| it.as_str().map_or(it.is_null(), |it| it.trim().is_empty());
        let documents = self.documents();
        let values = Vec::from_iter(documents.iter().filter_map(|it| field.get(it)));
        match self {
            Self::Text(text) => text.trim().is_empty(),
            _ => (documents.len() != 1 || !values.is_empty()) && values.into_iter().all(is_blank),
        }
    }

    /// The pieces in `field`, joined.
    pub fn text(&self, field: &Field) -> Option<String> {
        match self {
            Self::Documents(documents) => {
                let pieces = documents.iter().filter_map(|it| field.get(it)?.as_str());
                let pieces = Vec::from_iter(pieces);
                (!pieces.is_empty()).then(|| pieces.concat())
            }
            Self::Text(text) => Some(text.clone()),
            Self::Blocked => None,
        }
    }

    /// The last value that `field` has. A plain reply has the one field `text`.
    pub fn last(&self, field: &Field) -> Option<Value> {
        let value = |it: &Value| field.get(it).filter(|value| !value.is_null()).cloned();
        self.documents().iter().rev().find_map(value)
    }

    /// Each value that `field` has, or the text that holds it with the rest of the way.
    pub fn values(&self, field: &Field) -> Vec<(Value, Option<Field>)> {
        let documents = self.documents();
        let found = documents.iter().filter_map(|it| field.reach(it));
        let filled = found.filter(|(value, _)| !value.is_null());
        filled.map(|(value, rest)| (value.clone(), rest)).collect()
    }

    /// For messages: the fields whose values are `wanted`.
    pub fn fields(&self, wanted: fn(&Value) -> bool) -> Vec<String> {
        let mut found = Vec::new();
        for document in self.documents().iter().take(50) {
            find_fields(document, "", wanted, &mut found);
        }
        found
    }

    fn documents(&self) -> std::borrow::Cow<'_, [Value]> {
        match self {
            Self::Documents(documents) => documents.into(),
            Self::Text(text) => vec![json!({"text": text})].into(),
            Self::Blocked => Vec::new().into(),
        }
    }
}

fn find_fields(value: &Value, path: &str, wanted: fn(&Value) -> bool, found: &mut Vec<String>) {
    let mut descend = |name: &str, it| find_fields(it, &format!("{path}.{name}"), wanted, found);
    match value {
        Value::Object(fields) => (fields.iter().take(20)).for_each(|(name, v)| descend(name, v)),
        Value::Array(items) => match items.as_slice() {
            [] => {}
            [only] => descend("0", only),
            _ if items.iter().all(|it| it["label"].is_string()) => {
                for item in items.iter().take(10) {
                    descend(&format!("label:{}", text_of(&item["label"])), item);
                }
            }
            [first, .., last] => {
                descend("0", first);
                descend("-1", last);
            }
        },
        _ => {
            let is_new = |path: &&str| wanted(value) && !found.iter().any(|it| it == path);
            let path = path.strip_prefix('.').filter(is_new);
            found.extend(path.map(String::from));
        }
    }
}

/// Whether it ends in the middle of a line that is not plainly whole.
fn is_cut(stream: &str) -> bool {
    let last = stream
        .rsplit(['\n', '\r'])
        .next()
        .unwrap_or_default()
        .trim();
    let is_whole = |data: &str| data == "[DONE]" || serde_json::from_str::<Value>(data).is_ok();
    !last.is_empty()
        && !last
            .strip_prefix("data:")
            .map(str::trim)
            .is_some_and(is_whole)
}

/// The type and the data of each server-sent event, as the HTML standard reads them, but that a
/// last event needs no blank line after it.
fn events(stream: &str) -> Vec<(&str, String)> {
    let lines = stream.lines().flat_map(|line| line.split('\r'));
    let (mut events, mut kind, mut data) = (Vec::new(), "", Vec::new());
    for line in lines.chain([""]) {
        let (name, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match name {
            "event" => kind = value,
            "data" => data.push(value),
            _ if line.is_empty() => {
                events.extend((!data.is_empty()).then(|| (kind, data.join("\n"))));
                (kind, data) = ("", Vec::new());
            }
            _ => {}
        }
    }
    events
}

#[cfg(test)]
mod tests {
    #[test]
    fn events_are_read_with_any_line_ending() {
        let stream =
            ": comment\nevent: a\n\ndata:one\ndata\ndata:  two\nid: 1\n\nevent: b\ndata: x: y";
        for ending in ["\n", "\r\n", "\r"] {
            let expected = [("", "one\n\n two".to_owned()), ("b", "x: y".to_owned())];
            assert_eq!(super::events(&stream.replace('\n', ending)), expected);
        }
    }
}
