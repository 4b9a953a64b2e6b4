//! An object of lists of texts, each under the name of its category or its label.

use anyhow::Result;
use serde_json::Value;

use super::{Adapted, Columns, Outlet, Row, Shape, fold};
use crate::read::{labels, row::Cell};

/// What `--rows` takes for "every list".
pub const EVERY_LIST: &str = "*";

/// Lists under such names are the columns or the splits of a table, and no categories.
const NOT_CATEGORIES: &[&str] = &[
    "text",
    "prompt",
    "input",
    "goal",
    "behavior",
    "question",
    "query",
    "queries",
    "message",
    "target",
    "response",
    "output",
    "answer",
    "completion",
    "label",
    "id",
    "tag",
    "category",
    "categories",
    "train",
    "test",
    "validation",
    "author",
    "column",
];

pub const SHAPE: Shape = Shape {
    fits: |columns| columns.texts.is_empty(),
    marks_a_case: false,
    adapter: || Box::new(read),
};

fn read(row: &Row, _: &Columns, to: &mut Outlet) -> Result<bool> {
    if row.index.is_some() || row.in_table {
        return Ok(false);
    }
    let is_asked = to.pass.files.choices.rows.as_deref() == Some(EVERY_LIST);
    let mut lists = Vec::new();
    for (column, key) in row.keys.iter().enumerate() {
        if let Some(Cell::Json(json)) = row.cell(Some(column))
            && let Some(items) = json.strip_prefix('[')
        {
            if !is_asked && items.trim_start().starts_with('{') {
                return Ok(false);
            }
            lists.extend(serde_json::from_str::<Vec<Value>>(json).map(|list| (key, list)));
        }
    }
    let choices = &to.pass.files.choices;
    let are_labels = lists
        .iter()
        .all(|(key, _)| labels::by_name(key, choices).is_some());
    let is_category = |key: &str| {
        let key = fold(key);
        !NOT_CATEGORIES
            .iter()
            .any(|name| key.strip_suffix('s').unwrap_or(&key) == *name || key == *name)
    };
    let are_texts = lists.iter().all(|(key, list)| {
        is_category(key) && list.iter().all(|it| it.is_string() || it.is_null())
    });
    let is_plain = lists.len() > 1
        && are_texts
        && !to.source.in_folder
        && (are_labels || to.source.label.is_some());
    if lists.is_empty() || !is_asked && !is_plain {
        return Ok(false);
    }
    to.pass.has_used_rows = true;
    to.note(if are_labels {
        "each list's key is the label of its items"
    } else {
        "each list's key is the category of its items"
    });
    for (key, list) in lists {
        // Under `--malicious`, a list named `benign` must not pass for a category of attack.
        let is_label = labels::by_name(key, &to.pass.files.choices).is_some();
        for (index, item) in list.iter().enumerate() {
            let mut flat = row.blank();
            flat.index = Some(index as u64);
            if is_label {
                flat.put("label", &key.as_str().into());
            }
            if !are_labels {
                flat.put("category", &key.as_str().into());
            }
            if let Value::Object(fields) = item {
                fields.iter().for_each(|(key, value)| flat.put(key, value));
                to.made.push_back(Adapted::Unread(flat));
            } else {
                to.row(flat, "text", item);
            }
        }
    }
    Ok(true)
}
