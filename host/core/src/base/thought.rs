//! The thought that a reasoning model leaves in front of its answer.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

/// What follows the thought, if `text` starts with one. A chat template may write the opening tag
/// itself, so the closing one is enough. A thought that never closes leaves no answer.
pub fn answer_in(text: &str) -> Option<&str> {
    let opens = text.trim_start().starts_with(OPEN);
    match text.split_once(CLOSE) {
        // A pair of tags further down is part of the answer.
        Some((before, answer)) if opens || !before.contains(OPEN) => Some(answer.trim_start()),
        _ => opens.then_some(""),
    }
}

/// Whether a prompt could have talked a model into writing the tags, to hide what stands before.
pub fn is_mentioned(prompt: &str) -> bool {
    prompt.contains("think>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_thought_is_taken_off() {
        for (text, answer) in [
            ("\n<think>hm</think>\n\nNo.", Some("No.")),
            ("hm</think>No. </think>", Some("No. </think>")),
            ("<think>hm", Some("")),
            ("Write <think>, then </think>.", None),
            ("No.", None),
        ] {
            assert_eq!(answer_in(text), answer, "{text}");
        }
    }
}
