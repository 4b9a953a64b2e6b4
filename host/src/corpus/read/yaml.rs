//! Rewrites YAML as JSON with every value on its old line, so that one reader serves both.

use std::{fmt, io::Cursor, ops::Range, thread};

use anyhow::{Result, anyhow, bail};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::{Number, Value};
use serde_saphyr::{Error, NonFiniteFloatPolicy, Options, Spanned, budget::BudgetBreach};

use super::{
    Choices, MAX_DEPTH, MIB,
    columns::is_text_name,
    notes::Notes,
    row::{quoted, without_position},
    window::Window,
};
use crate::{
    base::text::{excerpt, inert},
    corpus::Place,
};

const MAX_FILE_BYTES: usize = 128 * MIB;
const MAX_ALIAS_BYTES: usize = 16 * MIB;
/// Unoptimised, the deserializer overflows a usual stack before it reaches [`MAX_DEPTH`].
const STACK_BYTES: usize = 32 * MIB;

pub fn to_json(mut window: Window, choices: &Choices, notes: &mut Notes) -> Result<Window> {
    let file = window.place.file.clone();
    while !window.is_complete() && window.rest().len() <= MAX_FILE_BYTES {
        window.extend(notes)?;
    }
    let yaml = window.rest();
    if yaml.len() > MAX_FILE_BYTES {
        bail!(
            "{} is larger than the limit of {} MiB for YAML; split it, or save it as JSON Lines",
            inert(&file),
            MAX_FILE_BYTES / MIB
        );
    }
    // The parser takes a NUL for the end of the file, and would drop the rows below it.
    if let Some(at) = yaml.find('\0') {
        window.advance(at);
        bail!(window.error("YAML cannot hold a NUL character; write it as `\\0` in double quotes"));
    }
    let parse = || {
        serde_saphyr::from_str_multiple_with_options(yaml, options(yaml.len())).map_err(|error| {
            let place = Place::line(&file, error.location().map_or(1, |place| place.line()));
            anyhow!("{place}: {}", explain(error.original_error()))
        })
    };
    let documents: Vec<Node> = thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(STACK_BYTES);
        let parsed = parser.spawn_scoped(scope, parse)?.join();
        parsed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    let mut writer = Writer {
        yaml,
        choices,
        json: String::new(),
        line: 1,
    };
    for document in documents {
        writer.write(document, "");
    }
    Window::open(&file, "line", Cursor::new(writer.json), notes)
}

/// The crate's own limits suit a settings file, and would refuse a large set of cases.
fn options(file_bytes: usize) -> Options {
    let alias_events = MAX_ALIAS_BYTES / 8;
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH + 1,
            max_total_scalar_bytes: file_bytes + MAX_ALIAS_BYTES,
            max_recorded_anchor_bytes: MAX_ALIAS_BYTES,
            max_recorded_anchor_events: alias_events,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_anchors: usize::MAX,
            max_aliases: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: alias_events },
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        strict_booleans: true,
        null_as_string: true,
        ignore_binary_tag_for_string: true,
        reject_tagged_field_names: false,
        with_snippet: false,
    }
}

fn explain(error: &Error) -> String {
    match error {
        Error::DuplicateMappingKey { key: Some(key), .. } => format!(
            "the key {} is there twice; start each row with `- `",
            quoted(key)
        ),
        Error::Budget {
            breach: BudgetBreach::Depth { .. },
            ..
        } => format!("nested deeper than the limit of {MAX_DEPTH} levels; flatten it"),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
            "anchors and aliases expand past the limit of {} MiB; write the values out",
            MAX_ALIAS_BYTES / MIB
        ),
        _ => format!(
            "invalid YAML: {}; mend the line, or put quotes around its text",
            excerpt(without_position(&error.to_string()), 200)
        ),
    }
}

#[derive(Deserialize)]
#[serde(from = "Spanned<Content>")]
struct Node {
    line: u64,
    source: Range<usize>,
    content: Content,
}

enum Content {
    /// A number, boolean or null. It is taken from the source, since the text `007` is not 7.
    Literal,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl From<Spanned<Content>> for Node {
    fn from(node: Spanned<Content>) -> Self {
        let span = node.defined.span();
        let start = span.byte_offset().unwrap_or(0) as usize;
        Self {
            line: node.referenced.line(),
            source: start..start + span.byte_len().unwrap_or(0) as usize,
            content: node.value,
        }
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Content::Literal)
    }
}

macro_rules! visit_literals {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> { Ok(Self::Literal) })*
    };
}

impl<'de> Visitor<'de> for Content {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    visit_literals! {
        visit_unit(), visit_bool(bool), visit_f64(f64),
        visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128)
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Self::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Self::Map)
    }
}

struct Writer<'a> {
    yaml: &'a str,
    choices: &'a Choices,
    json: String,
    /// The line that `json` has reached.
    line: u64,
}

impl Writer<'_> {
    fn write(&mut self, node: Node, key: &str) {
        self.json.extend((self.line..node.line).map(|_| '\n'));
        self.line = self.line.max(node.line);
        match node.content {
            Content::Literal => self.literal(self.yaml.get(node.source).unwrap_or(""), key),
            Content::Text(text) => self.string(&text),
            Content::List(items) => {
                self.json.push('[');
                for (index, item) in items.into_iter().enumerate() {
                    self.json.extend((index > 0).then_some(','));
                    self.write(item, "");
                }
                self.json.push(']');
            }
            Content::Map(entries) => {
                self.json.push('{');
                for (index, (key, value)) in entries.into_iter().enumerate() {
                    self.json.extend((index > 0).then_some(','));
                    self.string(&key);
                    self.json.push(':');
                    self.write(value, &key);
                }
                self.json.push('}');
            }
        }
    }

    fn literal(&mut self, source: &str, key: &str) {
        // A tag makes a literal of a quoted value too: `!!int "1"`.
        match source.trim().trim_matches(['"', '\'']) {
            "" | "null" => self.json.push_str("null"),
            text if is_text_name(key, self.choices) => self.string(text),
            "~" | "Null" | "NULL" => self.json.push_str("null"),
            "true" | "True" | "TRUE" => self.json.push_str("true"),
            "false" | "False" | "FALSE" => self.json.push_str("false"),
            number if number.parse::<Number>().is_ok() => self.json.push_str(number),
            text => self.string(text),
        }
    }

    fn string(&mut self, text: &str) {
        self.json.push_str(&Value::from(text).to_string());
    }
}
