//! Finds the list of cases in an object such as `{"version": 1, "data": [...]}`.

use std::cmp::Reverse;

use anyhow::Result;

use super::{
    Choices,
    columns::{Columns, fold},
    json,
    notes::first_few,
    row::{Cell, Row, quoted},
    source::Source,
};

const MAX_DEPTH: usize = 4;

/// How surely a list's first item is a case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Text,
    LabelOnly,
    Content,
}

/// The keys that lead to the list.
pub fn path_to_cases(row: &Row, source: &Source, choices: &Choices) -> Result<Option<Vec<String>>> {
    let mut lists = Vec::new();
    search(row, &[], source, choices, &mut lists);
    // Nearer lists come first, so that a deeper one cannot unsettle a file that had a single one.
    let rank = |(path, likeness): &(Vec<String>, Likeness)| (*likeness, Reverse(path.len()));
    let best = lists.iter().map(rank).max();
    lists.retain(|list| Some(rank(list)) == best);
    if lists.len() > 1 {
        return Err(row.error(format!(
            "the cases could be in any of {}; choose one with `--rows PATH`, or take all with `--rows '*'`",
            first_few(lists.iter().map(|(path, _)| quoted(&path.join("."))))
        )));
    }
    Ok(lists.pop().map(|(path, _)| path))
}

fn search(
    row: &Row,
    above: &[String],
    source: &Source,
    choices: &Choices,
    lists: &mut Vec<(Vec<String>, Likeness)>,
) {
    let mut inner = Row::new(&source.name);
    for (column, key) in row.keys.iter().enumerate() {
        let Some(Cell::Json(json)) = row.cell(Some(column)) else {
            continue;
        };
        let path = [above, std::slice::from_ref(key)].concat();
        let first = json.strip_prefix('[').map(str::trim_start);
        // A folder may hold settings, in which any list could pass for cases.
        let is_sought = !source.in_folder;
        match first {
            None if is_sought
                && json.starts_with('{')
                && path.len() < MAX_DEPTH
                && json::parse(json, &mut inner).is_ok() =>
            {
                search(&inner, &path, source, choices, lists);
            }
            Some(first)
                if first.starts_with('"')
                    && is_sought
                    && source.label.is_some()
                    && above.is_empty() =>
            {
                lists.push((path, Likeness::Text))
            }
            Some(first) if first.starts_with('{') && json::parse(first, &mut inner).is_ok() => {
                // A flaw in the item shows when it is read.
                let is_flawed = choices.add_columns(&mut inner).is_err();
                let columns = Columns::new(&inner.keys, choices);
                if is_flawed || columns.suggest_content() {
                    lists.push((path, Likeness::Content));
                } else if !columns.labels.is_empty() {
                    lists.push((path, Likeness::LabelOnly));
                }
            }
            _ => {}
        }
    }
}

/// The names that the object gives to the labels 0, 1 and so on.
pub fn class_names(row: &Row) -> Option<Vec<String>> {
    const KEYS: [&str; 5] = ["labels", "labelnames", "classnames", "classes", "id2label"];
    let column = row
        .keys
        .iter()
        .position(|key| KEYS.contains(&&*fold(key)))?;
    let value = row.value(column).ok()?;
    let names =
        (0..).map_while(|number: usize| value.get(number).or(value.get(number.to_string())));
    let names: Vec<String> = serde_json::from_value(names.cloned().collect()).ok()?;
    (names.len() > 1).then_some(names)
}
