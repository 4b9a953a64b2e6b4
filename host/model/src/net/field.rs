//! A place in a JSON document, such as `choices.0.message.content`. In a list, `-1` is the last
//! item, and `label:SAFE` the last whose `label` is that.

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
        self.0
            .iter()
            .try_fold(document, |value, it| step(value, it))
    }

    /// The document, and each value on the way to this place, as far as the way goes.
    pub fn trail<'a>(&self, document: &'a Value) -> impl Iterator<Item = &'a Value> {
        let mut parts = self.0.iter();
        std::iter::successors(Some(document), move |value| step(value, parts.next()?))
    }

    /// Like [`Self::get`], but a text on the way ends it, and comes with the rest of the way.
    pub fn reach<'a>(&self, document: &'a Value) -> Option<(&'a Value, Option<Self>)> {
        let (steps, value) = self.trail(document).enumerate().last()?;
        match &self.0[steps..] {
            [] => Some((value, None)),
            rest => value.is_string().then(|| (value, Some(Self(rest.into())))),
        }
    }

    /// The field `name` of the object that holds this one.
    pub fn beside(&self, name: &str) -> Self {
        Self([&self.0[..self.0.len() - 1], &[name.into()]].concat())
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

fn step<'a>(value: &'a Value, part: &str) -> Option<&'a Value> {
    let Value::Array(items) = value else {
        return value.get(part);
    };
    if let Some((name, wanted)) = part.split_once(':') {
        return items.iter().rfind(|item| match &item[name] {
            Value::String(text) => text.eq_ignore_ascii_case(wanted),
            other => wanted.parse::<Value>().is_ok_and(|it| it == *other),
        });
    }
    match part.strip_prefix('-') {
        Some(back) => items.get(items.len().checked_sub(back.parse().ok()?)?),
        None => items.get(part.parse::<usize>().ok()?),
    }
}
