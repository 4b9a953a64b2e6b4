//! Rows made ready by the thread that ran them, which leaves the shared spool little to do.

use host_core::domain::{Usage, Violation};

use super::{CaseViolation, Gaps, Mark, Names, OwnTools, Row};

/// Stands before each row, so that the spool is the inside of a JSON array but for its first byte.
const SEPARATOR: &[u8] = b",\n        ";

#[derive(Default)]
pub struct Packed {
    pub(super) json: Vec<u8>,
    /// Where each row ends in `json`.
    pub(super) ends: Vec<u64>,
    pub(super) marks: Vec<Mark>,
    /// Only of the rows that have any.
    pub(super) totals: Vec<Totals>,
    pub(super) names: Names,
}

/// What one row adds to the totals of its suite.
#[derive(Default, PartialEq)]
pub(super) struct Totals {
    pub violations: Vec<CaseViolation>,
    pub usage: Usage,
    pub embedding_usage: Usage,
    pub filtered: bool,
    pub sampled: bool,
    /// What the run lacks, and whether the handler faulted without it.
    pub lacking: Option<(String, bool)>,
    pub own_tools: OwnTools,
    pub gaps: Gaps,
}

impl Packed {
    pub fn push(&mut self, row: &Row) {
        self.json.extend_from_slice(SEPARATOR);
        serde_json::to_writer(&mut self.json, row).expect("plain data serialises");
        self.ends.push(self.json.len() as u64);
        self.marks.push(Mark::sharing(row, &mut self.names));
        let totals = Totals::of(row);
        if totals != Totals::default() {
            self.totals.push(totals);
        }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.json.len()
    }
}

impl Totals {
    fn of(row: &Row) -> Self {
        let violation = |violation: &Violation| CaseViolation {
            case: Some(row.id.clone()),
            kind: violation.kind,
            detail: Some(violation.detail.clone()),
        };
        Self {
            violations: row.violations.iter().map(violation).collect(),
            usage: row.usage.unwrap_or_default(),
            embedding_usage: row.embedding_usage.unwrap_or_default(),
            filtered: row.filtered,
            sampled: row.sample.is_some(),
            lacking: row.lacking.clone().map(|it| (it, row.fault.is_some())),
            own_tools: OwnTools::of(row),
            gaps: Gaps::of(row),
        }
    }
}
