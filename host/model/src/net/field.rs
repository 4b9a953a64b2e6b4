//! A place in a JSON document, such as `choices.0.message.content`.

use std::{fmt, str::FromStr};

use serde_json::{Value, json};

const MAX_PARTS: usize = 16;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Field(Vec<String>);

impl FromStr for Field {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<String> = text.split('.').map(String::from).collect();
        if parts.len() > MAX_PARTS || parts.iter().any(String::is_empty) {
            return Err(format!(
                "expected up to {MAX_PARTS} names joined by dots, such as data.0.text"
            ));
        }
        Ok(Self(parts))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

impl Field {
    pub fn get<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(document, |value, part| match value {
            Value::Array(items) => items.get(part.parse::<usize>().ok()?),
            _ => value.get(part),
        })
    }

    /// Makes the objects on the way, and a list of one for the part `0`.
    pub fn set(&self, document: &mut Value, value: Value) {
        let mut place = document;
        for part in &self.0 {
            place = if part == "0" {
                if !place.is_array() {
                    *place = json!([null]);
                }
                &mut place[0]
            } else {
                if !place.is_object() {
                    *place = json!({});
                }
                &mut place[part]
            };
        }
        *place = value;
    }

    /// Whether setting one would overwrite the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        let fork = self.0.iter().zip(&other.0).find(|(a, b)| a != b);
        fork.is_none_or(|(a, b)| a == "0" || b == "0")
    }
}
