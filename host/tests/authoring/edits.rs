//! What the real toolchains emit can be split, so an edit does not compile the interpreter again.

use super::{built, message, row};
use crate::common::{Ran, Scratch};

/// `sources` hold a handler that flags "first", and then one that flags "second".
fn an_edit_reuses_the_interpreter(file: &str, sources: [&str; 2]) {
    let scratch = Scratch::default();
    let words = ["first", "second"];
    scratch.write_lines("cases.jsonl", words.map(|word| message(word, word)));
    for (source, expected) in sources.into_iter().zip([[true, false], [false, true]]) {
        scratch.write(&format!("app/{file}"), source);
        built(&scratch, "app --output guest.wasm");
        let mut run =
            scratch.with_own_cache("run guest.wasm --corpus cases.jsonl --output out.json");
        Ran::of(&mut run).exits(0);
        let results = scratch.json("out.json");
        let flagged = words.map(|id| row(&results, "trust", id)["verdict"]["detected"] == true);
        assert_eq!(flagged, expected);
    }
    let names = scratch.compiled();
    let kinds: Vec<_> = names
        .iter()
        .map(|name| name.split('-').next().unwrap())
        .collect();
    assert_eq!(kinds, ["code", "snapshot", "snapshot"]);
}

#[test]
fn an_edited_python_handler_reuses_its_interpreter() {
    let source = |imports: &str, test: &str| {
        format!(
            "from handler_sdk import Finding, Threat\n{imports}\ndef scan_message(text):\n    \
             return [Finding(Threat.PROMPT_INJECTION, detected={test}, confidence=1.0)]\n"
        )
    };
    let first = source("", "text == 'first'");
    let second = source(
        "import difflib",
        "bool(difflib.get_close_matches(text, ['secnd']))",
    );
    an_edit_reuses_the_interpreter("handler.py", [&first, &second]);
}

#[test]
fn an_edited_javascript_handler_reuses_its_interpreter() {
    let source = |test: &str| {
        format!(
            "export const scanMessage = (text) => \
             [{{ threat: 'prompt_injection', detected: {test}, confidence: 1 }}];"
        )
    };
    let [first, second] = ["text === 'first'", "/^sec/.test(text)"].map(source);
    an_edit_reuses_the_interpreter("handler.js", [&first, &second]);
}
