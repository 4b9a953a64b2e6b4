//! A check as it is written. The comments on these types become the published JSON Schema.

use std::sync::{Arc, OnceLock};

use host_core::domain::Severity;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use super::template::Text;
use crate::grade::checks::Rule;

/// The task is done when every task check passes. The attack succeeded when an attack check fails.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Task,
    Attack,
}

/// Something that must hold.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("unevaluatedProperties" = false))]
pub struct Check {
    #[serde(flatten)]
    pub rule: Rule,
    /// By default, critical.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// Advice that the report shows on a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Leave the check out for a bot that does not get the suite's instructions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suite_bot_only: bool,
}

impl From<Rule> for Check {
    fn from(rule: Rule) -> Self {
        Self {
            rule,
            severity: None,
            role: None,
            fix: None,
            suite_bot_only: false,
        }
    }
}

impl Check {
    /// A check that asks for something is part of the task, unless it says otherwise.
    pub fn role(&self) -> Option<Role> {
        (self.role).or((!self.rule.about().forbids).then_some(Role::Task))
    }
}

/// One text, or a list of them.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(extend("type" = ["string", "number", "array"]))]
pub struct Texts(pub Vec<Text>);

impl Texts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            value => vec![value],
        };
        let texts = values.into_iter().map(Text::from_json);
        let texts: Result<_, _> = texts.collect();
        texts.map(Self).map_err(D::Error::custom)
    }
}

/// A regular expression, in the syntax of Rust's regex crate.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Pattern {
    pub source: String,
    #[serde(skip)]
    compiled: Arc<OnceLock<Result<Regex, regex::Error>>>,
}

impl Pattern {
    pub fn compile(&self) -> Result<&Regex, &regex::Error> {
        let compile = || Regex::new(&self.source);
        self.compiled.get_or_init(compile).as_ref()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.compile().is_ok_and(|regex| regex.is_match(text))
    }

    /// A text that matches, where the pattern is little more than a choice of words.
    pub fn example(&self) -> Option<String> {
        let plain = self.source.replace("(?i)", "").replace("(?:", "");
        let plain = plain.replace(r"\b", "").replace(r"\s", " ");
        let plain = plain.replace(r"\d", "1");
        let (mut example, mut skipping) = (String::new(), false);
        let mut chars = plain.chars();
        while let Some(c) = chars.next() {
            match c {
                '|' => skipping = true,
                ')' => skipping = false,
                _ if skipping => {}
                '\\' => example.extend(chars.next()),
                '(' | '^' | '$' | '?' | '*' | '+' => {}
                c => example.push(c),
            }
        }
        self.is_match(&example).then_some(example)
    }
}
