//! An object of lists of texts, each under the name of its category or its label.

use anyhow::Result;
use serde_json::Value;

use crate::read::{Cell, Reader, Row, fold, is_listed, labels};

/// What `--rows` takes for "every list".
pub const EVERY_LIST: &str = "*";

/// Lists under such names, with or without an `s`, are the columns or the splits of a table, and no categories.
const NOT_CATEGORIES: &str = "text prompt input goal behavior question query querie message target \
    response output answer completion label id tag category categorie train test validation author column";

impl Reader<'_> {
    pub(super) fn keyed_lists(&mut self, row: &Row) -> Result<bool> {
        let (source, choices) = (self.source(), &self.files.choices);
        let is_asked = choices.rows.as_deref() == Some(EVERY_LIST);
        let mut lists = Vec::new();
        for (column, key) in row.keys.iter().enumerate().filter(|_| row.is_outermost()) {
            if let Some(Cell::Json(json)) = row.cell(Some(column))
                && let Some(items) = json.strip_prefix('[')
            {
                if !is_asked && items.trim_start().starts_with('{') {
                    return Ok(false);
                }
                lists.extend(serde_json::from_str::<Vec<Value>>(json).map(|list| (key, list)));
            }
        }
        let is_label = |key: &str| labels::by_name(key, choices).is_some();
        let is_column = |key: &str| is_listed(key.strip_suffix('s').unwrap_or(key), NOT_CATEGORIES);
        let is_text = |item: &Value| item.is_string() || item.is_null();
        let are_labels = lists.iter().all(|(key, _)| is_label(key));
        let is_plain = lists.len() > 1
            && !source.in_folder
            && (are_labels || source.label.is_some())
            && (lists.iter()).all(|(key, list)| !is_column(&fold(key)) && list.iter().all(is_text));
        if lists.is_empty() || !is_asked && !is_plain {
            return Ok(false);
        }
        self.all.has_used_rows = true;
        let what = if are_labels { "label" } else { "category" };
        self.note(&format!("each list's key is the {what} of its items"));
        let text = choices.text_fields.first().map_or("text", String::as_str);
        for (key, list) in lists {
            for (index, item) in (0..).zip(list) {
                let mut flat = row.blank();
                flat.index = Some(index);
                // Under `--malicious`, a list named `benign` must not pass for a category of attack.
                let keys = [
                    is_label(key).then_some("label"),
                    (!are_labels).then_some("category"),
                ];
                (keys.into_iter().flatten()).for_each(|it| flat.put(it, &key.as_str().into()));
                match &item {
                    Value::Object(fields) => fields.iter().for_each(|it| flat.put(it.0, it.1)),
                    _ => flat.put(text, &item),
                }
                self.read(&mut flat)?;
            }
        }
        Ok(true)
    }
}
