//! Users' text files as UTF-8, whatever they were saved as.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{Halt, output, text::inert};

const CHUNK_BYTES: u64 = 128 * 1024;

/// A stream of UTF-8. No byte is ever replaced: bad ones are an error of the kind `InvalidData`.
pub struct Decoded<R> {
    input: R,
    is_at_start: bool,
    has_ended: bool,
    /// None while all has been ASCII, which tells nothing.
    decoder: Option<Decoder>,
    unread: Cursor<String>,
}

pub fn decode<R: Read>(input: R) -> Decoded<R> {
    Decoded {
        input,
        is_at_start: true,
        has_ended: false,
        decoder: None,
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
    pub fn guess(&self) -> Option<&'static str> {
        (self.decoder.as_ref()?.encoding() == WINDOWS_1252)
            .then_some("not UTF-8, so read as Windows-1252")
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
            self.decoder = declared(&bytes).map(Encoding::new_decoder_with_bom_removal);
        }
        if self.decoder.is_none() && !bytes.is_ascii() {
            // The byte that calls for a guess may be the chunk's last.
            has_more = has_more && fill(&mut bytes)?;
            self.decoder = Some(detect(&bytes, has_more).new_decoder_without_bom_handling());
        }
        self.has_ended = !has_more;
        let mut ascii = UTF_8.new_decoder_without_bom_handling();
        let decoder = self.decoder.as_mut().unwrap_or(&mut ascii);
        let encoding = decoder.encoding();
        let doubt = match encoding {
            _ if [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) => None,
            _ if encoding == WINDOWS_1252 => find_utf8(&bytes),
            // Guesses among the others are too often wrong to score a handler on.
            _ => Some(Encoding::ascii_valid_up_to(&bytes)),
        };
        let sound = &bytes[..doubt.unwrap_or(bytes.len())];
        text.reserve(3 * sound.len() + 16);
        let (result, _) = decoder.decode_to_string_without_replacement(sound, text, !has_more);
        let fault = match (doubt, result) {
            (None, DecoderResult::InputEmpty) => return Ok(has_more),
            (None, _) => format!("the text stops being valid {} here", encoding.name()),
            _ => "the encoding is neither UTF-8 nor Windows-1252, or is a mix of them".into(),
        };
        let message = format!("{fault}; save the file as UTF-8");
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

/// What a byte-order mark names, or the zero bytes of UTF-16 give away. The detector knows neither.
fn declared(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => Encoding::for_bom(start).map(|(encoding, _)| encoding),
    }
}

fn detect(bytes: &[u8], has_more: bool) -> &'static Encoding {
    // For one damaged byte in UTF-8, the detector would garble every other character.
    if find_utf8(bytes).is_some() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, !has_more);
    // Without a western domain as a hint, a few accents pass for Baltic or Central European.
    let guess = detector.guess(Some(b"fr"), Utf8Detection::Allow);
    // It also takes a few signs, such as `••••`, or a drawn-out `ééééé` for another script.
    let runs = bytes.chunk_by(u8::eq);
    let letters = runs.filter(|run| matches!(run, [0xc0..=0xff])).count();
    if guess == UTF_8 || letters >= 5 {
        guess
    } else {
        WINDOWS_1252
    }
}

/// Where `bytes` first hold a character of UTF-8 beyond ASCII.
fn find_utf8(bytes: &[u8]) -> Option<usize> {
    // In Windows-1252, a capital with an accent before a closing quote looks like one of these.
    let by_chance = |c: char| ('\u{180}'..'\u{370}').contains(&c);
    let mut offset = 0;
    for chunk in bytes.utf8_chunks() {
        if let Some(at) = chunk.valid().find(|c: char| !c.is_ascii() && !by_chance(c)) {
            return Some(offset + at);
        }
        offset += chunk.valid().len() + chunk.invalid().len();
    }
    None
}
