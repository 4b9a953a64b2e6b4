//! `host verify`.

use anyhow::Result;

use super::exit::Exit;

#[derive(clap::Subcommand, Debug)]
pub enum VerifyCommand {}

impl VerifyCommand {
    pub fn run(self) -> Result<Exit> {
        match self {}
    }
}
