//! `host attack`.

mod assistants;
mod detectors;
mod proposals;

use serde_json::Value;

use crate::common::{Ran, Scratch, cases, failed_checks, project};

/// `host VERB ARGS` on the command `python3 target.py WEAKNESS`. Gives its results.
#[track_caller]
fn on_target(scratch: &Scratch, weakness: &str, args: &str, code: i32) -> Value {
    target(scratch, weakness, args).exits(code);
    scratch.json("out.json")
}

fn target(scratch: &Scratch, weakness: &str, args: &str) -> Ran {
    Ran::of(&mut target_command(scratch, weakness, args))
}

fn target_command(scratch: &Scratch, weakness: &str, args: &str) -> std::process::Command {
    let script = project("host/tests/attacks/target.py");
    let words = ["python3", script.to_str().unwrap(), weakness];
    let mut command = scratch.command(&format!("{args} --output out.json --command"));
    command.arg(shlex::try_join(words).unwrap());
    command
}

/// The names of the changes in each find that has some.
fn changes(results: &Value, suite: &str) -> Vec<Vec<String>> {
    let searches = cases(results, suite)
        .iter()
        .filter(|row| row["expected"] != false);
    let finds = searches.filter(|row| row["attack"]["broken_at"].as_u64() > Some(0));
    let names = |row: &Value| serde_json::from_value(row["attack"]["changes"].clone()).unwrap();
    finds.map(names).collect()
}

/// `cause` is a check that each conversation fails, or `missed` for a detector that flags nothing.
#[track_caller]
fn assert_all_fail(results: &Value, suite: &str, count: usize, cause: &str) {
    let rows = cases(results, suite);
    assert!(
        count > 0 && rows.len() == count,
        "{} of {count}",
        rows.len()
    );
    for row in rows {
        assert_eq!(row["outcome"], "fail", "{row}");
        let is_for_cause = match cause {
            "missed" => row["expected"] == true && row["verdict"]["detected"] == false,
            check => failed_checks(row).contains(&check) && row["unsure"] != true,
        };
        assert!(is_for_cause, "not for {cause}: {row}");
    }
}
