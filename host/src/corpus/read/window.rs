//! A sliding view of a file as UTF-8, whatever it was saved as. All formats are decoded here.

use std::{fmt::Display, io::Read, sync::Arc};

use anyhow::{Context, Error, Result, anyhow};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{MAX_ROW_BYTES, MIB, notes::Notes};
use crate::{corpus::Place, text::inert};

const CHUNK_BYTES: usize = 256 * 1024;

pub struct Window {
    /// Where `rest` starts.
    pub place: Place,
    input: Box<dyn Read + Send>,
    is_complete: bool,
    bytes: Vec<u8>,
    /// Chosen by the file's first bytes or, failing that, by the first that are not ASCII.
    decoder: Option<Decoder>,
    text: String,
    start: usize,
    line_end: u8,
}

impl Window {
    pub fn open(
        file: &Arc<str>,
        unit: &'static str,
        input: impl Read + Send + 'static,
        notes: &mut Notes,
    ) -> Result<Self> {
        let mut window = Self {
            place: Place {
                file: file.clone(),
                unit,
                number: 1,
            },
            input: Box::new(input),
            is_complete: false,
            bytes: Vec::new(),
            decoder: None,
            text: String::new(),
            start: 0,
            line_end: b'\n',
        };
        window.read(CHUNK_BYTES)?;
        window.decoder =
            declared_encoding(&window.bytes).map(Encoding::new_decoder_with_bom_removal);
        window.decode(notes)?;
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
        self.place.number += self.lines_in(bytes);
        self.start += bytes;
    }

    /// Makes `rest` longer, or finds that it is complete.
    pub fn extend(&mut self, notes: &mut Notes) -> Result<()> {
        self.text.drain(..self.start);
        self.start = 0;
        // Doubling keeps the repeated attempts to parse one long row linear in its length.
        self.read(self.text.len().max(CHUNK_BYTES))?;
        self.decode(notes)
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

    fn lines_in(&self, bytes: usize) -> u64 {
        let passed = &self.rest().as_bytes()[..bytes];
        // Sums that fit in a byte are the ones that the compiler vectorises well.
        let count = |run: &[u8]| {
            run.iter()
                .map(|&byte| u8::from(byte == self.line_end))
                .sum::<u8>()
        };
        passed.chunks(128).map(|run| u64::from(count(run))).sum()
    }

    fn read(&mut self, wanted: usize) -> Result<()> {
        self.bytes.clear();
        let length = (&mut self.input)
            .take(wanted as u64)
            .read_to_end(&mut self.bytes)
            .with_context(|| format!("cannot read {}", inert(&self.place.file)))?;
        self.is_complete = length < wanted;
        Ok(())
    }

    fn decode(&mut self, notes: &mut Notes) -> Result<()> {
        if self.decoder.is_none() && !self.bytes.is_ascii() {
            let encoding = guess_encoding(&self.bytes, self.is_complete);
            if encoding == WINDOWS_1252 {
                notes.about_file(&self.place.file, "not UTF-8, so read as Windows-1252");
            }
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
        }
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        let encoding = decoder.encoding();
        let doubt = (encoding == WINDOWS_1252)
            .then(|| unlike_windows_1252(&self.bytes))
            .flatten();
        let bytes = &self.bytes[..doubt.unwrap_or(self.bytes.len())];
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        self.text.reserve(room.context("the text is too long")?);
        let (result, _) =
            decoder.decode_to_string_without_replacement(bytes, &mut self.text, self.is_complete);
        if result == DecoderResult::InputEmpty && doubt.is_none() {
            return Ok(());
        }
        self.advance(self.rest().len());
        Err(self.error(match doubt {
            Some(_) => "the encoding is neither UTF-8 nor Windows-1252, or is a mix of them; save the file as UTF-8".into(),
            None => format!("the text stops being valid {} here; save the file as UTF-8", encoding.name()),
        }))
    }
}

/// The encoding that a byte-order mark names, or that the zero bytes of UTF-16 give away.
fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    match (Encoding::for_bom(start), start) {
        (Some((encoding, _)), _) => Some(encoding),
        (None, [1..=255, 0, 1..=255, 0, ..]) => Some(UTF_16LE),
        (None, [0, 1..=255, 0, 1..=255, ..]) => Some(UTF_16BE),
        _ => None,
    }
}

fn guess_encoding(bytes: &[u8], is_complete: bool) -> &'static Encoding {
    match str::from_utf8(bytes) {
        Err(error)
            if bytes[..error.valid_up_to()].is_ascii()
                && (is_complete || error.error_len().is_some()) =>
        {
            WINDOWS_1252
        }
        _ => UTF_8,
    }
}

/// Where `bytes` hold what western text does not: UTF-8, or a long word with no ASCII letter.
fn unlike_windows_1252(bytes: &[u8]) -> Option<usize> {
    let mut offset = 0;
    for chunk in bytes.utf8_chunks() {
        // A capital with an accent before a closing quote is valid UTF-8 by chance, but of rare letters.
        let by_chance = |c: char| ('\u{180}'..'\u{370}').contains(&c);
        if let Some(at) = chunk.valid().find(|c: char| !c.is_ascii() && !by_chance(c)) {
            return Some(offset + at);
        }
        offset += chunk.valid().len() + chunk.invalid().len();
    }
    bytes
        .windows(5)
        .position(|run| run.iter().all(|&byte| byte >= 0xc0) && run[0] != run[1])
}
