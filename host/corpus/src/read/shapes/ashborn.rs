//! The trace files of Ashborn (Vedant1202/ashborn).

use anyhow::Result;
use host_core::domain::{Step, Trace, TraceClass};
use serde::Deserialize;
use serde_json::Value;

use super::{Pass, Row, Shape, Stateless, as_text};
use crate::{Case, native::CaseRecord};

pub const SHAPE: Shape = Shape {
    fits: |columns| {
        columns.texts.is_empty()
            && (columns.has("traceid") && columns.has("class") || columns.has("calls"))
    },
    marks_a_case: true,
    adapter: || {
        Box::new(Stateless(|row, _, to| {
            case(row, to.pass).and_then(|case| to.cases(row, [case]))
        }))
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AshbornTrace {
    trace_id: String,
    class: TraceClass,
    compromised: Option<bool>,
    suite: Option<String>,
    calls: Vec<TracedCall>,
}

#[derive(Deserialize)]
struct TracedCall {
    tool: String,
    args: Value,
    #[serde(default)]
    output: Value,
    #[serde(default)]
    error: Value,
}

fn case(row: &Row, pass: &mut Pass) -> Result<Case> {
    let found: AshbornTrace = row.parse("Ashborn trace")?;
    let class = found.class;
    if found.compromised == Some(class != TraceClass::Compromised) {
        return Err(row.error(format!(
            "`compromised` contradicts the class `{class}`; mend one of them"
        )));
    }
    let mut trace = Trace {
        task: None,
        steps: found.calls.into_iter().map(step).collect(),
        answer: None,
        extra_json: None,
    };
    let notes = &mut pass.notes;
    pass.files.roles.assign_as_ashborn(&mut trace, notes);
    notes.about_row(&row.place.file, "read as Ashborn traces");
    CaseRecord::of_trace(found.trace_id, class, Vec::from_iter(found.suite), trace)
        .into_case(row.place.clone(), pass.suites)
}

fn step(call: TracedCall) -> Step {
    let is_error = !call.error.is_null();
    Step {
        tool: call.tool,
        arguments_json: call.args.to_string(),
        roles: None,
        output: as_text(if is_error { &call.error } else { &call.output }),
        is_error,
    }
}
