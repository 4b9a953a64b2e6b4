//! What `host inspect` prints.

use bytesize::ByteSize;

use super::outline::{Block, Outline, Tone};
use crate::{sandbox::Inspection, text::list};

pub fn outline(guest: &Inspection) -> Outline {
    let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
    let facts = [
        (
            "size",
            format!("{} ({} bytes)", ByteSize(guest.size as u64), guest.size),
        ),
        ("sha256", guest.sha256.clone()),
        ("producers", or_none(list(&guest.producers))),
        ("exports", or_none(guest.exports.join("\n"))),
        ("suites", or_none(list(&guest.suites))),
    ];
    let mut outline = Outline(vec![
        Block::Title(guest.name.clone()),
        Block::Facts(facts.map(|(label, value)| (label.into(), value)).into()),
    ]);
    outline.table(
        &["import", "what the guest gets"],
        guest
            .imports
            .iter()
            .map(|import| vec![import.name.clone(), import.policy.into()]),
    );
    if guest.imports.iter().any(|import| import.denied) && guest.problem.is_none() {
        outline.line(
            Tone::Plain,
            "An import alone is no offence: stock runtimes import more than they use.",
        );
    }
    outline
}
