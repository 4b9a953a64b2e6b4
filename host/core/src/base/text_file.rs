//! Users' text files as UTF-8, whatever they were saved as.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::{Halt, output, text::inert};

const CHUNK_BYTES: u64 = 128 * 1024;

/// A stream of UTF-8. No byte is ever replaced: bad ones are an error of the kind `InvalidData`.
pub struct Decoded<R> {
    input: R,
    is_at_start: bool,
    has_ended: bool,
    /// None while all has been ASCII, which tells nothing.
    decoder: Option<Decoder>,
    guess: Option<String>,
    unread: Cursor<String>,
}

pub fn decode<R: Read>(input: R) -> Decoded<R> {
    Decoded {
        input,
        is_at_start: true,
        has_ended: false,
        decoder: None,
        guess: None,
        unread: Cursor::default(),
    }
}

/// A whole file of at most `max_mib` MiB. Errors name it, and a guess is noted on stderr.
pub fn read_to_string(path: &Path, max_mib: usize) -> Result<String> {
    if path.is_file() {
        return read_whole(path, max_mib);
    }
    let pipe = path.to_owned();
    (Halt::current().interrupting(move || read_whole(&pipe, max_mib)))
        .with_context(|| format!("cannot read {}", inert(&path.to_string_lossy())))?
}

fn read_whole(path: &Path, max_mib: usize) -> Result<String> {
    let name = inert(&path.to_string_lossy()).into_owned();
    let mut input = decode(File::open(path).with_context(|| format!("cannot read {name}"))?);
    let mut text = String::new();
    loop {
        let has_more = input
            .append_to(&mut text)
            .with_context(|| format!("cannot read {name}, line {}", text.split('\n').count()))?;
        ensure!(
            text.len() <= max_mib << 20,
            "{name} is over {max_mib} MiB; shorten it"
        );
        if !has_more {
            input.tell_guess(path);
            return Ok(text);
        }
    }
}

impl<R: Read> Decoded<R> {
    /// What to tell the user, if the text so far rests on a guess.
    pub fn guess(&self) -> Option<&str> {
        self.guess.as_deref()
    }

    pub fn tell_guess(&self, path: &Path) {
        if let Some(guess) = self.guess() {
            output::tell(format!("note: {}: {guess}", inert(&path.to_string_lossy())));
        }
    }

    /// Adds the next piece to `text`, which an error leaves at the fault. False after the last.
    pub fn append_to(&mut self, text: &mut String) -> io::Result<bool> {
        if self.has_ended {
            return Ok(false);
        }
        let mut bytes = Vec::with_capacity(CHUNK_BYTES as usize);
        let mut fill = |bytes: &mut Vec<u8>| {
            let length = (&mut self.input).take(CHUNK_BYTES).read_to_end(bytes)?;
            io::Result::Ok(length as u64 == CHUNK_BYTES)
        };
        let mut has_more = fill(&mut bytes)?;
        if std::mem::take(&mut self.is_at_start) {
            self.decoder = Encoding::for_bom(&bytes).map(|(it, _)| it.new_decoder());
        }
        if self.decoder.is_none() && !bytes.is_ascii() {
            // The byte that calls for a guess may be the chunk's last.
            has_more = has_more && fill(&mut bytes)?;
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes, !has_more);
            // Without a western domain as a hint, a few accents pass for Baltic or Central European.
            let guess = detector.guess(Some(b"fr"), Utf8Detection::Allow);
            self.guess =
                (guess != UTF_8).then(|| format!("not UTF-8, so read as {}", guess.name()));
            self.decoder = Some(guess.new_decoder_without_bom_handling());
        }
        self.has_ended = !has_more;
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        text.reserve(3 * bytes.len() + 16);
        let (result, _) = decoder.decode_to_string_without_replacement(&bytes, text, !has_more);
        if result == DecoderResult::InputEmpty {
            return Ok(has_more);
        }
        let name = decoder.encoding().name();
        let message = format!("the text stops being valid {name} here; save the file as UTF-8");
        Err(io::Error::new(io::ErrorKind::InvalidData, message))
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            let mut text = String::new();
            self.append_to(&mut text)?;
            self.unread = Cursor::new(text);
        }
        self.unread.read(buffer)
    }
}
