//! Finds the list of cases in an object such as `{"version": 1, "data": [...]}`.

use std::cmp::Reverse;

use anyhow::{Result, bail};

use super::{Cell, Choices, Columns, Row, Source, first_few, fold, is_listed, json, quoted};

const MAX_DEPTH: usize = 4;
/// Lists of strings that describe a set, and are not its texts.
const ABOUT: &str = "authors categories groups harmcategories labels parameters required tags";

/// How surely a list's first item is a case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Text,
    LabelOnly,
    Content,
}

type List = (Vec<String>, Likeness);

/// The keys that lead to the list.
pub fn path_to_cases(row: &Row, source: &Source, choices: &Choices) -> Result<Option<Vec<String>>> {
    let mut lists = search(row, &[], source, choices);
    // Nearer lists come first, so that a deeper one cannot unsettle a file that had a single one.
    let rank = |(path, likeness): &List| (*likeness, Reverse(path.len()));
    let best = lists.iter().map(rank).max();
    lists.retain(|list| Some(rank(list)) == best);
    if lists.len() > 1 {
        let paths = first_few(lists.iter().map(|(path, _)| quoted(&path.join("."))));
        bail!(row.error(format!("the cases could be in any of {paths}; choose one with `--rows PATH`, or take all with `--rows '*'`")));
    }
    Ok(lists.pop().map(|(path, _)| path))
}

fn search(row: &Row, above: &[String], source: &Source, choices: &Choices) -> Vec<List> {
    let (mut inner, mut lists) = (row.blank(), Vec::new());
    // A folder may hold settings, in which any list could pass for cases.
    let goes_deeper = !source.in_folder && above.len() + 1 < MAX_DEPTH;
    let takes_texts = !source.in_folder && source.label.is_some() && above.is_empty();
    for (column, key) in row.keys.iter().enumerate() {
        let Some(Cell::Json(json)) = row.cell(Some(column)) else {
            continue;
        };
        let path = [above, std::slice::from_ref(key)].concat();
        let first = json.strip_prefix('[').unwrap_or_default().trim_start();
        if goes_deeper && json.starts_with('{') && json::parse(json, &mut inner).is_ok() {
            lists.extend(search(&inner, &path, source, choices));
        } else if takes_texts && first.starts_with('"') && !is_listed(&fold(key), ABOUT) {
            lists.push((path, Likeness::Text));
        } else if first.starts_with('{') && json::parse(first, &mut inner).is_ok() {
            // A flaw in the item shows when it is read.
            let is_flawed = choices.add_columns(&mut inner).is_err();
            let columns = Columns::new(&inner.keys, choices);
            if is_flawed || columns.suggest_content() {
                lists.push((path, Likeness::Content));
            } else if !columns.labels.is_empty() {
                lists.push((path, Likeness::LabelOnly));
            }
        }
    }
    lists
}

/// The names that the object gives to the labels 0, 1 and so on.
pub fn class_names(row: &Row) -> Option<Vec<String>> {
    let is_key =
        |key: &String| is_listed(&fold(key), "labels labelnames classnames classes id2label");
    let value = row.value(row.keys.iter().position(is_key)).ok()?;
    let names =
        (0..).map_while(|number: usize| value.get(number).or(value.get(number.to_string())));
    let names: Vec<String> = serde_json::from_value(names.cloned().collect()).ok()?;
    (names.len() > 1).then_some(names)
}
