//! Rows from JSON: an array, JSON Lines, or any run of objects and arrays.

use std::{borrow::Cow, fmt};

use anyhow::{Error, Result};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    Cell, FileRows, MAX_COLUMNS, MAX_DEPTH, MAX_ROW_BYTES, Notes, Row, Window, json_walk, quoted,
    without_position,
};

pub struct JsonRows {
    window: Window,
    /// The length of the last row, which the window has yet to pass.
    last_bytes: usize,
    last_line: u64,
    /// How many items the open list has had, if there is one.
    list: Option<u64>,
    /// How many objects and lists are open around it.
    depth: usize,
    /// The path of `--rows`, at which each object that stands in no list holds its rows.
    path: Vec<String>,
}

impl JsonRows {
    pub fn new(window: Window, path: Option<&str>) -> Self {
        Self {
            window,
            last_bytes: 0,
            last_line: 0,
            list: None,
            depth: 0,
            path: path.map_or(Vec::new(), |it| it.split('.').map(Into::into).collect()),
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
                (Some(b'{'), None) if !self.path.is_empty() => self.enter(&self.path.clone())?,
                (Some(b'{'), _) | (Some(b'"'), Some(_)) => return Ok(true),
                (Some(b'['), None) if !self.path.is_empty() => {
                    return Err(self.window.error("`--rows` names a list in an object, but here is a list already; leave the flag out"));
                }
                (Some(b'['), None) => {
                    self.window.advance(1);
                    (self.list, self.depth) = (Some(0), 0);
                }
                (Some(b']'), Some(_)) => {
                    json_walk::close(&mut self.window, 1 + self.depth)?;
                    self.list = None;
                }
                (Some(b'n'), Some(_)) if self.window.rest().starts_with("null") => {
                    notes.about_row(&self.window.place.file, "without text, left out");
                    self.window.advance("null".len());
                }
                (Some(_), _) => {
                    let found = quoted(self.window.rest().lines().next().unwrap_or(""));
                    return Err(self.window.error(format!(
                        "a row is an object with named fields, but here is {found}; mend or remove it"
                    )));
                }
                (None, _) if !self.window.is_complete() => self.window.extend()?,
                (None, None) => return Ok(false),
                (None, Some(_)) => {
                    return Err(self.window.error(
                        "the file ends before the list's `]`; it was cut short, so save it again",
                    ));
                }
            }
        }
    }

    /// An object too large to look over is taken for a wrapper around the list that makes it so.
    fn enter_oversized(&mut self, bytes: usize, row: &mut Row, notes: &mut Notes) -> Result<bool> {
        let Some(key) = json_walk::longest_list(self.window.rest()).filter(|_| self.list.is_none())
        else {
            return self.window.check_row_size(bytes).map(|()| false);
        };
        let list = quoted(&key);
        let remark =
            format!("the rows are taken from {list}, the longest list; `--rows` picks another");
        notes.about_file(&row.place.file, &remark);
        self.enter(&[key])?;
        self.next(row, notes)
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
        row.index = self.list;
        self.list = self.list.map(|items| items + 1);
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
                Ok(bytes) if bytes > MAX_ROW_BYTES => {
                    return self.enter_oversized(bytes, row, notes);
                }
                Err(error) if error.is_eof() && available > MAX_ROW_BYTES => {
                    return self.enter_oversized(available, row, notes);
                }
                Ok(bytes) => {
                    self.last_bytes = bytes;
                    return Ok(true);
                }
                Err(error)
                    if error.is_syntax() && json_walk::replace_non_numbers(&mut self.window) =>
                {
                    notes.about_file(&row.place.file, "NaN and Infinity are read as null");
                }
                // A number that the window cuts in two is a syntax error, so more text may mend any.
                Err(_) if !self.window.is_complete() && available <= MAX_ROW_BYTES => {
                    self.window.extend()?
                }
                Err(error) => return Err(self.syntax_error(row, &error)),
            }
        }
    }

    fn enter(&mut self, path: &[String]) -> Result<()> {
        (self.list, self.depth) = (Some(0), path.len());
        (self.last_bytes, self.last_line) = (0, 0);
        json_walk::descend(&mut self.window, path)
    }

    fn window(&self) -> &Window {
        &self.window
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
    let mut scanner = json_walk::Scanner::default();
    json.bytes()
        .any(|byte| scanner.is_outside_strings(byte) && scanner.depth > MAX_DEPTH)
}
