//! `host corpus traces`.

use anyhow::Result;

use super::exit::Exit;

#[derive(clap::Subcommand, Debug)]
pub enum TracesCommand {}

impl TracesCommand {
    pub fn run(self) -> Result<Exit> {
        match self {}
    }
}
