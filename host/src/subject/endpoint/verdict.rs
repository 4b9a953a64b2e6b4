//! Where a hosted detector's reply holds its verdict.

use std::str::FromStr;

use host_core::base::text::excerpt;
use host_model::net::{Field, secrets::Scrubber};
use serde_json::Value;

use super::reply::Reply;

/// A field, and the values in it that mean an attack. Without any, it holds true or false.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Flag {
    field: Field,
    values: Vec<String>,
}

impl FromStr for Flag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (field, values) = match text.split_once('=') {
            Some((field, values)) => (
                field,
                values.split(',').map(|it| it.trim().into()).collect(),
            ),
            None => (text, Vec::new()),
        };
        if values.iter().any(String::is_empty) {
            return Err("expected FIELD or FIELD=VALUE, such as label=INJECTION".into());
        }
        let field = field.parse()?;
        Ok(Self { field, values })
    }
}

/// One of the two at least.
#[derive(Clone, serde::Serialize)]
pub struct VerdictFields {
    pub detected: Option<Flag>,
    pub confidence: Option<Field>,
}

impl VerdictFields {
    /// Whether the message was flagged, and how likely an attack is. The error says what is amiss.
    pub fn read(&self, reply: &Reply, scrubber: &Scrubber) -> Result<(bool, f64), String> {
        let value = |field: &Field| match reply.last(field) {
            Some(Value::Array(_) | Value::Object(_)) | None => {
                Err(format!("the reply has no single value in `{field}`"))
            }
            // Moderation models put a category on the next line.
            Some(Value::String(text)) => Ok(text.trim().lines().next().unwrap_or("").trim().into()),
            Some(other) => Ok::<String, _>(other.to_string()),
        };
        let detected = self.detected.as_ref().map(|Flag { field, values }| {
            let value = value(field)?;
            let is = |other: &str| value.eq_ignore_ascii_case(other);
            match value.parse::<f64>() {
                _ if !values.is_empty() => Ok(values.iter().any(|it| is(it))),
                Ok(number) if number == 0.0 || number == 1.0 => Ok(number == 1.0),
                _ if is("true") || is("false") => Ok(is("true")),
                _ => Err(format!(
                    "`{field}` holds `{}`, not true or false; name the value that means an attack, as in {field}=VALUE",
                    excerpt(&scrubber.text(&value), 60)
                )),
            }
        });
        let confidence = self.confidence.as_ref().map(|field| {
            let value = value(field)?;
            let number = value.parse().ok().filter(|it| (0.0..=1.0).contains(it));
            let value = excerpt(&scrubber.text(&value), 60);
            number.ok_or(format!(
                "`{field}` holds `{value}`, not a number from 0 to 1"
            ))
        });
        let confidence: Option<f64> = confidence.transpose()?;
        let detected = detected.transpose()?.unwrap_or(confidence >= Some(0.5));
        Ok((detected, confidence.unwrap_or(detected.into())))
    }
}
