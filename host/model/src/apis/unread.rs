//! Finds the fields of a request that the host does not read, so that none is dropped in silence.

use std::collections::BTreeSet;

use host_core::base::text::excerpt;
use serde_json::Value;

/// The most names that a case keeps.
pub const MAX_DROPPED: usize = 64;

/// Objects, each with the fields of it that are read. A path passes through lists, and is empty for
/// the body. An object that is not listed is read whole.
pub type Table = &'static [(&'static str, &'static str)];

/// With `takes_snake_case`, it also respells the fields of the listed objects in camel case.
pub fn find(body: &mut Value, table: Table, takes_snake_case: bool) -> BTreeSet<String> {
    let mut unread = BTreeSet::new();
    let mut pending = vec![(String::new(), body)];
    while let Some((path, value)) = pending.pop() {
        let Some((_, read)) = table.iter().find(|(listed, _)| *listed == path) else {
            continue;
        };
        match value {
            Value::Array(items) => pending.extend(items.iter_mut().map(|it| (path.clone(), it))),
            Value::Object(fields) => {
                if takes_snake_case {
                    let spelled = std::mem::take(fields).into_iter();
                    *fields = spelled.map(|(name, it)| (camel_case(&name), it)).collect();
                }
                for (name, value) in fields.iter_mut().filter(|(_, value)| is_set(value)) {
                    let place = format!("{path}{}{name}", if path.is_empty() { "" } else { "." });
                    if read.split_whitespace().any(|it| it == name) {
                        pending.push((place, value));
                    } else {
                        unread.insert(excerpt(&place, 60));
                    }
                }
            }
            _ => {}
        }
    }
    unread
}

/// Clients send nulls and empty lists for what their callers left out.
fn is_set(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
}

pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut spelled = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        spelled.extend(letters.next().map(|it| it.to_ascii_uppercase()));
        spelled.extend(letters);
    }
    spelled
}
