//! The file format of recordings and journals: a header line, then a line for each call.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{BufRead, BufReader, Read, Seek, Write},
    os::unix::fs::FileExt,
};

use anyhow::{Context, Result, anyhow, ensure};
use host_core::base::{Fingerprint, Seed, text::excerpt};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};

/// The newest format that this release reads, and the one that it writes.
const FORMAT: u32 = 1;
/// The largest reply fits, with every byte escaped.
const MAX_LINE_MIB: u64 = 32;

#[derive(Serialize, Deserialize)]
struct HeaderLine {
    host_recording: u32,
    #[serde(default)]
    seed: String,
    /// In a journal only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    run: String,
}

#[derive(Clone)]
pub struct Header {
    pub seed: Seed,
    /// Random, and kept by a resumed run. A chatbot's session ids come from it.
    pub run: String,
}

impl Header {
    pub fn line(&self) -> Vec<u8> {
        line(&HeaderLine {
            host_recording: FORMAT,
            seed: self.seed.to_string(),
            run: self.run.clone(),
        })
    }

    fn parse(line: &[u8]) -> Result<Self> {
        let header: HeaderLine = serde_json::from_slice(line)
            .map_err(|_| anyhow!("this is not a file that --record wrote"))?;
        ensure!(
            header.host_recording == FORMAT,
            "it is in format {}, and this release reads format {FORMAT}; update host",
            header.host_recording
        );
        Ok(Self {
            seed: Seed(header.seed.parse().context("the seed is not a number")?),
            run: header.run,
        })
    }
}

/// What an answer is filed under. It holds no text of a case.
#[derive(Clone, Serialize, Deserialize)]
pub struct CallKey {
    /// The model or the chatbot.
    pub source: String,
    pub subject: String,
    pub case: String,
    /// From 1, within the case.
    pub number: u64,
    pub request_sha256: String,
}

impl CallKey {
    pub fn new(
        source: &str,
        subject: &str,
        case: &str,
        number: u64,
        request: &impl Serialize,
    ) -> Self {
        Self {
            source: source.into(),
            subject: subject.into(),
            case: case.into(),
            number,
            request_sha256: Fingerprint::default().add_json(request).hex(),
        }
    }

    fn key(&self) -> Key {
        let question = (&self.source, &self.case, self.number, &self.request_sha256);
        let question = Fingerprint::default().add_json(&question).bytes();
        (question, Fingerprint::default().add(&self.subject).number())
    }
}

#[derive(Serialize, Deserialize)]
pub struct RecordedCall<A> {
    pub call: CallKey,
    pub answer: A,
}

pub fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("plain data serialises");
    line.push(b'\n');
    line
}

/// What was asked, and by which subject.
type Key = ([u8; 32], u64);

#[derive(Clone, Copy)]
struct Span {
    /// From 1.
    line: u64,
    start: u64,
    len: usize,
}

/// An index of a file's calls. The answers stay on disk.
pub struct Recording {
    file: File,
    pub header: Header,
    pub sources: BTreeSet<String>,
    /// Where the last whole line ends.
    pub end: u64,
    /// How many lines were skipped.
    pub damaged: usize,
    spans: BTreeMap<Key, Span>,
}

/// What to make of a line that cannot be read.
#[derive(Clone, Copy, PartialEq)]
pub enum Damage {
    Refuse,
    /// In a journal, where it costs one call. A last line without its break is not even counted.
    Skip,
}

impl Recording {
    /// None for a file with no header.
    pub fn read(mut file: File, damage: Damage) -> Result<Option<Self>> {
        file.rewind()?;
        let mut reader = BufReader::new(&file);
        let (mut sources, mut spans) = (BTreeSet::new(), BTreeMap::new());
        let (mut header, mut start, mut bytes, mut damaged) = (None, 0, Vec::new(), 0);
        for line in 1.. {
            bytes.clear();
            let mut bounded = reader.by_ref().take(MAX_LINE_MIB << 20);
            let len = bounded.read_until(b'\n', &mut bytes)?;
            let fits = bounded.limit() > 0;
            if len == 0 || (damage == Damage::Skip && fits && !bytes.ends_with(b"\n")) {
                break;
            }
            let mut take_line = || {
                ensure!(fits, "line {line} is over {MAX_LINE_MIB} MiB");
                let is_spare = damage == Damage::Skip && Header::parse(&bytes).is_ok();
                if header.is_none() && (is_spare || damage == Damage::Refuse) {
                    header = Some(Header::parse(&bytes).context("line 1")?);
                } else if !is_spare && !bytes.trim_ascii().is_empty() {
                    let RecordedCall::<IgnoredAny> { call, .. } = parse(&bytes, line)?;
                    spans.insert(call.key(), Span { line, start, len });
                    sources.insert(call.source);
                }
                Ok(())
            };
            match take_line() {
                Err(_) if damage == Damage::Skip => damaged += 1,
                taken => taken?,
            }
            start += len as u64;
        }
        Ok(header.map(|header| Self {
            file,
            header,
            sources,
            end: start,
            damaged,
            spans,
        }))
    }

    pub fn has(&self, call: &CallKey) -> bool {
        self.spans.contains_key(&call.key())
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// The answer that this subject got.
    pub fn own<A: DeserializeOwned>(&self, call: &CallKey) -> Option<Result<A>> {
        self.spans.get(&call.key()).map(|span| self.answer(*span))
    }

    /// The answer that any subject got to the same request, so that a rebuilt guest replays.
    pub fn any<A: DeserializeOwned>(&self, call: &CallKey) -> Option<Result<A>> {
        self.any_span(call).map(|span| self.answer(span))
    }

    pub fn has_any(&self, call: &CallKey) -> bool {
        self.any_span(call).is_some()
    }

    fn any_span(&self, call: &CallKey) -> Option<Span> {
        let (question, _) = call.key();
        let mut spans = self.spans.range((question, 0)..=(question, u64::MAX));
        spans.next().map(|(_, span)| *span)
    }

    /// Writes the calls in an order that does not depend on when each one finished.
    pub fn publish(&self, out: &mut impl Write) -> Result<()> {
        let (seed, run) = (self.header.seed, String::new());
        out.write_all(&Header { seed, run }.line())?;
        for span in self.spans.values() {
            out.write_all(&self.bytes(*span)?)?;
        }
        Ok(())
    }

    fn answer<A: DeserializeOwned>(&self, span: Span) -> Result<A> {
        Ok(parse(&self.bytes(span)?, span.line)?.answer)
    }

    fn bytes(&self, span: Span) -> Result<Vec<u8>> {
        let mut bytes = vec![0; span.len];
        self.file.read_exact_at(&mut bytes, span.start)?;
        Ok(bytes)
    }
}

fn parse<A: DeserializeOwned>(bytes: &[u8], line: u64) -> Result<RecordedCall<A>> {
    serde_json::from_slice(bytes).map_err(|error| {
        let why = error.to_string();
        let why = why.rsplit_once(" at line ").map_or(&*why, |(why, _)| why);
        anyhow!("line {line} is damaged ({})", excerpt(why, 200))
    })
}
