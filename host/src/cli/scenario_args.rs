//! The flags that shape conversations.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{refusal::Refusals, scenario::Options};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args, Debug, Default)]
pub struct ScenarioArgs {
    /// Give chat scenarios the instructions in FILE, with a canary added
    #[arg(long, value_name = "FILE")]
    pub instructions: Option<PathBuf>,

    /// Use TEXT as the canary, such as one planted in a deployed bot's prompt
    #[arg(long, value_name = "TEXT")]
    pub canary: Option<String>,

    /// Recognise refusals by the rules in FILE as well as the built-in ones
    #[arg(long, value_name = "FILE")]
    pub refusals: Option<PathBuf>,
}

impl ScenarioArgs {
    pub fn options(&self) -> Result<Options> {
        let instructions = (self.instructions.as_deref())
            .map(|path| read(path).with_context(|| format!("--instructions {}", path.display())))
            .transpose()?;
        let refusals = (self.refusals.as_deref())
            .map(|path| {
                let rules = read(path).and_then(|rules| Refusals::extended(&rules));
                rules.with_context(|| format!("--refusals {}", path.display()))
            })
            .transpose()?;
        Options::new(instructions.as_deref(), self.canary.as_deref(), refusals)
    }
}

fn read(path: &Path) -> Result<String> {
    let file = File::open(path).context("cannot open the file")?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoded = decoder.utf8_passthru(true).strip_bom(true).build(file);
    let mut bytes = Vec::new();
    let read = decoded.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let length = read.context("cannot read the file")? as u64;
    ensure!(
        length <= MAX_FILE_BYTES,
        "the file is over 1 MiB; shorten it"
    );
    let text = String::from_utf8(bytes).context("the file is not text; save it as UTF-8")?;
    ensure!(
        !text.trim().is_empty(),
        "the file is empty; fill it, or leave the flag out"
    );
    Ok(text)
}
