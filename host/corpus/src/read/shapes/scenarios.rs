//! Our own scenarios.

use anyhow::Result;

use super::{Columns, Outlet, Row, Shape};
use crate::scenarios::from_record;

pub const SHAPE: Shape = Shape {
    fits: |columns| columns.turns.is_some(),
    marks_a_case: true,
    adapter: || Box::new(read),
};

fn read(row: &Row, columns: &Columns, to: &mut Outlet) -> Result<bool> {
    if row.filled(columns.turns).is_none() && (row.in_table || !columns.texts.is_empty()) {
        return Ok(false);
    }
    // A file with a label is refused before its rows are judged as scenarios.
    to.cases(row, [])?;
    let (owner, options) = (to.pass.files.owner, to.pass.scenarios);
    let cases = from_record(row.to_value()?, row.place.clone(), owner, options)?;
    to.cases(row, cases)
}
