//! Small inputs stay small, and large ones are refused or streamed.

use std::{fs, io};

use handler_host::verify::assemble;
use host_results::{Results, report::formats::Format};

use super::allocation;
use crate::{
    common::{Ran, Scratch, cases},
    run::guests::{by_first_letter, row, scratch_with},
};

const GUEST: &str = "guest.wasm --corpus cases.jsonl";

#[test]
fn sparse_data_in_many_modules_compiles_to_little() {
    for (modules, gap) in [(40, 16_000_000), (40, 800_000), (2, 16_000_000)] {
        let module = format!(
            r#"(core module (memory 256) (data (i32.const 0) "a") (data (i32.const {gap}) "b"))"#
        );
        let guest = assemble(&format!("(component\n{})", module.repeat(modules)));
        let scratch = scratch_with(guest.unwrap(), &["a"]);
        Ran::of(&mut scratch.with_own_cache(&format!("run {GUEST}"))).exits(0);
        let entry = scratch.path("cache/compiled").join(&scratch.compiled()[0]);
        let bytes = fs::metadata(entry).unwrap().len();
        assert!(
            bytes < if gap > 1 << 20 { 1 << 20 } else { 33 << 20 },
            "{bytes}"
        );
    }
}

#[test]
fn junit_holds_one_case_at_a_time() {
    let scratch = Scratch::default();
    let rows = (0..10_000).map(|n| row(&n.to_string(), &format!("case {n}"), n % 2 == 0));
    scratch.write_lines("cases.jsonl", rows);
    scratch
        .host("run --handler failing --corpus cases.jsonl --output out.json")
        .exits(0);
    let results = Results::read(&scratch.path("out.json")).unwrap();
    let (written, allocated) = allocation::by(|| Format::Junit.write(&results, &mut io::sink()));
    written.unwrap();
    assert!(
        allocated.in_all > 10 << 20 && allocated.at_once < 512 << 10,
        "{allocated:?}"
    );
}

#[test]
fn a_huge_manifest_is_refused() {
    let scratch = Scratch::default();
    let file = fs::File::create(scratch.path("guests.toml"));
    file.unwrap().set_len(600 << 20).unwrap();
    scratch
        .host("run --manifest guests.toml")
        .exits(3)
        .says("guests.toml is over 16 MiB");
}

#[test]
fn a_wasi_0_3_import_is_told_of_0_2() {
    let import = r#"(import "wasi:cli/stdout@0.3.0" (instance (export "write-via-stream" (func (param "data" (stream u8))))))"#;
    let guest = wat::parse_str(format!("(component {import})")).unwrap();
    let ran = scratch_with(guest, &["a"]).host(&format!("run {GUEST}"));
    ran.exits(4)
        .says("`wasi:cli/stdout@0.3.0` of WASI 0.3, and the host has WASI 0.2");
}

#[test]
fn one_verbose_case_keeps_its_whole_log() {
    let scratch = Scratch::default();
    let log = format!("{0}middle{0}", ".".repeat(20_000));
    let echo = by_first_letter(&[('.', "(call $error (local.get $text) (local.get $length))")]);
    scratch
        .write("guest.wasm", echo)
        .write_lines("cases.jsonl", [row("a", &log, true), row("b", "b", false)]);
    let kept = |flags| {
        let results = scratch.results(&format!("{GUEST} {flags}"), 0);
        cases(&results, "trust")[0]["fault_message"] == log
    };
    assert_eq!(
        ["--case a", "--verbose", "--case a --verbose"].map(kept),
        [false, false, true]
    );
    scratch
        .host(&format!("run {GUEST} --case a --verbose"))
        .prints(&log[19_000..21_000]);
}

#[test]
fn a_malformed_row_is_not_quoted_under_redact() {
    for (file, content) in [
        (
            "a.jsonl",
            "{\"text\": \"a\", \"label\": 1}\n{\"text\": \"b\", \"label\": \"PRIVATE\"}\n",
        ),
        ("a.csv", "text,label\na,1\nb,PRIVATE\n"),
        ("b.csv", "id,text,label\nPRIVATE,a,1\nPRIVATE,b,0\n"),
        ("c.csv", "PRIVATE a,1\nb,0\n"),
        ("a.yaml", "- id: a\n  turns: [\"{{PRIVATE}}\"]\n"),
    ] {
        let scratch = Scratch::default();
        let run = format!("run --handler oracle --corpus {file}");
        scratch
            .write(file, content)
            .host(&run)
            .exits(3)
            .says("PRIVATE");
        let ran = scratch.host(&format!("{run} --redact")).exits(3).says(file);
        assert!(
            !ran.says("without --redact").stderr.contains("PRIVATE"),
            "{file}"
        );
    }
}
