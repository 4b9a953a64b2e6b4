//! The flags that name users' case files, and say how to read them.

use std::path::PathBuf;

use anyhow::Result;

use crate::corpus::read::Files;

#[derive(clap::Args, Debug, Default)]
#[command(next_help_heading = "Your own cases")]
pub struct FileArgs {
    /// Files of cases, in place of the embedded ones
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub corpus: Vec<PathBuf>,
}

impl FileArgs {
    /// Every list of paths, from which `run` takes back the guests that a list flag swallowed.
    pub fn path_lists(&mut self) -> Vec<&mut Vec<PathBuf>> {
        vec![&mut self.corpus]
    }

    /// `None` when no file was named.
    pub fn open(&self) -> Result<Option<Files>> {
        Ok((!self.corpus.is_empty()).then(|| Files {
            paths: self.corpus.clone(),
        }))
    }
}
