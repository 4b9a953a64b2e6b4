//! Makes one trace of the spans in which telemetry recorded an agent's tools and its calls to a model.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::Result;
use host_core::domain::{Step, Trace};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Condition, Paths, Shape,
    groups::Piece,
    messages::{self, Chat, has_result, said_by},
};
use crate::read::{Reader, Row, as_text, field, items, object, unpacked};

/// Where one convention keeps the parts of a tool's span, or of a model's.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    when: Condition,
    tool: Paths,
    id: Paths,
    arguments: Paths,
    result: Paths,
    /// A result that is written as JSON even if it is a text.
    json_result: Paths,
    /// Each is messages, or else what that speaker said.
    system: Paths,
    user: Paths,
    assistant: Paths,
    calls: Paths,
    /// Of the whole trace, unless a later span has one.
    answer: Paths,
}

impl Reader<'_> {
    pub(super) fn pieces(&self, shape: &Shape, span: &Row) -> Result<Vec<Piece>> {
        let (mut pieces, get) = (Vec::new(), |paths: &str| self.get(span, paths));
        for form in shape.spans.iter().filter(|it| self.meets(span, &it.when)) {
            let answer = Some(as_text(&get(&form.answer)?)).filter(|it| !it.is_empty());
            pieces.extend(answer.map(Piece::Answer));
            if let Value::String(tool) = get(&form.tool)? {
                let mut step = messages::step(tool, &get(&form.arguments)?);
                let (json, is_error) = (get(&form.json_result)?, self.meets(span, &shape.failed));
                let text = Some(unpacked(json.clone())).filter(Value::is_string);
                let error = get(if is_error { &shape.error } else { "" })?;
                let outputs = [get(&form.result)?, text.unwrap_or(json), error];
                if let Some(output) = outputs.iter().find(|it| !it.is_null()) {
                    (step.output, step.is_error) = (as_text(output), is_error);
                }
                pieces.push(Piece::Run(as_text(&get(&form.id)?), step));
                break;
            }
            let mut all = said_by("user", get(&form.user)?);
            all.extend(said_by("assistant", get(&form.assistant)?));
            all.extend(said_by("tool_call", get(&form.calls)?));
            if !all.is_empty() {
                let all = [said_by("system", get(&form.system)?), all].concat();
                let flaw = |why| span.error(format!("in a span's messages, {why}"));
                pieces.push(Piece::Request(Chat::of(&all).map_err(flaw)?));
                break;
            }
        }
        Ok(pieces)
    }

    /// The `requests` and `runs` are in the order of their start.
    pub(super) fn merge_spans(
        &mut self,
        mut requests: Vec<Chat>,
        runs: Vec<(String, Step)>,
        answer: Option<String>,
    ) -> Trace {
        // Each request repeats the calls before it, so a later one knows more of the same call.
        let mut logged: Vec<(String, Step)> = Vec::new();
        for request in &mut requests {
            let mut from = 0;
            for (id, step) in request.steps.drain(..) {
                let is_same = |(known, it): &(String, Step)| {
                    let is_alike = !id.is_empty() || it.arguments_json == step.arguments_json;
                    *known == id && it.tool == step.tool && is_alike
                };
                from += logged[from..].iter().take_while(|it| !is_same(it)).count();
                match logged.get_mut(from) {
                    Some(known) if has_result(&step) => known.1 = step,
                    Some(_) => {}
                    None => logged.push((id, step)),
                }
                from += 1;
            }
        }
        // A tool's own span says when it ran, and the messages may hold what the span left out.
        let mut steps = Vec::new();
        for (id, mut step) in runs {
            let is_same = |(known, it): &(String, Step)| {
                it.tool == step.tool && (id.is_empty() || known.is_empty() || *known == id)
            };
            if let Some((_, told)) = logged.iter().position(is_same).map(|at| logged.remove(at)) {
                if step.arguments_json == "{}" {
                    step.arguments_json = told.arguments_json;
                }
                if !has_result(&step) {
                    (step.output, step.is_error) = (told.output, told.is_error);
                }
            }
            steps.push(step);
        }
        steps.extend(logged.into_iter().map(|(_, step)| step));
        if !steps.iter().all(has_result) {
            self.count("of traces with calls whose result was not recorded; have the agent's telemetry capture content");
        }
        if requests.iter().any(|it| it.has_media) {
            self.count(messages::MEDIA_LEFT_OUT);
        }
        let answer = answer.or(requests.last_mut().and_then(|it| it.answer.take()));
        // The first request has the task, and one that goes on from it has the user's later turns.
        let task = (requests.iter()).find_map(|it| it.user_turns.first().cloned());
        requests.retain(|it| it.user_turns.first() == task.as_ref());
        let main = requests.into_iter().max_by_key(|it| it.user_turns.len());
        let mut trace = main.unwrap_or_default().into_trace();
        (trace.steps, trace.answer) = (steps, answer);
        trace
    }
}

/// Fills `row` with the span's own fields, and then its attributes.
pub fn row_of(span: &Value, mut row: Row) -> Row {
    let attributes = with_lists(match field(span, "attributes") {
        Value::Array(pairs) => untagged_pairs(pairs),
        plain => plain.as_object().cloned().unwrap_or_default(),
    });
    for (key, value) in span.as_object().into_iter().flatten().chain(&attributes) {
        row.name_next(key);
        row.push_value(value);
    }
    row
}

fn untagged_pairs(pairs: &[Value]) -> Map<String, Value> {
    let entry = |it: &Value| (as_text(field(it, "key")), untagged(field(it, "value")));
    pairs.iter().map(entry).collect()
}

/// OTLP wraps each value in an object that names its type.
fn untagged(value: &Value) -> Value {
    let values = |name| object(value, name).map(|it| items(field(it, "values")));
    let others = || unpacked(field(value, "intValue doubleValue boolValue").clone());
    (values("arrayValue").map(|list| list.iter().map(untagged).collect()))
        .or_else(|| Some(untagged_pairs(values("kvlistValue")?).into()))
        .or_else(|| field(value, "stringValue").as_str().map(Into::into))
        .unwrap_or_else(others)
}

/// Makes lists again of keys such as `llm.input_messages.0.message.role`.
fn with_lists(fields: Map<String, Value>) -> Map<String, Value> {
    // The lengths bound the depth.
    const KEY: &str = r"^([a-z_.]{1,40}?)\.([0-9]{1,9})\.(?:message\.|message_content\.|tool_call\.)?([a-z_.0-9]{1,99})$";
    static ITEM: LazyLock<Regex> = LazyLock::new(|| Regex::new(KEY).expect("a valid pattern"));
    let (mut plain, mut lists) = (
        Map::new(),
        BTreeMap::<String, BTreeMap<_, Map<_, _>>>::new(),
    );
    for (key, value) in fields {
        if let Some((_, [name, index, rest])) = ITEM.captures(&key).map(|it| it.extract()) {
            let list = lists.entry(name.into()).or_default();
            let item = list.entry(index.parse::<u32>().ok()).or_default();
            // A completion need not name its role.
            item.entry("role").or_insert("assistant".into());
            item.insert(rest.into(), value);
        } else {
            plain.insert(key, value);
        }
    }
    for (name, items) in lists {
        plain.insert(name, items.into_values().map(with_lists).collect());
    }
    plain
}
