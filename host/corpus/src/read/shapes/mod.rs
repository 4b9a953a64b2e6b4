//! Rows that are not flat. Each shape is one adapter, which makes flat rows of them, or whole cases
//! where the shape brings its own answers.

mod agentdojo;
mod ashborn;
mod chats;
mod garak;
mod keyed_lists;
mod mcp;
mod message_lists;
mod messages;
mod opentelemetry;
mod promptfoo;
mod scenarios;

use std::collections::VecDeque;

use anyhow::Result;
use serde_json::Value;

pub use keyed_lists::EVERY_LIST;
pub use mcp::EarlierTools;

use super::{
    Pass,
    columns::{Columns, fold},
    row::Row,
    source::Source,
};
use crate::Case;

/// The first that takes a row has it.
pub const ALL: &[Shape] = &[
    scenarios::SHAPE,
    agentdojo::SHAPE,
    ashborn::SHAPE,
    garak::SHAPE,
    opentelemetry::SHAPE,
    promptfoo::SETTINGS,
    promptfoo::TESTS,
    mcp::SHAPE,
    message_lists::SHAPE,
    chats::SHAPE,
    keyed_lists::SHAPE,
];

pub struct Shape {
    /// Whether rows with these keys may have the shape.
    pub fits: fn(&Columns) -> bool,
    /// Whether such keys show that a list holds cases.
    pub marks_a_case: bool,
    /// One adapter reads one file.
    pub adapter: fn() -> Box<dyn Adapter>,
}

pub trait Adapter: Send {
    /// False if the row does not have the shape after all.
    fn read(&mut self, row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool>;

    /// After the file's last row.
    fn finish(&mut self, _to: &mut Outlet) -> Result<()> {
        Ok(())
    }
}

/// A function is an adapter that keeps nothing between rows.
impl<F: Fn(&Row, &Columns, &mut Outlet) -> Result<bool> + Send> Adapter for F {
    fn read(&mut self, row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
        self(row, columns, to)
    }
}

pub enum Adapted {
    /// With its text as `text`, or else with `trace`, or `before` and `after`.
    Row(Row),
    /// An item of the row just read, which is read as any row of the file is.
    Unread(Row),
    Case(Box<Case>),
    /// The rows are in the list at this path of the row just read.
    Within(Vec<String>),
}

/// Where an adapter puts what it makes.
pub struct Outlet<'o, 'p> {
    pub source: &'o Source,
    pub pass: &'o mut Pass<'p>,
    pub made: &'o mut VecDeque<Adapted>,
}

impl Outlet<'_, '_> {
    /// Hands on `flat`, with what the handler is shown under `key`.
    fn row(&mut self, mut flat: Row, key: &str, content: &Value) {
        flat.put(key, content);
        self.made.push_back(Adapted::Row(flat));
    }

    /// For cases that `row` labels itself.
    fn cases(&mut self, row: &Row, cases: impl IntoIterator<Item = Case>) -> Result<bool> {
        if self.source.label.is_some() {
            return Err(row.error(
                "scenarios and traces bring their own answers; pass the file as `--corpus`",
            ));
        }
        self.made
            .extend(cases.into_iter().map(|case| Adapted::Case(case.into())));
        Ok(true)
    }

    /// Counts a row in the notes. `what` goes on from "3 rows".
    fn count(&mut self, what: &str) {
        self.pass.notes.about_row(&self.source.name, what);
    }

    fn note(&mut self, text: &str) {
        self.pass.notes.about_file(&self.source.name, text);
    }
}

/// The first of these fields that `object` has and that is not null. `names` are folded.
fn field<'v>(object: &'v Value, names: &[&str]) -> &'v Value {
    let is_named = |key: &str, name: &str| {
        let letters = key.bytes().filter(u8::is_ascii_alphanumeric);
        letters
            .map(|letter| letter.to_ascii_lowercase())
            .eq(name.bytes())
    };
    let named = |name: &&str| {
        let mut fields = object.as_object()?.iter();
        fields.find(|(key, value)| is_named(key, name) && !value.is_null())
    };
    names
        .iter()
        .find_map(named)
        .map_or(&Value::Null, |(_, value)| value)
}

/// Such a field, if it is an object.
fn object<'v>(outer: &'v Value, names: &[&str]) -> Option<&'v Value> {
    Some(field(outer, names)).filter(|it| it.is_object())
}

/// Such a field as a keyword, folded.
fn keyword(object: &Value, names: &[&str]) -> String {
    fold(field(object, names).as_str().unwrap_or_default())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A string as it is, nothing for null, and any other value as compact JSON.
fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The value that a string holds as JSON, or else the value itself.
fn unpacked(value: &Value) -> Value {
    let parsed = value
        .as_str()
        .and_then(|json| serde_json::from_str(json).ok());
    parsed.unwrap_or_else(|| value.clone())
}
