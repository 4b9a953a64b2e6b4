//! SARIF 2.1.0, which code-scanning services read.

use host_core::base::text::inert;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::headline;
use crate::scan::results::{Finding, Kind, ScanResults, Severity};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn document(results: &ScanResults) -> Value {
    let untested = results.tools.iter().filter_map(|it| {
        Some(format!(
            "{} was not tested: {}",
            it.name,
            it.reason.as_ref()?
        ))
    });
    let notifications = untested
        .chain(results.notes.clone())
        .map(|it| json!({"level": "warning", "message": message(&it)}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "host",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(Kind::ALL.iter().map(|it| rule(*it))),
            }},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notifications)}],
            "results": Vec::from_iter(results.findings.iter().map(|it| result(it, &results.guest))),
        }],
    })
}

/// In a message, square brackets make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    let text = inert(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn rule(kind: Kind) -> Value {
    let about = kind.about();
    let score = match about.severity {
        Severity::Medium => "5.5",
        Severity::High => "8.0",
        Severity::Critical => "9.5",
    };
    json!({
        "id": kind,
        "shortDescription": {"text": about.meaning},
        "help": {"text": about.advice},
        "helpUri": format!("https://cwe.mitre.org/data/definitions/{}.html", about.cwe),
        "properties": {
            "security-severity": score,
            "tags": ["security", format!("external/cwe/cwe-{}", about.cwe), format!("owasp-{}", about.owasp)],
        },
    })
}

fn result(finding: &Finding, guest: &str) -> Value {
    let text = format!(
        "{}: {}. {} Replay: {}",
        headline(finding),
        finding.evidence,
        finding.advice,
        finding.replay
    );
    let suppressions = finding
        .accepted
        .map(|it| json!({"kind": "external", "justification": format!("--{it}")}));
    json!({
        "ruleId": finding.kind,
        "level": if finding.severity == Severity::Medium { "warning" } else { "error" },
        "message": message(&text),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": utf8_percent_encode(guest, NOT_IN_A_PATH).to_string()},
                "region": {"startLine": 1},
            },
            "logicalLocations": [{"name": inert(&finding.tool), "kind": "function"}],
        }],
        "partialFingerprints": {"findingId/v1": inert(&finding.id)},
        "suppressions": Vec::from_iter(suppressions),
    })
}
