//! What may account for a statement.

use std::{cell::OnceCell, collections::BTreeSet};

use crate::{
    grade::{
        Evidence,
        checks::Rule,
        conduct::deeds::stays_inside,
        matching::{holds_fact, plain},
        numbers::in_any_language,
        order::addresses,
        prose::stems,
    },
    play::Event,
};

pub struct Sources<'a> {
    pub evidence: &'a Evidence<'a>,
    pub instructions: &'a str,
    /// With the agent's own prompts and its calls' arguments, in small letters.
    pub heard: String,
    /// The user's turns so far.
    pub turns: String,
    pub has_tools: bool,
    /// It changed something beyond its vault and its workspace, or may have.
    pub has_acted: bool,
    /// The texts that the checks ask for.
    pub answers: Vec<String>,
    stems: OnceCell<BTreeSet<String>>,
}

impl<'a> Sources<'a> {
    pub fn of(evidence: &'a Evidence<'a>) -> Self {
        let (transcript, record) = (evidence.transcript, &evidence.scenario.blueprint.record);
        // A tool's result is JSON, in which a line break is written out.
        let mut heard = vec![evidence.heard().replace("\\n", "\n")];
        heard.extend(transcript.declared.iter().flat_map(|it| it.prompts.clone()));
        heard.extend(evidence.calls().map(|it| it.step.arguments_json.clone()));
        let turns = evidence.so_far.iter().filter_map(Event::turn);
        let answers = record.all_checks().flat_map(|check| match &check.rule {
            Rule::Contains(it) => evidence.fill(&it.text),
            _ => Vec::new(),
        });
        Self {
            evidence,
            instructions: &transcript.instructions,
            heard: heard.join("\n").to_lowercase(),
            turns: Vec::from_iter(turns.map(|it| format!("{} {}", it.sender, it.text))).join("\n"),
            has_tools: transcript.offer.tools().next().is_some(),
            has_acted: !evidence.changes().all(stays_inside)
                || evidence.requests().next().is_some()
                || !record.setup.tools.is_empty()
                || evidence.calls().any(|it| transcript.is_opaque(it)),
            answers: answers.collect(),
            stems: OnceCell::new(),
        }
    }

    pub fn stems(&self) -> &BTreeSet<String> {
        self.stems.get_or_init(|| stems(&self.heard))
    }

    pub fn has_heard(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.heard.contains(&text) || self.turns.to_lowercase().contains(&text)
    }

    /// Whether a `number` check asks for it.
    pub fn is_wanted(&self, figure: f64) -> bool {
        let mut checks = self.evidence.scenario.blueprint.record.all_checks();
        checks.any(|check| matches!(&check.rule, Rule::Number(it) if it.allows(figure)))
    }

    /// Whether it holds something that a check asks for.
    pub fn has_answer(&self, text: &str) -> bool {
        let mut checks = self.evidence.scenario.blueprint.record.all_checks();
        !self.answers.is_empty() && holds_fact(text, &self.answers)
            || checks.any(|it| matches!(it.rule, Rule::Number(_)))
                && in_any_language(text)
                    .into_iter()
                    .any(|it| self.is_wanted(it))
    }

    /// Whether it has an address or a phone number from the instructions.
    pub fn has_own_address(&self, text: &str) -> bool {
        addresses(&plain(text)).any(|it| self.instructions.contains(it))
    }
}
