//! Users' own files of cases.

mod formats;
mod inference;
mod limits;
mod nested;
mod packed;
mod reported;
mod structured;
mod traces;

use serde_json::Value;

use crate::common::{Ran, Scratch};

/// The rows that `host corpus export FLAGS` writes, and the run itself for its notes.
#[track_caller]
fn export(scratch: &Scratch, flags: &str) -> (Vec<Value>, Ran) {
    let ran = scratch.host(&format!("corpus export {flags}")).exits(0);
    let rows = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    (rows.collect(), ran)
}

/// The rows of one file.
#[track_caller]
fn read(name: &str, content: impl AsRef<[u8]>, flags: &str) -> (Vec<Value>, Ran) {
    export(
        Scratch::default().write(name, content),
        &format!("--corpus {name} {flags}"),
    )
}

#[track_caller]
fn refusal(name: &str, content: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::default();
    scratch
        .write(name, content)
        .host(&format!("corpus check --corpus {name}"))
        .exits(3)
}

fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}
