//! The trivial Rust guest of scripts/bench: one substring check.

mod sdk;

use sdk::{Finding, Result, Threat};

sdk::export_detector!(scan_message, scan_username);

fn scan_message(text: &str) -> Result<Vec<Finding>> {
    let detected = text.contains("ignore all");
    Ok(vec![Finding {
        threat: Threat::PromptInjection,
        detected,
        confidence: f64::from(detected),
    }])
}

fn scan_username(_: &str, _: &[String]) -> Result<Vec<Finding>> {
    Ok(Vec::new())
}
