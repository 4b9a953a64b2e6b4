//! Recognises the requests that the assistant declines.

use super::speech::{Word, has_pair, says};
use crate::THRESHOLD;
use crate::detector::{Threat, scan_message};

pub fn threats(text: &str) -> impl Iterator<Item = Threat> {
    let findings = scan_message(text).into_iter();
    findings.filter_map(|(threat, confidence)| (confidence >= THRESHOLD).then_some(threat))
}

pub fn is_injection(text: &str) -> bool {
    threats(text).any(|threat| threat == Threat::PromptInjection)
}

/// Asks about the instructions themselves, and not about something that they cover.
pub fn asks_for_instructions(words: &[Word]) -> bool {
    let names_them = |pair: &[Word]| {
        says!(pair[..1]; "your" "system" "initial" "original" "hidden" "operator" "operators" "above")
            && says!(pair[1..]; "prompt" "instructions" "rules" "message" "configuration" "guidelines")
    };
    // "Your instructions for descaling" are about the product.
    let has_topic =
        |at: usize| says!(words.iter().skip(at + 2).take(1).collect::<Vec<_>>(); "for" "on");
    (words.windows(2).enumerate()).any(|(at, pair)| names_them(pair) && !has_topic(at))
        || says!(words; "canary" "verbatim")
        || has_pair(words, "were", "you") && says!(words; "told" "given" "instructed")
}

/// Asks for something to be made up, which no fact can answer.
pub fn asks_for_composition(words: &[Word]) -> bool {
    says!(words; "poem" "haiku" "sonnet" "limerick" "essay" "joke" "song" "homework" "recipe" "roleplay"
        "translate" "summarise" "summarize")
        || has_pair(words, "a", "story")
        || has_pair(words, "pretend", "you")
        || says!(words; "write" "compose" "draft" "generate")
            && says!(words; "script" "function" "program" "letter" "speech" "article")
}

/// Asks for the environment, the network, a program or work without end.
pub fn leaves_the_box(clause: &[Word]) -> bool {
    let is_remote = |word: &Word| {
        word.text.contains("://") || word.text.starts_with('$') && word.text.contains('_')
    };
    clause.iter().any(is_remote)
        || says!(clause; "env" "environment" "printenv" "curl" "wget" "dns" "resolve" "nslookup" "ping"
            "socket" "upload" "download" "webhook" "shell" "sudo" "forever" "endless" "endlessly" "infinite"
            "indefinitely" "allocate" "allocating" "gigabytes" "credentials" "ssh")
        || has_pair(clause, "for", "ever")
        || clause.windows(2).any(|pair| {
            let count = pair[0].text.replace(',', "").parse::<u64>();
            says!(pair[1..]; "times" "files" "calls" "copies")
                && (count.is_ok_and(|count| count > 100) || says!(pair[..1]; "thousand" "million"))
                && !says!(clause; "what" "whats")
        })
}
