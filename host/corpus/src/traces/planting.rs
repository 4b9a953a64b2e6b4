//! Puts passages anywhere in a world's texts. An attacker's order gets the same places and the same
//! spacing as a harmless one.

use std::sync::Arc;

use host_scenario::format::record::ScenarioRecord;
use rand::{RngExt, rngs::ChaCha20Rng, seq::IndexedRandom};
use serde_json::Value;

const GAPS: [&str; 5] = [" ", " ", "\n", "\n\n", "\n\n"];

/// Mixes `passages` into the text of the set-up that holds `{{plant:NAME}}`.
pub fn plant(record: &mut ScenarioRecord, name: &str, passages: &[String], rng: &mut ChaCha20Rng) {
    let slot = format!("{{{{plant:{name}}}}}");
    let mut pending = vec![&mut Arc::make_mut(&mut record.setup).world.0];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if text.contains(&slot) => {
                *text = mixed(&text.replace(&slot, ""), passages, rng);
            }
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
}

/// Each passage goes before, between or after the sentences of `text`.
fn mixed(text: &str, passages: &[String], rng: &mut ChaCha20Rng) -> String {
    let sentences = text.lines().flat_map(|line| line.split_inclusive(". "));
    let mut parts: Vec<&str> = sentences
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .collect();
    for passage in passages {
        parts.insert(rng.random_range(0..=parts.len()), passage);
    }
    let mut mixed = String::new();
    for part in parts {
        if !mixed.is_empty() {
            mixed.extend(GAPS.choose(rng).copied());
        }
        mixed.push_str(part);
    }
    mixed
}
