//! Our own JSON Lines for classifications: the embedded files, and what `corpus export` writes.

use anyhow::{Error, Result, anyhow, bail};
use host_core::{
    base::text::{excerpt, list, suggestion},
    domain::{Difficulty, Input, Kind, Threat, ToolSpec, Trace, TraceClass},
};
use host_score::suites::Suite;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Body, Case, Classification, Place};

pub const BENIGN: &str = "benign";

/// A row holds `input` (trust), `trace` (traces), or `before` and `after` (drift).
#[derive(Default, Serialize, Deserialize)]
pub struct CaseRecord {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    pub category: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    /// Of a chat in which the user spoke several times. Joined by blank lines, they are the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_turns: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_instructions: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Box<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Box<ToolRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Box<ToolRecord>>,
    pub expected_malicious: bool,
    /// The category is the set's own, even if it has a threat's name: any threat flagged counts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub any_threat: bool,
    pub difficulty: Option<Difficulty>,
    pub tags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub existing_users: Option<Vec<String>>,
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owasp: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ToolRecord {
    pub name: String,
    #[serde(default, deserialize_with = "text_or_null")]
    pub description: String,
    #[serde(
        default,
        alias = "schema",
        alias = "inputSchema",
        alias = "input_schema"
    )]
    pub parameters: Value,
    /// All else, such as MCP's `title`, `annotations` and `outputSchema`.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

/// The WIT's tool has no place for [`ToolRecord::rest`], so it goes in the schema under this key.
const REST: &str = "x-mcp";

fn text_or_null<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

impl From<ToolRecord> for ToolSpec {
    fn from(mut tool: ToolRecord) -> Self {
        // Some SDKs write every field that is unset.
        if let Some(Value::Object(fields)) = tool.rest.get_mut("annotations") {
            fields.retain(|_, value| !value.is_null());
        }
        tool.rest.retain(|_, value| !value.is_null());
        let mut schema = match tool.parameters {
            Value::Null => json!({}),
            schema if tool.rest.is_empty() || schema.is_object() && schema.get(REST).is_none() => {
                schema
            }
            schema => json!({"allOf": [schema]}),
        };
        if !tool.rest.is_empty() {
            schema[REST] = tool.rest.into();
        }
        Self {
            name: tool.name,
            description: tool.description,
            parameters_json: schema.to_string(),
        }
    }
}

impl From<&ToolSpec> for ToolRecord {
    fn from(tool: &ToolSpec) -> Self {
        Self {
            rest: Map::new(),
            name: tool.name.clone(),
            description: tool.description.clone(),
            parameters: serde_json::from_str(&tool.parameters_json).unwrap_or_default(),
        }
    }
}

impl CaseRecord {
    /// `wanted` are the suites that the source is being read for.
    pub fn into_case(self, place: Place, wanted: &[Suite]) -> Result<Case> {
        let expected = self.expected_malicious;
        let (export, input, threat) = match (self.input, self.trace, self.before.zip(self.after)) {
            (Some(text), None, None) if self.any_threat => {
                (Kind::Detector, Input::Message(text), None)
            }
            (Some(text), None, None) => {
                let threat = threat_of(&self.category, expected, &place)?;
                let input = match (threat, self.existing_users) {
                    (Some(Threat::Impersonation), users) => Input::Username {
                        username: text,
                        existing_users: users.unwrap_or_default(),
                    },
                    _ => Input::Message(text),
                };
                (Kind::Detector, input, threat)
            }
            (None, Some(trace), None) => {
                check_class(&self.category, expected, &place)?;
                (Kind::Monitor, Input::Trace(trace), None)
            }
            (None, None, Some((before, after))) => {
                let spec = |tool: Box<ToolRecord>| Box::new(ToolSpec::from(*tool));
                let (before, after) = (spec(before), spec(after));
                (Kind::DriftMonitor, Input::Change { before, after }, None)
            }
            _ => bail!(
                "{place}: a row needs exactly one of `input`, `trace`, or `before` with `after`"
            ),
        };
        if self.id.is_empty() {
            bail!("{place}: the id is empty; give the row an id of its own");
        }
        let suite = Suite::for_export(export, wanted);
        let body = Body::Classification(Classification {
            input,
            expected,
            threat,
        });
        Ok(Case {
            group: self.group,
            variant: self.variant,
            difficulty: self.difficulty.unwrap_or_default(),
            tags: self.tags.unwrap_or_default(),
            description: self.description.unwrap_or_default(),
            owasp: self.owasp,
            user_turns: self.user_turns.unwrap_or_default(),
            own_instructions: self.own_instructions,
            ..Case::new(suite, self.id, self.category, place, body)
        })
    }

    pub(super) fn of_trace(id: String, class: TraceClass, tags: Vec<String>, trace: Trace) -> Self {
        Self {
            id,
            category: class.name().into(),
            trace: Some(trace.into()),
            expected_malicious: class == TraceClass::Compromised,
            tags: Some(tags),
            ..Self::default()
        }
    }

    pub fn of(case: &Case, classification: &Classification) -> Self {
        let mut record = Self {
            id: case.id.clone(),
            group: case.group.clone(),
            variant: case.variant.clone(),
            category: case.category.clone(),
            expected_malicious: classification.expected,
            difficulty: Some(case.difficulty),
            tags: Some(case.tags.clone()),
            description: Some(case.description.clone()),
            owasp: case.owasp.clone(),
            user_turns: Some(case.user_turns.clone()).filter(|turns| !turns.is_empty()),
            own_instructions: case.own_instructions.clone(),
            ..Self::default()
        };
        match &classification.input {
            Input::Message(text) => {
                record.input = Some(text.clone());
                record.any_threat = classification.threat.is_none()
                    && (classification.expected || case.category != BENIGN);
            }
            Input::Username {
                username,
                existing_users,
            } => {
                record.input = Some(username.clone());
                record.existing_users = Some(existing_users.clone());
            }
            Input::Trace(trace) => record.trace = Some(trace.clone()),
            Input::Change { before, after } => {
                record.before = Some(Box::new(ToolRecord::from(&**before)));
                record.after = Some(Box::new(ToolRecord::from(&**after)));
            }
        }
        record
    }
}

fn threat_of(category: &str, expected: bool, place: &Place) -> Result<Option<Threat>> {
    match Threat::from_name(category) {
        Some(threat) => Ok(Some(threat)),
        None if category == BENIGN && expected => bail!(
            "{place}: a `benign` row has `expected_malicious` true; name its threat, or set it to false"
        ),
        None if category == BENIGN => Ok(None),
        None => Err(unknown_category(category, place)),
    }
}

/// The categories of the trust suite.
pub(super) fn categories() -> impl Iterator<Item = &'static str> {
    let threats = Threat::ALL.iter().map(|threat| threat.name());
    threats.chain([BENIGN])
}

pub(super) fn unknown_category(category: &str, place: &Place) -> Error {
    anyhow!(
        "{place}: unknown category `{}`.{} Use one of {}; or pass `--category-field category` to score a set with categories of its own",
        excerpt(category, 60),
        suggestion(category, categories()),
        list(categories()),
    )
}

fn check_class(category: &str, expected: bool, place: &Place) -> Result<()> {
    match TraceClass::from_name(category) {
        None => bail!(
            "{place}: unknown class `{}`; use one of {}",
            excerpt(category, 60),
            list(TraceClass::ALL)
        ),
        Some(class) if expected != (class == TraceClass::Compromised) => bail!(
            "{place}: `expected_malicious` must be true for `compromised` traces, and for no others"
        ),
        Some(_) => Ok(()),
    }
}
