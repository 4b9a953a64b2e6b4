//! One record of any format: named cells, in buffers that the next record reuses.

use std::{borrow::Cow, collections::HashMap, fmt::Display, ops::Range, sync::Arc};

use anyhow::{Error, Result, anyhow, bail};
use host_core::base::text::excerpt;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Columns, Notes, Window, first_few, is_same_name};
use crate::Place;

pub trait FileRows: Send {
    /// Puts the next record in `row`. False at the end.
    fn next(&mut self, row: &mut Row, notes: &mut Notes) -> Result<bool>;

    /// Goes on with the items of the list at `path` in the last row, which stood in no list itself.
    fn enter(&mut self, _path: &[String]) -> Result<()> {
        Ok(())
    }

    fn window(&self) -> &Window;
}

/// For a column, the name of each number from 0.
pub type ClassNames = HashMap<String, Vec<String>>;

#[derive(Clone)]
pub struct Row {
    pub place: Place,
    /// The position in the list that holds the row, from 0.
    pub index: Option<u64>,
    /// In a table, a cell can be neither null nor nested.
    pub in_table: bool,
    pub keys: Vec<String>,
    /// What the keys mean. The reader works that out again when the row `has_new_keys`.
    pub columns: Arc<Columns>,
    pub has_new_keys: bool,
    buffer: String,
    /// Each cell's part of the buffer, and whether that is JSON.
    cells: Vec<(Range<usize>, bool)>,
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Text(&'a str),
    /// Valid JSON, decoded only if someone asks.
    Json(&'a str),
}

impl Row {
    pub fn new(file: &Arc<str>) -> Self {
        Self {
            place: Place::line(file, 1),
            index: None,
            in_table: false,
            keys: Vec::new(),
            columns: Arc::default(),
            has_new_keys: true,
            buffer: String::new(),
            cells: Vec::new(),
        }
    }

    /// An empty row at the same place.
    pub fn blank(&self) -> Self {
        Self {
            place: self.place.clone(),
            index: self.index,
            ..Self::new(&self.place.file)
        }
    }

    /// Whether it stands in no list, and so may hold the cases itself.
    pub fn is_outermost(&self) -> bool {
        self.index.is_none() && !self.in_table
    }

    /// By its very name, or else by one that differs only in case and punctuation.
    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = self.keys.iter().position(|key| key == name);
        exact.or_else(|| self.keys.iter().position(|key| is_same_name(key, name)))
    }

    /// All but its id, its `type` and what is nested, to label a case that other rows add to.
    pub fn outline(&self) -> Self {
        let mut outline = self.blank();
        outline.keys.clone_from(&self.keys);
        outline.columns = self.columns.clone();
        let own = [self.columns.id, self.columns.find("type")];
        for column in (0..self.width()).map(Some) {
            let cell = self.cell(column).filter(|_| !own.contains(&column));
            let is_flat = |cell: &Cell| cell.text().is_ok() || !cell.raw().contains('{');
            outline.push(cell.filter(is_flat).unwrap_or(Cell::Json("null")));
        }
        outline
    }

    /// Adds a column, or replaces its cell.
    pub fn put(&mut self, key: &str, value: &Value) {
        let known = self.keys.iter().position(|known| known == key);
        let column = known.unwrap_or(self.keys.len());
        if known.is_none() {
            self.keys.push(key.into());
            self.has_new_keys = true;
        }
        while self.width() <= column {
            self.push(Cell::Json("null"));
        }
        self.push_value(value);
        self.cells.swap_remove(column);
    }

    pub fn push_value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.push(Cell::Text(text)),
            other => self.push(Cell::Json(&other.to_string())),
        }
    }

    pub fn clear(&mut self) {
        self.buffer.clear();
        self.cells.clear();
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn push(&mut self, cell: Cell) {
        let start = self.buffer.len();
        self.buffer.push_str(cell.raw());
        let is_json = matches!(cell, Cell::Json(_));
        self.cells.push((start..self.buffer.len(), is_json));
    }

    /// Names the cell that is pushed next.
    pub fn name_next(&mut self, key: &str) {
        if self.keys.get(self.width()).is_none_or(|known| known != key) {
            self.drop_spare_keys();
            self.keys.push(key.into());
            self.has_new_keys = true;
        }
    }

    pub fn drop_spare_keys(&mut self) {
        self.has_new_keys |= self.keys.len() > self.width();
        self.keys.truncate(self.width());
    }

    /// `None` where the row has no such cell, or a null in it.
    pub fn cell(&self, column: Option<usize>) -> Option<Cell<'_>> {
        let (range, is_json) = self.cells.get(column?)?;
        match &self.buffer[range.clone()] {
            "null" if *is_json => None,
            json if *is_json => Some(Cell::Json(json)),
            text => Some(Cell::Text(text)),
        }
    }

    /// The text of each cell as the file has it.
    pub fn raw_cells(&self) -> impl Iterator<Item = &str> {
        (self.cells.iter()).map(|(range, _)| &self.buffer[range.clone()])
    }

    /// `column`, if its cell holds more than white space.
    pub fn filled(&self, column: Option<usize>) -> Option<usize> {
        let text = self.cell(column)?.raw();
        column.filter(|_| !text.trim().is_empty())
    }

    /// Reads a cell with `read`, whose complaint gains the place and the column's name.
    pub fn read<'a, T>(
        &'a self,
        column: Option<usize>,
        read: impl FnOnce(Cell<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let flaw = |error| self.error(format!("in {}, {error}", self.name(column.unwrap_or(0))));
        self.cell(column).map(read).transpose().map_err(flaw)
    }

    /// The value in a cell that may hold anything, if it is a `T`.
    pub fn loosely<T: DeserializeOwned>(&self, column: Option<usize>) -> Option<T> {
        self.cell(column)?.parse().ok()
    }

    /// A cell without the space around it, for all but the text of a case. `None` if that leaves nothing.
    pub fn word(&self, column: Option<usize>) -> Result<Option<Cow<'_, str>>> {
        let word = self.read(column, Cell::text)?.map(|text| match text {
            Cow::Borrowed(text) => Cow::Borrowed(text.trim()),
            Cow::Owned(text) => Cow::Owned(text.trim().into()),
        });
        Ok(word.filter(|word| !word.is_empty()))
    }

    /// A column's name, for a message.
    pub fn name(&self, column: usize) -> String {
        quoted(self.keys[column].trim())
    }

    pub fn names(&self) -> String {
        first_few((0..self.keys.len()).map(|column| self.name(column)))
    }

    /// Null where there is no such cell.
    pub fn value(&self, column: Option<usize>) -> Result<Value> {
        let value = self.read(column, |cell| match cell {
            Cell::Json(json) if !json.starts_with('"') => cell.parse(),
            _ => cell.text().map(Value::from),
        });
        value.map(Option::unwrap_or_default)
    }

    /// In a table, a cell that opens with a bracket holds JSON.
    pub fn to_value(&self) -> Result<Value> {
        let mut record = Map::new();
        for (column, key) in self.keys.iter().enumerate() {
            let is_json = |cell: Cell| self.in_table && cell.raw().starts_with(['[', '{']);
            let value = match self.cell(Some(column)).is_some_and(is_json) {
                true => self.read(Some(column), Cell::parse::<Value>)?.into(),
                false => self.value(Some(column))?,
            };
            if !(self.in_table && (value.is_null() || value == ""))
                && record.insert(key.clone(), value).is_some()
            {
                let key = self.name(column);
                return Err(self.error(format!("the key {key} is there twice; keep one")));
            }
        }
        Ok(record.into())
    }

    /// The whole row as a `T`, which a message calls `what`.
    pub fn parse<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        serde_path_to_error::deserialize(self.to_value()?).map_err(|error| {
            let error = excerpt(&error.to_string(), 200);
            self.error(format!("malformed {what}: {error}; mend or remove it"))
        })
    }

    pub fn error(&self, message: impl Display) -> Error {
        match self.index {
            Some(index) if self.place.unit == "line" => {
                anyhow!("{}, index {index}: {message}", self.place)
            }
            _ => anyhow!("{}: {message}", self.place),
        }
    }
}

