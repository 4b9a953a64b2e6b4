//! Reads users' files of cases.

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;

use super::{Cases, native};
use crate::scenario;

pub struct Files {
    pub paths: Vec<PathBuf>,
}

impl Files {
    /// Every case, from the start and in the same order each time.
    pub fn cases<'a>(&'a self, _scenarios: &'a scenario::Options) -> Cases<'a> {
        Box::new(self.paths.iter().flat_map(|path| {
            let name: Arc<str> = path.display().to_string().into();
            match std::fs::read_to_string(path).with_context(|| format!("cannot read {name}")) {
                Ok(text) => native::json_lines(name, &text).collect(),
                Err(error) => vec![Err(error)],
            }
        }))
    }

    /// What was inferred and what was left out, once `cases` has been read to its end.
    pub fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
