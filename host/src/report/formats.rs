//! The formats of `host report` and `--report`.

use std::{io::Write, path::Path};

use anyhow::{Result, bail};

use super::run::{Depth, outline};
use crate::results::Results;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("txt") => Ok(Self::Text),
            Some("md") => Ok(Self::Markdown),
            _ => bail!(
                "cannot tell the format of {}; end its name with .txt or .md",
                path.display()
            ),
        }
    }

    pub fn write(self, results: &Results, out: &mut dyn Write) -> Result<()> {
        let text = match self {
            Self::Text => outline(results, Depth::Glance)?.plain_text(),
            Self::Markdown => outline(results, Depth::Page)?.markdown(),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}
