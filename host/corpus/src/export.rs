//! A case as `--corpus` reads it back.

use host_core::base::text::inert_json;
use serde_json::json;

use super::{Body, Case, native::CaseRecord, scenarios};

/// One line of JSON, without its line break.
pub fn export_line(case: &Case) -> String {
    let record = match &case.body {
        Body::Classification(classification) => json!(CaseRecord::of(case, classification)),
        Body::Conversation(scenario) => scenarios::to_record(case, scenario),
    };
    inert_json(&record.to_string()).into_owned()
}
