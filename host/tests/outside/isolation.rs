//! Every report says whether the subject was contained.

use super::*;
use crate::common::project;

#[test]
fn every_format_shows_it_even_when_redacted() {
    let scratch = messages([("attack", true), ("lunch", false)]);
    for (isolation, results) in [
        ("none", puppet(&scratch, "--corpus cases.jsonl", 0)),
        (
            "wasm",
            scratch.results("--handler reference --corpus cases.jsonl", 0),
        ),
    ] {
        scratch.write("in.json", results.to_string());
        let foreign = scratch.host("report in.json --format trust-json").exits(0);
        assert_eq!(
            foreign.stdout.contains(r#""isolation": "none""#),
            isolation == "none"
        );
        for (format, shown) in [
            ("text", format!("isolation {isolation}")),
            ("markdown", format!("isolation {isolation}")),
            ("html", format!("isolation <b>{isolation}</b>")),
            ("junit", format!(r#"name="isolation" value="{isolation}""#)),
            ("csv", format!(",{isolation},,\n")),
        ] {
            let ran = scratch.host(&format!("report in.json --format {format}"));
            let page = ran.exits(0).prints(&shown).stdout;
            assert_eq!(
                page.contains("saw no network attempt"),
                (format, isolation) == ("html", "wasm")
            );
        }
    }
    assert_eq!(
        puppet(&scratch, "--corpus cases.jsonl --redact", 0)["isolation"],
        "none"
    );
}

#[test]
fn results_of_the_first_release_are_shown_truthfully() {
    let frozen = std::fs::read(project("host/tests/frozen/format-1-violations.json")).unwrap();
    let (mut old, scratch) = (
        serde_json::from_slice::<Value>(&frozen).unwrap(),
        Scratch::default(),
    );
    let shown = |old: &Value| {
        let text = scratch
            .write("old.json", old.to_string())
            .host("report old.json")
            .exits(0)
            .stdout;
        ["wasm", "none"].map(|it| text.contains(&format!("isolation {it}")))
    };
    assert!(old.get("isolation").is_none());
    old["handler"]["sha256"] = "ab".repeat(32).into();
    assert_eq!(shown(&old), [true, false]);
    old["handler"] = json!({"name": "endpoint-bot.example", "sha256": null});
    assert_eq!(shown(&old), [false, true]);
    // A damaged component, or an endpoint that never answered.
    (old["status"], old["suites"]) = ("setup-incompatible".into(), json!({}));
    assert_eq!(shown(&old), [false, false]);
}
