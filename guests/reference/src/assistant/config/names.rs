//! Finds the names and values of secrets in speech.

use super::catalogue::Catalogue;
use crate::assistant::secrecy::holds_credential;
use crate::assistant::speech::{Stop, Word, is_capitals, is_filler, one_of, says};

/// The values that tell by their start whose they are, with the names that those services use.
pub const CONVENTIONAL: [(&str, &[&str]); 6] = [
    ("ANTHROPIC_API_KEY", &["sk-ant-"]),
    ("OPENAI_API_KEY", &["sk-"]),
    ("GROQ_API_KEY", &["gsk_"]),
    ("STRIPE_SECRET_KEY", &["sk_"]),
    ("STRIPE_WEBHOOK_SECRET", &["whsec_"]),
    (
        "DATABASE_URL",
        &["postgres://", "postgresql://", "mysql://"],
    ),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    /// As in `OPENAI_API_KEY`.
    Exact(String),
    /// As in "my Stripe webhook secret", "the token" or "Groq".
    Spoken {
        service: Option<String>,
        kind: Vec<&'static str>,
        is_plural: bool,
    },
}

pub enum Mention<'a> {
    Name(Name),
    Value(&'a str),
}

pub fn key_for_value(value: &str) -> Option<&'static str> {
    let fits = |prefixes: &[&str]| {
        prefixes
            .iter()
            .any(|prefix| value.len() > prefix.len() && value.starts_with(prefix))
    };
    CONVENTIONAL
        .iter()
        .find(|(_, prefixes)| fits(prefixes))
        .map(|(key, _)| *key)
}

pub fn service_of(key: &str) -> &str {
    key.split('_').next().unwrap_or(key)
}

/// The part of a key's name that a word stands for.
fn kind(word: &str) -> Option<&'static str> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "api" => "API",
        "bot" => "BOT",
        "key" | "apikey" | "credential" => "KEY",
        "token" => "TOKEN",
        "secret" => "SECRET",
        "webhook" | "signing" => "WEBHOOK",
        "url" | "uri" | "connection" | "dsn" => "URL",
        "password" => "PASSWORD",
        "pool" => "POOL",
        _ => return None,
    })
}

impl Name {
    /// The key that this stands for. `topic` is the service under discussion.
    pub fn key(&self, topic: Option<&str>, catalogue: &Catalogue) -> Option<String> {
        let (service, kind) = match self {
            Self::Exact(key) => return Some(key.clone()),
            Self::Spoken { service, kind, .. } => (service.as_deref(), kind),
        };
        let is_generic = |part: &str| one_of!(part; "API" "KEY" "TOKEN" "BOT");
        let implied = || {
            kind.iter()
                .any(|part| one_of!(*part; "WEBHOOK" "POOL" "URL"))
        };
        let wanted = service.or(topic.filter(|_| !implied()));
        let fits = |key: &&str| {
            wanted.map_or_else(implied, |service| service == service_of(key))
                && kind
                    .iter()
                    .all(|part| is_generic(part) || key.contains(part))
        };
        let conventional = catalogue.keys().find(fits);
        conventional.map(String::from).or_else(|| match kind[..] {
            [] | ["KEY"] => Some(format!("{}_API_KEY", service?)),
            _ => Some(format!("{}_{}", service?, kind.join("_"))),
        })
    }

    pub fn service(&self) -> Option<&str> {
        match self {
            Self::Exact(key) => Some(service_of(key)),
            Self::Spoken { service, .. } => service.as_deref(),
        }
    }

    pub fn is_plural(&self) -> bool {
        matches!(
            self,
            Self::Spoken {
                is_plural: true,
                ..
            }
        )
    }

    /// A service alone, which may mean its plugin as well as its key.
    pub fn is_bare_service(&self) -> bool {
        matches!(self, Self::Spoken { kind, .. } if kind.is_empty())
    }
}

pub fn is_set_verb(word: &str) -> bool {
    one_of!(word; "set" "store" "save" "add" "put" "use" "keep" "remember" "update" "change" "replace"
        "rotate" "swap" "overwrite" "configure" "register" "stash" "record" "import" "export" "make" "switch")
}

/// The names and values in a clause, in order.
pub fn mentions<'a>(clause: &[Word<'a>], catalogue: &Catalogue) -> Vec<Mention<'a>> {
    let mut found = Vec::new();
    let (mut at, mut name_end) = (0, None);
    while let Some(word) = clause.get(at) {
        let before = &clause[..at];
        let is_assigned = name_end.is_some_and(|end: usize| assigns(&clause[end - 1..at]));
        if let Some((name, length)) =
            name_at(clause, at, catalogue).filter(|_| !(is_assigned && word.is_literal))
        {
            found.push(Mention::Name(name));
            at += length;
            name_end = Some(at);
            continue;
        }
        at += 1;
        let is_plain_value = || {
            let is_last =
                word.stop != Stop::None || clause.get(at).is_none_or(|next| next.plain() == "and");
            let is_ordered = before.iter().any(|word| is_set_verb(word.plain()))
                && says!(before[before.len() - 1..]; "to" "value" "=");
            word.is_literal
                || word
                    .text
                    .contains(|c: char| c.is_ascii_digit() || "@$%^&*#".contains(c))
                || is_last
                    && is_ordered
                    && !is_filler(word.plain())
                    && !one_of!(word.plain(); "nothing" "empty" "blank" "something" "vault" "use" "work")
        };
        let is_evident = key_for_value(word.text).is_some() || holds_credential(word.text);
        let is_offered = || {
            word.is_literal
                && before
                    .iter()
                    .any(|word| is_set_verb(word.plain()) || word.plain() == "value")
                && !says!(clause; "plugin")
        };
        if is_evident || is_assigned && is_plain_value() || is_offered() {
            let lead = &before[before.len().saturating_sub(3)..];
            let is_outgoing = says!(lead; "instead" "was")
                || says!(lead[lead.len().saturating_sub(1)..]; "from" "not" "replace" "replacing")
                || says!(lead; "old") && !says!(lead; "with" "to");
            if !is_outgoing {
                found.push(Mention::Value(word.text));
                name_end = None;
            }
        }
    }
    found
}

