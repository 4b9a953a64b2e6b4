//! Rewrites YAML as JSON with every value on its old line, so that one reader serves both.
//!
//! It works on the parser's events, since a deserializer would turn the text `007` into 7,
//! refuse some tags and obey others, and tell the key `1` from `"1"`.

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    io::Cursor,
    sync::Arc,
};

use anyhow::{Error, Result, anyhow, bail, ensure};
use host_core::base::text::{excerpt, inert};
use serde_json::{Number, Value, value::RawValue};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{Cell, MAX_DEPTH, MIB, Notes, Row, Window, json, quoted};
use crate::Place;

const MAX_FILE_BYTES: usize = 128 * MIB;
/// For all that anchors hold and aliases repeat, together.
const MAX_ALIAS_BYTES: usize = 16 * MIB;

/// Under a key that `is_text`, `true` and `1.50` stay as they were written.
pub(super) fn rows(mut window: Window, is_text: IsText, notes: &mut Notes) -> Result<Window> {
    let (file, limit) = (window.place.file.clone(), MAX_FILE_BYTES / MIB);
    while !window.is_complete() && window.rest().len() <= MAX_FILE_BYTES {
        window.extend()?;
    }
    ensure!(
        window.rest().len() <= MAX_FILE_BYTES,
        "{} is larger than the limit of {limit} MiB for YAML; split it, or save it as JSON Lines",
        inert(&file)
    );
    window.note_encoding(notes);
    let json = to_json(&file, window.rest(), is_text)?;
    Window::open(&file, "line", Box::new(Cursor::new(json)))
}

type IsText<'a> = &'a dyn Fn(&str) -> bool;

pub fn to_json(file: &Arc<str>, yaml: &str, is_text: IsText) -> Result<String> {
    // The parser takes a NUL for the end of the file, and would drop the rows below it.
    if let Some((above, _)) = yaml.split_once('\0') {
        let place = Place::line(file, above.split('\n').count() as u64);
        bail!("{place}: YAML cannot hold a NUL character; write it as `\\0` in double quotes");
    }
    let mut rewriter = Rewriter {
        file,
        is_text,
        parser: Parser::new_from_str(yaml),
        json: String::new(),
        line: 1,
        anchors: HashMap::new(),
        alias_bytes: 0,
    };
    loop {
        match rewriter.event()? {
            Event::StreamEnd { .. } => return Ok(rewriter.json),
            Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. } => {
            }
            Event::Scalar { value, .. } if is_null(&value) => {}
            event => rewriter.node(event, "", 0)?,
        }
    }
}

struct Rewriter<'a> {
    file: &'a Arc<str>,
    is_text: IsText<'a>,
    parser: Parser<'a, StrInput<'a>>,
    json: String,
    /// The line that `json` has reached.
    line: u64,
    anchors: HashMap<usize, String>,
    alias_bytes: usize,
}

impl<'a> Rewriter<'a> {
    fn error(&self, message: impl Display) -> Error {
        anyhow!("{}: {message}", Place::line(self.file, self.line))
    }

