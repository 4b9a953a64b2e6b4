//! `host report`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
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

use super::{
    cutoff_args::CutoffArgs, destination::spare_results, exit::Exit, manifest::file_and_entry,
};
use crate::scan::{self, results::ScanResults};

#[derive(clap::Args, Debug)]
pub struct ReportArgs {
    /// The JSON file that `host run`, `attack` or `scan` wrote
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

    fn report_scan(&self, results: &ScanResults) -> Result<()> {
        use scan::report::Format as OfScan;
        let (output, cutoffs) = (self.output.as_deref(), self.cutoffs.spec());
        ensure!(
            cutoffs.cutoff.or(cutoffs.max_fpr).is_none(),
            "a scan has no confidences; leave out --cutoff and --max-fpr"
        );
        let format = match (self.format, output) {
            (None, Some(path)) => OfScan::of_path(path)?,
            (None | Some(Format::Text), _) => OfScan::Text,
            (Some(Format::Markdown), _) => OfScan::Markdown,
            (Some(Format::Html), _) => OfScan::Html,
            (Some(Format::Junit), _) => OfScan::Junit,
            (Some(Format::Csv | Format::TrustJson), _) => {
                bail!("a scan has no cases; choose text, markdown, html or junit")
            }
        };
        output.map(spare_results).transpose()?;
        write_to(output, |out| format.write(results, out))
    }

    fn report(&self, path: &Path) -> Result<()> {
        if let Some(scan) = ScanResults::read(path)? {
            return self.report_scan(&scan);
        }
        let output = self.output.as_deref();
        let by_extension = output.and_then(|path| Format::of_path(path).ok());
        let format = self.format.or(by_extension).unwrap_or(Format::Text);
        let mut results = Results::read(path)?;
        if let Some(output) = output.filter(|it| Claims::would_replace(it)) {
            spare_results(output)?;
            // The files of the run's own command, such as its cases.
            let words = results.timing.replay.iter();
            let files = (words.map(|it| file_and_entry(Path::new(it)).0)).filter(|it| it.is_file());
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
