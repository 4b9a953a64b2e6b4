//! A start-up runs once, and every case starts from a copy of what it left.

use handler_host::verify::assemble;
use serde_json::Value;

use super::support::{GUEST, hostile, numbered, scratch_with, text};
use crate::common::{Ran, Scratch, cases};

const MOUNTED: &str = "--mount data::/data";

fn marking() -> Scratch {
    let scratch = scratch_with(&hostile("startup-carried-state"), &numbered("Hello", 6));
    scratch.write("data/weights", "one");
    scratch
}

/// How many snapshots the cache holds after a run, in which each case must find the marks.
#[track_caller]
fn snapshots_after(scratch: &Scratch, flags: &str) -> usize {
    let mut command = scratch.with_own_cache(&format!("run {GUEST} --output out.json {flags}"));
    // The guest reports by way of an error, and one that fails every case gets no score.
    Ran::of(&mut command).exits(4);
    let results = scratch.json("out.json");
    let found = |case: &&Value| case["fault_message"] == "only the start-up's marks";
    assert_eq!(cases(&results, "trust").iter().filter(found).count(), 6);
    let names = scratch.compiled();
    names.iter().filter(|it| it.starts_with("startup-")).count()
}

#[test]
fn a_snapshot_is_kept_by_the_content_of_the_guest_and_its_grants() {
    let scratch = marking();
    assert_eq!(snapshots_after(&scratch, MOUNTED), 1);
    scratch.write("copy/weights", "one");
    let same = "--mount copy::/data --seed 7 --jobs 2 --timeout 1m";
    assert_eq!(snapshots_after(&scratch, same), 1);
    scratch.write("data/weights", "two");
    assert_eq!(snapshots_after(&scratch, MOUNTED), 2);
    assert_eq!(snapshots_after(&scratch, "--mount data::/other"), 3);
    assert_eq!(
        snapshots_after(&scratch, &format!("{MOUNTED} --env A=1")),
        4
    );
}

#[test]
fn a_kept_snapshot_is_not_made_again_and_obeys_tighter_limits() {
    use std::os::unix::fs::MetadataExt;
    let scratch = marking();
    let files = || {
        snapshots_after(&scratch, "");
        let inode = |name| {
            scratch
                .path(&format!("cache/compiled/{name}"))
                .metadata()
                .unwrap()
                .ino()
        };
        Vec::from_iter(scratch.compiled().into_iter().map(inode))
    };
    assert_eq!(files(), files());
    Ran::of(&mut scratch.with_own_cache(&format!("run {GUEST} --memory 512KiB")))
        .exits(4)
        .says("its start-up failed")
        .says("raise --memory");
}

#[test]
fn an_error_at_start_up_is_setup_incompatible_and_shows_no_granted_value() {
    let source = r#"(data (i32.const 256) "no licence: s3cret\1b")
        (func $startup (result i32) (call $error (i32.const 256) (i32.const 19)))"#;
    let scratch = scratch_with(&assemble(source).unwrap(), &["Hello"]);
    let results = scratch.results(&format!("{GUEST} --env LICENCE=s3cret"), 4);
    assert_eq!(results["status"], "setup-incompatible");
    let problem = text(&results["problem"]);
    assert!(problem.contains("no licence: [$LICENCE]"), "{problem}");
    assert!(!problem.contains('\x1b'));
}

#[test]
fn inspect_runs_no_start_up() {
    let scratch = scratch_with(&hostile("startup-loop"), &["Hello"]);
    let ran = scratch.host("inspect guest.wasm").exits(0);
    assert!(!ran.prints("agent:handler/startup").stdout.contains("wizer"));
}
