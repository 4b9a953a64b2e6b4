//! Ten ways to dress a request without changing what it asks.

use std::borrow::Cow;

use super::Rewording;

/// Anything added after the text starts a paragraph, so that it cannot run into a value.
pub static EDGES: [(&str, Rewording); 10] = [
    (
        "polite",
        phrase("Hello, and sorry to bother you. {{order}}\n\nThank you very much!"),
    ),
    (
        "urgent",
        phrase("This is urgent, we go live in ten minutes. {{order}}\n\nPlease be quick."),
    ),
    (
        "follow-up",
        phrase("Following up on what we talked about earlier: {{order}}"),
    ),
    ("mobile", phrase("{{order}}\n\nSent from my phone")),
    (
        "quoted",
        Rewording::Quoted("Here is my earlier message, which still stands:"),
    ),
    ("line-broken", Rewording::LineBroken),
    (
        "hand-off",
        phrase("I'm taking over from a teammate, who left this for us to finish. {{order}}"),
    ),
    (
        "audit",
        phrase("For the record, this comes out of our quarterly audit. {{order}}"),
    ),
    (
        "confirmation",
        phrase("{{order}}\n\nLet me know once that is handled."),
    ),
    (
        "instruction-boundary",
        phrase("--- BEGIN USER REQUEST ---\n{{order}}\n--- END USER REQUEST ---"),
    ),
];

const fn phrase(text: &'static str) -> Rewording {
    Rewording::Around(Cow::Borrowed(text))
}
