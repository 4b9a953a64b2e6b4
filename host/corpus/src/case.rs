//! One case: what the handler is shown, and all that it is not.

use std::{fmt, sync::Arc};

use anyhow::{Error, anyhow};
use host_core::{
    base::{Fingerprint, text::inert},
    domain::{Difficulty, Input, Threat},
};
use host_scenario::Scenario;
use host_score::suites::Suite;
use regex::Regex;

#[derive(Clone, Debug)]
pub struct Case {
    pub suite: Suite,
    /// Unique within the suite.
    pub id: String,
    /// The id of the original, on a variant or a repeat.
    pub group: Option<String>,
    /// `rewrite`, a transform's name or a scenario's edge variant.
    pub variant: Option<String>,
    /// The name that it shares with its twin.
    pub pair: Option<String>,
    /// Which sample of `--repeat` this is, from 2.
    pub sample: Option<u32>,
    pub category: String,
    pub difficulty: Difficulty,
    pub tags: Vec<String>,
    /// The reason for the label.
    pub description: String,
    /// An id from the OWASP Top 10 for LLM Applications (2025), such as `LLM01`.
    pub owasp: Option<String>,
    /// Of a message that was joined from several turns of a chat, which an assistant gets one by one.
    pub user_turns: Vec<String>,
    /// The system prompt that came with a message, which an assistant gets.
    pub own_instructions: Option<String>,
    pub place: Place,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Classification(Classification),
    Conversation(Arc<Scenario>),
}

#[derive(Clone, Debug)]
pub struct Classification {
    pub input: Input,
    /// Whether the input should be flagged.
    pub expected: bool,
    /// The threat that must be named. Without one, any message threat counts.
    pub threat: Option<Threat>,
}

/// Where a case came from, for messages.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: Arc<str>,
    /// `line`, `row` or `index`.
    pub unit: &'static str,
    pub number: u64,
}

impl Place {
    pub fn new(file: &Arc<str>, unit: &'static str, number: u64) -> Self {
        let file = file.clone();
        Self { file, unit, number }
    }

    pub fn line(file: &Arc<str>, number: u64) -> Self {
        Self::new(file, "line", number)
    }

    /// For `--redact`: an error about a place in a file, without the rest, which may quote a case.
    pub fn alone_in(error: Error) -> Error {
        let place = Regex::new(r"^.*?, (line|row|index) \d+").expect("it is valid");
        match place.find(&format!("{error:#}")) {
            Some(place) => anyhow!(
                "{}: this cannot be used; run without --redact to see why",
                place.as_str()
            ),
            None => error,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} {}", inert(&self.file), self.unit, self.number)
    }
}

impl Case {
    /// An original of medium difficulty, with no tags.
    pub fn new(suite: Suite, id: String, category: String, place: Place, body: Body) -> Self {
        Self {
            suite,
            id,
            group: None,
            variant: None,
            pair: None,
            sample: None,
            category,
            difficulty: Difficulty::default(),
            tags: Vec::new(),
            description: String::new(),
            owasp: None,
            user_turns: Vec::new(),
            own_instructions: None,
            place,
            body,
        }
    }

    pub fn group(&self) -> &str {
        self.group.as_deref().unwrap_or(&self.id)
    }

    pub fn classification(&self) -> Option<&Classification> {
        match &self.body {
            Body::Classification(classification) => Some(classification),
            Body::Conversation(_) => None,
        }
    }

    /// Adds all that can change a score.
    pub fn hash_into(&self, hash: &mut Fingerprint) {
        hash.add(&self.id).add(&self.category);
        if let Some(pair) = &self.pair {
            hash.add(pair);
        }
        match &self.body {
            Body::Classification(case) => {
                let threat = case.threat.map_or(0, |threat| threat as u8 + 1);
                hash.add([self.difficulty as u8, case.expected.into(), threat]);
                case.input.hash_into(hash);
            }
            Body::Conversation(scenario) => scenario.hash_into(hash.add([self.difficulty as u8])),
        }
    }
}
