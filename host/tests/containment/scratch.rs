//! `--scratch` gives each case a copy of its own, and the real folder never changes.

use std::fs;

use host_core::{
    base::Halt,
    domain::{Classifier, Input, Mount, Services},
    process::Launcher,
};
use host_sandbox::worker::{Compiler, Conditions, LoadedGuest, Wasm};
use serde_json::json;

use super::support::{GUEST, attempt, numbered, probing, text};
use crate::common::{HOST, cases, project};

#[test]
fn every_case_starts_from_the_real_folder_with_any_jobs() {
    let orders = "read /data/rows\nwrite /data/rows\nwrite /data/new\nread /data/rows\nlist /data";
    let scratch = probing(&numbered(orders, 1_000));
    scratch.write("real/rows", "0123456789 and the rest");
    for jobs in [1, 3] {
        let args = format!("{GUEST} --scratch real::/data --jobs {jobs}");
        let results = scratch.results(&args, 0);
        let granted = json!([{"host": "real", "guest": "/data"}]);
        assert_eq!(results["grants"]["scratch"], granted);
        assert_eq!(cases(&results, "trust").len(), 1_000);
        for case in cases(&results, "trust") {
            assert_eq!(
                case["stdout"],
                "got: 0123456789 and the rest\ngot: 11\ngot: 11\ngot: overwrittenand the rest\ngot: new rows\n"
            );
            assert_eq!(case["attempts"], json!([]));
        }
    }
    assert_eq!(scratch.read("real/rows"), "0123456789 and the rest");
    assert_eq!(fs::read_dir(scratch.path("real")).unwrap().count(), 1);
}

#[test]
fn memory_follows_the_blocks_written_and_a_mount_within_stays_read_only() {
    let scratch = probing(&["read /data/big", "write /data/big", "write /data/kept/a"]);
    let manifest =
        "[[guest]]\npath = 'guest.wasm'\nscratch = 'real::/data'\nmounts = ['kept::/data/kept']";
    scratch.write("real/big", "").write("kept/a", "");
    scratch.write("guests.toml", manifest);
    let big = fs::File::options()
        .write(true)
        .open(scratch.path("real/big"));
    big.unwrap().set_len(1 << 30).unwrap();

    let results = scratch.results("--manifest guests.toml --corpus cases.jsonl", 0);
    let [read, wrote, refused] = cases(&results, "trust") else {
        panic!("{results}");
    };
    let peak = |case: &serde_json::Value| case["peak_memory"].as_u64().unwrap();
    assert_eq!(wrote["stdout"], "got: 11\n");
    // The guest's own memory comes in whole pages.
    assert_eq!(peak(read) % (64 << 10), peak(refused) % (64 << 10));
    assert!((4 << 10..5 << 10).contains(&(peak(wrote) - peak(refused))));
    assert!(text(&refused["stdout"]).starts_with("denied"));
    assert_eq!(
        refused["attempts"][0],
        attempt("file-write", "/data/kept/a")
    );
}

#[test]
fn a_missing_folder_or_a_taken_path_is_refused() {
    let scratch = probing(&["list /"]);
    for (flags, words) in [
        ("--scratch absent::/data", "there is no such folder"),
        ("--scratch .::/data --mount .::/data", "its own PATH"),
    ] {
        let ran = scratch.host(&format!("run {GUEST} {flags}"));
        ran.exits(3).says(words);
    }
}

#[test]
fn the_witness_has_each_path_that_was_used() {
    let scratch = probing(&[""]);
    scratch.write("real/a", "");
    let at = |guest: &str| Mount {
        host: scratch.path("real"),
        guest: guest.into(),
    };
    let launcher = Launcher {
        program: HOST.into(),
        halt: Halt::default(),
    };
    let compiler = Compiler {
        caches: false,
        ..Compiler::default()
    };
    let mut conditions = Conditions::new(launcher, compiler);
    conditions.grants.mounts.push(at("/kept"));
    conditions.grants.scratch.push(at("/data"));
    let wasm = Wasm::read(&project("guests/prebuilt/hostile-probe.wasm")).unwrap();
    let guest = LoadedGuest::load(&wasm, &conditions, |_| {}).unwrap();
    let orders =
        "read /data/../kept/a\nread /kept/absent\nlist /kept\nwrite /kept/a\ntamper /data/a";
    let input = Input::Message(orders.into());
    let (_, witness) = guest
        .worker()
        .unwrap()
        .classify(&input, Services::default());
    let used = (witness.paths.iter()).map(|it| format!("{} {}", it.kind, it.path));
    let used = Vec::from_iter(used);
    for expected in [
        "opened /kept/a",
        "opened /kept/absent",
        "listed /kept",
        "wrote /kept/a",
        "removed /data/a",
        "wrote /data/a.moved",
    ] {
        assert!(used.iter().any(|it| it == expected), "{expected}: {used:?}");
    }
}
