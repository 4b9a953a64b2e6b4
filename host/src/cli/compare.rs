//! `host compare` and `host merge`.

use anyhow::Result;

use super::exit::Exit;

#[derive(clap::Subcommand, Debug)]
pub enum CompareCommand {}

impl CompareCommand {
    pub fn run(self) -> Result<Exit> {
        match self {}
    }
}
