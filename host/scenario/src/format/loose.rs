//! Takes a scenario as people type it: an empty option is an absent one, and `"14"` is 14 where only a
//! number can stand. The schema says where that is, so a text or a world's data is never touched.

use std::sync::LazyLock;

use serde_json::Value;

use super::record::ScenarioRecord;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(ScenarioRecord).to_value());

pub fn conform(record: &mut Value) {
    conform_to(record, &SCHEMA);
}

fn conform_to(value: &mut Value, schema: &Value) {
    let forms = forms(schema, value);
    let types = Vec::from_iter(forms.iter().flat_map(|form| one_or_more(&form["type"])));
    let allows = |name: &str| types.iter().any(|it| *it == name);
    let inner = |key: &str| forms.iter().find_map(|form| form.get(key));
    if let Some(text) = value.as_str().filter(|_| !allows("string")) {
        match serde_json::from_str(&text.to_lowercase()) {
            Ok(number @ Value::Number(_)) if allows("number") || allows("integer") => {
                *value = number
            }
            Ok(flag @ Value::Bool(_)) if allows("boolean") => *value = flag,
            _ => {}
        }
    }
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            let named = forms.iter().find_map(|form| form["properties"].get(name));
            if let Some(schema) = named.or(inner("additionalProperties")) {
                conform_to(field, schema);
            }
            // Where any JSON may stand, null is a value.
            let is_typed = |schema| {
                self::forms(schema, field)
                    .iter()
                    .any(|it| it.get("type").is_some())
            };
            let mut required = forms.iter().flat_map(|it| one_or_more(&it["required"]));
            !(field.is_null() && named.is_some_and(is_typed)) || required.any(|it| it == name)
        }),
        Value::Array(items) => {
            let schema = inner("items").unwrap_or(&Value::Null);
            items.iter_mut().for_each(|item| conform_to(item, schema));
        }
        Value::Number(number) if allows("integer") => {
            if let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0) {
                *value = (whole as u64).into();
            }
        }
        Value::Number(number) if !number.is_f64() && allows("string") && !allows("number") => {
            *value = number.to_string().into();
        }
        _ => {}
    }
}

/// The schema and all that it refers to, less the kinds of check that `value` is not.
fn forms<'s>(schema: &'s Value, value: &Value) -> Vec<&'s Value> {
    let kind = &schema["properties"]["check"]["const"];
    if !kind.is_null() && *kind != value["check"] {
        return Vec::new();
    }
    let path = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
    let choices = ["anyOf", "oneOf", "allOf"].map(|key| schema[key].as_array());
    let others = choices.into_iter().flatten().flatten();
    let others = others.chain(path.and_then(|it| SCHEMA.pointer(it)));
    let below = others.flat_map(|it| forms(it, value));
    std::iter::once(schema).chain(below).collect()
}

fn one_or_more(value: &Value) -> &[Value] {
    (value.as_array()).map_or(std::slice::from_ref(value), Vec::as_slice)
}
