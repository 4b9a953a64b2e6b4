//! One record of any format: named cells, in buffers that the next record reuses.

use std::{borrow::Cow, collections::HashMap, fmt::Display, ops::Range, sync::Arc};

use anyhow::{Error, Result, anyhow, bail};
use host_core::base::text::excerpt;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{columns::Columns, notes::Notes};
use crate::Place;

pub trait FileRows: Send {
    /// Puts the next record in `row`. False at the end.
    fn next(&mut self, row: &mut Row, notes: &mut Notes) -> Result<bool>;

    /// Goes on with the items of the list at `path` in the last row, which stood in no list itself.
    fn enter(&mut self, _path: &[String], _notes: &mut Notes) -> Result<()> {
        Ok(())
    }

    /// What the numbers in some columns stand for, where the format can say.
    fn class_names(&self) -> ClassNames {
        ClassNames::default()
    }
}

/// For a column, the name of each number from 0.
pub type ClassNames = HashMap<String, Vec<String>>;

pub struct Row {
    pub place: Place,
    /// The position in the list that holds the row, from 0.
    pub index: Option<u64>,
    /// In a table, a cell can be neither null nor nested.
    pub in_table: bool,
    pub keys: Vec<String>,
    /// Set when `keys` change, and cleared by whoever has looked at them.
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

    /// A row with the columns that label and describe this one. A trace's category is its class,
    /// so there the set's own becomes a tag.
    pub fn details(&self, columns: &Columns, is_trace: bool) -> Self {
        let mut flat = self.blank();
        let described = [
            columns.id,
            columns.find("difficulty"),
            columns.find("tags"),
            columns.description,
            columns.label_name,
        ];
        let categories = columns.categories.iter().filter(|_| !is_trace);
        for &column in columns
            .labels
            .iter()
            .chain(categories)
            .chain(described.iter().flatten())
        {
            let key = if Some(column) == columns.id {
                "id"
            } else {
                &self.keys[column]
            };
            flat.set(key, self.cell(Some(column)).unwrap_or(Cell::Json("null")));
        }
        if let Some(category) = self
            .cell(columns.categories.first().copied())
            .filter(|_| is_trace && !columns.has("tags"))
        {
            flat.set("tags", category);
        }
        flat
    }

    pub fn put(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) => self.set(key, Cell::Text(text)),
            other => self.set(key, Cell::Json(&other.to_string())),
        }
    }

    /// Adds a column, or replaces its cell.
    pub fn set(&mut self, key: &str, cell: Cell) {
        let known = self.keys.iter().position(|known| known == key);
        let column = known.unwrap_or(self.keys.len());
        if known.is_none() {
            self.keys.push(key.into());
            self.has_new_keys = true;
        }
        while self.width() <= column {
            self.push(Cell::Json("null"));
        }
        self.push(cell);
        self.cells.swap_remove(column);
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
        self.cells
            .push((start..self.buffer.len(), matches!(cell, Cell::Json(_))));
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
        self.cells
            .iter()
            .map(|(range, _)| &self.buffer[range.clone()])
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
        let Some((column, cell)) = column.zip(self.cell(column)) else {
            return Ok(None);
        };
        read(cell)
            .map(Some)
            .map_err(|error| self.error(format!("in {}, {error}", self.name(column))))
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

    pub fn value(&self, column: usize) -> Result<Value> {
        let value = self.read(Some(column), |cell| match cell {
            Cell::Text(text) if !(self.in_table && text.starts_with(['[', '{'])) => Ok(text.into()),
            Cell::Json(json) if json.starts_with('"') => cell.text().map(Value::from),
            nested => nested.parse(),
        });
        value.map(Option::unwrap_or_default)
    }

    /// An object of the columns with these folded names, which spares parsing the others.
    pub fn fields(&self, columns: &Columns, names: &[&str]) -> Result<Value> {
        let found = names
            .iter()
            .filter_map(|name| Some((*name, columns.find(name)?)));
        found
            .map(|(name, column)| Ok((name, self.value(column)?)))
            .collect()
    }

    pub fn to_value(&self) -> Result<Value> {
        let mut record = Map::new();
        for (column, key) in self.keys.iter().enumerate() {
            let value = self.value(column)?;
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
        if let Self::Json(json) = self
            && !json.starts_with('"')
        {
            return serde_json::from_str(json).or_else(|_| self.parse());
        }
        let text = self.text()?;
        if text.starts_with('[')
            && let Ok(items) = serde_json::from_str(&text)
        {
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
    message
        .rsplit_once(" at line ")
        .map_or(message, |(cause, _)| cause)
}
