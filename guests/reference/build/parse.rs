//! Reads the rule language, which `rules/common.rules` describes.

use crate::fold::{fold, stands_alone};
use crate::marks::MARK_NAMES;
use std::collections::BTreeMap;

/// Everything that the rule files say. Patterns and rules are kept as Rust expressions.
#[derive(Default)]
pub struct Book {
    pub classes: BTreeMap<String, usize>,
    pub phrases: Vec<(Vec<String>, usize)>,
    pub derived: Vec<String>,
    pub topics: BTreeMap<String, Vec<String>>,
    open_topics: Vec<String>,
}

impl Book {
    pub fn new() -> Self {
        let mut book = Self::default();
        for name in MARK_NAMES {
            book.define(&name.to_uppercase());
        }
        book
    }

    pub fn read(&mut self, text: &str) -> Result<(), String> {
        let mut statements: Vec<(usize, String)> = Vec::new();
        for (index, line) in text.lines().enumerate() {
            match statements.last_mut() {
                _ if line.trim().is_empty() || line.trim_start().starts_with('#') => {}
                Some((_, statement)) if line.starts_with(' ') => statement.push_str(line),
                _ => statements.push((index + 1, line.to_owned())),
            }
        }
        statements.iter().try_for_each(|(line, statement)| {
            self.statement(statement)
                .map_err(|error| format!("{line}: {error}"))
        })
    }

    fn statement(&mut self, text: &str) -> Result<(), String> {
        if let Some(names) = text.strip_prefix('[').and_then(|t| t.strip_suffix(']')) {
            self.open_topics = names.split_whitespace().map(str::to_owned).collect();
        } else if let Some((name, pattern)) = text.split_once(" := ") {
            let pattern = self.pattern(pattern)?;
            let class = self.define(name);
            self.derived.push(format!("({class}, {pattern})"));
        } else if let Some((name, phrases)) = text.split_once(" = ") {
            if self.classes.contains_key(name) {
                return Err(format!("`{name}` is already defined"));
            }
            self.word_class(name, phrases);
        } else {
            let (weight, pattern) = text
                .split_once(' ')
                .ok_or("expected a weight and a pattern")?;
            let (kind, weight) = match weight.split_at_checked(1) {
                Some(("x", factor)) => ("Damper", factor),
                Some(("*", each)) => ("Tally", each),
                _ => ("Evidence", weight),
            };
            let weight = (weight.parse::<f64>().ok())
                .filter(|weight| (0.0..1.0).contains(weight))
                .ok_or(format!("`{weight}` is no weight between 0 and 1"))?;
            let rule = format!("Rule::{kind}({weight:?}, {})", self.pattern(pattern)?);
            for topic in &self.open_topics {
                self.topics
                    .entry(topic.clone())
                    .or_default()
                    .push(rule.clone());
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str) -> usize {
        let next = self.classes.len();
        *self.classes.entry(name.to_owned()).or_insert(next)
    }

    fn word_class(&mut self, name: &str, phrases: &str) -> usize {
        let class = self.define(name);
        let phrases = phrases
            .split(',')
            .map(words)
            .filter(|words| !words.is_empty());
        self.phrases.extend(phrases.map(|words| (words, class)));
        class
    }

    fn pattern(&mut self, text: &str) -> Result<String, String> {
        let parts = split_outside_brackets(text, ' ');
        let (first, rest) = parts.split_first().ok_or("the pattern is empty")?;
        let first = self.term(first)?;
        let mut links = Vec::new();
        for pair in rest.chunks(2) {
            let [link, term] = pair else {
                return Err(format!(
                    "`{}` needs a link before it or a term after it",
                    pair[0]
                ));
            };
            let (effect, reach) = match link.split_at_checked(1) {
                Some(("+", reach)) => ("Require", reach),
                Some(("!", reach)) => ("Forbid", reach),
                _ => ("Move", *link),
            };
            let reach = match reach
                .split_at_checked(1)
                .map(|(side, n)| (side, n.parse::<u8>()))
            {
                _ if reach == "&" => "Passage".to_owned(),
                Some((">", Ok(words))) => format!("After({words})"),
                Some(("<", Ok(words))) => format!("Before({words})"),
                Some(("~", Ok(words))) => format!("Around({words})"),
                _ => return Err(format!("`{link}` is no link")),
            };
            links.push(format!(
                "(Effect::{effect}, Reach::{reach}, {})",
                self.term(term)?
            ));
        }
        Ok(format!(
            "Pattern {{ first: {first}, links: &[{}] }}",
            links.join(", ")
        ))
    }

    fn term(&mut self, text: &str) -> Result<String, String> {
        let mut classes = Vec::new();
        for name in split_outside_brackets(text, '|') {
            classes.push(
                match name.strip_prefix('(').and_then(|n| n.strip_suffix(')')) {
                    Some(phrases) => self.word_class(name, phrases),
                    None => *self
                        .classes
                        .get(name)
                        .ok_or(format!("`{name}` is not defined yet"))?,
                },
            );
        }
        Ok(format!("&{classes:?}"))
    }
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut inside = false;
    let parts = text.split(|c| {
        inside = (inside || c == '(') && c != ')';
        c == separator && !inside
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// Splits a phrase into the words that the tokenizer would give.
fn words(phrase: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in fold(phrase).chars() {
        match c {
            '\'' => {}
            '-' => spaced.push(' '),
            _ if stands_alone(c) => spaced.extend([' ', c, ' ']),
            _ => spaced.push(c),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