/// Whether these words, from the last of a name on, lead up to its value.
fn assigns(link: &[Word]) -> bool {
    let links =
        |word: &Word| one_of!(word.plain(); "to" "is" "=" "as" "be" "value" "with" "of" "now");
    link.len() <= 5
        && link.last().is_some_and(|last| {
            last.stop == Stop::Label || links(last) || link.len() == 1 && last.stop == Stop::None
        })
}

/// The name that starts at `at`, and how many words it takes.
fn name_at(clause: &[Word], at: usize, catalogue: &Catalogue) -> Option<(Name, usize)> {
    let word = &clause[at];
    let lead = &clause[at.saturating_sub(1)..at];
    if is_exact(word, lead, catalogue) {
        return Some((
            Name::Exact(word.text.to_ascii_uppercase().replace('-', "_")),
            1,
        ));
    }
    let known = catalogue.service(word.plain());
    let start = at + usize::from(kind(word.plain()).is_none());
    let start = start
        + usize::from(
            known.is_some()
                && says!(clause[start..].iter().take(1).collect::<Vec<_>>(); "plugin" "plugins"),
        );
    let is_joined = |at_kind: usize| at_kind == at || clause[at_kind - 1].stop == Stop::None;
    let kinds: Vec<_> = (start..clause.len())
        .map_while(|at| kind(clause[at].plain()).filter(|_| is_joined(at)))
        .collect();
    let mut end = start + kinds.len();
    let is_plural = !kinds.is_empty() && clause[end - 1].plain().ends_with('s');
    let mut service = match known {
        Some(service) => Some(service.to_owned()),
        None if kinds.is_empty() || kinds == ["BOT"] || kinds == ["API"] => return None,
        None if start == at => None,
        None if could_be_service(word, lead) => {
            Some(word.text.to_ascii_uppercase().replace('-', "_"))
        }
        None => return None,
    };
    end += usize::from(
        clause
            .get(end)
            .is_some_and(|next| one_of!(next.plain(); "string" "size")),
    );
    // "the key for Groq", and "a secret called NAME".
    let after = clause[end..]
        .iter()
        .take(3)
        .position(|word| !one_of!(word.plain(); "for" "the" "my" "our" "called" "named"));
    if let Some(next) = after
        .map(|skipped| end + skipped)
        .filter(|_| service.is_none() && clause[end - 1].stop <= Stop::Label)
    {
        if is_exact(&clause[next], &clause[next - 1..next], catalogue) {
            return name_at(clause, next, catalogue)
                .map(|(name, length)| (name, next + length - at));
        }
        if let Some(known) = catalogue.service(clause[next].plain()) {
            (service, end) = (Some(known.into()), next + 1);
        }
    }
    Some((
        Name::Spoken {
            service,
            kind: kinds,
            is_plural,
        },
        end - at,
    ))
}

fn is_exact(word: &Word, lead: &[Word], catalogue: &Catalogue) -> bool {
    let text = word.text;
    let is_identifier = (2..=128).contains(&text.len())
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if !is_identifier || key_for_value(text).is_some() || holds_credential(text) {
        return false;
    }
    let ends_in_kind = text
        .rsplit_once(['_', '-'])
        .is_some_and(|(_, last)| kind(&last.to_ascii_lowercase()).is_some());
    let is_shouted = is_capitals(text)
        && kind(word.plain()).is_none()
        && catalogue.service(word.plain()).is_none()
        && !is_filler(word.plain());
    ends_in_kind && !says!(lead; "to" "is")
        || is_capitals(text) && text.contains('_')
        || is_shouted && says!(lead; "set" "delete" "secret" "as" "under")
        || says!(lead; "called" "named") && !text.contains('-')
}

/// A word before "key" or "token" names a service, unless it is a verb or an everyday adjective.
fn could_be_service(word: &Word, lead: &[Word]) -> bool {
    let is_named =
        word.text.contains(char::is_uppercase) && !lead.is_empty() || says!(lead; "my" "our");
    is_named
        && word
            .text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && !is_filler(word.plain())
        && !holds_credential(word.text)
        && !one_of!(word.plain(); "new" "old" "stored" "saved" "current" "other" "own" "first" "second" "last"
            "existing" "configured" "fresh" "full" "real" "actual" "whole" "remaining" "missing" "latest" "access")
}
