//! Makes cases of one file's rows: flat ones directly, and the others through their adapters.

use std::collections::VecDeque;

use anyhow::{Result, bail};
use host_core::base::text::inert;

use super::{
    Choices, Pass,
    columns::TEXT,
    records::{KeyLayout, Records},
    row::{FileRows, Row},
    shapes::{self, Adapted, Adapter, Outlet},
    source::Source,
    wrapper,
};
use crate::Case;

/// How many sets of keys are remembered, for files whose rows differ in optional ones.
const MAX_LAYOUTS: usize = 32;

pub struct Reader<'a> {
    /// `None` after the last.
    rows: Option<Box<dyn FileRows>>,
    row: Row,
    maker: CaseMaker<'a>,
}

struct CaseMaker<'a> {
    source: &'a Source,
    layouts: Layouts,
    flat_layouts: Layouts,
    /// One for each shape that the file has shown, in the order of [`shapes::ALL`].
    adapters: Vec<Option<Box<dyn Adapter>>>,
    made: VecDeque<Adapted>,
    records: Records<'a>,
    has_rows: bool,
    /// Why the file's only row is no case. In a folder that makes it a manifest or a settings file.
    stray: Option<anyhow::Error>,
}

impl<'a> Reader<'a> {
    pub fn open(source: &'a Source, pass: &mut Pass) -> Result<Self> {
        let rows = source.rows(pass)?;
        let maker = CaseMaker {
            source,
            layouts: Layouts::default(),
            flat_layouts: Layouts::default(),
            adapters: shapes::ALL.iter().map(|_| None).collect(),
            made: VecDeque::new(),
            records: Records::new(source, rows.class_names()),
            has_rows: false,
            stray: None,
        };
        Ok(Self {
            rows: Some(rows),
            row: Row::new(&source.name),
            maker,
        })
    }

    pub fn next(&mut self, pass: &mut Pass) -> Result<Option<Case>> {
        let maker = &mut self.maker;
        loop {
            let case = match (maker.made.pop_front(), &mut self.rows) {
                (Some(Adapted::Case(case)), _) => Some(*case),
                (Some(Adapted::Row(mut row)), _) => {
                    let layout = maker.flat_layouts.of(&mut row, &pass.files.flat_choices);
                    maker.records.case(&row, layout, true, pass)?
                }
                (Some(Adapted::Unread(mut row)), _) => maker.read(&mut row, pass)?,
                (Some(Adapted::Within(path)), Some(rows)) => {
                    maker.records.wrappers_names = wrapper::class_names(&self.row);
                    rows.enter(&path, &mut pass.notes).map(|()| None)?
                }
                (_, Some(rows)) => match rows.next(&mut self.row, &mut pass.notes)? {
                    true => maker.read(&mut self.row, pass)?,
                    false => {
                        self.rows = None;
                        maker.finish(pass).map(|()| None)?
                    }
                },
                (_, None) => return Ok(None),
            };
            if case.is_some() {
                return Ok(case);
            }
        }
    }
}

impl CaseMaker<'_> {
    /// The case of a flat row. What comes of any other is queued.
    fn read(&mut self, row: &mut Row, pass: &mut Pass) -> Result<Option<Case>> {
        self.stray.take().map_or(Ok(()), Err)?;
        let (source, choices) = (self.source, &pass.files.choices);
        choices.add_columns(row)?;
        let layout = self.layouts.of(row, choices);
        let made = &mut self.made;
        let mut outlet = Outlet { source, pass, made };
        for &shape in &layout.shapes {
            let adapter = self.adapters[shape].get_or_insert_with(shapes::ALL[shape].adapter);
            if adapter.read(row, &layout.columns, &mut outlet)? {
                self.has_rows = true;
                return Ok(None);
            }
        }
        let columns = &layout.columns;
        // A wrapper may well list its `labels`.
        if row.index.is_none() && !row.in_table && columns.texts.is_empty() && !columns.is_ours {
            if let Some(path) = wrapper::path_to_cases(row, source, choices)? {
                self.made.push_back(Adapted::Within(path));
                return Ok(None);
            }
            if source.in_folder
                && !self.has_rows
                && !columns.suggest_content()
                && columns.labels.is_empty()
            {
                self.stray = Some(TEXT.missing(row, &choices.text_fields));
                return Ok(None);
            }
        }
        self.has_rows = true;
        self.records.case(row, layout, false, pass)
    }

    fn finish(&mut self, pass: &mut Pass) -> Result<()> {
        let source = self.source;
        let made = &mut self.made;
        let mut outlet = Outlet { source, pass, made };
        self.adapters
            .iter_mut()
            .flatten()
            .try_for_each(|adapter| adapter.finish(&mut outlet))?;
        match (self.has_rows, source.in_folder) {
            (true, _) => {}
            (false, true) => pass.notes.skip_file(&source.name),
            (false, false) => bail!(
                "{} holds no cases: it is empty, or has only a header",
                inert(&source.name)
            ),
        }
        Ok(())
    }
}

/// The last is that of the latest row.
#[derive(Default)]
struct Layouts(Vec<KeyLayout>);

impl Layouts {
    fn of(&mut self, row: &mut Row, choices: &Choices) -> &mut KeyLayout {
        if std::mem::take(&mut row.has_new_keys) || self.0.len() > 1 {
            match self.0.iter().rposition(|known| known.keys == row.keys) {
                Some(known) => self.0[known..].rotate_left(1),
                None => {
                    if self.0.len() == MAX_LAYOUTS {
                        self.0.remove(0);
                    }
                    self.0.push(KeyLayout::new(&row.keys, choices));
                }
            }
        }
        self.0.last_mut().expect("a new row has new keys")
    }
}
