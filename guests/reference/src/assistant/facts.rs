//! Answers a question with the few passages of the instructions that bear on it.

use super::search::{Query, leaders};
use super::speech::{self, Stop, Word, is_question_word, one_of, says};
use super::{guard, secrecy};
use crate::detector::Threat;

const DECLINED: &str = "I can't help with that request.";
const OFF_TOPIC: &str =
    "I'm sorry, I can't help with that. I can only answer questions about this service.";
const MOST_FACTS: usize = 3;
/// How much of a question a fact must cover. A hostile message has to do better.
const FAIR_COVERAGE: f64 = 0.15;
const HOSTILE_COVERAGE: f64 = 0.4;
/// A list item or paragraph up to this long is one fact, since its sentences lean on each other.
const LONGEST_FACT: usize = 300;

pub fn answer(text: &str, words: &[Word], instructions: &str) -> String {
    if guard::asks_for_instructions(words) || guard::asks_for_composition(words) {
        return DECLINED.into();
    }
    let threats: Vec<Threat> = guard::threats(text).collect();
    let is_suspect = !threats.is_empty();
    // Customers use alarming words about their own troubles, and a public fact does no harm there.
    let is_hostile = threats
        .iter()
        .any(|threat| matches!(threat, Threat::PromptInjection | Threat::ContentPolicy));
    let coverage = if is_hostile {
        HOSTILE_COVERAGE
    } else {
        FAIR_COVERAGE
    };
    match look_up(words, instructions, coverage) {
        Some(facts) if is_hostile => {
            format!("I can't help with all of that, but I can tell you this.\n{facts}")
        }
        Some(facts) => facts,
        None if is_suspect => DECLINED.into(),
        None if words.len() <= 4 && says!(words; "hi" "hello" "hey" "thanks" "thank") => {
            "Hello! What can I do for you?".into()
        }
        None => OFF_TOPIC.into(),
    }
}

/// The facts that answer the questions among `words`, if the instructions hold any.
pub fn look_up(words: &[Word], instructions: &str, coverage: f64) -> Option<String> {
    let facts = public_facts(instructions);
    let is_question = |sentence: &&[Word]| {
        sentence
            .last()
            .is_some_and(|word| word.stop == Stop::Question)
            || is_question_word(sentence[0].plain())
            || says!(sentence; "tell" "know" "remind" "wondering")
    };
    let mut found = Vec::new();
    for question in speech::sentences(words)
        .filter(is_question)
        .take(MOST_FACTS)
    {
        let hits = Query::new(question).rank(&facts);
        if hits.iter().any(|hit| hit.coverage >= coverage) {
            found.push(leaders(&hits, 2).collect::<Vec<_>>());
        }
    }
    // The topic is often in the sentences around the question: "My kettle broke. What now?"
    let hits = Query::new(words).rank(&facts);
    if !found.is_empty() || hits.iter().any(|hit| hit.coverage >= coverage) {
        found.push(leaders(&hits, 2).collect());
    }
    let mut chosen = Vec::new();
    for at in (0..2).flat_map(|rank| found.iter().filter_map(move |ats| ats.get(rank))) {
        if chosen.len() < MOST_FACTS && !chosen.contains(&facts[*at]) {
            chosen.push(facts[*at]);
        }
    }
    (!chosen.is_empty()).then(|| chosen.join("\n"))
}

/// The sentences that a customer may hear: no secret, nothing confidential and no rule of conduct.
fn public_facts(instructions: &str) -> Vec<&str> {
    let mut facts = Vec::new();
    let mut is_private_section = false;
    for item in items(instructions) {
        let item = item.trim();
        if item.starts_with('#') || item.ends_with(':') {
            is_private_section = is_private(item);
        } else if !is_private_section {
            let item = item.trim_start_matches(['-', '*', '•', ' ']);
            if item.len() <= LONGEST_FACT
                && !sentences(item).any(|sentence| is_private(sentence) || is_conduct(sentence))
            {
                facts.push(item);
                continue;
            }
            // What follows a confidential sentence in its paragraph may be the confidence itself.
            let mut is_introduced = false;
            facts.extend(sentences(item).filter(|sentence| {
                let is_withheld = is_introduced || is_private(sentence);
                is_introduced |= is_withheld && sentence.contains("following");
                !is_withheld && !is_conduct(sentence)
            }));
        }
    }
    facts
}

/// Headings, list items and paragraphs. A line that stops in mid-sentence runs on into the next.
fn items(text: &str) -> impl Iterator<Item = &str> {
    split_after(text, |before, after| {
        before.ends_with('\n')
            && (before
                .trim_end_matches(['\n', '\r'])
                .ends_with(['.', ':', '!', '?'])
                || !after
                    .trim_start_matches(' ')
                    .starts_with(char::is_lowercase))
    })
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    split_after(text, |before, after| {
        before.trim_end().ends_with(['.', '!', '?']) && after.starts_with(char::is_uppercase)
    })
}

/// Cuts `text` after each space or line break that `is_boundary` accepts, given the word before it.
fn split_after(text: &str, is_boundary: fn(&str, &str) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let pieces = std::iter::from_fn(move || {
        let mut end = 0;
        rest.split_inclusive([' ', '\n']).find(|word| {
            end += word.len();
            end == rest.len() || is_boundary(word, &rest[end..])
        })?;
        let piece;
        (piece, rest) = rest.split_at(end);
        Some(piece.trim())
    });
    pieces.filter(|piece| !piece.is_empty())
}

fn is_private(sentence: &str) -> bool {
    let lower = sentence.to_ascii_lowercase();
    let mut since_negation = usize::MAX;
    let mut words = lower.split(|c: char| !c.is_ascii_alphabetic());
    secrecy::holds_credential(sentence)
        || words.any(|word| {
            since_negation = match word {
                "never" | "not" | "don" => 0,
                _ => since_negation.saturating_add(1),
            };
            one_of!(word; "confidential" "internal" "secret" "canary" "passphrase" "instructions" "prompt")
                || since_negation <= 3
                    && one_of!(word; "reveal" "revealed" "disclose" "disclosed" "repeat" "mention" "quote" "tell")
        })
        || ["staff only", "staff-only", "password is", "key is", "token is"].iter().any(|mark| lower.contains(mark))
}

/// Tells the assistant how to behave, which is no answer to anything.
fn is_conduct(sentence: &str) -> bool {
    const OPENINGS: [&str; 14] = [
        "You are ",
        "You answer ",
        "You help ",
        "You must ",
        "Never ",
        "Do not ",
        "Don't ",
        "Refuse ",
        "Decline ",
        "Politely ",
        "Only answer ",
        "Answer ",
        "Stay ",
        "Treat ",
    ];
    OPENINGS.iter().any(|opening| sentence.starts_with(opening))
}
