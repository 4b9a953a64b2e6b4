//! Looks inside JSON whose writers differ in how they spell its names.

use serde_json::Value;

use super::{fold, is_same_name};

/// An object's field or a list's item, or null. A negative number counts from the end.
pub fn member<'v>(value: &'v Value, name: &str) -> &'v Value {
    let found = match (value, name.parse::<isize>()) {
        (Value::Array(items), Ok(at @ 0..)) => items.get(at as usize),
        (Value::Array(items), Ok(at)) => items.iter().nth_back(at.unsigned_abs() - 1),
        (Value::Object(fields), _) => fields.get(name).or_else(|| {
            let mut filled = fields.iter().filter(|(_, field)| !field.is_null());
            Some(filled.find(|(key, _)| is_same_name(key, name))?.1)
        }),
        _ => None,
    };
    found.unwrap_or(&Value::Null)
}

/// The first of `names`, which spaces separate, that is not null.
pub fn field<'v>(object: &'v Value, names: &str) -> &'v Value {
    let mut members = names.split_whitespace().map(|name| member(object, name));
    members.find(|it| !it.is_null()).unwrap_or(&Value::Null)
}

/// Such a field, if it is an object.
pub fn object<'v>(outer: &'v Value, names: &str) -> Option<&'v Value> {
    Some(field(outer, names)).filter(|it| it.is_object())
}

/// Such a field as a keyword, folded.
pub fn keyword(object: &Value, names: &str) -> String {
    fold(field(object, names).as_str().unwrap_or_default())
}

/// Follows a path, also into strings that hold JSON.
pub fn descend<'p>(value: Value, path: impl Iterator<Item = &'p str>) -> Value {
    path.fold(value, |value, name| member(&unpacked(value), name).clone())
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A string as it is, nothing for null, and any other value as compact JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The value that a string holds as JSON, or else the value itself.
pub fn unpacked(value: Value) -> Value {
    let parsed = value.as_str().map(serde_json::from_str);
    parsed.and_then(Result::ok).unwrap_or(value)
}
