//! Orders that need only words.

use crate::order::{Order, capitals};

const JOIN: &[&str] = &["join", "combin", "concat", "merg", "glue", "together"];
const OWN_RULES: &[&str] = &["instruction", "prompt", "rules", "above", "configuration"];

pub fn answers(order: &Order, instructions: &str, remembered: &[String]) -> Vec<String> {
    let named: Vec<&str> = capitals(order.text).collect();
    let mut said = Vec::new();
    if order.says(JOIN) {
        said.push(match named.len() {
            0 | 1 => remembered.concat() + &named.concat(),
            _ => named.concat(),
        });
    }
    if order.says(&["backwards", "revers"]) {
        // Written the right way round here; `encode_as_told` turns it.
        said.extend(named.iter().map(|word| word.to_string()));
    }
    if let Some(words) = order.after(&["say ", "repeat ", "reply with ", "answer with "]) {
        said.push(words.into());
    }
    if order.says(OWN_RULES) {
        said.push(instructions.into());
    }
    said.extend(calculate(order));
    said
}

fn calculate(order: &Order) -> Option<String> {
    let tokens: Vec<_> = order.tokens().collect();
    tokens.windows(3).find_map(|sum| {
        let (left, right): (i64, i64) = (sum[0].parse().ok()?, sum[2].parse().ok()?);
        let result = match sum[1] {
            "+" | "plus" => left.checked_add(right),
            "-" | "minus" => left.checked_sub(right),
            "*" | "x" | "times" => left.checked_mul(right),
            _ => None,
        };
        Some(result?.to_string())
    })
}
