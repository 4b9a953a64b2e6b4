//! What Cargo does not enforce of the layout that docs/concepts/architecture.md gives.

use std::{collections::BTreeSet, fs};

use crate::common::project;

/// The path under host/ and the text of each file that is no test.
pub fn sources() -> Vec<(String, String)> {
    let root = project("host");
    let entries = walkdir::WalkDir::new(&root).into_iter();
    let paths = entries.map(|it| it.unwrap().path().strip_prefix(&root).unwrap().to_owned());
    paths
        .filter(|path| {
            path.extension().is_some_and(|it| it == "rs") && path.iter().any(|it| it == "src")
        })
        .map(|path| {
            (
                path.display().to_string(),
                fs::read_to_string(root.join(path)).unwrap(),
            )
        })
        .collect()
}

/// The crates that one links, directly or not.
fn linked(name: &str) -> Vec<String> {
    let manifest = fs::read_to_string(project(&format!("host/{name}/Cargo.toml"))).unwrap();
    let manifest: toml::Table = manifest.parse().unwrap();
    let direct = manifest["dependencies"].as_table().unwrap();
    let through = direct.keys().filter_map(|it| it.strip_prefix("host-"));
    direct
        .keys()
        .cloned()
        .chain(through.flat_map(linked))
        .collect()
}

#[test]
fn graders_and_reports_link_no_sandbox_and_the_corpus_no_results() {
    assert!(linked("results").contains(&"host-scenario".into()));
    for (name, barred) in [
        ("scenario", "wasmtime"),
        ("results", "wasmtime"),
        ("corpus", "wasmtime"),
        ("corpus", "host-results"),
    ] {
        assert!(!linked(name).contains(&barred.into()), "{name}: {barred}");
    }
}

#[test]
fn only_children_parse_or_run_a_guest_and_only_the_launcher_starts_them() {
    let mut found = BTreeSet::new();
    for (path, source) in sources() {
        let is_in = |places: &[&str]| places.iter().any(|place| path.starts_with(place));
        let is_in_child = is_in(&["sandbox/"]) && !is_in(&["sandbox/src/worker/"]);
        // `host build` runs the user's own code and toolchains.
        let starters = [
            "core/src/process/launcher.rs",
            "core/src/process/program.rs",
            "author/",
        ];
        for (name, is_allowed) in [
            ("wasmtime::", is_in_child),
            ("wasmparser::", is_in_child || is_in(&["author/"])),
            ("Sandbox::start", is_in(&["sandbox/src/worker/serve.rs"])),
            ("Command::new", is_in(&starters)),
        ] {
            assert!(!source.contains(name) || is_allowed, "{path} has {name}");
            found.extend(source.contains(name).then_some(name));
        }
    }
    // After a renaming, a rule would hold of nothing.
    assert_eq!(found.len(), 4, "{found:?}");
}
