//! `host report`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host_core::base::{
    Claims,
    output::{print, write_to},
};
use host_results::{
    Results,
    report::{
        formats::Format,
        run::{Depth, outline},
    },
};

use super::{cutoff_args::CutoffArgs, destination::spare_results, exit::Exit};

#[derive(clap::Args, Debug)]
pub struct ReportArgs {
    /// The JSON file that `host run` wrote
    #[arg(required_unless_present = "schema")]
    results: Option<PathBuf>,
    /// The format [default: by the extension of --output, or else text]
    #[arg(long, short)]
    format: Option<Format>,
    /// Where to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In text and Markdown, show every failure in full
    #[arg(long, short)]
    verbose: bool,
    /// Print the JSON Schema of results
    #[arg(long, conflicts_with_all = ["results", "format", "verbose"])]
    schema: bool,
    #[command(flatten)]
    cutoffs: CutoffArgs,
}

impl ReportArgs {
    pub fn run(self) -> Result<Exit> {
        Claims::reading(&self.results).only(self.output.as_deref())?;
        match &self.results {
            Some(path) => self.report(path)?,
            None => write_to(self.output.as_deref(), |out| {
                let schema = schemars::schema_for!(Results).to_value();
                Ok(writeln!(out, "{schema:#}")?)
            })?,
        }
        Ok(Exit::Success)
    }

    fn report(&self, path: &Path) -> Result<()> {
        let output = self.output.as_deref();
        let by_extension = output.and_then(|path| Format::of_path(path).ok());
        let format = self.format.or(by_extension).unwrap_or(Format::Text);
        let mut results = Results::read(path)?;
        if let Some(output) = output.filter(|it| Claims::would_replace(it)) {
            spare_results(output)?;
            // The files of the run's own command, such as its cases.
            let files = results
                .timing
                .replay
                .iter()
                .filter(|it| Path::new(it).is_file());
            Claims::reading(files).check(output)?;
        }
        (self.cutoffs.spec().apply(&mut results))
            .and_then(|()| format.check(&results))
            .with_context(|| format!("cannot report on {}", path.display()))?;
        let depth = self.verbose.then_some(Depth::Failures);
        if format == Format::Text && output.is_none() {
            return print(&outline(&results, depth.unwrap_or(Depth::Glance))?.terminal());
        }
        write_to(output, |out| format.write_at(depth, &results, out))
    }
}
