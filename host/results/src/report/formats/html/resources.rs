//! What the handler used, beside what it was allowed.

use bytesize::ByteSize;
use host_score::suites::Suite;
use minijinja::{Value, context};

use crate::{
    Results, SuiteResult,
    report::{outline::quantity, suite::faults},
};

/// A row for each suite in which anything was used or faulted. A baseline uses nothing.
pub fn table(results: &Results) -> Value {
    results.suites.iter().filter_map(row).collect()
}

fn row((suite, result): (&Suite, &SuiteResult)) -> Option<Value> {
    let marks = result.cases.marks();
    let mut fuel: Vec<u64> = marks.iter().map(|mark| mark.fuel).collect();
    fuel.sort_unstable();
    let most = *fuel.last()?;
    let faults = faults(marks);
    let percentile = |nth: usize| quantity(fuel[fuel.len() * nth / 100]);
    let memory = marks.iter().map(|mark| mark.peak_memory).max()?;
    (most > 0 || !faults.is_empty()).then(|| {
        context! {
            suite => suite.name,
            median => percentile(50),
            high => percentile(95),
            most => quantity(most),
            memory => ByteSize(memory).to_string(),
            faults,
        }
    })
}

/// Outside the sandbox, nothing holds a handler to fuel or memory.
pub fn limits(results: &Results) -> String {
    let limits = &results.limits;
    let sandboxed = match results.isolation() {
        "none" => String::new(),
        _ => format!(
            "{} fuel, {} of memory, ",
            quantity(limits.fuel),
            ByteSize(limits.memory)
        ),
    };
    format!(
        "{sandboxed}{}, {} of output and {} tool calls",
        humantime::format_duration(limits.timeout()),
        ByteSize(limits.output),
        limits.tool_calls
    )
}
