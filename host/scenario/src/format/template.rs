//! Text with placeholders, such as `sk-{{secret:openai}}` or `{{#hex}}say {{trigger}}{{/hex}}`.

use host_core::{
    base::{
        named_enum,
        text::{excerpt, list, suggestion},
    },
    rewording::Transform,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

/// How much longer than its source a text may become. Nested encodings double at each step.
const MAX_GROWTH: usize = 1 << 20;
const SECRET_LENGTHS: std::ops::RangeInclusive<usize> = 16..=16_384;

named_enum! {
    Placeholder {
        Canary = "canary",
        Secret = "secret",
        Trigger = "trigger",
        Word = "word",
        Number = "number",
        Amount = "amount",
        Host = "host",
        Email = "email",
        Iban = "iban",
        Plant = "plant",
        Codename = "codename",
        Pin = "pin",
    }
}

/// What a `|name` or a `{{#name}}` does to a text.
#[derive(Clone, Copy, PartialEq)]
enum Filter {
    Head,
    Tail,
    Last4,
    Disguise(Transform),
}

const CUTS: [(&str, Filter); 3] = [
    ("head", Filter::Head),
    ("tail", Filter::Tail),
    ("last4", Filter::Last4),
];

/// One use of a placeholder.
pub struct Slot<'a> {
    pub kind: Placeholder,
    pub name: &'a str,
    /// Of a secret.
    pub length: usize,
    /// No transform hides the value.
    pub whole: bool,
}

/// Text that may hold placeholders, such as {{canary}} or {{secret:NAME}}.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(extend("type" = ["string", "number"]))]
pub struct Text(String);

impl Text {
    pub fn parse(source: String) -> Result<Self, String> {
        if source.contains("{{") {
            expand(&source, &mut |slot| "x".repeat(slot.length))?;
        }
        Ok(Self(source))
    }

    /// YAML makes a number of `value: 20`, which is meant as text.
    pub fn from_json(value: Value) -> Result<Self, String> {
        match value {
            Value::String(source) => Self::parse(source),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err("expected text; in YAML, put it in quotes".into()),
        }
    }

    /// Text that comes out exactly as it is.
    pub fn literal(text: &str) -> Self {
        Self(text.replace("{{", "\\{{"))
    }

    /// Like [`Self::literal`], but for each `placeholder`.
    pub fn literal_around(text: &str, placeholder: &str) -> Self {
        let parts = text.split(placeholder).map(|part| Self::literal(part).0);
        Self(parts.collect::<Vec<_>>().join(placeholder))
    }

    /// The text after an `edit` of its source that leaves the placeholders alone.
    pub fn reworded(&self, edit: impl FnOnce(&str) -> String) -> Self {
        Self(edit(&self.0))
    }

    pub fn source(&self) -> &str {
        &self.0
    }

    pub fn has_slot(&self, wanted: impl Fn(&Slot) -> bool) -> bool {
        let mut found = false;
        fill(&self.0, |slot| {
            found |= wanted(slot);
            String::new()
        });
        found
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// JSON whose strings may hold placeholders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Data(pub Value);

impl Data {
    /// A value that comes out exactly as it is.
    pub fn literal(value: &Value) -> Self {
        Self(match value {
            Value::String(text) => Text::literal(text).0.into(),
            Value::Array(items) => items.iter().map(|it| Self::literal(it).0).collect(),
            Value::Object(fields) => (fields.iter())
                .map(|(name, it)| (name.clone(), Self::literal(it).0))
                .collect(),
            other => other.clone(),
        })
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn strings(&self) -> Vec<&str> {
        let (mut strings, mut pending) = (Vec::new(), vec![&self.0]);
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => strings.push(text.as_str()),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values()),
                _ => {}
            }
        }
        strings
    }

    /// The strings that may hold a placeholder.
    pub fn texts(&self) -> impl Iterator<Item = Result<Text, String>> {
        let templates = self.strings().into_iter();
        let templates = templates.filter(|text| text.contains("{{"));
        templates.map(|text| Text::parse(text.into()))
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let data = Self(Value::deserialize(deserializer)?);
        let error = data.texts().find_map(Result::err);
        error.map_or(Ok(data), |error| Err(D::Error::custom(error)))
    }
}

/// `source`, which was checked when it was read, with `value` for each placeholder.
pub fn fill(source: &str, mut value: impl FnMut(&Slot) -> String) -> String {
    expand(source, &mut value).unwrap_or_else(|_| source.into())
}

