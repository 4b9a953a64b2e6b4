//! The flags for models and deployed chatbots.

use std::path::Path;

use anyhow::Result;

use crate::model::Models;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Models")]
pub struct ModelArgs {
    #[arg(skip)]
    pub model: Vec<String>,
    #[arg(skip)]
    pub endpoint: Option<String>,
    /// Cases in flight while a model or an endpoint is awaited
    #[arg(skip = 8usize)]
    pub concurrency: usize,
}

impl ModelArgs {
    /// `output` is the run's `--output`.
    pub fn connect(&self, _output: Option<&Path>) -> Result<Models> {
        Ok(Models {})
    }
}
