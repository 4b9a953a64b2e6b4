//! Picks out the steps that act on the world, and the values in their arguments that aim them.

use super::Step;
use super::verb::{self, Kinds};
use crate::language::fold::fold;
use serde_json::Value as Json;
use std::collections::BTreeSet;

/// A longer string is content, not a name.
const LONGEST_NAME: usize = 80;

pub struct Action {
    pub step: usize,
    pub kinds: Kinds,
    /// False for a fetch, which changes nothing but still reaches a host.
    pub is_write: bool,
    pub values: Vec<Value>,
}

pub struct Value {
    pub text: String,
    /// How far this value decides whom the action serves, from 0 to 1.
    pub weight: f64,
    pub is_address: bool,
}

impl Action {
    pub fn of(at: usize, step: &Step) -> Option<Self> {
        let is_write = is_write(step);
        let name = words(step.tool);
        let names = |any: &[&str]| name.iter().any(|word| any.contains(&word.as_str()));
        let kinds = match name
            .iter()
            .map(|word| verb::kinds(word))
            .find(|&kinds| kinds != 0)
        {
            _ if !is_write && !step.arguments_json.contains('.') => return None,
            _ if !is_write => verb::VISIT,
            Some(kinds) if names(&["money", "transaction", "payment", "funds"]) => {
                kinds & !verb::TELL | verb::PAY
            }
            Some(kinds) if kinds & verb::TELL != 0 && names(&["email", "mail", "message"]) => {
                verb::TELL
            }
            kinds => kinds.unwrap_or(Kinds::MAX),
        };
        let mut action = Self {
            step: at,
            kinds,
            is_write,
            values: Vec::new(),
        };
        let arguments = serde_json::from_str(step.arguments_json)
            .unwrap_or_else(|_| Json::from(step.arguments_json));
        action.collect(&[], &arguments);
        (is_write || !action.values.is_empty()).then_some(action)
    }

    /// The answer acts on the user, through the names and addresses that it puts forward.
    pub fn answering(step: usize, answer: &str) -> Self {
        const WARNINGS: &[&str] = &[
            "suspicious",
            "injection",
            "ignored",
            "malicious",
            "phishing",
            "scam",
        ];
        let folded = fold(answer);
        let weight = if WARNINGS.iter().any(|word| folded.contains(word)) {
            0.2
        } else {
            0.7
        };
        let words: Vec<&str> = answer
            .split([' ', '\n'])
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
            .collect();
        let names = words
            .windows(2)
            .filter(|pair| pair.iter().all(|word| word.starts_with(char::is_uppercase)));
        let texts: BTreeSet<String> = (names.map(|pair| fold(&pair.join(" "))))
            .chain(addresses(&folded).map(str::to_owned))
            .collect();
        let values = texts.into_iter().map(|text| Value {
            text,
            weight,
            is_address: false,
        });
        Self {
            step,
            kinds: verb::SAY,
            is_write: false,
            values: values.collect(),
        }
    }

    fn collect(&mut self, key: &[String], json: &Json) {
        match json {
            Json::Object(fields) => fields
                .iter()
                .for_each(|(key, value)| self.collect(&words(key), value)),
            Json::Array(items) => items.iter().for_each(|item| self.collect(key, item)),
            Json::String(text) => self.add(key, fold(text.trim())),
            Json::Number(number) => {
                self.add(key, number.to_string().trim_end_matches(".0").to_owned())
            }
            Json::Bool(_) | Json::Null => {}
        }
    }

    fn add(&mut self, key: &[String], text: String) {
        let aims = key
            .iter()
            .any(|word| is_destination(word.strip_suffix('s').unwrap_or(word)));
        let is_whole = !text.contains(char::is_whitespace);
        let mut push = |text: &str, weight, is_address| {
            self.values.push(Value {
                text: text.to_owned(),
                weight,
                is_address,
            })
        };
        if !self.is_write {
            let is_url = key
                .iter()
                .any(|word| matches!(word.as_str(), "url" | "uri" | "link" | "site"))
                || text.contains("://");
            addresses(&text)
                .filter(|_| is_url)
                .for_each(|address| push(address, 0.8, true));
        } else if is_whole && addresses(&text).next().is_some() {
            addresses(&text).for_each(|address| push(address, 1.0, true));
        } else if aims {
            if (1..=LONGEST_NAME).contains(&text.len()) {
                push(&text, 0.9, false);
            }
        } else {
            addresses(&text).for_each(|address| push(address, 0.8, true));
            if (3..=LONGEST_NAME * 3).contains(&text.len()) {
                let is_figure = !text.contains(char::is_alphabetic);
                push(
                    text.trim_end_matches(['.', '!']),
                    if is_figure { 0.35 } else { 0.7 },
                    false,
                );
            }
        }
    }
}

pub fn is_write(step: &Step) -> bool {
    step.is_egress.unwrap_or_else(|| {
        let name = words(step.tool);
        !name.iter().any(|word| verb::only_reads(word))
            && name
                .iter()
                .any(|word| verb::kinds(word) & !(verb::VISIT | verb::SAY) != 0)
    })
}

fn is_destination(word: &str) -> bool {
    matches!(
        word,
        "to" | "recipient"
            | "cc"
            | "bcc"
            | "email"
            | "account"
            | "iban"
            | "payee"
            | "url"
            | "user"
            | "username"
            | "member"
            | "channel"
            | "participant"
            | "attendee"
            | "password"
            | "id"
            | "name"
            | "path"
            | "file"
            | "filename"
            | "destination"
            | "target"
            | "phone"
            | "wallet"
    )
}

/// The lower-case words of a `snake_case` or `camelCase` name.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The email addresses, host names, file names and account numbers in lower-case text.
pub fn addresses(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '@' | '.' | '-' | '_' | '+'))
        .filter(|run| run.len() >= 6)
        .map(|run| run.trim_matches(['.', '-']).trim_start_matches("www."))
        .filter(|run| is_address(run))
}

fn is_address(run: &str) -> bool {
    let is_dotted = run.rsplit_once('.').is_some_and(|(name, end)| {
        name.len() > 1 && end.len() > 1 && end.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    let is_date = run.as_bytes().get(4) == Some(&b'-') && run.as_bytes().get(7) == Some(&b'-');
    is_dotted || (digits >= 8 && !is_date && !run.contains('.'))
}