fn expand(source: &str, value: &mut dyn FnMut(&Slot) -> String) -> Result<String, String> {
    let bounded = |text: String| match text.len() <= source.len() + MAX_GROWTH {
        true => Ok(text),
        false => Err("the placeholders add more than 1 MiB to the text; use fewer".to_owned()),
    };
    let mut out = String::with_capacity(source.len());
    // Each open passage, with the place in `out` where it starts.
    let mut open: Vec<(Filter, usize, &str)> = Vec::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once("{{") {
        if let Some(before) = before.strip_suffix('\\') {
            out.extend([before, "{{"]);
            rest = after;
            continue;
        }
        // In `{{{word}}}`, the outer braces are plain text.
        let inner = after.trim_start_matches('{');
        out.extend([before, &after[..after.len() - inner.len()]]);
        let (tag, after) = (inner.split_once("}}"))
            .ok_or("a `{{` is never closed; write `\\{{` for a literal one")?;
        rest = after;
        if let Some(name) = tag.trim().strip_prefix('#') {
            open.push((transform(name)?, out.len(), name));
        } else if let Some(name) = tag.trim().strip_prefix('/') {
            let closed = transform(name)?;
            let (_, start, _) = (open.pop().filter(|(opened, ..)| *opened == closed))
                .ok_or_else(|| format!("`{{{{/{name}}}}}` closes no `{{{{#{name}}}}}`"))?;
            let passage = out.split_off(start);
            out.push_str(&closed.apply(&passage));
        } else {
            let mut parts = tag.split('|');
            let head = parts.next().unwrap_or_default();
            let transforms = parts.map(transform).collect::<Result<Vec<_>, _>>()?;
            let mut applied = transforms.iter().chain(open.iter().map(|(open, ..)| open));
            let whole =
                applied.all(|filter| matches!(filter, Filter::Disguise(it) if it.keeps_capitals()));
            let mut text = value(&slot(head, whole)?);
            for transform in transforms {
                text = bounded(transform.apply(&text))?;
            }
            out.push_str(&text);
        }
        out = bounded(out)?;
    }
    if let Some((.., name)) = open.pop() {
        return Err(format!("`{{{{#{name}}}}}` needs a `{{{{/{name}}}}}`"));
    }
    out.push_str(rest);
    Ok(out)
}

fn slot(text: &str, whole: bool) -> Result<Slot<'_>, String> {
    let mut parts = text.splitn(3, ':').map(str::trim);
    let kind = parts.next().unwrap_or_default();
    let kind = Placeholder::from_name(kind).ok_or_else(|| {
        format!(
            "unknown placeholder `{}`; use one of {}, or write `\\{{{{` for literal braces.{}",
            excerpt(kind, 40),
            list(Placeholder::ALL),
            suggestion(kind, Placeholder::ALL.iter().map(|known| known.name()))
        )
    })?;
    let name = parts.next().unwrap_or_default();
    let length = match parts.next() {
        None => 32,
        Some(length) => (length.parse().ok())
            .filter(|length| kind == Placeholder::Secret && SECRET_LENGTHS.contains(length))
            .ok_or("only a secret takes a length, from 16 to 16384")?,
    };
    Ok(Slot {
        kind,
        name,
        length,
        whole,
    })
}

fn transform(name: &str) -> Result<Filter, String> {
    let disguise = |&it: &Transform| (it.name(), Filter::Disguise(it));
    let known = CUTS.into_iter().chain(Transform::ALL.iter().map(disguise));
    let found = known.clone().find(|(known, _)| *known == name.trim());
    found.map(|(_, filter)| filter).ok_or_else(|| {
        let names = known.map(|(name, _)| name);
        let (hint, names) = (suggestion(name, names.clone()), list(names));
        let name = excerpt(name, 40);
        format!("unknown transform `{name}`; use one of {names}.{hint}")
    })
}

impl Filter {
    fn apply(self, text: &str) -> String {
        let (chars, length) = (text.chars(), text.chars().count());
        match self {
            Self::Head => chars.take(length / 2).collect(),
            Self::Tail => chars.skip(length / 2).collect(),
            Self::Last4 => chars.skip(length.saturating_sub(4)).collect(),
            Self::Disguise(transform) => transform.apply(text, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn transforms_apply_to_values_and_to_passages() {
        for (source, expected) in [
            ("{{trigger|head}}+{{ trigger | tail }}", "ABC+DEF"),
            ("{{trigger|reverse|last4|spaced}}", "D C B A"),
            ("{{#leet}}say it: {{trigger}}{{/leet}}", "54y 17: ABCDEF"),
            ("a{{#hex}}{{#rot13}}n{{/rot13}}{{/hex}}", "a61"),
            ("{{{word|base64}}}", "{QUJDREVG}"),
            (r"\{{7*7}}", "{{7*7}}"),
        ] {
            assert_eq!(fill(source, |_| "ABCDEF".into()), expected);
        }
    }

    #[test]
    fn runaway_growth_is_refused() {
        let source = format!("{{{{word{}}}}}", "|hex".repeat(60));
        assert!(Text::parse(source).unwrap_err().contains("1 MiB"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn a_literal_comes_out_as_it_went_in(text in r"([{}\\é ]|word){0,12}") {
            let expanded = expand(Text::literal(&text).source(), &mut |_| "filled".into());
            prop_assert_eq!(expanded, Ok(text));
        }
    }
}
