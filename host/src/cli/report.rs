//! `host report`.

use anyhow::Result;

use super::exit::Exit;

#[derive(clap::Subcommand, Debug)]
pub enum ReportCommand {}

impl ReportCommand {
    pub fn run(self) -> Result<Exit> {
        match self {}
    }
}
