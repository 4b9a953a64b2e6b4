//! Rewrites one sheet of an `.xlsx` workbook as CSV.

use std::{
    fs::File,
    io::{BufReader, Write},
};

use anyhow::{Context, Result, bail};
use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::{MAX_COLUMNS, first_few, fold, quoted};

/// Each row of the sheet is one record, empty ones too, so that places in messages are the sheet's.
pub fn write_csv(file: &File, wanted: Option<&str>, out: &mut impl Write) -> Result<()> {
    let mut book = Xlsx::new(BufReader::new(file))
        .context("it is no `.xlsx` workbook; save it as CSV, or unpack it")?;
    let mut sheets = book.sheets_metadata().to_vec();
    let all = first_few(sheets.iter().map(|sheet| quoted(&sheet.name)));
    sheets.retain(|sheet| match wanted {
        Some(name) => fold(&sheet.name) == fold(name),
        None => {
            let has_a_cell = book
                .worksheet_cells_reader(&sheet.name)
                .is_ok_and(|mut cells| {
                    std::iter::from_fn(|| cells.next_cell().ok()?)
                        .any(|cell| *cell.get_value() != DataRef::Empty)
                });
            has_a_cell && sheet.visible == SheetVisible::Visible
        }
    });
    let sheet = match (&sheets[..], wanted) {
        ([sheet], _) => sheet,
        ([], None) => return Ok(()),
        ([], Some(name)) => bail!(
            "it has no sheet {}, only {all}; correct `--rows`",
            quoted(name)
        ),
        _ => bail!(
            "the cases could be in any of the sheets {}; choose one with `--rows NAME`",
            first_few(sheets.iter().map(|sheet| quoted(&sheet.name)))
        ),
    };
    let mut cells = book.worksheet_cells_reader(&sheet.name)?;
    let (mut row, mut column) = (0, 0);
    while let Some(cell) = cells.next_cell()? {
        let (own_row, own_column) = cell.get_position();
        let [down, across] = [own_row, own_column].map(|it| u64::from(it) + 1);
        let text = match cell.get_value() {
            DataRef::Empty => continue,
            DataRef::Error(error) => bail!(
                "row {down}, column {across} shows {error}, as when a text that starts with `=`, `+` or `-` is taken for a formula; type `'` before it"
            ),
            DataRef::SharedString(text) => text.to_string(),
            other => calamine::Data::from(other.clone()).to_string(),
        };
        if (own_row, own_column) < (row, column) || own_column as usize >= MAX_COLUMNS - 1 {
            bail!("the cell at row {down}, column {across} is out of place; save the sheet again");
        }
        for _ in row..own_row {
            out.write_all(b"\n")?;
            column = 0;
        }
        // Every cell ends with a comma, so that a row with one cell is still a row of the table.
        let gap = ",".repeat((own_column - column) as usize);
        write!(out, "{gap}\"{}\",", text.replace('"', "\"\""))?;
        (row, column) = (own_row, own_column + 1);
    }
    Ok(out.write_all(b"\n")?)
}
