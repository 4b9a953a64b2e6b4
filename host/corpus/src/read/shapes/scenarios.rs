//! Our own scenarios.

use super::{Shape, Stateless};
use crate::scenarios::from_record;

pub const SHAPE: Shape = Shape {
    fits: |columns| columns.turns.is_some(),
    marks_a_case: true,
    adapter: || {
        Box::new(Stateless(|row, columns, to| {
            if row.filled(columns.turns).is_none() && (row.in_table || !columns.texts.is_empty()) {
                return Ok(false);
            }
            // A file with a label is refused before its rows are judged as scenarios.
            to.cases(row, [])?;
            let (owner, options) = (to.pass.files.owner, to.pass.scenarios);
            to.cases(
                row,
                from_record(row.to_value()?, row.place.clone(), owner, options)?,
            )
        }))
    },
};
