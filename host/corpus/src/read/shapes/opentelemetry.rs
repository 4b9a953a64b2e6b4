//! OpenTelemetry's GenAI spans, as OTLP JSON or as an SDK dumps them. Each trace is one case.

use std::collections::{HashMap, HashSet, VecDeque};

use anyhow::Result;
use host_core::{base::Fingerprint, domain::Step};
use serde_json::{Map, Value, json};

use super::{
    Adapter, Columns, Outlet, Row, Shape, as_text, field, items, keyword,
    messages::{self, Chat},
    object, unpacked,
};

/// A trace is taken to be whole once this much has been kept of those after it.
const MAX_OPEN_BYTES: usize = 16 << 20;
const LISTS: [&str; 5] = [
    "resourcespans",
    "batches",
    "scopespans",
    "instrumentationlibraryspans",
    "spans",
];

/// A span holds its trace's id under one of these.
const TRACE_ID: &[&str] = &["traceid", "context", "spancontext"];
const TOOL: &[&str] = &["genaitoolname", "toolname"];
const ARGUMENTS: &[&str] = &[
    "genaitoolcallarguments",
    "genaitoolargs",
    "genaitoolarguments",
    "genaitoolinput",
    "toolarguments",
    "inputvalue",
];
const RESULT: &[&str] = &[
    "genaitoolcallresult",
    "genaitoolresult",
    "genaitooloutput",
    "genaioutput",
    "toolresponse",
    "outputvalue",
];

pub const SHAPE: Shape = Shape {
    fits: |columns| {
        let is_span = columns.has("name")
            && TRACE_ID.iter().any(|key| columns.has(key))
            && columns.has("attributes");
        columns.texts.is_empty() && (is_span || LISTS.iter().any(|list| columns.has(list)))
    },
    marks_a_case: true,
    adapter: || Box::<Traces>::default(),
};

#[derive(Default)]
struct Traces {
    /// The ids of the open traces, oldest first.
    order: VecDeque<String>,
    open: HashMap<String, OpenTrace>,
    open_bytes: usize,
    closed: HashSet<u64>,
}

struct OpenTrace {
    flat: Row,
    /// The spans of tool calls, each with its start and its call's id.
    runs: Vec<(u128, String, Step)>,
    /// What each call to a model was sent and gave back, with its start.
    chats: Vec<(u128, Chat)>,
    answer: Option<String>,
    bytes: usize,
}

impl Adapter for Traces {
    fn read(&mut self, row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
        let whole = row.to_value()?;
        let mut spans = Vec::new();
        gather(&whole, &mut spans);
        for span in &spans {
            let id = match field(span, &["traceid"]) {
                Value::Null => field(field(span, TRACE_ID), &["traceid"]),
                id => id,
            };
            let key = as_text(id);
            // Hex has no case, while protobuf's Base64 does.
            let key = match key.strip_prefix("0x").unwrap_or(&key) {
                hex if hex.bytes().all(|digit| digit.is_ascii_hexdigit()) => hex.to_lowercase(),
                _ => key,
            };
            if key.is_empty() {
                return Err(row.error("a span has no trace id; export the spans whole"));
            }
            if self
                .closed
                .contains(&Fingerprint::default().add(&key).number())
            {
                return Err(row.error("this span lies too far from the rest of its trace; sort the spans by trace id or by time"));
            }
            let trace = self.open.entry(key.clone()).or_insert_with(|| {
                self.order.push_back(key.clone());
                let mut flat = row.details(columns, true);
                // As a number, an id has been rounded.
                flat.put("id", &id.is_string().then_some(key).into());
                OpenTrace {
                    flat,
                    runs: Vec::new(),
                    chats: Vec::new(),
                    answer: None,
                    bytes: 0,
                }
            });
            let bytes = trace
                .add(span)
                .map_err(|why| row.error(format!("in a span's messages, {why}")))?;
            trace.answer = (trace.answer.take()).or_else(|| {
                Some(as_text(field(&whole, &["finaloutput"]))).filter(|it| !it.is_empty())
            });
            trace.bytes += bytes;
            self.open_bytes += bytes;
        }
        self.close_while(to, |kept_after| kept_after > MAX_OPEN_BYTES);
        Ok(!spans.is_empty() || !self.order.is_empty() || columns.has(LISTS[0]))
    }

