//! A sliding view of a file's text, which knows its line.

use std::{fmt::Display, io::ErrorKind, sync::Arc};

use anyhow::{Error, Result, anyhow, bail};
use host_core::base::{
    text::inert,
    text_file::{self, Decoded},
};

use super::{MAX_ROW_BYTES, MIB, Notes, Stream};
use crate::Place;

const MIN_BYTES: usize = 256 * 1024;

pub struct Window {
    /// Where `rest` starts.
    pub place: Place,
    input: Decoded<Stream>,
    is_complete: bool,
    text: String,
    start: usize,
    line_end: u8,
}

impl Window {
    pub fn open(file: &Arc<str>, unit: &'static str, input: Stream) -> Result<Self> {
        let mut window = Self {
            place: Place::new(file, unit, 1),
            input: text_file::decode(input),
            is_complete: false,
            text: String::new(),
            start: 0,
            line_end: b'\n',
        };
        window.extend()?;
        if window.text.contains('\r') && !window.text.contains('\n') {
            window.line_end = b'\r';
        }
        Ok(window)
    }

    /// The text that has been read and not yet passed.
    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    /// Whether `rest` reaches the end of the file.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn advance(&mut self, bytes: usize) {
        let passed = &self.rest().as_bytes()[..bytes];
        // Sums that fit in a byte are the ones that the compiler vectorises well.
        let ends = |run: &[u8]| -> u8 { run.iter().map(|&it| u8::from(it == self.line_end)).sum() };
        let lines: u64 = passed.chunks(128).map(|run| u64::from(ends(run))).sum();
        self.place.number += lines;
        self.start += bytes;
    }

    /// Puts other text in the place of `rest`.
    pub fn replace(&mut self, text: String) {
        (self.text, self.start) = (text, 0);
    }

    /// Makes `rest` longer, or finds that it is complete.
    pub fn extend(&mut self) -> Result<()> {
        self.text.drain(..self.start);
        self.start = 0;
        // Doubling keeps the repeated attempts to parse one long row linear in its length.
        let wanted = MIN_BYTES.max(2 * self.text.len());
        while !self.is_complete && self.text.len() < wanted {
            match self.input.append_to(&mut self.text) {
                Ok(has_more) => self.is_complete = !has_more,
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    self.advance(self.text.len());
                    return Err(self.error(error));
                }
                Err(error) => bail!("cannot read {}: {error}", inert(&self.place.file)),
            }
        }
        Ok(())
    }

    pub fn note_encoding(&self, notes: &mut Notes) {
        if let Some(guess) = self.input.guess() {
            notes.about_file(&self.place.file, guess);
        }
    }

    pub fn check_row_size(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_ROW_BYTES {
            return Err(self.error(format!(
                "the row is longer than the limit of {} MiB; shorten it, or look for a quote that is never closed",
                MAX_ROW_BYTES / MIB
            )));
        }
        Ok(())
    }

    pub fn error(&self, message: impl Display) -> Error {
        anyhow!("{}: {message}", self.place)
    }
}
