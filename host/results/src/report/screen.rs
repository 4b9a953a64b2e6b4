//! A run on one screen of a terminal.

use anyhow::Result;
use host_core::base::text::{count, excerpt};

use super::{
    outline::{Block, Outline, Tone},
    run::{self, Depth},
    verdict::add_verdict,
};
use crate::Results;

/// Of 60, which leaves a few for the files and failures that stderr tells of.
const LINES: usize = 54;
const FEWEST_ROWS: usize = 10;

/// As much of the report as fits, with the verdict last. `baselines` ran on the same cases.
pub fn screen(results: &Results, baselines: &[Results]) -> Result<Outline> {
    let mut end = Outline::default();
    if !baselines.is_empty() {
        end = run::beside_baselines(results, baselines);
    } else {
        run::add_summary(&mut end, results);
    }
    add_verdict(&mut end, results);
    let room = LINES.saturating_sub(end.height() + 1);
    let mut body = run::body(results, Depth::Glance)?;
    if !body.shorten_to(room) {
        body = run::digest(results);
        body.cut_to(room);
    }
    body.0.extend(end.0);
    Ok(body)
}

impl Outline {
    fn height(&self) -> usize {
        self.plain_text().lines().count()
    }

    pub(super) fn fits_screen(&self) -> bool {
        self.height() <= LINES
    }

    /// Drops the ends of long tables, then failures, and then cuts each fault to a line.
    /// Says whether that was enough.
    fn shorten_to(&mut self, room: usize) -> bool {
        for at in (0..self.0.len()).rev() {
            let excess = self.height().saturating_sub(room);
            if let (Block::Table { rows, .. }, 1..) = (&mut self.0[at], excess)
                && rows.len() > FEWEST_ROWS + 2
            {
                let more = count(rows.drain(FEWEST_ROWS..).len(), "more row");
                let notice = format!("And {more}; --verbose shows them.");
                self.0.insert(at + 1, Block::Line(Tone::Plain, notice));
            }
        }
        let fault = |block: &Block| match block {
            Block::Card { title, fields, .. } => {
                let fault = fields.iter().find(|(label, _)| label == "fault");
                Some(fault.map(|(_, fault)| format!("{title}: {}", excerpt(fault, 300))))
            }
            _ => None,
        };
        while self.height() > room
            && let Some(at) = self.0.iter().rposition(|it| fault(it) == Some(None))
        {
            self.0.remove(at);
        }
        for at in (0..self.0.len()).rev() {
            if let Some(Some(line)) = fault(&self.0[at]).filter(|_| self.height() > room) {
                self.0[at] = Block::Line(Tone::Bad, line);
            }
        }
        self.height() <= room
    }

    /// Drops the last blocks, and says so.
    fn cut_to(&mut self, room: usize) {
        if self.height() > room {
            while self.height() + 2 > room && self.0.pop().is_some() {}
            self.line(Tone::Note, "There is more; --verbose shows it.");
        }
    }

    /// This, cut so that `end` fits after it on one screen.
    pub(super) fn ending_with(mut self, end: Self) -> Self {
        self.cut_to(LINES.saturating_sub(end.height() + 1));
        self.0.extend(end.0);
        self
    }
}
