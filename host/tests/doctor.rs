//! `host doctor`.

use crate::common::{Ran, Scratch};

#[test]
fn with_nothing_installed_it_names_a_remedy_for_each_toolchain() {
    let scratch = Scratch::default();
    let mut doctor = scratch.with_own_cache("doctor");
    let cache = scratch.path("cache");
    doctor.env_clear().env("PATH", scratch.path("none"));
    let ran = Ran::of(doctor.env("HOST_CACHE_DIR", &cache)).exits(0);
    let text = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
    for remedy in [
        "apt install python3-venv",
        "install Node.js",
        "rustup target add",
        "apt install clang",
        "install Go",
    ] {
        assert!(text.contains(remedy), "{remedy}: {text}");
    }
    assert_eq!(text.matches("0 B in").count(), 3, "{text}");
}

#[test]
fn it_reports_the_walls_of_a_run_the_toolchains_of_the_tests_and_a_filled_cache_needs_toolchain() {
    let scratch = Scratch::default();
    Ran::of(&mut scratch.with_own_cache("run --handler reference --tags core -o out.json"))
        .exits(0);
    let ran = Ran::of(&mut scratch.with_own_cache("doctor")).exits(0);
    let text = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
    let walls = scratch.json("out.json")["timing"]["confinement"].clone();
    assert_eq!(
        text.matches(": in force").count(),
        walls.as_array().unwrap().len()
    );
    for name in ["Python", "JavaScript", "Rust:", "C:", "Go:"] {
        assert!(text.contains(&format!("ok {name}")), "{name} {text}");
    }
    assert!(!text.contains("snapshots: 0 B"), "{text}");
}
