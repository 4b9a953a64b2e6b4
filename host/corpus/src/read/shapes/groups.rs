//! Gathers the records that make one case, such as the spans of a trace, though others lie between.

use std::collections::{HashMap, HashSet, VecDeque};

use anyhow::{Result, bail};
use host_core::{base::Fingerprint, domain::Step};
use serde_json::Value;

use super::{Shape, messages::Chat};
use crate::native::CaseRecord;
use crate::read::{Reader, Row, as_text};

/// A group is taken to be whole once this much has been kept of those after it.
const MAX_OPEN_BYTES: usize = 16 << 20;

/// What one record adds to its case.
pub enum Piece {
    Messages(Vec<Value>),
    /// What a model was sent and gave back, which repeats the messages before it.
    Request(Chat),
    /// A tool's own span, with its call's id.
    Run(String, Step),
    Answer(String),
}

#[derive(Default)]
pub struct Groups {
    /// The open ones, oldest first.
    pub order: VecDeque<u64>,
    /// Each with its shape, the row that labels it, and what its first record gave.
    open: HashMap<u64, (&'static Shape, Row, CaseRecord, Pieces)>,
    open_bytes: usize,
    closed: HashSet<u64>,
}

/// Each with its place in the order, and about how many bytes all take.
type Pieces = (Vec<(u128, Piece)>, usize);

impl Reader<'_> {
    pub(super) fn gather(
        &mut self,
        shape: &'static Shape,
        row: &Row,
        outer: &Row,
        mut found: CaseRecord,
        pieces: Vec<Piece>,
    ) -> Result<()> {
        let (id, order) = (self.get(row, &shape.group)?, self.get(row, &shape.order)?);
        let (name, is_trace) = (as_text(&id), !shape.spans.is_empty());
        // Hex has no case, while protobuf's Base64 does.
        let name = match name.strip_prefix("0x").unwrap_or(&name) {
            "" if is_trace => bail!(row.error("a span has no trace id; export the spans whole")),
            hex if is_trace && hex.bytes().all(|it| it.is_ascii_hexdigit()) => hex.to_lowercase(),
            _ => name,
        };
        let (groups, key) = (
            &mut self.file.shapes.groups,
            Fingerprint::default().add(&name).number(),
        );
        if groups.closed.contains(&key) {
            bail!(row.error("this lies too far from the rest of its trace; sort the file by time"));
        }
        // As a number, an id has been rounded.
        if id.is_string() && (is_trace || shape.is_agent) {
            found.id = name;
        }
        let (.., (all, bytes)) = groups.open.entry(key).or_insert_with(|| {
            groups.order.push_back(key);
            (shape, outer.outline(), found, Pieces::default())
        });
        let kept = row.raw_cells().filter(|_| !pieces.is_empty());
        let (kept, order) = (256 + kept.map(str::len).sum::<usize>(), position(&order));
        all.extend(pieces.into_iter().map(|it| (order.unwrap_or(0), it)));
        (*bytes, groups.open_bytes) = (*bytes + kept, groups.open_bytes + kept);
        self.close_groups(|kept_after| kept_after > MAX_OPEN_BYTES)
    }

    /// Closes the oldest group for as long as `is_whole`, given the bytes kept of those after it.
    pub(super) fn close_groups(&mut self, is_whole: fn(usize) -> bool) -> Result<()> {
        while let groups = &mut self.file.shapes.groups
            && let Some(key) = groups.order.front()
            && is_whole(groups.open_bytes - groups.open[key].3.1)
            && let Some((shape, row, found, (mut pieces, bytes))) = groups.open.remove(key)
        {
            groups.closed.extend(groups.order.pop_front());
            groups.open_bytes -= bytes;
            pieces.sort_by_key(|(order, _)| *order);
            let (mut said, mut requests, mut runs, mut answer) = (vec![], vec![], vec![], None);
            for (_, piece) in pieces {
                match piece {
                    Piece::Messages(messages) => said.extend(messages),
                    Piece::Request(chat) => requests.push(chat),
                    Piece::Run(id, step) => runs.push((id, step)),
                    Piece::Answer(text) => answer = Some(text),
                }
            }
            if shape.spans.is_empty() {
                self.add_messages(&row, found, &said, shape.is_agent)?;
            } else if runs.is_empty() && requests.is_empty() {
                self.count("left out as traces with no tool call and no recorded message");
            } else {
                let trace = Some(self.merge_spans(requests, runs, answer).into());
                self.add(&row, CaseRecord { trace, ..found }, false)?;
            }
        }
        Ok(())
    }
}

/// A whole number as it is, and a time in nanoseconds since 1970.
fn position(order: &Value) -> Option<u128> {
    let since_1970 = |text: &str| {
        let time = humantime::parse_rfc3339_weak(text.trim_end_matches("+00:00")).ok()?;
        Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos())
    };
    match order {
        Value::String(text) => text.parse().ok().or_else(|| since_1970(text)),
        // JavaScript's SDK gives seconds and nanoseconds.
        Value::Array(_) => Some(
            position(&order[0])?
                .saturating_mul(1_000_000_000)
                .saturating_add(position(&order[1])?),
        ),
        _ => (order.as_u64().map(Into::into)).or(order.as_f64().map(|it| (it * 1e9) as u128)),
    }
}
