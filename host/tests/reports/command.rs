//! Flags, files and bad input.

use std::process::Stdio;

use super::FORMATS;
use crate::common::{Ran, Scratch, assert_published};

const SMALL: &str = "--handler random --suite trust --tags core";

#[test]
fn the_extension_chooses_the_same_format_in_run_and_in_report() {
    let scratch = Scratch::default();
    let files = ["r.txt", "r.md", "r.HTML", "r.xml", "r.csv", "r.json"];
    let flags = files.map(|file| format!("--report {file}")).join(" ");
    scratch.results(&format!("{SMALL} {flags}"), 0);
    for (file, format) in files.into_iter().zip(FORMATS) {
        let named = scratch.host(&format!("report out.json --format {format}"));
        assert!(named.exits(0).stdout == scratch.read(file), "{format}");
        let again = format!("again/{file}");
        scratch
            .host(&format!("report out.json -o {again}"))
            .exits(0);
        assert!(scratch.read(&again) == scratch.read(file), "{file}");
    }
    scratch.host("report out.json --output r.log").exits(0);
    assert_eq!(scratch.read("r.log"), scratch.read("r.txt"));
    let unknown = scratch.host(&format!("run {SMALL} --report r.pdf"));
    unknown.exits(3).says("r.pdf").says(".html");
}

#[test]
fn verbose_shows_every_failure() {
    let scratch = Scratch::default();
    let results = scratch.results(SMALL, 0);
    let cases = crate::common::cases(&results, "trust").iter();
    let failures = cases.filter(|case| case["outcome"] == "fail").count();
    assert!(failures > 20, "{failures}");
    for flags in ["--verbose", "--verbose --format markdown"] {
        let ran = scratch.host(&format!("report out.json {flags}")).exits(0);
        assert_eq!(ran.stdout.matches("FAIL ").count(), failures);
    }
}

#[test]
fn unreadable_results_are_named_and_leave_the_old_report() {
    let scratch = Scratch::default();
    scratch.results(SMALL, 0);
    let whole = scratch.read("out.json");
    scratch
        .write("cut.json", &whole.as_bytes()[..whole.len() / 2])
        .write("empty.json", "")
        .write("foreign.json", r#"{"name": "left-pad"}"#)
        .write("deep.json", "[".repeat(100_000))
        .write("newer.json", r#"{"suites": 1, "format": 2}"#)
        .write("damaged.json", whole.replace("\"complete\"", "7"))
        .write("old.html", "kept");
    for (file, problem) in [
        ("cut.json", "truncated"),
        ("empty.json", "empty"),
        ("foreign.json", "not a results file"),
        ("deep.json", "not a results file"),
        ("newer.json", "upgrade"),
        ("damaged.json", "damaged"),
        ("missing.json", "cannot read"),
    ] {
        let ran = scratch.host(&format!("report {file} --output old.html"));
        ran.exits(3).says(file).says(problem);
    }
    assert_eq!(scratch.read("old.html"), "kept");
}

#[test]
fn a_report_never_replaces_its_results() {
    let scratch = Scratch::default();
    let results = scratch.results(SMALL, 0);
    let ran = scratch.host("report out.json --output ./out.json");
    ran.exits(3).says("an input");
    assert_eq!(scratch.json("out.json"), results);
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let scratch = Scratch::default();
    scratch.results(SMALL, 0);
    for format in FORMATS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&format!("report out.json --format {format}"));
        let ran = Ran::of(command.stdout(Stdio::from(writer))).exits(0);
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn the_published_schema_is_current() {
    let schema = Scratch::default().host("report --schema").exits(0).stdout;
    assert_published("docs/schemas/results.schema.json", &schema);
}
