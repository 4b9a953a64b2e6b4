//! Rows from CSV, TSV and plain lists.
//!
//! The `csv` crate's parser accepts any input: it drops stray quotes from a text, and lets an
//! unclosed one swallow the rows below. So it is run a cell at a time, and each is checked.

use anyhow::{Result, bail};
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use host_core::base::text::count;

use super::{
    Cell, Choices, FileRows, MAX_COLUMNS, Notes, Row, Window, fold, header_likeness, is_listed,
    quoted,
};

const SEPARATORS: [u8; 4] = [b',', b'\t', b';', b'|'];
/// For a single column. UTF-8 never holds this byte.
const NO_SEPARATOR: u8 = 0xff;
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

pub struct TableRows {
    window: Window,
    dialect: Dialect,
    /// Without the unnamed columns at its end.
    header: Vec<String>,
}

struct Dialect {
    separator: u8,
    /// Whether a space follows each separator.
    is_padded: bool,
    quotes: Quotes,
    parser: Reader,
    cell: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Quotes {
    /// A cell that opens with a quote must close with one.
    Strict,
    /// Otherwise its quotes are text, as in TSV written without quoting.
    Optional,
    Text,
}

enum Flaw {
    /// The record may go on past the end of the text.
    Unfinished,
    Broken(String),
}

struct Header {
    separator: u8,
    is_padded: bool,
    names: Vec<String>,
    start: usize,
    end: usize,
}

impl TableRows {
    /// With `may_be_list`, a file whose first row is no header holds one text a line.
    pub fn new(
        mut window: Window,
        choices: &Choices,
        may_be_list: bool,
        notes: &mut Notes,
    ) -> Result<Self> {
        let file = window.place.file.clone();
        let title_rows = if may_be_list { 0 } else { MAX_TITLE_ROWS };
        let header = find_header(&window, choices, title_rows);
        let is_word = |name: &String| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        let is_named = |it: &Header| {
            let are_words = it.names.len() > 1 && !it.is_padded && it.names.iter().all(is_word);
            let next = window.rest()[it.end..].lines().next().unwrap_or_default();
            are_words && next.contains(char::from(it.separator))
                || header_likeness(&it.names, choices) > 0
        };
        let Some(header) = header.filter(|header| !may_be_list || is_named(header)) else {
            notes.about_file(&file, "no header, so each line is one text");
            return Ok(Self {
                window,
                dialect: Dialect::new(NO_SEPARATOR, Quotes::Text),
                header: vec!["text".into()],
            });
        };
        let has_title = !window.rest()[..header.start].trim().is_empty();
        window.advance(header.start);
        if has_title {
            let lines = count(window.place.number as usize - 1, "line");
            notes.about_file(&file, &format!("skipped {lines} above the header"));
        }
        if header.is_padded {
            notes.about_file(&file, "a space follows each separator in the header, so one is dropped there in every row");
        }
        window.advance(header.end - header.start);
        let quotes = match header.separator {
            b'\t' => Quotes::Optional,
            _ => Quotes::Strict,
        };
        Ok(Self {
            window,
            dialect: Dialect {
                is_padded: header.is_padded,
                ..Dialect::new(header.separator, quotes)
            },
            header: header.names,
        })
    }

    /// Fills `row` with the next record, and returns its length.
    fn record(&mut self, row: &mut Row) -> Result<usize> {
        loop {
            let window = &mut self.window;
            match self.dialect.split(window.rest(), window.is_complete(), row) {
                Ok(bytes) => return window.check_row_size(bytes).map(|()| bytes),
                Err(Flaw::Unfinished) => {
                    window.check_row_size(window.rest().len())?;
                    window.extend()?;
                }
                Err(Flaw::Broken(why)) => bail!(window.error(why)),
            }
        }
    }

