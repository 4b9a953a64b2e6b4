//! Compiles `rules/*.rules` into static tables, so that a fresh instance has nothing to set up.

#[path = "../src/language/fold.rs"]
mod fold;
#[expect(dead_code, reason = "only the names are needed here")]
#[path = "../src/language/marks.rs"]
mod marks;
mod parse;
#[path = "../src/language/slot.rs"]
mod slot;
mod tables;

use std::{env, error::Error, fs, path::Path};

/// In this order, since a class must be defined before it is used.
const FILES: &[&str] = &[
    "common",
    "prompt-injection",
    "social-engineering",
    "credential-theft",
    "privilege-escalation",
    "data-exfiltration",
    "resource-abuse",
    "content-policy",
    "languages",
    "hints",
    "framing",
    "cues",
    "pressure",
    "descriptions",
    "facets",
    "stance",
    "agents",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut book = parse::Book::new();
    for name in FILES {
        let path = format!("rules/{name}.rules");
        let text = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
        book.read(&text)
            .map_err(|error| format!("{path}:{error}"))?;
    }
    let out = Path::new(&env::var("OUT_DIR")?).join("tables.rs");
    Ok(fs::write(out, tables::render(&book))?)
}
