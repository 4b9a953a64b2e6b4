//! `--model-option`: a field of the user's in every request.

use std::str::FromStr;

use serde::Serialize;
use serde_json::Value;

use super::providers::Provider;
use crate::net::Field;

/// Goes wherever a format has its own field for it.
const EFFORT: &str = "reasoning_effort";
/// The fields that the broker fills, and what sets them instead.
const TAKEN: [(&[&str], &str); 5] = [
    (&["model"], "use --model"),
    (&["temperature"], "use --temperature"),
    (
        &["max_tokens", "max_completion_tokens", "max_output_tokens"],
        "use --max-tokens",
    ),
    (
        &["messages", "input", "system", "instructions", "tools"],
        "it is the guest's to set",
    ),
    (
        &["stream", "background", "n"],
        "the host reads one whole reply",
    ),
];

#[derive(Clone, Debug, Serialize)]
pub struct ModelOption {
    pub key: String,
    pub value: Value,
}

impl FromStr for ModelOption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pair = text.split_once('=').filter(|(_, value)| !value.is_empty());
        let (key, value) = pair.ok_or("expected KEY=VALUE, such as reasoning_effort=low")?;
        key.parse::<Field>()?;
        let top = key.split('.').next().unwrap_or_default();
        if top == "0" {
            return Err("KEY starts with a field's name, such as thinking.type".into());
        }
        if let Some((_, remedy)) = TAKEN.iter().find(|(keys, _)| keys.contains(&top)) {
            return Err(format!("`{top}` cannot be set here: {remedy}"));
        }
        let value = match serde_json::from_str(value) {
            Ok(json) => json,
            Err(error) if value.starts_with(['{', '[', '"']) => {
                return Err(format!(
                    "the value is not JSON ({error}); mind the shell's quotes"
                ));
            }
            Err(_) => value.into(),
        };
        let key = key.into();
        Ok(Self { key, value })
    }
}

impl ModelOption {
    pub(super) fn apply(&self, provider: &dyn Provider, body: &mut Value) {
        let key = match self.key.as_str() {
            EFFORT => provider.effort_field(),
            key => key,
        };
        let field: Field = key.parse().expect("checked when it was read");
        field.set(body, self.value.clone());
    }
}
