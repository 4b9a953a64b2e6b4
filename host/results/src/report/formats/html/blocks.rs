//! An outline's blocks, as the macro `blocks` in parts.html takes them.

use minijinja::{Value, context};

use super::{charts, name};
use crate::report::outline::{Block, is_numeric};

pub fn all<'a>(blocks: impl Iterator<Item = &'a Block>) -> Value {
    blocks.map(block).collect()
}

fn block(block: &Block) -> Value {
    match block {
        Block::Title(text) => context! { kind => "title", text => name(text) },
        Block::Heading(text) => context! { kind => "heading", text },
        Block::Line(tone, text) => context! { kind => "line", tone => tone.name(), text },
        Block::Facts(facts) => context! { kind => "facts", fields => fields(facts) },
        Block::Table { header, rows } => table(header, rows),
        Block::Card {
            tone,
            title,
            fields: labelled,
            command,
        } => context! {
            kind => "card",
            tone => tone.name(),
            text => title,
            fields => fields(labelled),
            command => command.as_deref().filter(|it| it.len() <= super::MAX_TEXT),
        },
    }
}

pub fn fields(fields: &[(String, String)]) -> Value {
    let field = |(label, value): &(String, String)| {
        context! { label => name(label), lines => value.lines().collect::<Value>() }
    };
    fields.iter().map(field).collect()
}

fn table(header: &[String], rows: &[Vec<String>]) -> Value {
    let numeric: Vec<bool> = (0..header.len()).map(|at| is_numeric(rows, at)).collect();
    let cells = |row: &[String]| -> Value {
        let cell = |(at, (text, numeric)): (usize, (&String, &bool))| {
            let bar = drawn_share(text).map(|share| {
                // The score itself, in the cell before, is finer than its drawing.
                let exact = row[..at].last().and_then(|score| score.parse().ok());
                charts::bar(exact.or(Some(share)), None)
            });
            context! { text => name(text), numeric => *numeric, bar }
        };
        row.iter().zip(&numeric).enumerate().map(cell).collect()
    };
    context! {
        kind => "table",
        is_wordy => header.len() > 2 && !numeric.contains(&true),
        header => cells(header),
        rows => rows.iter().map(|row| cells(row)).collect::<Value>(),
    }
}

/// How full a bar of `outline::bar` is. `None` for any other text.
fn drawn_share(cell: &str) -> Option<f64> {
    let empty = cell.trim_start_matches('█');
    (!cell.is_empty() && empty.chars().all(|c| c == '░'))
        .then(|| 1.0 - empty.len() as f64 / cell.len() as f64)
}