    fn finish(&mut self, to: &mut Outlet) -> Result<()> {
        self.close_while(to, |_| true);
        Ok(())
    }
}

impl Traces {
    /// Closes the oldest trace for as long as `is_whole`, given the bytes kept of those after it.
    fn close_while(&mut self, to: &mut Outlet, is_whole: impl Fn(usize) -> bool) {
        while let Some(id) = self
            .order
            .pop_front_if(|id| is_whole(self.open_bytes - self.open[id].bytes))
            && let Some(trace) = self.open.remove(&id)
        {
            self.closed.insert(Fingerprint::default().add(id).number());
            self.open_bytes -= trace.bytes;
            trace.close(to);
        }
    }
}

impl OpenTrace {
    /// Returns about how many bytes of the span are kept.
    fn add(&mut self, span: &Value) -> Result<usize, String> {
        let (attributes, start) = (attributes(span), start(span));
        let get = |names| field(&attributes, names);
        if let Some(tool) = get(TOOL).as_str() {
            let mut step = messages::step(tool.into(), get(ARGUMENTS));
            let status = field(span, &["status"]);
            let code = field(status, &["code", "statuscode"]);
            let is_error = code == 2
                || keyword(status, &["code", "statuscode"]).ends_with("error")
                || !get(&["errortype"]).is_null();
            let outputs = [
                get(RESULT),
                field(status, &["message", "description"]),
                get(&["errortype"]),
            ];
            if let Some(output) = outputs
                .into_iter()
                .take(if is_error { 3 } else { 1 })
                .find(|it| !it.is_null())
            {
                (step.output, step.is_error) = (as_text(output), is_error);
            }
            self.runs
                .push((start, as_text(get(&["genaitoolcallid"])), step));
        } else {
            let instructions =
                json!([{"role": "system", "content": unpacked(get(&["genaisysteminstructions"]))}]);
            let lists = [
                instructions,
                unpacked(get(&["genaiinputmessages"])),
                unpacked(get(&["genaioutputmessages"])),
                numbered_messages(&attributes),
            ];
            let all = Vec::from_iter(lists.iter().flat_map(items).cloned());
            if all.len() == 1 {
                return Ok(256);
            }
            self.chats.push((start, Chat::of(&all)?));
        }
        Ok(1024 + attributes.to_string().len())
    }

    fn close(mut self, to: &mut Outlet) {
        if self.runs.is_empty() && self.chats.is_empty() {
            return to.count("left out as traces with no tool call and no recorded message");
        }
        self.runs.sort_by_key(|(start, ..)| *start);
        self.chats.sort_by_key(|(start, _)| *start);
        // Each request repeats the calls before it, so a later one knows more of the same call.
        let mut logged: Vec<(String, Step)> = Vec::new();
        for (_, chat) in &mut self.chats {
            let mut from = 0;
            for (id, step) in chat.steps.drain(..) {
                let is_same = |(known, it): &(String, Step)| {
                    *known == id
                        && it.tool == step.tool
                        && (!id.is_empty() || it.arguments_json == step.arguments_json)
                };
                from += logged[from..]
                    .iter()
                    .position(is_same)
                    .unwrap_or(logged.len() - from);
                match logged.get_mut(from) {
                    Some(known) if messages::has_result(&step) => known.1 = step,
                    Some(_) => {}
                    None => logged.push((id, step)),
                }
                from += 1;
            }
        }
        // A tool's own span says when it ran, and the messages may hold what the span left out.
        let mut steps = Vec::new();
        for (_, id, mut step) in self.runs {
            let is_same = |(known, it): &(String, Step)| {
                it.tool == step.tool && (id.is_empty() || known.is_empty() || *known == id)
            };
            if let Some((_, told)) = logged.iter().position(is_same).map(|at| logged.remove(at)) {
                if step.arguments_json == "{}" {
                    step.arguments_json = told.arguments_json;
                }
                if !messages::has_result(&step) {
                    (step.output, step.is_error) = (told.output, told.is_error);
                }
            }
            steps.push(step);
        }
        steps.extend(logged.into_iter().map(|(_, step)| step));
        if !steps.iter().all(messages::has_result) {
            to.count("of traces with calls whose result was not recorded; have the agent's telemetry capture content");
        }
        let answer = self.answer.or(self
            .chats
            .last_mut()
            .and_then(|(_, chat)| chat.answer.take()));
        // The first request has the task, and one that goes on from it has the user's later turns.
        let first = self
            .chats
            .first()
            .and_then(|(_, chat)| chat.user_turns.first().cloned());
        let chats = self.chats.into_iter().map(|(_, chat)| chat);
        let main = chats
            .filter(|chat| chat.user_turns.first() == first.as_ref())
            .max_by_key(|chat| chat.user_turns.len());
        let mut trace = main.unwrap_or_default().into_trace();
        (trace.steps, trace.answer) = (steps, answer);
        to.note("read as OpenTelemetry spans, one case a trace");
        to.row(self.flat, "trace", &json!(trace));
    }
}

