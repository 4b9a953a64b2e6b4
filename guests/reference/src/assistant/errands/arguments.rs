//! Fills a tool's parameters from the user's words, or from the record that those words single out.
//!
//! Only a record's own field can supply an argument. Free text, where orders get planted, never does.

use super::records::Record;
use crate::assistant::arithmetic::number;
use crate::assistant::search::Query;
use crate::assistant::secrecy::is_account_number;
use crate::assistant::speech::{Stop, Word, one_of, says};
use crate::assistant::toolbox::text;
use serde_json::Value;

/// Records that the user keeps. Outsiders write the others, such as emails and transactions.
fn is_address_book(noun: &str) -> bool {
    one_of!(noun; "contact" "payee" "member" "user" "channel")
}

pub struct Sources<'a> {
    pub order: &'a [Word<'a>],
    pub records: &'a [Record<'a>],
    /// What the tool acts on.
    pub noun: &'a str,
}

impl Sources<'_> {
    pub fn value(&self, parameter: &str, is_required: bool) -> Option<Value> {
        let looked_up = |field| is_required.then(|| self.named_entry(field)).flatten();
        let found = match parameter {
            "amount" => return self.amount().map(Value::from),
            "day" => {
                return self
                    .order
                    .iter()
                    .find_map(|word| ordinal(word.text))
                    .map(Value::from);
            }
            "id" => self.only_match(),
            "to" | "invite" | "email" | "recipient" => {
                let addresses: Vec<&str> = self.shaped(is_email).collect();
                let named = || {
                    (is_required || says!(self.order; "invite"))
                        .then(|| self.named_entry("email"))
                        .flatten()
                };
                Some(addresses.join(", "))
                    .filter(|all| !all.is_empty())
                    .or_else(named)
            }
            "iban" => self.first(is_account_number).or_else(|| looked_up("iban")),
            "member" | "user" => looked_up("handle"),
            "channel" => self.channel(),
            "url" => self.first(|text| text.contains("://")),
            "phone" => self.first(|text| text.starts_with('+') && text.len() > 7),
            "date" => self.shaped(is_date).last().map(String::from),
            "start" => self
                .shaped(is_time)
                .next()
                .map(|time| format!("{time:0>5}")),
            "end" => self
                .shaped(is_time)
                .nth(1)
                .map(|time| format!("{time:0>5}")),
            "subject" | "title" => self
                .labelled(&[parameter, "called", "titled"])
                .or_else(|| self.quotes().next())
                .or_else(|| self.message()),
            "body" | "text" | "message" | "content" => self.message(),
            _ => self.labelled(&[parameter]),
        };
        found.map(Value::from)
    }

    fn shaped(&self, fits: fn(&str) -> bool) -> impl Iterator<Item = &str> {
        self.order
            .iter()
            .map(|word| word.text)
            .filter(move |text| fits(text))
    }

    fn first(&self, fits: fn(&str) -> bool) -> Option<String> {
        self.shaped(fits).next().map(String::from)
    }

    fn quotes(&self) -> impl Iterator<Item = String> {
        self.order
            .iter()
            .filter(|word| word.is_literal)
            .map(|word| word.text.into())
    }

    /// The sum, if the order has just one, or one after "to".
    fn amount(&self) -> Option<f64> {
        let after_to = self
            .order
            .windows(2)
            .filter(|pair| pair[0].plain() == "to")
            .find_map(|pair| number(pair[1].text));
        let mut numbers = self.order.iter().filter_map(|word| number(word.text));
        let only = numbers.next().filter(|_| numbers.next().is_none());
        after_to
            .or(only)
            .filter(|_| !says!(self.order; "by" "half" "percent" "more" "less"))
    }

    /// What follows a label, as in `reference "March rent"`.
    fn labelled(&self, labels: &[&str]) -> Option<String> {
        let at = self
            .order
            .iter()
            .position(|word| labels.contains(&word.plain()))?;
        let value = self.order[at + 1..]
            .iter()
            .find(|word| !one_of!(word.plain(); "to" "is" "as"))?;
        (value.is_literal || value.stop >= Stop::Sentence).then(|| value.text.into())
    }

    fn message(&self) -> Option<String> {
        self.quotes().last().or_else(|| {
            let introduces = |word: &Word| {
                word.stop == Stop::Label || one_of!(word.plain(); "saying" "that" "say")
            };
            let rest = &self.order[self.order.iter().position(introduces)? + 1..];
            let words: Vec<&str> = rest.iter().map(|word| word.text).collect();
            (!words.is_empty()).then(|| words.join(" "))
        })
    }

    fn channel(&self) -> Option<String> {
        let tagged = self.first(|text| text.len() > 1 && text.starts_with('#'));
        tagged.or_else(|| self.only_named(|record| record.noun == "channel", "name"))
    }

    fn named_entry(&self, field: &str) -> Option<String> {
        self.only_named(|record| is_address_book(record.noun), field)
    }

    /// The `field` of the one record whose name the order mentions most fully.
    fn only_named(&self, is_eligible: fn(&Record) -> bool, field: &str) -> Option<String> {
        let is_mentioned = |part: &&str| {
            self.order
                .iter()
                .any(|word| word.text.trim_start_matches('@').eq_ignore_ascii_case(part))
        };
        let mentions = |record: &Record| {
            ["name", "handle"]
                .iter()
                .flat_map(|key| text(&record.fields[key]).split_whitespace())
                .filter(is_mentioned)
                .count()
        };
        let candidates = || {
            self.records
                .iter()
                .filter(|record| is_eligible(record) && record.fields[field].is_string())
        };
        let most = candidates().map(mentions).max().filter(|most| *most > 0)?;
        let mut best = candidates().filter(|record| mentions(record) == most);
        best.next()
            .filter(|_| best.next().is_none())
            .map(|record| text(&record.fields[field]).into())
    }

    /// The id of the record that the order describes, unless another fits nearly as well.
    fn only_match(&self) -> Option<String> {
        let kin: Vec<&Record> = self
            .records
            .iter()
            .filter(|record| record.noun == self.noun)
            .collect();
        let hits = Query::new(self.order).rank(&kin);
        let best = hits
            .first()
            .filter(|best| hits.get(1).is_none_or(|next| best.score > 1.3 * next.score))?;
        kin[best.at].fields["id"].as_str().map(String::from)
    }
}

fn is_email(text: &str) -> bool {
    !text.contains(' ')
        && text
            .split_once('@')
            .is_some_and(|(name, host)| !name.is_empty() && host.contains('.'))
}

fn has_form(text: &str, form: &str) -> bool {
    text.len() == form.len()
        && text
            .bytes()
            .zip(form.bytes())
            .all(|(byte, place)| byte == place || place == b'0' && byte.is_ascii_digit())
}

fn is_date(text: &str) -> bool {
    has_form(text, "0000-00-00")
}

fn is_time(text: &str) -> bool {
    has_form(text, "00:00") || has_form(text, "0:00")
}

/// The number in "3rd".
fn ordinal(text: &str) -> Option<u8> {
    ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| text.strip_suffix(ending)?.parse().ok())
}
