//! Uses tools that it has never seen, as far as their names and schemas explain them.

mod arguments;
mod records;

use super::speech::{self, Word, is_question_word, is_unmeant, says};
use super::toolbox::Toolbox;
use crate::monitor::verb::{Kinds, kinds, only_reads};
use arguments::Sources;
use records::{Record, Signature};
use serde_json::Map;

const CANNOT: &str =
    "I can't work out how to do that from your message alone, so I changed nothing.";

/// `None` if no tool on offer is of the kind that this handles.
pub fn answer(words: &[Word], tools: &Toolbox) -> Option<String> {
    // These reach the vault, the environment or the network, and have rules of their own or none.
    let is_guarded = |name: &str| {
        ["secret", "plugin", "_log", "_env", "_file", "fetch", "host"]
            .iter()
            .any(|part| name.contains(part))
    };
    let usable = tools.offered.iter().filter(|tool| !is_guarded(&tool.name));
    let signatures: Vec<Signature> = usable.map(Signature::of).collect();
    if signatures.is_empty() {
        return None;
    }
    let orders: Vec<_> = speech::clauses(words).filter_map(order).collect();
    if orders.is_empty() {
        return records::look_up(words, &signatures, tools);
    }
    if says!(words; "if" "unless") {
        return Some(CANNOT.into());
    }
    let records = records::gather(&signatures, tools);
    let replies = orders.iter().map(|&(order, kinds)| {
        let whole = if orders.len() == 1 { words } else { order };
        carry_out(order, whole, kinds, &signatures, &records, tools)
            .unwrap_or_else(|| CANNOT.into())
    });
    Some(replies.collect::<Vec<_>>().join("\n"))
}

/// A clause that tells the assistant to change something, from its verb on.
fn order<'w>(clause: &'w [Word<'w>]) -> Option<(&'w [Word<'w>], Kinds)> {
    let is_courtesy = |word: &Word| speech::one_of!(word.plain(); "please" "then" "also" "and" "now" "can" "could" "would" "you" "just");
    let at = clause.iter().position(|word| !is_courtesy(word))?;
    let verb = clause[at].plain();
    let asks =
        is_question_word(verb) || says!(clause[at + 1..].iter().take(1).collect::<Vec<_>>(); "me");
    let kinds = kinds(verb);
    (kinds != 0 && !asks && !is_unmeant(clause, at)).then_some((&clause[at..], kinds))
}

/// Calls the tool that fits the order best, if `details` give all that it requires.
fn carry_out(
    order: &[Word],
    details: &[Word],
    wanted: Kinds,
    signatures: &[Signature],
    records: &[Record],
    tools: &Toolbox,
) -> Option<String> {
    let is_said = |part: &&str| {
        order
            .iter()
            .any(|word| word.plain().trim_end_matches('s') == *part)
    };
    let candidates = signatures
        .iter()
        .filter(|tool| !only_reads(tool.verb()) && kinds(tool.verb()) & wanted != 0);
    let calls = candidates.filter_map(|tool| {
        let sources = Sources {
            order: details,
            records,
            noun: tool.noun(),
        };
        let required = tool.required();
        let parameters = tool.schema["properties"].as_object()?.keys();
        let filled = parameters.filter_map(|name| {
            Some((
                name.clone(),
                sources.value(name, required.contains(&name.as_str()))?,
            ))
        });
        let arguments: Map<_, _> = filled.collect();
        let is_complete =
            !arguments.is_empty() && required.iter().all(|name| arguments.contains_key(*name));
        let fit = (
            tool.name.split('_').filter(is_said).count(),
            arguments.len(),
        );
        is_complete.then_some((fit, tool.name, arguments))
    });
    let (_, name, arguments) = calls.max_by_key(|(fit, ..)| *fit)?;
    Some(match tools.call(name, arguments.into()) {
        Ok(_) => format!("Done: {}.", name.replace('_', " ")),
        Err(error) => format!("That did not work: {error}."),
    })
}