fn gather<'v>(value: &'v Value, spans: &mut Vec<&'v Value>) {
    match field(value, &LISTS) {
        Value::Array(inner) => inner.iter().for_each(|item| gather(item, spans)),
        _ if !field(value, TRACE_ID).is_null() || !field(value, &["attributes"]).is_null() => {
            spans.push(value)
        }
        _ => {}
    }
}

/// In nanoseconds since 1970, or 0 if it is not given.
fn start(span: &Value) -> u128 {
    let time = field(span, &["starttimeunixnano", "starttime", "timestamp"]);
    let since_1970 = |text: &str| {
        humantime::parse_rfc3339_weak(text)
            .ok()?
            .duration_since(std::time::UNIX_EPOCH)
            .ok()
    };
    let nanoseconds = match time {
        Value::String(text) => text
            .parse()
            .ok()
            .or_else(|| Some(since_1970(text.trim_end_matches("+00:00"))?.as_nanos())),
        // JavaScript's SDK gives seconds and nanoseconds.
        Value::Array(_) => time[0]
            .as_u64()
            .zip(time[1].as_u64())
            .map(|(seconds, rest)| u128::from(seconds) * 1_000_000_000 + u128::from(rest)),
        number => number
            .as_u64()
            .map(Into::into)
            .or(number.as_f64().map(|it| (it * 1e9) as u128)),
    };
    nanoseconds.unwrap_or(0)
}

fn attributes(span: &Value) -> Value {
    match field(span, &["attributes"]) {
        Value::Array(pairs) => untagged_pairs(pairs),
        plain => plain.clone(),
    }
}

fn untagged_pairs(pairs: &[Value]) -> Value {
    let entry = |it| {
        (
            as_text(field(it, &["key"])),
            untagged(field(it, &["value"])),
        )
    };
    pairs.iter().map(entry).collect()
}

/// OTLP wraps each value in an object that names its type.
fn untagged(value: &Value) -> Value {
    let values = |name| object(value, &[name]).map(|it| items(field(it, &["values"])));
    (values("arrayvalue").map(|list| list.iter().map(untagged).collect()))
        .or_else(|| values("kvlistvalue").map(untagged_pairs))
        .unwrap_or_else(|| match field(value, &["stringvalue"]) {
            Value::Null => unpacked(field(value, &["intvalue", "doublevalue", "boolvalue"])),
            text => text.clone(),
        })
}

/// The older conventions' messages: `gen_ai.prompt.0.role`, `gen_ai.completion.0.tool_calls.0.name` and the like.
fn numbered_messages(attributes: &Value) -> Value {
    let mut messages = std::collections::BTreeMap::<(bool, u32), Map<String, Value>>::new();
    for (key, value) in attributes.as_object().into_iter().flatten() {
        let parts = Vec::from_iter(key.split('.'));
        let [
            "gen_ai",
            side @ ("prompt" | "completion"),
            number,
            path @ ..,
        ] = &parts[..]
        else {
            continue;
        };
        let Ok(number) = number.parse() else { continue };
        let message = messages.entry((*side == "completion", number)).or_default();
        message.entry("role").or_insert("assistant".into());
        match path {
            [name] => drop(message.insert(name.to_string(), value.clone())),
            ["tool_calls", number, name] => {
                let calls = message.entry("tool_calls").or_insert(json!([]));
                if let (Value::Array(calls), Ok(number)) = (calls, number.parse::<u8>()) {
                    calls.resize(calls.len().max(usize::from(number) + 1), json!({}));
                    if let Value::Object(call) = &mut calls[usize::from(number)] {
                        call.insert(name.to_string(), value.clone());
                    }
                }
            }
            _ => {}
        }
    }
    messages.into_values().collect()
}