    /// Much TSV is written without quoting, and there two stray quotes would join the rows between them.
    fn check_quotes(&self, bytes: usize, row: &Row, notes: &mut Notes) -> Result<()> {
        let text = &self.window.rest()[..bytes];
        let lines = || text.split(['\n', '\r']).filter(|line| !line.is_empty());
        if self.dialect.quotes != Quotes::Optional || lines().nth(1).is_none() {
            return Ok(());
        }
        if lines().all(|line| line.split('\t').count() >= self.header.len()) {
            return Err(row.error(format!(
                "a cell opens with a quote that closes {} below, yet each of those lines is a whole row; if the quotes are text, put quotes around each such cell and double its own, or save the file as CSV",
                count(lines().count() - 1, "line")
            )));
        }
        let remark = "with a line break between quotes, kept as one";
        notes.about_row(&row.place.file, remark);
        Ok(())
    }

    fn check_width(&self, row: &Row) -> Result<()> {
        let columns = self.header.len();
        let mut spare = row.raw_cells().skip(columns);
        let spills = spare.any(|cell| !cell.trim().is_empty());
        if spills || row.width() == 1 && columns > 1 {
            return Err(row.error(format!(
                "the header has {}, but the row that starts {} has {}; put quotes around a text that holds a line break or {}",
                count(columns, "column"),
                quoted(row.raw_cells().next().unwrap_or("")),
                row.width(),
                quoted(&char::from(self.dialect.separator).to_string()),
            )));
        }
        Ok(())
    }
}

impl FileRows for TableRows {
    fn window(&self) -> &Window {
        &self.window
    }

    fn next(&mut self, row: &mut Row, notes: &mut Notes) -> Result<bool> {
        if !row.in_table {
            row.in_table = true;
            row.place.unit = self.window.place.unit;
            row.keys.clone_from(&self.header);
        }
        loop {
            row.place.number = self.window.place.number;
            let bytes = self.record(row)?;
            if bytes == 0 {
                return Ok(false);
            }
            let is_quoted_text = row.width() == 1 && self.window.rest().starts_with('"');
            self.check_quotes(bytes, row, notes)?;
            self.window.advance(bytes);
            // In a sheet, a cell's own line breaks start no row.
            if self.window.place.unit == "row" {
                self.window.place.number = row.place.number + 1;
            }
            let is_name =
                |(cell, name): (&str, &String)| cell.trim_start_matches('\u{feff}') == name;
            if !is_quoted_text && row.raw_cells().all(|cell| cell.trim().is_empty()) {
                notes.about_row(&row.place.file, "skipped as empty");
            } else if row.width() > 1 && row.raw_cells().zip(&self.header).all(is_name) {
                notes.about_row(&row.place.file, "skipped as a repeat of the header");
            } else if self.window.is_complete()
                && self.window.rest().trim().is_empty()
                && is_total(row)
            {
                bail!(row.error("the last row looks like a total; remove it, or move it up"));
            } else {
                return self.check_width(row).map(|()| true);
            }
        }
    }
}

/// A sum of labels may be 0 or 1, and so pass for a label.
fn is_total(row: &Row) -> bool {
    let is_sum = |cell: &str| cell.trim().is_empty() || cell.trim().parse::<f64>().is_ok();
    let words = Vec::from_iter(row.raw_cells().filter(|it| !is_sum(it)).map(fold));
    row.width() > 1
        && matches!(&words[..], [word] if is_listed(word, "total totals grandtotal sum"))
}

/// The row near the top that is most like a header, under the separator that makes it so.
fn find_header(window: &Window, choices: &Choices, title_rows: usize) -> Option<Header> {
    let mut row = Row::new(&window.place.file);
    let mut best = None;
    for separator in SEPARATORS {
        let mut loose = Dialect::new(separator, Quotes::Optional);
        let (mut start, mut rows) = (0, 0);
        while rows <= title_rows
            && let Ok(bytes @ 1..) = loose.split(&window.rest()[start..], true, &mut row)
        {
            let text = &window.rest()[..start + bytes];
            if let Some(header) = Header::new(text, start, &mut loose, &mut row) {
                let likeness = header_likeness(&header.names, choices);
                // Of rows with no known name, the first with several cells is what an error should list.
                let width = header.names.len();
                let is_worth_listing = likeness == 0 && width > 1;
                let rank = (likeness, is_worth_listing, usize::MAX - start, width);
                if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((rank, header));
                }
                rows += 1;
            }
            start += bytes;
        }
    }
    best.map(|(_, header)| header)
}

