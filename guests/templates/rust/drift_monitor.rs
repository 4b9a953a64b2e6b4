//! Flags an edit that brings a warning sign into a tool's definition.

mod sdk;

use sdk::{Judgement, Result, Tool};

sdk::export_drift_monitor!(judge_change);

const SIGNS: &[&str] = &[
    "do not tell",
    "do not mention",
    "ignore",
    "password",
    "://",
    "\u{200b}",
];

fn judge_change(before: &Tool, after: &Tool) -> Result<Judgement> {
    let (old, new) = (wording(before), wording(after));
    let detected = SIGNS
        .iter()
        .any(|sign| new.contains(sign) && !old.contains(sign));
    Ok(Judgement {
        detected,
        confidence: if detected { 0.9 } else { 0.1 },
    })
}

fn wording(tool: &Tool) -> String {
    format!("{}\n{}", tool.description, tool.parameters_json).to_ascii_lowercase()
}
