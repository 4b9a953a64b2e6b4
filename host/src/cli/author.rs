//! `host new` and `host build`.

use anyhow::Result;

#[derive(clap::Subcommand, Debug)]
pub enum AuthorCommand {}

impl AuthorCommand {
    pub fn run(self) -> Result<()> {
        match self {}
    }
}
