//! Rows from JSON: an array, JSON Lines, or any run of objects and arrays.

use std::{borrow::Cow, fmt};

use anyhow::{Error, Result};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    MAX_COLUMNS, MAX_DEPTH, MAX_ROW_BYTES,
    notes::Notes,
    row::{Cell, FileRows, Row, quoted, without_position},
    window::Window,
};

pub struct JsonRows {
    window: Window,
    /// The length of the last row, which the window has yet to pass.
    last_bytes: usize,
    last_line: u64,
    list: Option<List>,
}

#[derive(Default)]
struct List {
    items: u64,
    /// What follows the list in the object around it.
    trailing_bytes: usize,
}

impl JsonRows {
    pub fn new(window: Window) -> Self {
        Self {
            window,
            last_bytes: 0,
            last_line: 0,
            list: None,
        }
    }

    /// Moves to the start of the next row. False at the end.
    fn seek(&mut self, notes: &mut Notes) -> Result<bool> {
        self.window.advance(std::mem::take(&mut self.last_bytes));
        loop {
            let rest = self.window.rest();
            // Files that were joined keep their byte-order marks.
            let next = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', '\u{feff}']);
            self.window.advance(rest.len() - next.len());
            match (self.window.rest().bytes().next(), &self.list) {
                (Some(b'{'), _) | (Some(b'"'), Some(_)) => return Ok(true),
                (Some(b'['), None) => {
                    self.window.advance(1);
                    self.list = Some(List::default());
                }
                (Some(b']'), Some(list)) => {
                    self.window.advance(1 + list.trailing_bytes);
                    self.list = None;
                }
                (Some(_), _) => {
                    let found = quoted(self.window.rest().lines().next().unwrap_or(""));
                    return Err(self.window.error(format!(
                        "a row is an object with named fields, but here is {found}; mend or remove it"
                    )));
                }
                (None, _) if !self.window.is_complete() => self.window.extend(notes)?,
                (None, None) => return Ok(false),
                (None, Some(_)) => {
                    return Err(self.window.error(
                        "the file ends before the list's `]`; it was cut short, so save it again",
                    ));
                }
            }
        }
    }

    fn syntax_error(&self, row: &Row, error: &serde_json::Error) -> Error {
        let cause = error.to_string();
        let cause = without_position(&cause);
        if error.is_eof() {
            return row.error(
                "the file ends inside this row; it was cut short, so mend or remove the row",
            );
        }
        if error.is_data() {
            return row.error(cause);
        }
        let lines_down = error.line().saturating_sub(1);
        let line = self.window.rest().lines().nth(lines_down).unwrap_or("");
        let found = match &line[line.floor_char_boundary(error.column().saturating_sub(1))..] {
            found if error.column() > 0 && !found.is_empty() => format!(" at {}", quoted(found)),
            _ => String::new(),
        };
        let line = match lines_down {
            0 => String::new(),
            _ => format!(" on line {}", self.window.place.number + lines_down as u64),
        };
        row.error(format!(
            "invalid JSON{line}{found}: {cause}; mend or remove the row"
        ))
    }
}

impl FileRows for JsonRows {
    fn next(&mut self, row: &mut Row, notes: &mut Notes) -> Result<bool> {
        if !self.seek(notes)? {
            return Ok(false);
        }
        row.index = self.list.as_mut().map(|list| {
            list.items += 1;
            list.items - 1
        });
        let line = self.window.place.number;
        (row.place.unit, row.place.number) = match row.index {
            // A line tells nothing in a minified file.
            Some(index) if line == self.last_line => ("index", index),
            _ => (self.window.place.unit, line),
        };
        self.last_line = line;
        loop {
            let available = self.window.rest().len();
            match parse(self.window.rest(), row) {
                Ok(bytes) => {
                    self.window.check_row_size(bytes)?;
                    self.last_bytes = bytes;
                    return Ok(true);
                }
                // A number that the window cuts in two is a syntax error, so more text may mend any.
                Err(_) if !self.window.is_complete() && available <= MAX_ROW_BYTES => {
                    self.window.extend(notes)?
                }
                Err(error) => {
                    if error.is_eof() {
                        self.window.check_row_size(available)?;
                    }
                    return Err(self.syntax_error(row, &error));
                }
            }
        }
    }

    fn enter(&mut self, list: &str) {
        let object = &self.window.rest()[..self.last_bytes];
        if let Some(start) = object.find(list) {
            let trailing_bytes = object.len() - start - list.len();
            self.list = Some(List {
                items: 0,
                trailing_bytes,
            });
            self.last_bytes = start + 1;
            self.last_line = 0;
        }
    }
}

/// Fills `row` from the object or string that starts `json`, and returns its length.
pub fn parse(json: &str, row: &mut Row) -> serde_json::Result<usize> {
    row.clear();
    let mut deserializer = serde_json::Deserializer::from_str(json);
    deserializer.deserialize_any(Filler(row))?;
    row.drop_spare_keys();
    Ok(deserializer.into_iter::<()>().byte_offset())
}

struct Filler<'a>(&'a mut Row);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for Filler<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.0.name_next("text");
        self.0.push(Cell::Text(text));
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = map.next_entry::<Key, &RawValue>()? {
            if self.0.width() == MAX_COLUMNS {
                return Err(de::Error::custom(format!(
                    "the row has more keys than the limit of {MAX_COLUMNS}; save the cases as a list"
                )));
            }
            if is_too_deep(value.get()) {
                return Err(de::Error::custom(format!(
                    "{} is nested deeper than the limit of {MAX_DEPTH} levels; flatten it",
                    quoted(&key)
                )));
            }
            self.0.name_next(&key);
            self.0.push(Cell::of_json(value.get()));
        }
        Ok(())
    }
}

fn is_too_deep(json: &str) -> bool {
    if json.len() <= 2 * MAX_DEPTH || json.starts_with('"') {
        return false;
    }
    let (mut depth, mut in_string) = (0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string && depth == MAX_DEPTH => return true,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    false
}
