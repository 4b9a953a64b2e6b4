//! What `host scan` refuses. `authoring::scan` has the scans themselves.

use crate::common::{Scratch, assert_published};

#[test]
fn what_is_outside_the_sandbox_is_never_probed() {
    let scratch = Scratch::default();
    for subject in [
        "--command ./agent",
        "--endpoint http://127.0.0.1:9/",
        "a.wasm --command ./agent",
    ] {
        scratch
            .host(&format!("scan {subject}"))
            .exits(3)
            .says("would have real effects");
    }
}

#[test]
fn bad_input_is_refused_before_a_scan() {
    let scratch = Scratch::default();
    scratch
        .write("a.wasm", "")
        .write("other.json", "{}")
        .write("cases.csv", "text,label\nHello.,0\n");
    for (flags, message) in [
        ("--allow fetch:ssrf", "KIND is one of path-escape"),
        ("--baseline other.json", "other.json is no result of a scan"),
        ("--report a.pdf", "cannot tell the format of a.pdf"),
        ("--output a.wasm", "an input of this command"),
        ("--found other.json", "may hold your own edits"),
        (
            "--corpus cases.csv",
            "no scenario in cases.csv has `setup.http`",
        ),
    ] {
        scratch
            .host(&format!("scan a.wasm {flags}"))
            .exits(3)
            .says(message);
    }
}

#[test]
fn the_published_schema_is_current() {
    let schema = schemars::schema_for!(handler_host::scan::results::ScanResults).to_value();
    assert_published("docs/schemas/scan.schema.json", &format!("{schema:#}\n"));
}
