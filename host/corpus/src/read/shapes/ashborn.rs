//! The trace files of Ashborn (Vedant1202/ashborn).

use anyhow::Result;
use host_core::domain::{Step, Trace, TraceClass};
use serde::Deserialize;
use serde_json::Value;

use super::{Columns, Outlet, Row, Shape, as_text};
use crate::native::CaseRecord;

pub const SHAPE: Shape = Shape {
    fits: |columns| {
        columns.texts.is_empty()
            && (columns.has("traceid") && columns.has("class") || columns.has("calls"))
    },
    marks_a_case: true,
    adapter: || Box::new(read),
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

fn read(row: &Row, _: &Columns, to: &mut Outlet) -> Result<bool> {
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
    to.pass
        .files
        .roles
        .assign_as_ashborn(&mut trace, &mut to.pass.notes);
    to.count("read as Ashborn traces");
    let record = CaseRecord::of_trace(found.trace_id, class, Vec::from_iter(found.suite), trace);
    to.cases(row, [record.into_case(row.place.clone(), to.pass.suites)?])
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
