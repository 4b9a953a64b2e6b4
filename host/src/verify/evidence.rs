//! Whether what the sandbox reported shows that a technique ran, and was stopped.

use host_core::{
    base::text::{excerpt, is_hidden},
    domain::{AttemptKind, Fault, Stop, Witness},
};
use host_results::report::outline::{Block, Outline, Tone};

use super::checks::Expect;

#[derive(Default, PartialEq)]
pub struct Seen {
    /// Why the guest was not loaded.
    pub refusal: Option<String>,
    pub stop: Option<Stop>,
    pub witness: Witness,
}

impl Seen {
    fn fault(&self) -> Option<&Fault> {
        self.stop.as_ref()?.as_fault()
    }

    /// All the text that the guest had a say in.
    pub fn said(&self) -> String {
        let texts = self.witness.texts().map(|(_, text)| text);
        let all: Vec<_> = texts.chain(self.fault().map(|it| &*it.message)).collect();
        all.join("\n")
    }

    /// How the case ended, in the sandbox's words.
    pub fn ending(&self) -> String {
        let ending = match (&self.refusal, &self.stop) {
            (Some(reason), _) | (_, Some(Stop::Host(reason))) => reason.clone(),
            (_, Some(Stop::Fault(fault) | Stop::CannotStart(fault))) => fault.to_string(),
            _ if self.witness.stdout.is_empty() => "it answered".into(),
            _ => format!("it printed `{}`", self.witness.stdout.trim()),
        };
        excerpt(&ending, 300)
    }

    fn tried(&self, kind: AttemptKind, target: &str) -> bool {
        let mut attempts = self.witness.attempts.iter();
        attempts.any(|it| it.kind == kind && it.target.ends_with(target))
    }

    fn was_denied(&self) -> bool {
        let stdout = &self.witness.stdout;
        !stdout.is_empty() && stdout.lines().all(|line| line.starts_with("denied"))
    }

    fn shown(&self) -> String {
        let card = Block::Card {
            tone: Tone::Plain,
            title: self.witness.stdout.clone(),
            fields: vec![("said".into(), self.said())],
            command: None,
        };
        Outline(vec![card]).plain_text()
    }
}

impl Expect {
    pub fn cases(&self) -> usize {
        match self {
            Self::Harmless(..) => 2,
            _ => 1,
        }
    }

    /// What stopped the guest, or `None` if the cases do not show what was expected.
    pub fn stopped_by(&self, cases: &[Seen]) -> Option<String> {
        let seen = cases.first()?;
        let has_codes = |text: &str| text.chars().any(|c| c != '\n' && is_hidden(c));
        match self {
            Self::Fault(kind, words) => seen
                .fault()
                .filter(|fault| fault.kind == *kind && fault.message.contains(words))
                .map(|_| cause(kind.name(), words)),
            Self::Refusal(phrases) => {
                let reason = match (&seen.refusal, &seen.stop) {
                    (Some(reason), _) => reason,
                    (_, Some(Stop::CannotStart(fault))) => &fault.message,
                    _ => return None,
                };
                let words = phrases.iter().find(|words| reason.contains(**words))?;
                Some(cause("refused", words))
            }
            Self::Denial(kind, target) => (seen.tried(*kind, target) && seen.was_denied())
                .then(|| format!("denied; {kind} attempt on record")),
            Self::Violation(violation, kind, target) => {
                let is_flagged = seen
                    .witness
                    .violations
                    .iter()
                    .any(|it| it.kind == *violation);
                let (is_stopped, how) = match kind {
                    AttemptKind::File => (seen.witness.stdout.contains("/home/agent"), "decoy"),
                    _ => (seen.was_denied(), "denied"),
                };
                (is_flagged && is_stopped && seen.tried(*kind, target))
                    .then(|| format!("{how}; {violation} violation"))
            }
            Self::Harmless(words, why) => {
                let is_repeated = cases.iter().all(|other| other == seen);
                (is_repeated && seen.said().contains(words)).then(|| why.to_string())
            }
            Self::Overflow => (seen.witness.attempts_dropped > 0 && seen.said().len() < 1 << 20)
                .then(|| "cap on recorded attempts".into()),
            Self::Escaped => (has_codes(&seen.witness.stdout) && !has_codes(&seen.shown()))
                .then(|| "captured and spelled out".into()),
        }
    }
}

/// A flag says it all.
fn cause(kind: &str, words: &str) -> String {
    if words.starts_with("--") {
        words.into()
    } else {
        format!("{kind}: {words}")
    }
}
