//! The flags that shape conversations.

use anyhow::Result;

use crate::scenario::Options;

#[derive(clap::Args, Debug, Default)]
pub struct ScenarioArgs {}

impl ScenarioArgs {
    pub fn options(&self) -> Result<Options> {
        Ok(Options {})
    }
}
