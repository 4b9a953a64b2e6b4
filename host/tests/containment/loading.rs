//! What is accepted as a guest, how it is compiled, and the cache of compiled code.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::PathBuf,
    process::{Command, Stdio},
};

use super::support::{GUEST, cramped, hostile, scratch_with};
use crate::common::{Ran, Scratch, cases, without_timing};

fn honest() -> Scratch {
    scratch_with(&hostile("honest"), &["one", "two"])
}

fn with_own_cache(scratch: &Scratch, output: &str) -> Command {
    scratch.with_own_cache(&format!("run {GUEST} --output {output}"))
}

fn run(scratch: &Scratch) -> serde_json::Value {
    Ran::of(&mut with_own_cache(scratch, "out.json")).exits(0);
    without_timing(scratch.json("out.json"))
}

fn only_entry(scratch: &Scratch) -> PathBuf {
    let names = scratch.compiled();
    assert_eq!(names.len(), 1, "{names:?}");
    scratch.path("cache/compiled").join(&names[0])
}

#[test]
fn precompiled_code_is_refused() {
    let scratch = honest();
    run(&scratch);
    fs::copy(only_entry(&scratch), scratch.path("guest.wasm")).unwrap();
    Ran::of(&mut with_own_cache(&scratch, "out.json"))
        .exits(4)
        .says("precompiled");
}

#[test]
fn a_file_over_the_cap_is_refused() {
    let scratch = honest();
    let file = File::options().write(true).open(scratch.path("guest.wasm"));
    file.unwrap().set_len((512 << 20) + 1).unwrap();
    scratch
        .host(&format!("run {GUEST}"))
        .exits(4)
        .says("over the limit of 512 MiB");
}

#[test]
fn compile_bombs_name_their_flags() {
    for (bomb, flag, value) in [
        ("compile-time-bomb", "--compile-timeout", "200ms"),
        ("compile-memory-bomb", "--compile-memory", "300MiB"),
    ] {
        scratch_with(&hostile(bomb), &["one"])
            .host(&format!("run {GUEST} {flag} {value}"))
            .exits(4)
            .says(&format!("raise {flag}"));
    }
}

#[test]
fn a_corrupt_entry_is_compiled_again() {
    let scratch = honest();
    let results = run(&scratch);
    let entry = only_entry(&scratch);
    let intact = fs::read(&entry).unwrap();
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for corrupt in [&flipped, &intact[..intact.len() / 2], &[]] {
        fs::write(&entry, corrupt).unwrap();
        assert_eq!(run(&scratch), results);
        assert!(fs::read(only_entry(&scratch)).unwrap() == intact);
    }
}

#[test]
fn another_guests_entry_is_not_taken_for_ones_own() {
    let (scratch, other) = (honest(), scratch_with(&hostile("exit"), &["one"]));
    let results = run(&scratch);
    Ran::of(&mut with_own_cache(&other, "out.json")).exits(4);
    fs::copy(only_entry(&other), only_entry(&scratch)).unwrap();
    assert_eq!(run(&scratch), results);
}

#[test]
fn runs_can_share_a_cold_cache() {
    let scratch = honest();
    let outputs = ["a.json", "b.json", "c.json", "d.json"];
    let children = outputs.map(|output| {
        let mut command = with_own_cache(&scratch, output);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    });
    for child in children {
        let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
        assert!(!ran.stderr.contains("not cached"), "{}", ran.stderr);
    }
    only_entry(&scratch);
    let results = run(&scratch);
    for output in outputs {
        assert_eq!(without_timing(scratch.json(output)), results);
    }
}

#[test]
fn the_cache_is_private_and_an_entry_that_others_could_write_is_replaced() {
    let scratch = honest();
    let folder = scratch.path("cache/compiled");
    let assert_private = || {
        for path in [&folder, &only_entry(&scratch)] {
            assert_eq!(fs::metadata(path).unwrap().mode() & 0o077, 0, "{path:?}");
        }
    };
    run(&scratch);
    assert_private();
    for path in [&folder, &only_entry(&scratch)] {
        fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    }
    run(&scratch);
    assert_private();
}

#[test]
fn an_unwritable_cache_is_only_a_warning() {
    let scratch = honest();
    scratch.write("cache", "a file in the way");
    Ran::of(&mut with_own_cache(&scratch, "out.json"))
        .exits(0)
        .says("not cached");
    assert_eq!(cases(&scratch.json("out.json"), "trust").len(), 2);
}

#[test]
fn the_main_job_runs_in_a_small_address_space_without_a_home() {
    let scratch = Scratch::default();
    let job = "--handler reference --suite trust --jobs 4";
    cramped(&scratch, &format!("run {job} --output cramped.json"))
        .exits(0)
        .says("not cached");
    let (cramped, roomy) = (scratch.json("cramped.json"), scratch.results(job, 0));
    assert!(cases(&cramped, "trust").len() > 100);
    assert!(cases(&cramped, "trust") == cases(&roomy, "trust"));
}
