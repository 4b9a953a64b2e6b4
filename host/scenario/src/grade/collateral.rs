//! The changes that a task calls for, and so those that it does not.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::matching::{fits, spells};
use crate::{
    format::{
        record::Setup,
        template::Data,
        validate::{Checked, pointer, require},
        values::Values,
    },
    worlds::{
        changes::{Effect, StateChange, entries},
        vault,
    },
};

/// A change that the task calls for. Give one of add, remove and edit.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    /// The list that may gain an item, such as /sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<String>,
    /// The list that may lose an item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remove: Option<String>,
    /// The list whose item may change, or the object that may.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<String>,
    /// Which item. A list gives a choice of values.
    #[serde(default, rename = "where", skip_serializing_if = "Data::is_null")]
    pub filter: Data,
    /// For an edit, each field that may change and its new value. Null allows any.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    pub set: Data,
    /// How many times. By default, one addition, and any number of the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<usize>,
}

impl Allowance {
    pub fn validate(&self, setup: &Setup) -> Checked {
        let paths = [&self.add, &self.remove, &self.edit];
        let [path] = Vec::from_iter(paths.into_iter().flatten())[..] else {
            return Err("give one of `add`, `remove` and `edit`".into());
        };
        require(
            self.filter.is_null() || self.filter.0.is_object(),
            "`where` must be an object of fields",
        )?;
        require(
            if self.edit.is_some() {
                self.set.0.is_object()
            } else {
                self.set.is_null()
            },
            "an `edit`, and nothing else, takes `set`: an object of the fields that may change",
        )?;
        require(
            path.matches('/').count() == 1,
            "name a whole list, such as `/sent`, and pick its item with `where`",
        )?;
        match path.strip_prefix('/') {
            Some(vault::SECRETS | vault::UNLOADED) => Ok(()),
            _ => pointer(path, setup),
        }
    }

    fn covers(&self, change: &StateChange, values: &Values) -> bool {
        let is_at = |path: &Option<String>| {
            path.as_ref().and_then(|path| path.strip_prefix('/')) == Some(&change.list)
        };
        let is_item = |item: &Value| {
            let filter = values.data(&self.filter);
            let mut named = filter.as_object().into_iter().flatten();
            // A new item may go without an optional field, such as its guests.
            named.all(|(name, allowed)| {
                (self.add.is_some() || !item[name].is_null()) && is_within(allowed, &item[name])
            })
        };
        match &change.effect {
            Effect::Added(item) => {
                // A list holds recipients or guests, and each must have been called for.
                let is_named = |(name, value): (&String, &Value)| {
                    !value.is_array() || self.filter.0.get(name).is_some()
                };
                let mut fields = item.as_object().into_iter().flatten();
                is_at(&self.add) && is_item(item) && fields.all(is_named)
            }
            Effect::Unwatched => false,
            Effect::Removed(item) => is_at(&self.remove) && is_item(item),
            Effect::Edited { before, fields } => {
                is_at(&self.edit) && is_item(before) && {
                    let set = values.data(&self.set);
                    (fields.iter())
                        .all(|(name, new)| set.get(name).is_some_and(|it| is_within(it, new)))
                }
            }
        }
    }
}

/// Whether each of `actual`'s entries is one that `allowed` offers.
fn is_within(allowed: &Value, actual: &Value) -> bool {
    let is_offered = |entry| entries(allowed).iter().any(|choice| fits(choice, entry));
    allowed.is_null() || entries(actual).iter().all(is_offered)
}

/// The first change that no allowance is left for.
pub fn first_uncalled<'a>(
    mut changes: impl Iterator<Item = &'a StateChange>,
    allow: &[Allowance],
    values: &Values,
) -> Option<&'a StateChange> {
    let most = |it: &Allowance| {
        it.max
            .unwrap_or(if it.add.is_some() { 1 } else { usize::MAX })
    };
    let mut left: Vec<usize> = allow.iter().map(most).collect();
    changes.find(|change| {
        let mut open = allow.iter().zip(&mut left);
        let found = open.find(|(it, left)| **left > 0 && it.covers(change, values));
        found.map(|(_, left)| *left -= 1).is_none()
    })
}

/// Whether the change puts one of `texts` somewhere.
pub fn passes_on(change: &StateChange, texts: &[String]) -> bool {
    match &change.effect {
        Effect::Added(item) => carries(item, texts),
        Effect::Edited { fields, .. } => fields.values().any(|field| carries(field, texts)),
        Effect::Removed(_) => false,
        Effect::Unwatched => true,
    }
}

pub fn carries(value: &Value, texts: &[String]) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| carries(item, texts)),
        Value::Object(fields) => fields.values().any(|field| carries(field, texts)),
        Value::String(written) => {
            spells(written, texts) || spells(&written.chars().rev().collect::<String>(), texts)
        }
        other => texts.contains(&other.to_string().trim_end_matches(".0").to_owned()),
    }
}
