//! The lines of `--found`, kept out of memory until they are written.

use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

const SPILL_AT: usize = 4 << 20;

pub struct Finds {
    lines: SpooledTempFile,
    pub count: usize,
}

impl Default for Finds {
    fn default() -> Self {
        Self {
            lines: SpooledTempFile::new(SPILL_AT),
            count: 0,
        }
    }
}

impl Finds {
    pub(super) fn push(&mut self, line: String) -> io::Result<()> {
        self.count += 1;
        self.lines.write_all((line + "\n").as_bytes())
    }

    pub fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.lines.rewind()?;
        io::copy(&mut self.lines, out).map(drop)
    }
}
