//! The forms of an endpoint's reply: JSON, a stream of events, or plain text.

use host_model::net::{
    Field,
    http::{Received, describe_error, malformed, reports_error},
    secrets::Scrubber,
};
use serde_json::{Value, json};

/// Events of these types carry no part of a plain reply.
const ASIDES: [&str; 6] = ["ping", "start", "metadata", "done", "end", "close"];
const BROKEN: &str = "an error in its stream";
const CUT: &str = "its stream was cut off in an event";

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
    /// With a status of `--blocked-status`.
    Blocked,
}

impl Reply {
    /// The error says what is malformed.
    pub fn read(received: &Received, form: &Form, scrubber: &Scrubber) -> Result<Self, String> {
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
                Self::of_documents(vec![document], "it holds an error", scrubber)
            }
            (Ok(Value::String(text)), _) if is_json => Ok(Self::Text(text)),
            _ if is_text && !is_json => Ok(Self::Text(body.into_owned())),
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
        Self::of_documents(
            all.filter_map(|(_, data)| object(data)).collect(),
            BROKEN,
            scrubber,
        )
    }

    fn of_documents(
        documents: Vec<Value>,
        flaw: &str,
        scrubber: &Scrubber,
    ) -> Result<Self, String> {
        match documents.iter().find(|it| reports_error(it)) {
            Some(failure) => Err(malformed(flaw, &scrubber.text(&describe_error(failure).1))),
            None => Ok(Self::Documents(documents)),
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
        Value::Array(items) => items.iter().take(1).for_each(|item| descend("0", item)),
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