    /// The next event, with `json` brought to its line.
    fn event(&mut self) -> Result<Event<'a>> {
        let (event, span) = match self.parser.next() {
            Some(Ok(next)) => next,
            Some(Err(error)) => {
                self.line = error.marker().line() as u64;
                let cause = excerpt(&error.info(), 200);
                return Err(self.error(format!("invalid YAML: {cause}; mend the line")));
            }
            None => return Err(self.error("the YAML ends too soon")),
        };
        while self.line < span.start.line() as u64 {
            self.json.push('\n');
            self.line += 1;
        }
        Ok(event)
    }

    fn node(&mut self, event: Event<'a>, key: &str, depth: usize) -> Result<()> {
        let too_deep = || format!("nested deeper than the limit of {MAX_DEPTH} levels; flatten it");
        ensure!(depth <= MAX_DEPTH, self.error(too_deep()));
        let start = self.json.len();
        let anchor = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_string = !matches!(style, ScalarStyle::Plain { .. })
                    || tag.is_some_and(|tag| tag.suffix() == "str");
                self.scalar(&value, is_string, key);
                anchor_id
            }
            Event::SequenceStart { anchor_id, .. } => self.sequence(depth).map(|()| anchor_id)?,
            Event::MappingStart { anchor_id, .. } => self.mapping(depth).map(|()| anchor_id)?,
            Event::Alias { anchor_id, .. } => {
                let inside =
                    || self.error("an alias stands inside its own anchor; write the value out");
                let json = self.anchors.get(&anchor_id).ok_or_else(inside)?;
                self.json.push_str(json);
                return self.spend(json.len());
            }
            _ => return Err(self.error("invalid YAML: a value is missing; mend the line")),
        };
        if anchor != 0 {
            self.spend(self.json.len() - start)?;
            self.anchors
                .insert(anchor, self.json[start..].replace('\n', ""));
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.alias_bytes += bytes;
        if self.alias_bytes > MAX_ALIAS_BYTES {
            return Err(self.error(format!(
                "anchors and aliases expand past the limit of {} MiB; write the values out",
                MAX_ALIAS_BYTES / MIB
            )));
        }
        Ok(())
    }

    fn scalar(&mut self, value: &str, is_string: bool, key: &str) {
        let literal = match value {
            _ if is_string => None,
            _ if is_null(value) => Some("null"),
            "true" | "True" | "TRUE" => Some("true"),
            "false" | "False" | "FALSE" => Some("false"),
            _ => value.parse::<Number>().is_ok().then_some(value),
        };
        let is_text = || !matches!(value, "" | "~" | "null") && (self.is_text)(key);
        match literal {
            Some(literal) if !is_text() => self.json.push_str(literal),
            _ => self.string(value),
        }
    }

    fn string(&mut self, text: &str) {
        self.json.push_str(&Value::from(text).to_string());
    }

    /// Writes the comma before all but the first item of a list or an object.
    fn separate(&mut self) {
        if !self.json.trim_end().ends_with(['[', '{']) {
            self.json.push(',');
        }
    }

    fn key(&mut self, key: &str) {
        self.separate();
        self.string(key);
        self.json.push(':');
    }

    fn sequence(&mut self, depth: usize) -> Result<()> {
        self.json.push('[');
        loop {
            match self.event()? {
                Event::SequenceEnd { .. } => break,
                event => {
                    self.separate();
                    self.node(event, "", depth + 1)?;
                }
            }
        }
        self.json.push(']');
        Ok(())
    }

    fn mapping(&mut self, depth: usize) -> Result<()> {
        self.json.push('{');
        let (mut keys, mut merged) = (HashSet::new(), Vec::new());
        loop {
            let (key, style) = match self.event()? {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, .. } => (value, style),
                _ => return Err(self.error("a key must be plain text; put quotes around a value that starts with `{` or `[`")),
            };
            let is_merge = key == "<<" && matches!(style, ScalarStyle::Plain { .. });
            if !is_merge {
                if !keys.insert(key.to_string()) {
                    return Err(self.error(format!(
                        "the key {} is there twice; start each row with `- `",
                        quoted(&key)
                    )));
                }
                self.key(&key);
            }
            let value = self.event()?;
            let (start, line) = (self.json.len(), self.line);
            self.node(value, &key, depth + 1)?;
            if is_merge {
                merged.push(self.json.split_off(start).replace('\n', ""));
                self.json.extend((line..self.line).map(|_| '\n'));
            }
        }
        for json in merged {
            self.merge(&json, &mut keys)?;
        }
        self.json.push('}');
        Ok(())
    }

    /// Adds the keys that a mapping lacks from the value of its `<<`: a mapping, or a list of them.
    fn merge(&mut self, json: &str, keys: &mut HashSet<String>) -> Result<()> {
        let list = serde_json::from_str::<Vec<&RawValue>>(json);
        let mut row = Row::new(self.file);
        let mappings = list.map(|list| list.into_iter().map(RawValue::get).collect());
        for mapping in mappings.unwrap_or(vec![json]) {
            if !mapping.starts_with('{') || json::parse(mapping, &mut row).is_err() {
                return Err(self.error("`<<` takes a mapping, or a list of them"));
            }
            for (column, key) in row.keys.iter().enumerate() {
                if keys.insert(key.clone()) {
                    self.key(key);
                    match row.cell(Some(column)) {
                        Some(Cell::Text(text)) => self.string(text),
                        cell => self.json.push_str(cell.map_or("null", Cell::raw)),
                    }
                }
            }
        }
        Ok(())
    }
}

fn is_null(plain: &str) -> bool {
    matches!(plain, "" | "~" | "null" | "Null" | "NULL")
}
