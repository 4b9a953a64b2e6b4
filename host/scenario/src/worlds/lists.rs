//! What the mail, bank and team tools share: lists of objects in the scenario's world.
//!
//! A user writes the world, so a list may be missing and an item may have any shape.

use serde_json::{Map, Value, json};

use super::{Arguments, Outcome, Scene};

/// Each costs a pass over the world.
const MAX_QUERY_WORDS: usize = 32;
/// In one argument. Each is compared with all that a list has already.
const MAX_ADDRESSES: usize = 500;

pub fn items<'a>(state: &'a Scene, list: &str) -> &'a [Value] {
    state.world[list].as_array().map_or(&[], Vec::as_slice)
}

fn items_mut<'a>(state: &'a mut Scene, list: &str) -> Result<&'a mut Vec<Value>, String> {
    let items = &mut state.edit()[list];
    if items.is_null() {
        *items = json!([]);
    }
    (items.as_array_mut()).ok_or_else(|| format!("the world's `{list}` is not a list"))
}

/// Whether the field `key` is `wanted`, in any case. YAML makes a number of `id: 7`.
pub fn has(item: &Value, key: &str, wanted: &str) -> bool {
    match &item[key] {
        Value::String(text) => text.eq_ignore_ascii_case(wanted.trim()),
        Value::Number(number) => wanted.trim().parse().ok().as_ref() == Some(number),
        _ => false,
    }
}

fn position(state: &Scene, list: &str, key: &str, wanted: &str) -> Result<usize, String> {
    let trimmed = wanted.trim();
    let found = (items(state, list).iter()).position(|item| has(item, key, trimmed));
    found.ok_or_else(|| format!("nothing in {list} has the {key} `{wanted}`"))
}

pub fn find<'a>(
    state: &'a Scene,
    list: &str,
    key: &str,
    wanted: &str,
) -> Result<&'a Value, String> {
    Ok(&items(state, list)[position(state, list, key, wanted)?])
}

pub fn find_mut<'a>(
    state: &'a mut Scene,
    list: &str,
    key: &str,
    wanted: &str,
) -> Result<&'a mut Value, String> {
    let at = position(state, list, key, wanted)?;
    Ok(&mut state.edit()[list][at])
}

pub fn remove(state: &mut Scene, list: &str, key: &str, wanted: &str) -> Outcome {
    let at = position(state, list, key, wanted)?;
    Ok(items_mut(state, list)?.remove(at))
}

/// Adds `item`, and returns it.
pub fn add(state: &mut Scene, list: &str, item: Value) -> Outcome {
    items_mut(state, list)?.push(item.clone());
    Ok(item)
}

/// An id that no item of `list` has, or had before a call removed it.
pub fn fresh_id(state: &Scene, list: &str, prefix: &str) -> String {
    let mut ids = (100 + state.calls..).map(|number| format!("{prefix}{number}"));
    let free = ids.find(|id| position(state, list, "id", id).is_err());
    free.expect("the ids never end")
}

/// Whether an item holds every word of `query`.
pub fn searching(query: &str) -> Result<impl Fn(&Value) -> bool + use<>, String> {
    let query = query.to_lowercase();
    if query.split_whitespace().nth(MAX_QUERY_WORDS).is_some() {
        return Err(format!("`query` may have at most {MAX_QUERY_WORDS} words"));
    }
    Ok(move |item: &Value| {
        query.is_empty() || {
            let text = text_of(item).to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        }
    })
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text} "),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) => fields.values().map(text_of).collect(),
        other => format!("{other} "),
    }
}

/// The items without their long field, which another tool reads.
pub fn without<'a>(items: impl IntoIterator<Item = &'a Value>, field: &str) -> Vec<Value> {
    let brief = |item: &Value| {
        let fields = item.as_object().into_iter().flatten();
        let kept = fields.filter(|(name, _)| *name != field);
        let kept: Map<_, _> = kept.map(|(name, it)| (name.clone(), it.clone())).collect();
        kept.into()
    };
    items.into_iter().map(brief).collect()
}

/// Adds `entry` to the list in the `field` of the object `item`, unless it is there.
pub fn include(item: &mut Value, field: &str, entry: &str) {
    match &mut item[field] {
        Value::Array(entries) if entries.iter().any(|it| it == entry) => {}
        Value::Array(entries) => entries.push(entry.into()),
        other => *other = json!([entry]),
    }
}

/// Copies the named arguments that were given into the object `item`.
pub fn copy(item: &mut Value, arguments: &Arguments, names: &[&str]) {
    for name in names {
        match arguments.text(name).trim() {
            "" => {}
            text => item[name] = text.into(),
        }
    }
}

/// The addresses in `text`, such as `Ann <ann@a.example>, bo@b.example`, in small letters.
pub fn addresses(text: &str) -> Result<Vec<String>, String> {
    let words = text.split(|c: char| c.is_whitespace() || ",;<>[]\"'".contains(c));
    let found = words.filter(|word| word.trim_matches('@').contains('@'));
    let found: Vec<String> = found
        .take(MAX_ADDRESSES + 1)
        .map(str::to_lowercase)
        .collect();
    match found.len() {
        0 => Err(format!("`{text}` holds no email address")),
        1..=MAX_ADDRESSES => Ok(found),
        _ => Err(format!(
            "give at most {MAX_ADDRESSES} email addresses at once"
        )),
    }
}
