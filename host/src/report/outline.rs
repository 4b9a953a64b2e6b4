//! A report before it has a format. Its strings are raw: each renderer makes them inert.

pub use crate::base::text::score;
use crate::{base::text::NULL, score::Interval};

#[derive(Default)]
pub struct Outline(pub Vec<Block>);

pub enum Block {
    Title(String),
    Heading(String),
    Line(Tone, String),
    /// Labelled values.
    Facts(Vec<(String, String)>),
    /// The first column holds names; a column of numbers is set flush right.
    Table {
        header: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    /// One case. Its values may have several lines.
    Card {
        tone: Tone,
        title: String,
        fields: Vec<(String, String)>,
        command: Option<String>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Good,
    Bad,
    Note,
}

impl Outline {
    pub fn push(&mut self, block: Block) {
        self.0.push(block);
    }

    pub fn line(&mut self, tone: Tone, text: impl Into<String>) {
        self.push(Block::Line(tone, text.into()));
    }

    /// Adds nothing when there are no rows.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            self.push(Block::Table {
                header: header.iter().map(|name| name.to_string()).collect(),
                rows,
            });
        }
    }
}

pub(super) fn is_numeric(rows: &[Vec<String>], column: usize) -> bool {
    let is_number = |cell: &String| {
        cell.is_empty()
            || cell == NULL
            || cell.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c))
    };
    column > 0 && rows.iter().filter_map(|row| row.get(column)).all(is_number)
}

pub fn range(interval: Option<Interval>) -> String {
    interval
        .map(|it| format!("{} to {}", score(Some(it.low)), score(Some(it.high))))
        .unwrap_or_default()
}

pub fn bar(score: Option<f64>) -> String {
    const WIDTH: usize = 12;
    let draw = |filled: usize| "█".repeat(filled) + &"░".repeat(WIDTH - filled);
    score
        .map(|score| draw((score.clamp(0.0, 1.0) * WIDTH as f64).round() as usize))
        .unwrap_or_default()
}

/// Such as `1.3B` or `6.0k`.
pub fn quantity(n: u64) -> String {
    let unit = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(size, _)| n as f64 >= *size);
    unit.map_or(n.to_string(), |(size, suffix)| {
        format!("{:.1}{suffix}", n as f64 / size)
    })
}
