//! A suite's rows. Marks stay in memory; the text spills to an unnamed temporary file.

use std::{
    fmt,
    io::{self, Read, Seek, SeekFrom, Write},
    mem::take,
    sync::Mutex,
};

use anyhow::{Context, Result};
use host_core::{base::lock, domain::Usage};
use serde::{Deserialize, Deserializer, de};
use tempfile::SpooledTempFile;

use super::{CaseViolation, Gaps, Mark, Names, OwnTools, Packed, Row, packed::Totals};

const SPILL_AT: usize = 4 << 20;
const LISTED_VIOLATIONS: usize = 1_000;

pub struct Rows {
    marks: Vec<Mark>,
    /// Where each row ends in the spool.
    ends: Vec<u64>,
    spool: Mutex<SpooledTempFile>,
    names: Names,
    violations: Vec<CaseViolation>,
    usage: Usage,
    embedding_usage: Usage,
    filtered: usize,
    sampled: bool,
    needed: Option<String>,
    wanted: Option<String>,
    pub own_tools: OwnTools,
    pub gaps: Gaps,
}

impl Default for Rows {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Rows {
    /// Growing would copy the marks, and for a moment hold them twice.
    pub fn with_capacity(rows: usize) -> Self {
        Self {
            marks: Vec::with_capacity(rows),
            ends: Vec::with_capacity(rows),
            spool: SpooledTempFile::new(SPILL_AT).into(),
            names: Names::default(),
            violations: Vec::new(),
            usage: Usage::default(),
            embedding_usage: Usage::default(),
            filtered: 0,
            sampled: false,
            needed: None,
            wanted: None,
            own_tools: OwnTools::default(),
            gaps: Gaps::default(),
        }
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        let mut packed = Packed {
            names: take(&mut self.names),
            ..Packed::default()
        };
        packed.push(row);
        self.names = take(&mut packed.names);
        self.extend(packed)
    }

    /// In one write. If that fails, the rows from before are still whole.
    pub fn extend(&mut self, rows: Packed) -> Result<()> {
        let start = self.end();
        let written = self.at(start, |spool| spool.write_all(&rows.json));
        written.with_context(|| {
            let folder = std::env::temp_dir().display().to_string();
            format!("cannot keep the rows in {folder}; free some space there, or set TMPDIR")
        })?;
        self.ends.extend(rows.ends.iter().map(|end| start + end));
        self.marks.extend(rows.marks);
        rows.totals.into_iter().for_each(|it| self.count(it));
        Ok(())
    }

    /// Puts rows that came in any order into that of their cases. On failure they stay as they were.
    pub fn sort(&mut self) -> Result<()> {
        let positions = self.iter().map(|row| Ok(row?.position));
        let positions: Vec<u64> = positions.collect::<Result<_>>()?;
        let mut order = Vec::from_iter(0..self.len());
        order.sort_unstable_by_key(|&index| positions[index]);
        // They are made anew, and so are never held twice.
        self.marks = Vec::new();
        let mut sorted = Self::with_capacity(order.len());
        let copied = (order.iter()).try_for_each(|&index| sorted.push(&self.get(index)?));
        if copied.is_ok() {
            *self = sorted;
        } else {
            let marks = (0..order.len()).map(|index| Ok(Mark::of(&self.get(index)?)));
            self.marks = marks.collect::<Result<_>>()?;
        }
        copied
    }

    /// Changes every row. On failure they stay as they were.
    pub fn edit(&mut self, change: impl Fn(&mut Row)) -> Result<()> {
        let mut edited = Self::with_capacity(self.len());
        for row in self.iter() {
            let mut row = row?;
            change(&mut row);
            edited.push(&row)?;
        }
        *self = edited;
        Ok(())
    }

    fn count(&mut self, row: Totals) {
        for violation in row.violations {
            let is_listed = |other: &CaseViolation| other.kind == violation.kind;
            if self.violations.len() < LISTED_VIOLATIONS || !self.violations.iter().any(is_listed) {
                self.violations.push(violation);
            }
        }
        self.usage += row.usage;
        self.embedding_usage += row.embedding_usage;
        self.filtered += usize::from(row.filtered);
        self.sampled |= row.sampled;
        self.own_tools.add(row.own_tools);
        self.gaps.add(row.gaps);
        if let Some((lacking, faulted)) = row.lacking {
            let first = if faulted {
                &mut self.needed
            } else {
                &mut self.wanted
            };
            first.get_or_insert(lacking);
        }
    }

    pub fn embedding_usage(&self) -> Usage {
        self.embedding_usage
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// The full row behind `marks()[index]`.
    pub fn get(&self, index: usize) -> Result<Row> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]) + 1;
        let mut json = vec![0; (self.ends[index] - start) as usize];
        self.at(start, |spool| spool.read_exact(&mut json))?;
        Ok(serde_json::from_slice(&json)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Row>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn violations(&self) -> &[CaseViolation] {
        &self.violations
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// The cases in which the provider's filter blocked a call.
    pub fn filtered(&self) -> usize {
        self.filtered
    }

    /// Whether some case was run more than once.
    pub fn sampled(&self) -> bool {
        self.sampled
    }

    /// The first thing that the run lacks and the handler faulted without.
    pub fn needed(&self) -> Option<&str> {
        self.needed.as_deref()
    }

    /// The first thing that the run lacks and the handler did without.
    pub fn wanted(&self) -> Option<&str> {
        self.wanted.as_deref()
    }

    /// Writes the rows as the inside of a JSON array.
    pub fn copy_to(&self, out: &mut impl Write) -> io::Result<()> {
        let length = self.end().saturating_sub(1);
        self.at(1, |spool| io::copy(&mut spool.take(length), out).map(drop))
    }

    fn end(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    fn at(
        &self,
        offset: u64,
        transfer: impl FnOnce(&mut SpooledTempFile) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut spool = lock(&self.spool);
        spool.seek(SeekFrom::Start(offset))?;
        transfer(&mut spool)
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Spooler;

        impl<'de> de::Visitor<'de> for Spooler {
            type Value = Rows;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of cases")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Rows, A::Error> {
                let mut rows = Rows::default();
                while let Some(row) = list.next_element::<Row>()? {
                    rows.push(&row)
                        .map_err(|error| de::Error::custom(format!("{error:#}")))?;
                }
                Ok(rows)
            }
        }

        deserializer.deserialize_seq(Spooler)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_whole_from_memory_and_from_the_file() {
        let row = |n: usize| Row {
            id: n.to_string(),
            description: "x".repeat(1 << 20),
            ..Row::default()
        };
        let mut rows = Rows::default();
        for n in 0..10 {
            rows.push(&row(n)).unwrap();
            assert!(rows.get(0).unwrap() == row(0));
        }
        assert!(lock(&rows.spool).is_rolled());

        let mut json = b"[".to_vec();
        rows.copy_to(&mut json).unwrap();
        json.push(b']');
        let expected: Vec<Row> = (0..10).map(row).collect();
        assert!(serde_json::from_slice::<Vec<Row>>(&json).unwrap() == expected);
        assert!(rows.iter().map(Result::unwrap).eq(expected));
    }
}
