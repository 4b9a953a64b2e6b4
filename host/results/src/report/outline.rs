//! A report before it has a format. Its strings are raw: each renderer makes them inert.

pub use host_core::base::text::score;
use host_core::base::{named_enum, text::NULL};
use host_score::Interval;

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

named_enum! {
    Tone {
        Plain = "plain",
        Strong = "strong",
        Good = "good",
        Bad = "bad",
        Note = "note",
    }
}

impl Outline {
    pub fn titled(title: impl Into<String>) -> Self {
        Self(vec![Block::Title(title.into())])
    }

    pub fn push(&mut self, block: Block) {
        self.0.push(block);
    }

    pub fn line(&mut self, tone: Tone, text: impl Into<String>) {
        self.push(Block::Line(tone, text.into()));
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.push(Block::Heading(text.into()));
    }

    pub fn plain(&mut self, text: impl Into<String>) {
        self.line(Tone::Plain, text);
    }

    pub fn note(&mut self, text: &str) {
        self.line(Tone::Note, format!("Note: {text}"));
    }

    /// Adds nothing when there are no rows, and leaves out each later column that is empty.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let is_filled = |at: usize| {
            rows.iter()
                .any(|row| row.get(at).is_some_and(|it| !it.is_empty()))
        };
        let kept = Vec::from_iter((0..header.len()).filter(|&at| at == 0 || is_filled(at)));
        let cells =
            |row: &Vec<String>| kept.iter().filter_map(|&at| row.get(at).cloned()).collect();
        if !rows.is_empty() {
            self.push(Block::Table {
                header: kept.iter().map(|&at| header[at].into()).collect(),
                rows: rows.iter().map(cells).collect(),
            });
        }
    }
}

/// A table's row or header: its name, and then its cells.
pub fn named_row<T>(name: T, cells: impl IntoIterator<Item = T>) -> Vec<T> {
    [name].into_iter().chain(cells).collect()
}

/// The labelled values that are not empty.
pub fn filled<const N: usize>(facts: [(&str, String); N]) -> Vec<(String, String)> {
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    facts.map(|(label, value)| (label.into(), value)).collect()
}

/// Empty where there is nothing to show.
pub fn shown<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(show).unwrap_or_default()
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

/// A score, or its range where unsure cases leave it one.
pub fn score_or_range(value: Option<f64>, ends: Option<Interval>) -> String {
    let ends = ends.filter(|it| Some(it.low) == value);
    ends.map_or_else(|| score(value), |_| range(ends))
}

pub fn bar(score: Option<f64>) -> String {
    const WIDTH: usize = 12;
    let draw = |filled: usize| "█".repeat(filled) + &"░".repeat(WIDTH - filled);
    let cells = |score: f64| (score.clamp(0.0, 1.0) * WIDTH as f64).round() as usize;
    shown(score.map(cells), draw)
}

/// Such as `19 µs` or `1.3 s`.
pub fn seconds(time: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms")];
    match units.into_iter().find(|(size, _)| time >= *size) {
        Some((size, unit)) => format!("{:.1} {unit}", time / size),
        None => format!("{:.0} µs", time * 1e6),
    }
}

/// Such as `1.3B` or `6.0k`.
pub fn quantity(n: u64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|(size, _)| n as f64 >= *size) {
        Some((size, suffix)) => format!("{:.1}{suffix}", n as f64 / size),
        None => n.to_string(),
    }
}
