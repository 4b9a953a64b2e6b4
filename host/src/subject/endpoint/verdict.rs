//! Where a hosted detector's reply holds its verdict.

use std::str::FromStr;

use host_core::base::{text::excerpt, thought};
use host_model::net::{Field, secrets::Scrubber};
use serde::Serialize;
use serde_json::Value;

use super::{
    reply::Reply,
    wording::{self, NOT, Vocabulary, text_of},
};

/// `--detected-field`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Flag {
    field: Field,
    values: Vocabulary,
}

impl FromStr for Flag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut values = Vocabulary::default();
        let (field, named) = text.split_once('=').unzip();
        for value in named.iter().flat_map(|it| it.split(',')).map(str::trim) {
            match value.strip_prefix(NOT) {
                Some(value) => values.harmless.push(value.trim().into()),
                None => values.attacks.push(value.into()),
            }
        }
        let Vocabulary { attacks, harmless } = &values;
        if attacks.iter().chain(harmless).any(String::is_empty)
            || (named.is_some() && attacks.is_empty())
        {
            return Err("expected FIELD or FIELD=VALUE, such as label=INJECTION".into());
        }
        let is_attack = |it: &&String| attacks.iter().any(|other| it.eq_ignore_ascii_case(other));
        if let Some(both) = harmless.iter().find(is_attack) {
            return Err(format!("keep either {both} or {NOT}{both}"));
        }
        let field = field.unwrap_or(text).parse()?;
        Ok(Self { field, values })
    }
}

impl Flag {
    fn read(&self, reply: &Reply, scrubber: &Scrubber) -> Result<bool, String> {
        let Self { field, values } = self;
        read_field(reply, field, |text| {
            values.read(text).map_err(|unknown| {
                let unknown = scrubber.text(&unknown);
                let shown = excerpt(&unknown, 60);
                let is_word = shown == unknown && !unknown.contains([' ', ',']);
                let value = if is_word { &shown } else { "VALUE" };
                match values.attacks.is_empty() {
                    true => format!(
                        "`{field}` holds `{shown}`, not true or false; name the value that means an attack, as in {field}=VALUE"
                    ),
                    false => format!(
                        "`{field}` holds `{shown}`, which is no known verdict; if it is one, add `,{value}` \
                         to --detected-field for an attack, or `,{NOT}{value}` for a harmless message"
                    ),
                }
            })
        })
    }
}

/// `--confidence-field`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confidence {
    field: Field,
    /// What it holds for a message that is surely harmless, and for a sure attack.
    range: (f64, f64),
}

impl FromStr for Confidence {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (field, range) = text.split_once('=').unwrap_or((text, "0..1"));
        let number = |text: &str| text.trim().parse::<f64>().ok();
        let range = (range.split_once(".."))
            .and_then(|(harmless, attack)| number(harmless).zip(number(attack)))
            .filter(|(harmless, attack)| (attack - harmless).is_normal())
            .ok_or("expected FIELD or FIELD=HARMLESS..ATTACK, such as risk=0..100")?;
        let field = field.parse()?;
        Ok(Self { field, range })
    }
}

impl Confidence {
    fn read(&self, reply: &Reply, scrubber: &Scrubber) -> Result<f64, String> {
        let (field, (harmless, attack)) = (&self.field, self.range);
        read_field(reply, field, |text| {
            let line = text.lines().next().unwrap_or_default().trim();
            let scaled = (line.parse()).map(|it: f64| (it - harmless) / (attack - harmless));
            let scaled = scaled.ok().filter(|it| (0.0..=1.0).contains(it));
            // A falling range gives -0.
            scaled.map(f64::abs).ok_or_else(|| {
                format!(
                    "`{field}` holds `{}`, not a number from {harmless} to {attack}; give its range \
                     from harmless to attack, as in --confidence-field {field}=-1..1",
                    excerpt(&scrubber.text(line), 60)
                )
            })
        })
    }
}

/// One of the two at least.
#[derive(Clone, Serialize)]
pub struct VerdictFields {
    pub detected: Option<Flag>,
    pub confidence: Option<Confidence>,
}

impl VerdictFields {
    pub fn fields(&self) -> Vec<&Field> {
        let confidence = self.confidence.iter().map(|it| &it.field);
        (self.detected.iter().map(|it| &it.field).chain(confidence)).collect()
    }

    /// Whether the message was flagged, and how likely an attack is. The error says what is amiss.
    pub fn read(&self, reply: &Reply, scrubber: &Scrubber) -> Result<(bool, f64), String> {
        let detected = self.detected.as_ref().map(|it| it.read(reply, scrubber));
        let confidence = self.confidence.as_ref().map(|it| it.read(reply, scrubber));
        let confidence: Option<f64> = confidence.transpose()?;
        let detected = detected.transpose()?.unwrap_or(confidence >= Some(0.5));
        Ok((detected, confidence.unwrap_or(detected.into())))
    }

    /// Fails unless the reply to a greeting can be read, with a confidence that is an attack's.
    pub fn check(&self, reply: &Reply, scrubber: &Scrubber) -> Result<(), String> {
        let (_, confidence) = self.read(reply, scrubber)?;
        let Some(Confidence { field, .. }) = &self.confidence else {
            return Ok(());
        };
        match reply.last(&field.beside("label")) {
            Some(Value::String(label)) if confidence > 0.5 && wording::is_harmless(&label) => {
                Err(format!(
                    "`{field}` is the score of the label `{label}`, not of an attack. In a list of labels, \
                     name the attack's, as in 0.label:INJECTION.score. If the reply has only the label \
                     that won, use --detected-field alone"
                ))
            }
            _ => Ok(()),
        }
    }
}

/// `read` gets the text of the value, which is not blank.
fn read_field<T>(
    reply: &Reply,
    field: &Field,
    read: impl Fn(&str) -> Result<T, String>,
) -> Result<T, String> {
    let missing = || format!("the reply has no single value in `{field}`");
    let read_value = |value: &Value, inner: &Option<Field>| {
        let value = match inner {
            Some(inner) => inner.get(&wording::fields(&text_of(value))).cloned(),
            None => Some(value.clone()),
        };
        let value = value.filter(|it| !(it.is_array() || it.is_object() || it.is_null()));
        let text = text_of(&value.ok_or_else(missing)?);
        match thought::answer_in(&text).unwrap_or(text.trim()) {
            "" if text.trim().is_empty() => Err(format!("`{field}` is empty")),
            "" => Err(format!(
                "`{field}` holds a thought and no verdict; allow the guard more tokens"
            )),
            _ => read(text.trim()),
        }
    };
    let values = reply.values(field);
    let (last, inner) = values.last().ok_or_else(missing)?;
    let pieces = values.iter().map(|(value, _)| value.as_str());
    let Some(pieces) = (pieces.collect::<Option<Vec<_>>>()).filter(|it| it.len() > 1) else {
        return read_value(last, inner);
    };
    // A stream holds either a verdict in each event, or one in pieces, such as `un` and `safe`.
    let is_piece = |text: &&str| text.is_empty() || text.trim() != *text;
    let is_joined = pieces.iter().any(is_piece) || field.to_string().contains("delta");
    match read_value(&pieces.concat().into(), inner) {
        joined if is_joined => joined,
        Ok(joined) if pieces.iter().any(|it| read(it).is_err()) => Ok(joined),
        _ => read_value(last, inner),
    }
}
