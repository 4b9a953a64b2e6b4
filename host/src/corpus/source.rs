//! The embedded cases, or the user's files in their place.

use std::{iter, sync::OnceLock};

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::{Case, Cases, native, read::Files};
use crate::{
    scenario,
    types::{Kind, Suite},
};

static CLASSIFICATIONS: [(Suite, Dir); 3] = [
    (
        Suite::Trust,
        include_dir!("$CARGO_MANIFEST_DIR/corpus/trust"),
    ),
    (
        Suite::Traces,
        include_dir!("$CARGO_MANIFEST_DIR/corpus/traces"),
    ),
    (
        Suite::Drift,
        include_dir!("$CARGO_MANIFEST_DIR/corpus/drift"),
    ),
];

pub struct Corpus {
    files: Option<Files>,
    pub scenarios: scenario::Options,
    /// Each suite is parsed when it is first needed.
    embedded: [OnceLock<Vec<Case>>; Suite::ALL.len()],
}

impl Corpus {
    pub fn new(files: Option<Files>, scenarios: scenario::Options) -> Self {
        Self {
            files,
            scenarios,
            embedded: Default::default(),
        }
    }

    pub fn is_embedded(&self) -> bool {
        self.files.is_none()
    }

    /// The embedded cases of `suites`, or all that the files hold. The order is the same each time.
    pub fn cases<'a>(&'a self, suites: &'a [Suite]) -> Cases<'a> {
        if let Some(files) = &self.files {
            return files.cases(&self.scenarios);
        }
        Box::new(suites.iter().flat_map(|&suite| -> Cases {
            match self.embedded(suite) {
                Ok(cases) => Box::new(cases.iter().cloned().map(Ok)),
                Err(error) => Box::new(iter::once(Err(error))),
            }
        }))
    }

    /// What the readers inferred or left out.
    pub fn notes(&self) -> Vec<String> {
        self.files.as_ref().map(Files::notes).unwrap_or_default()
    }

    fn embedded(&self, suite: Suite) -> Result<&[Case]> {
        let parsed = &self.embedded[suite as usize];
        if let Some(cases) = parsed.get() {
            return Ok(cases);
        }
        let cases = match suite.kind() {
            Kind::Assistant => scenario::embedded(suite, &self.scenarios)?,
            _ => classifications(suite)?,
        };
        Ok(parsed.get_or_init(|| cases))
    }
}

fn classifications(suite: Suite) -> Result<Vec<Case>> {
    let folders = CLASSIFICATIONS.iter().filter(|(owner, _)| *owner == suite);
    let files = folders
        .flat_map(|(_, folder)| folder.files())
        .filter(|file| file.path().extension().is_some_and(|it| it == "jsonl"));
    files
        .flat_map(|file| {
            let name = format!("corpus/{suite}/{}", file.path().display());
            native::json_lines(
                name.into(),
                file.contents_utf8().expect("embedded cases are UTF-8"),
            )
        })
        .collect()
}