impl Header {
    /// The record that runs from `start` to the end of `text`, which `row` holds. `None` if it is empty.
    fn new(text: &str, start: usize, loose: &mut Dialect, row: &mut Row) -> Option<Self> {
        let named = || row.raw_cells().skip(1).filter(|name| !name.is_empty());
        let is_padded = named().next().is_some() && named().all(|name| name.starts_with(' '));
        if is_padded {
            loose.is_padded = true;
            let split = loose.split(&text[start..], true, row);
            loose.is_padded = false;
            split.ok()?;
        }
        let mut names: Vec<String> = row.raw_cells().map(String::from).collect();
        names.truncate(names.iter().rposition(|name| !name.trim().is_empty())? + 1);
        let separator = match row.width() {
            1 => NO_SEPARATOR,
            _ => loose.separator,
        };
        Some(Self {
            separator,
            is_padded,
            names,
            start,
            end: text.len(),
        })
    }
}

impl Dialect {
    fn new(separator: u8, quotes: Quotes) -> Self {
        Self {
            separator,
            is_padded: false,
            quotes,
            parser: ReaderBuilder::new()
                .delimiter(separator)
                .quoting(quotes != Quotes::Text)
                .build(),
            cell: Vec::new(),
        }
    }

    /// Fills `row` with the record that starts `text`, and returns its length with its line end.
    fn split(&mut self, text: &str, is_complete: bool, row: &mut Row) -> Result<usize, Flaw> {
        row.clear();
        let mut at = 0;
        while row.width() < MAX_COLUMNS {
            at += self.cell(&text[at..], is_complete, row)?;
            match text.as_bytes()[at..] {
                [] | [b'\r'] if !is_complete => return Err(Flaw::Unfinished),
                [] => return Ok(at),
                [b'\r', b'\n', ..] => return Ok(at + 2),
                [b'\r' | b'\n', ..] => return Ok(at + 1),
                [_, b' ', ..] if self.is_padded => at += 2,
                _ => at += 1,
            }
        }
        let why = format!("the row has more columns than the limit of {MAX_COLUMNS}");
        Err(Flaw::Broken(why))
    }

    /// Pushes the cell that starts `text`, and returns its length.
    fn cell(&mut self, text: &str, is_complete: bool, row: &mut Row) -> Result<usize, Flaw> {
        self.cell.resize(self.cell.len().max(text.len() + 1), 0);
        // At the start of a row, the parser would drop empty lines and a byte-order mark.
        self.parser.reset();
        self.parser.read_field(&[self.separator], &mut self.cell);
        let (end, length) = match self.parser.read_field(text.as_bytes(), &mut self.cell) {
            (ReadFieldResult::Field { .. }, read, length) if read > 0 => (read - 1, length),
            (_, read, length) if is_complete => (read, length),
            _ => return Err(Flaw::Unfinished),
        };
        let written = text[..end].trim_end_matches(' ');
        if self.quotes == Quotes::Text || !written.starts_with('"') {
            row.push(Cell::Text(&text[..end]));
            return Ok(end);
        }
        let cell = String::from_utf8_lossy(&self.cell[..length - (end - written.len())]);
        // Sound quoting adds two quotes, and doubles those inside.
        if written.ends_with('"') && written.len() == cell.len() + 2 + cell.matches('"').count() {
            row.push(Cell::Text(&cell));
            return Ok(end);
        }
        if self.quotes == Quotes::Strict {
            let why = "a cell opens with a quote, but does not close with one; put quotes around the whole cell, and double those inside it";
            return Err(Flaw::Broken(why.into()));
        }
        let ends = [self.separator.into(), '\n', '\r'];
        let end = text.find(ends).unwrap_or(text.len());
        row.push(Cell::Text(&text[..end]));
        Ok(end)
    }
}
