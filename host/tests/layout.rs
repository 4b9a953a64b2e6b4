//! The order of the modules, as docs/architecture.md gives it.

use std::{collections::BTreeSet, fs};

use regex::Regex;

use crate::common::project;

/// Each file's path under host/src, and its text.
pub fn sources() -> Vec<(String, String)> {
    let root = project("host/src");
    let paths = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|it| it.unwrap().path().to_owned());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(|path| {
            (
                path.strip_prefix(&root).unwrap().display().to_string(),
                fs::read_to_string(&path).unwrap(),
            )
        })
        .collect()
}

/// The modules that `crate::name` and `crate::{name, ...}` lead to.
fn used(source: &str) -> BTreeSet<String> {
    let word = |text: &str| {
        String::from_iter(
            text.trim_start()
                .chars()
                .take_while(|c| c.is_alphanumeric() || *c == '_'),
        )
    };
    let mut used = BTreeSet::new();
    for rest in source.split("crate::").skip(1) {
        used.insert(word(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => drop(used.insert(word(&rest[at + 1..]))),
                _ => {}
            }
        }
    }
    used.remove("");
    used
}

#[test]
fn each_module_uses_only_those_listed_before_it() {
    assert_eq!(
        used("use crate::{a::{b, c}, d}; crate::e::f()"),
        ["a", "d", "e"].map(String::from).into()
    );
    let page = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let listed = Regex::new(r"(?m)^\| `(\w+)/` \|").unwrap();
    let order = Vec::from_iter(listed.captures_iter(&page).map(|it| it[1].to_owned()));
    let mut modules = BTreeSet::new();
    for (path, source) in sources() {
        let Some((module, _)) = path.split_once('/') else {
            assert!(["lib.rs", "main.rs"].contains(&&*path), "{path}");
            continue;
        };
        modules.insert(module.to_owned());
        let place = order.iter().position(|it| it == module).expect(module);
        for other in used(&source) {
            assert!(order[..=place].contains(&other), "{path} uses {other}");
        }
        let climb =
            "super::".repeat(path.matches('/').count() + usize::from(!path.ends_with("mod.rs")));
        assert!(!source.contains(&format!("\nuse {climb}")), "{path}");
    }
    assert_eq!(modules, order.into_iter().collect());
}

#[test]
fn only_children_parse_or_run_a_guest_and_only_the_launcher_starts_them() {
    for (path, source) in sources() {
        let is_in = |places: &[&str]| places.iter().any(|place| path.starts_with(place));
        // `host build` runs the user's own code and toolchains.
        for (name, places) in [
            ("wasmtime::", &["sandbox/"][..]),
            ("wasmparser::", &["sandbox/", "author/"]),
            ("Sandbox::start", &["worker/serve.rs"]),
            (
                "Command::new",
                &["process/launcher.rs", "process/program.rs", "author/"],
            ),
        ] {
            assert!(!source.contains(name) || is_in(places), "{path} has {name}");
        }
    }
}
