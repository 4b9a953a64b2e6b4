//! Columns that a row does not have as such: a dotted path into a cell, and `--text-template`.

use std::{str::FromStr, sync::LazyLock};

use anyhow::{Result, bail};
use regex::Regex;
use serde_json::Value;

use super::{Cell, Choices, Row, quoted, values};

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
        let values = self.slots.iter().map(|(_, name)| lookup(row, name));
        let values = values.collect::<Result<Vec<_>>>()?;
        if values.iter().all(Option::is_none) {
            return Ok(None);
        }
        let (mut text, mut has_text) = (String::new(), false);
        for ((before, name), value) in self.slots.iter().zip(values) {
            let flaw = |why| row.error(format!("`--text-template` names {}, {why}", quoted(name)));
            let piece = match value {
                Some(Value::Array(_) | Value::Object(_)) => {
                    bail!(flaw("which is no text; go into it with dots".into()))
                }
                Some(value) => values::as_text(&value),
                None => bail!(flaw(format!("but the columns are {}", row.names()))),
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
    /// The names of the columns that the text comes from, by which a header is known.
    pub(super) fn roots(&self) -> Vec<String> {
        let slots = self.template.iter().flat_map(|it| &it.slots);
        let names = self.text_fields.iter().chain(slots.map(|(_, name)| name));
        let with_roots = names.flat_map(|name| [name, name.split('.').next().unwrap_or_default()]);
        with_roots.map(String::from).collect()
    }

    /// Adds to `row` the columns that the flags name and that it can supply.
    pub(super) fn add_columns(&self, row: &mut Row) -> Result<()> {
        let names = self.text_fields.iter().chain(&self.label_fields);
        let names = names
            .chain(&self.category_fields)
            .chain(&self.system_fields);
        for name in names.filter(|name| name.contains('.')) {
            // A table keeps the keys of the row before, so there the cell shows whether it is its own.
            let is_own = (row.cell(row.column(name))).is_some_and(|it| !it.raw().is_empty());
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

/// A number stays as it was written.
fn lookup(row: &Row, name: &str) -> Result<Option<Value>> {
    match row.column(name) {
        None => descend(row, name),
        column => match row.cell(column).map(Cell::text) {
            Some(Ok(text)) => Ok(Some(text.into())),
            _ => row.value(column).map(Some),
        },
    }
}

/// `None` if the row lacks the path's first column, and null if the path ends below it.
fn descend(row: &Row, path: &str) -> Result<Option<Value>> {
    let parts = path.split_once('.');
    let Some((column, rest)) = parts.and_then(|(root, rest)| Some((row.column(root)?, rest)))
    else {
        return Ok(None);
    };
    let whole = row.read(row.filled(Some(column)), Cell::parse)?;
    Ok(Some(values::descend(
        whole.unwrap_or_default(),
        rest.split('.'),
    )))
}
