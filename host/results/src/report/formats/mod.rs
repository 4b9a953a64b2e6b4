//! The formats of `host report` and `--report`.

mod csv;
mod html;
mod junit;
mod trust_json;

use std::{io::Write, path::Path};

use anyhow::{Result, bail};
use host_score::{rows::Row, suites::Suite};

pub use html::page_signature;

use super::{
    case::replay_command,
    run::{Depth, outline},
};
use crate::Results;

/// Every case repeats the replay arguments, so a long list would multiply a report's size.
const MAX_REPLAY_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Html,
    Junit,
    Csv,
    TrustJson,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("txt") => Self::Text,
            Some("md" | "markdown") => Self::Markdown,
            Some("html" | "htm") => Self::Html,
            Some("xml") => Self::Junit,
            Some("csv") => Self::Csv,
            Some("json") => Self::TrustJson,
            _ => bail!(
                "cannot tell the format of {}; end its name with .txt, .md, .html, .xml (JUnit), .csv or .json (trust-json)",
                path.display()
            ),
        })
    }

    /// Fails if this format cannot state `results` truthfully.
    pub fn check(self, results: &Results) -> Result<()> {
        match self {
            Self::TrustJson => trust_json::Document::of(results).map(drop),
            _ => Ok(()),
        }
    }

    pub fn write(self, results: &Results, out: &mut dyn Write) -> Result<()> {
        self.write_at(None, results, out)
    }

    /// `depth` replaces the usual one of text and Markdown.
    pub fn write_at(
        self,
        depth: Option<Depth>,
        results: &Results,
        out: &mut dyn Write,
    ) -> Result<()> {
        let text = match self {
            Self::Text => outline(results, depth.unwrap_or(Depth::Glance))?.plain_text(),
            Self::Markdown => outline(results, depth.unwrap_or(Depth::Page))?.markdown(),
            Self::Html => html::report(results)?,
            Self::TrustJson => trust_json::Document::of(results)?.json()?,
            Self::Junit => return junit::write(results, out),
            Self::Csv => return csv::write(results, out),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}

/// A long command is left out whole, since a cut could fall inside a quoted word.
fn short_replay_command(results: &Results, suite: Suite, row: &Row) -> Option<String> {
    let mut words = results.timing.replay.iter().chain([&row.id]);
    words.try_fold(MAX_REPLAY_BYTES, |room, word| {
        room.checked_sub(word.len() + 1)
    })?;
    replay_command(results, suite, row)
}
