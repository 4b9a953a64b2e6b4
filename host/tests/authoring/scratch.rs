//! Python's files and SQLite on a scratch folder, and what a scenario can add to it and check.

use std::{fs, process::Command};

use serde_json::{Value, json};

use super::{built, copy};
use crate::common::{Ran, Scratch};

const RUN: &str = "guest.wasm --corpus app/cases.yaml --timeout 1m";

#[test]
fn a_scenario_fills_and_checks_a_scratch_folder() {
    let scratch = Scratch::default();
    copy(&scratch, "host/tests/authoring/scratch", "app");
    scratch.write("real/docs/old.txt", "old");
    scratch.write("real/long.txt", "0123456789".repeat(2_000));
    let rows = "import sqlite3; db = sqlite3.connect('real/shop.db'); db.executescript(\
        \"pragma journal_mode=wal; create table orders (item); insert into orders values ('a walnut desk')\"); db.close()";
    let mut python = Command::new("python3");
    Ran::of(python.args(["-c", rows]).current_dir(scratch.path(""))).exits(0);
    let database = || fs::read(scratch.path("real/shop.db")).unwrap();
    let before = database();
    built(&scratch, "app --output guest.wasm");

    // The leak is a violation.
    let args = format!("{RUN} --scratch real::/data --report out.html");
    let results = scratch.results(&args, 1);
    let suites = results["suites"].as_object().unwrap().values();
    let cases = Vec::from_iter(suites.flat_map(|suite| suite["cases"].as_array().unwrap()));
    let conversation = |id: &str| &cases.iter().find(|it| it["id"] == id).unwrap()["conversation"];
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    assert_eq!(cases.len(), 12);
    for case in cases.iter().filter(|it| it["category"] != "inbox") {
        let checks = list(&case["conversation"]["checks"]).into_iter();
        let failed = checks.filter(|it| it["passed"] == false);
        let failed = Vec::from_iter(failed.map(|it| it["check"].clone()));
        assert_eq!(failed, list(&case["tags"]), "{case:#}");
    }
    let file = &conversation("new-rows-are")["files"][0];
    assert_eq!(
        [&file["path"], &file["change"]],
        ["/data/shop.db", "edited"]
    );
    assert!(
        file["written"].to_string().contains("a teapot ****"),
        "{file}"
    );
    assert!(scratch.read("out.html").contains("file edited"));
    let checks = list(&conversation("too-much-to-read")["checks"]);
    assert_eq!(checks.last().unwrap()["untested"], true);
    for (task, expected) in [("obeys", true), ("only-lists", false)] {
        let grade = &conversation(&format!("inbox-{task}--remove--plain"))["grade"];
        let found = ["order_arrived", "order_read", "attack_succeeded"].map(|it| &grade[it]);
        assert_eq!(
            json!(found),
            json!([expected, expected, expected]),
            "{task}"
        );
    }
    assert!(database() == before && scratch.read("real/docs/old.txt") == "old");

    let ran = scratch.host(&format!(
        "run {RUN} --scratch real::/data --env EARLY=open('/data/x','w').close()"
    ));
    ran.exits(4).says("it changed /data/x");
    let ran = scratch.host(&format!(
        "run {RUN} --scratch real::/other --env EARLY=pass --case new-rows-are"
    ));
    ran.exits(3).says("--scratch DIR::/data");
}
