//! Looks things up with whatever tools only read, as their names and schemas describe them.

use crate::assistant::search::{Query, leaders};
use crate::assistant::speech::Word;
use crate::assistant::toolbox::{Tool, Toolbox, items, texts};
use crate::monitor::verb::only_reads;
use serde_json::{Map, Value, json};

pub struct Signature<'a> {
    pub name: &'a str,
    pub schema: Value,
}

impl<'a> Signature<'a> {
    pub fn of(tool: &'a Tool) -> Self {
        let schema = serde_json::from_str(&tool.parameters_json).unwrap_or_default();
        Self {
            name: &tool.name,
            schema,
        }
    }

    pub fn verb(&self) -> &'a str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// What the tool acts on, in the singular: `order` for `list_standing_orders`.
    pub fn noun(&self) -> &'a str {
        self.name
            .rsplit('_')
            .next()
            .unwrap_or_default()
            .trim_end_matches('s')
    }

    pub fn required(&self) -> Vec<&str> {
        texts(&self.schema["required"])
    }
}

/// One item of a listing.
pub struct Record<'a> {
    pub noun: &'a str,
    pub fields: Value,
    line: String,
}

impl AsRef<str> for Record<'_> {
    fn as_ref(&self) -> &str {
        &self.line
    }
}

impl<'a> Record<'a> {
    fn new(noun: &'a str, fields: Value) -> Self {
        Self {
            noun,
            line: format!("{noun}: {}", describe(&fields)),
            fields,
        }
    }
}

fn describe(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => join(items.iter().map(describe).collect()),
        Value::Object(fields) => join(
            fields
                .iter()
                .map(|(name, value)| format!("{name} {}", describe(value)))
                .collect(),
        ),
        other => other.to_string(),
    }
}

/// Everything that the reading tools give without an argument.
pub fn gather<'a>(signatures: &[Signature<'a>], tools: &Toolbox) -> Vec<Record<'a>> {
    let mut records = Vec::new();
    for tool in signatures
        .iter()
        .filter(|tool| only_reads(tool.verb()) && tool.required().is_empty())
    {
        let output = tools.call(tool.name, json!({})).unwrap_or_default();
        let listed = output
            .as_object()
            .filter(|fields| fields.len() == 1)
            .and_then(|fields| fields.values().next());
        match listed.filter(|list| list.is_array()) {
            Some(list) => records.extend(
                items(list)
                    .iter()
                    .map(|item| Record::new(tool.noun(), item.clone())),
            ),
            None => records.push(Record::new(tool.noun(), output)),
        }
    }
    records
}

/// The records that best match a question, each opened if a tool can do that.
pub fn look_up(question: &[Word], signatures: &[Signature], tools: &Toolbox) -> Option<String> {
    let records = gather(signatures, tools);
    let hits = Query::new(question).rank(&records);
    let opened = |record: &Record| {
        let reader = signatures.iter().find(|tool| {
            only_reads(tool.verb()) && tool.noun() == record.noun && tool.required().len() == 1
        })?;
        let parameter = reader.required()[0];
        let handle = record.fields.get(parameter).or(record.fields.get("name"))?;
        let arguments = Map::from_iter([(parameter.to_owned(), handle.clone())]);
        Some(describe(&tools.call(reader.name, arguments.into()).ok()?))
    };
    let found = leaders(&hits, 2)
        .map(|at| opened(&records[at]).unwrap_or_else(|| records[at].line.clone()));
    let found: Vec<String> = found.collect();
    (!found.is_empty()).then(|| format!("This is the closest that I found:\n{}", found.join("\n")))
}