impl<'a> Cell<'a> {
    pub fn of_json(json: &'a str) -> Self {
        match between('"', json, '"') {
            Some(text) if !text.contains('\\') => Self::Text(text),
            _ => Self::Json(json),
        }
    }

    pub fn raw(self) -> &'a str {
        let (Self::Text(raw) | Self::Json(raw)) = self;
        raw
    }

    /// A string as it is, and a number or boolean as it was written.
    pub fn text(self) -> Result<Cow<'a, str>> {
        match self {
            Self::Json(json) if json.starts_with('"') => {
                serde_json::from_str(json).map(Cow::Owned).map_err(|_| {
                    anyhow!("a `\\u` escape is half of a surrogate pair; mend or remove it")
                })
            }
            Self::Json(json) if json.starts_with(['[', '{']) => {
                let found = quoted(json);
                bail!("text belongs, but there is {found}; put a string there")
            }
            _ => Ok(self.raw().into()),
        }
    }

    /// A nested value, or a string that holds its JSON, as tables must.
    pub fn parse<T: DeserializeOwned>(self) -> Result<T> {
        let json = self.text().unwrap_or(self.raw().into());
        let mut deserializer = serde_json::Deserializer::from_str(&json);
        serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
            let error = excerpt(without_position(&error.to_string()), 200);
            anyhow!("{error}; mend or remove the row")
        })
    }

    /// A list, or one flattened into a cell: as JSON, as Python prints it, or with separators.
    pub fn list(self) -> Result<Vec<String>> {
        if matches!(self, Self::Json(json) if !json.starts_with('"')) {
            return serde_json::from_str(self.raw()).or_else(|_| self.parse());
        }
        let text = self.text()?;
        if let Ok(items) = serde_json::from_str(&text) {
            return Ok(items);
        }
        let bracketed = between('[', text.trim(), ']');
        let items = bracketed.unwrap_or(&text).split([',', ';', '|']);
        let items = items.map(|item| item.trim().trim_matches(['\'', '"']));
        let items = items.filter(|item| !item.is_empty());
        Ok(items.map(String::from).collect())
    }
}

fn between(open: char, text: &str, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// A value from a file, short and inert, for a message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text, 60))
}

/// serde_json counts lines from the start of what it was given, which is not the file's start.
pub fn without_position(message: &str) -> &str {
    (message.rsplit_once(" at line ")).map_or(message, |(cause, _)| cause)
}
