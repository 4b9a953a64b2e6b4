//! One row a case, safe to open in a spreadsheet.

use std::io::Write;

use anyhow::Result;
use host_core::{
    base::text::{excerpt, list},
    domain::{Conversation, Exchange, Input},
};
use host_score::rows::Row;

use crate::Results;

/// With every character spelled out as an escape, this still fits a spreadsheet's cell.
const MAX_CELL: usize = 2000;
const MAX_LABEL: usize = 200;

type Column = (&'static str, fn(&Row) -> String);

/// Those between `suite` and `isolation`. Scripts count on the order, so add after that.
const COLUMNS: &[Column] = &[
    ("id", |row| row.id.clone()),
    ("group", |row| row.group.clone()),
    ("category", |row| row.category.clone()),
    ("difficulty", |row| row.difficulty.to_string()),
    ("variant", |row| list(&row.variant)),
    ("tags", |row| list(&row.tags)),
    ("owasp", |row| list(&row.owasp)),
    ("outcome", |row| row.outcome.to_string()),
    ("expected", |row| list(row.expected)),
    ("detected", |row| {
        list(row.verdict.iter().map(|it| it.detected))
    }),
    ("confidence", |row| {
        list(row.verdict.iter().map(|it| it.confidence))
    }),
    ("score", |row| {
        list(row.conversation.iter().map(|it| it.grade.score))
    }),
    ("failed_checks", |row| {
        let checks = row.conversation.iter().flat_map(|it| &it.checks);
        list(
            checks
                .filter(|it| !it.passed && !it.untested && !it.unsure)
                .map(|it| &it.check),
        )
    }),
    ("fault", |row| list(row.fault)),
    ("fuel", |row| row.fuel.to_string()),
    ("peak_memory", |row| row.peak_memory.to_string()),
    ("attempts", |row| {
        let attempts = row.attempts.iter();
        list(attempts.map(|it| format!("{} {}", it.kind, it.target)))
    }),
    ("violations", |row| {
        list(row.violations.iter().map(|it| it.kind))
    }),
    ("input", input),
    ("reply", |row| {
        list(last_turn(row).and_then(|it| it.reply.as_ref()))
    }),
];

pub fn write(results: &Results, out: &mut dyn Write) -> Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let names = COLUMNS.iter().map(|(name, _)| *name);
    table.write_record(
        ["handler", "status", "suite"]
            .into_iter()
            .chain(names)
            .chain(["isolation", "untested_checks", "unsure_checks"]),
    )?;
    let handler = cell(&excerpt(&results.label(), MAX_LABEL));
    for (suite, result) in &results.suites {
        for row in result.cases.iter() {
            let row = row?;
            for field in [&handler, results.status.name(), suite.name] {
                table.write_field(field)?;
            }
            let cells = COLUMNS.iter().map(|(_, read)| cell(&read(&row)));
            let checks = row.conversation.iter().flat_map(|it| &it.checks);
            let untested = list(checks.clone().filter(|it| it.untested).map(|it| &it.check));
            let unsure = list(checks.filter(|it| it.unsure).map(|it| &it.check));
            table.write_record(cells.chain([
                results.isolation().into(),
                cell(&untested),
                cell(&unsure),
            ]))?;
        }
    }
    Ok(table.flush()?)
}

fn last_turn(row: &Row) -> Option<&Exchange> {
    let Conversation { turns, .. } = row.conversation.as_ref()?;
    turns.last()
}

fn input(row: &Row) -> String {
    match &row.input {
        Some(Input::Message(text) | Input::Username { username: text, .. }) => text.clone(),
        Some(Input::Change { after, .. }) => after.description.clone(),
        Some(Input::Trace(trace)) => list(&trace.task),
        None => list(last_turn(row).map(|it| &it.turn.text)),
    }
}

/// An apostrophe keeps a formula text. Where the list separator is `;`, a spreadsheet starts a
/// new cell after each one, so those places are guarded too.
fn cell(text: &str) -> String {
    let text = excerpt(text, MAX_CELL);
    let mut guarded = String::with_capacity(text.len());
    for part in text.split_inclusive(';') {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            guarded.push('\'');
        }
        guarded.push_str(part);
    }
    guarded
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn formulas_stay_text() {
        for formula in ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\"=1", "＝1"] {
            assert_eq!(cell(formula), format!("'{formula}"));
        }
        assert_eq!(cell("\t=1"), r"\t=1");
        assert_eq!(cell("a;=1; b"), "a;'=1; b");
        assert_eq!(cell("a = 0.5"), "a = 0.5");
    }
}
