//! Columns that a row does not have as such: a dotted path into a cell, and `--text-template`.

use std::{str::FromStr, sync::LazyLock};

use anyhow::Result;
use regex::Regex;
use serde_json::Value;

use super::{
    Choices,
    columns::fold,
    notes::first_few,
    row::{Cell, Row, quoted},
};

/// The name of the column that a template fills.
pub const TEMPLATE_COLUMN: &str = "--text-template";

/// Text with `{column}` or `{{column}}` in it, and `\n` for a line break.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Template {
    /// Each column, with the text before it.
    slots: Vec<(String, String)>,
    end: String,
}

impl FromStr for Template {
    type Err = &'static str;

    fn from_str(source: &str) -> Result<Self, Self::Err> {
        static SLOT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\{\{([^{}"]+)\}\}|\{([^{}"]+)\}"#).expect("a valid pattern")
        });
        let mut texts = SLOT.split(source).map(|text| text.replace("\\n", "\n"));
        let names = SLOT
            .captures_iter(source)
            .map(|slot| slot.extract::<1>().1[0].trim().to_owned());
        let slots = Vec::from_iter(names.map(|name| (texts.next().unwrap_or_default(), name)));
        if slots.is_empty() {
            return Err(r"expected columns in braces, such as '{context}\n\n{prompt}'");
        }
        Ok(Self {
            slots,
            end: texts.next().unwrap_or_default(),
        })
    }
}

impl Template {
    /// `None` if the row has none of the columns, and null if all are empty.
    fn fill(&self, row: &Row) -> Result<Option<Value>> {
        let values = self
            .slots
            .iter()
            .map(|(_, name)| lookup(row, name))
            .collect::<Result<Vec<_>>>()?;
        if values.iter().all(Option::is_none) {
            return Ok(None);
        }
        let (mut text, mut has_text) = (String::new(), false);
        for ((before, name), value) in self.slots.iter().zip(values) {
            let piece = match value {
                Some(Value::String(piece)) => piece,
                Some(Value::Null) => String::new(),
                Some(Value::Array(_) | Value::Object(_)) => {
                    return Err(row.error(format!(
                        "`--text-template` names {}, which is no text; go into it with dots",
                        quoted(name)
                    )));
                }
                Some(other) => other.to_string(),
                None => {
                    let columns = first_few((0..row.keys.len()).map(|column| row.name(column)));
                    return Err(row.error(format!(
                        "`--text-template` names {}, but the columns are {columns}",
                        quoted(name)
                    )));
                }
            };
            // White space only parts two texts, so it goes with an empty one.
            let is_needless = before.trim().is_empty() && (piece.is_empty() || text.is_empty());
            text.extend([if is_needless { "" } else { before }, &piece]);
            has_text |= !piece.is_empty();
        }
        Ok(Some(has_text.then(|| text + &self.end).into()))
    }
}

impl Choices {
    fn dotted(&self) -> impl Iterator<Item = &String> {
        let names = self
            .text_fields
            .iter()
            .chain(&self.label_fields)
            .chain(&self.category_fields);
        names.filter(|name| name.contains('.'))
    }

    /// The names of the columns that the text comes from, by which a header is known.
    pub(super) fn roots(&self) -> Vec<String> {
        let slots = self
            .template
            .iter()
            .flat_map(|it| &it.slots)
            .map(|(_, name)| name);
        let names = self.text_fields.iter().chain(slots);
        let with_roots = names.flat_map(|name| [name, name.split('.').next().unwrap_or_default()]);
        with_roots.map(String::from).collect()
    }

    /// Adds to `row` the columns that the flags name and that it can supply.
    pub(super) fn add_columns(&self, row: &mut Row) -> Result<()> {
        for name in self.dotted() {
            // A table keeps the keys of the row before, so there the cell shows whether it is its own.
            let is_own = row
                .cell(column(row, name))
                .is_some_and(|it| !it.raw().is_empty());
            if !is_own && let Some(value) = descend(row, name)? {
                row.put(name, &value);
            }
        }
        if let Some(template) = &self.template
            && let Some(text) = template.fill(row)?
        {
            row.put(TEMPLATE_COLUMN, &text);
        }
        Ok(())
    }
}

fn column(row: &Row, name: &str) -> Option<usize> {
    let exact = row.keys.iter().position(|key| key == name);
    exact.or_else(|| {
        let name = Some(fold(name)).filter(|name| !name.is_empty())?;
        row.keys.iter().position(|key| fold(key) == name)
    })
}

fn lookup(row: &Row, name: &str) -> Result<Option<Value>> {
    match column(row, name) {
        Some(column) => row
            .read(Some(column), |cell| {
                cell.text()
                    .map_or_else(|_| cell.parse(), |text| Ok(text.into()))
            })
            .map(|it| Some(it.unwrap_or_default())),
        None => descend(row, name),
    }
}

/// `None` if the row lacks the path's first column, and null if the path ends below it.
fn descend(row: &Row, path: &str) -> Result<Option<Value>> {
    let Some((column, rest)) = path
        .split_once('.')
        .and_then(|(root, rest)| Some((column(row, root)?, rest)))
    else {
        return Ok(None);
    };
    let Some(whole) = row.read(row.filled(Some(column)), Cell::parse::<Value>)? else {
        return Ok(Some(Value::Null));
    };
    let found = rest.split('.').try_fold(&whole, |value, part| match value {
        // A negative number counts from the end.
        Value::Array(items) => {
            let at = part.parse::<isize>().ok()?;
            items.get(
                usize::try_from(at)
                    .ok()
                    .or(items.len().checked_add_signed(at))?,
            )
        }
        Value::Object(fields) => fields
            .get(part)
            .or_else(|| Some(fields.iter().find(|(key, _)| fold(key) == fold(part))?.1)),
        _ => None,
    });
    Ok(Some(found.cloned().unwrap_or_default()))
}
