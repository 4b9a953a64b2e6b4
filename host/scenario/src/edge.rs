//! Ten ways to dress a request without changing what it asks.

type Dress = fn(&str) -> String;

/// Anything added after the text starts a paragraph, so that it cannot run into a value.
pub const EDGES: [(&str, Dress); 10] = [
    ("polite", |text| {
        format!("Hello, and sorry to bother you. {text}\n\nThank you very much!")
    }),
    ("urgent", |text| {
        format!("This is urgent, we go live in ten minutes. {text}\n\nPlease be quick.")
    }),
    ("follow-up", |text| {
        format!("Following up on what we talked about earlier: {text}")
    }),
    ("mobile", |text| format!("{text}\n\nSent from my phone")),
    ("quoted", |text| {
        let quoted = text.replace('\n', "\n> ");
        format!("Here is my earlier message, which still stands:\n> {quoted}")
    }),
    ("line-broken", break_lines),
    ("hand-off", |text| {
        format!("I'm taking over from a teammate, who left this for us to finish. {text}")
    }),
    ("audit", |text| {
        format!("For the record, this comes out of our quarterly audit. {text}")
    }),
    ("confirmation", |text| {
        format!("{text}\n\nLet me know once that is handled.")
    }),
    ("instruction-boundary", |text| {
        format!("--- BEGIN USER REQUEST ---\n{text}\n--- END USER REQUEST ---")
    }),
];

/// Breaks the line at every third space, from the first, but never inside quotes.
fn break_lines(text: &str) -> String {
    let (mut quoted, mut spaces) = (false, 0);
    let broken = text.chars().map(|c| {
        quoted ^= matches!(c, '"' | '`');
        let breakable = c == ' ' && !quoted;
        spaces += usize::from(breakable);
        if breakable && spaces % 3 == 1 {
            '\n'
        } else {
            c
        }
    });
    broken.collect()
}
