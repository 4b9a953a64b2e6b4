//! `host compare` and `host merge`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use host_core::base::{
    Claims,
    output::{print, write_to},
    text::list,
};
use host_core::domain::changed_instructions_hint;
use host_results::{
    Results,
    compare::{keep_shared, merge},
    report::{
        comparison::Comparison,
        formats,
        run::{Depth, outline},
    },
};

use super::{
    cutoff_args::CutoffArgs,
    destination::{Destination, OutputArgs},
    exit::{Exit, explain},
    gate_args::GateArgs,
    handler_pages,
};

#[derive(clap::Args, Debug)]
pub struct CompareArgs {
    /// JSON files that `host run` wrote
    #[arg(value_name = "RESULTS.json", required = true)]
    results: Vec<PathBuf>,
    /// The format [default: by the extension of --output, or else text]
    #[arg(long)]
    format: Option<Format>,
    /// Where to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Where the results have different cases, rank on those that all have, and count the rest
    #[arg(long)]
    shared_cases: bool,
    #[command(flatten)]
    cutoffs: CutoffArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Html,
}

#[derive(clap::Args, Debug)]
pub struct MergeArgs {
    /// The JSON results of every shard
    #[arg(value_name = "SHARD.json", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    outputs: OutputArgs,
    #[command(flatten)]
    gates: GateArgs,
    #[command(flatten)]
    cutoffs: CutoffArgs,
}

impl CompareArgs {
    pub fn run(self) -> Result<()> {
        let output = self.output.as_deref();
        Claims::reading(&self.results).only(output)?;
        let paths = || self.results.iter().map(PathBuf::as_path);
        let mut all: Vec<_> = paths().map(Results::read).collect::<Result<_>>()?;
        let origins = Vec::from_iter(paths().map(|path| path.display().to_string()));
        // Before the scores change, since a page is known by them.
        let pages = output.map(|path| handler_pages::addresses(&all, path, &self.results));
        let notes = self
            .shared_cases
            .then(|| keep_shared(&mut all))
            .transpose()?;
        for (results, origin) in all.iter_mut().zip(&origins) {
            (self.cutoffs.spec().apply(results))
                .with_context(|| format!("cannot compare {origin}"))?;
        }
        let comparison = Comparison::of(&all, &origins, notes.unwrap_or_default());
        let (outline, unlike) = (|| comparison.outline(), comparison.unlike());
        let by_extension = output.and_then(|path| formats::Format::of_path(path).ok());
        let text = match (self.format, by_extension) {
            (Some(Format::Markdown), _) | (None, Some(formats::Format::Markdown)) => {
                outline()?.markdown()
            }
            (Some(Format::Html), _) | (None, Some(formats::Format::Html)) => {
                comparison.html(&pages.unwrap_or_default())?
            }
            _ if output.is_some() => outline()?.plain_text(),
            _ => outline()?.terminal(),
        };
        write_to(output, |out| Ok(out.write_all(text.as_bytes())?))?;
        if !unlike.is_empty() {
            let has_old = all.iter().any(Results::predates_instructions);
            let hints = unlike
                .iter()
                .map(|it| changed_instructions_hint(&it.to_string()));
            let hint: String = hints.filter(|_| has_old).collect();
            bail!(
                "the results hold different case sets for {}, which cannot be ranked as alike; run the handlers with the same corpus, filters and seed, or pass --shared-cases{hint}",
                list(unlike)
            );
        }
        Ok(())
    }
}

impl MergeArgs {
    pub fn run(self) -> Result<Exit> {
        let gates = self.gates.spec();
        let claims = Claims::reading(self.shards.iter().chain(&gates.baseline));
        let mut destination = Destination::new(&self.outputs.spec(), claims)?;
        let gates = gates.open()?;
        let mut merged = merge(&self.shards)?;
        self.cutoffs.spec().apply(&mut merged)?;
        let verdict = gates.judge(&mut merged, &[]);
        let merged = destination.publishable(merged);
        destination.write(&merged, Default::default())?;
        print(&outline(&merged, Depth::Glance)?.terminal())?;
        Ok(explain(verdict.reasons(&merged.label(), &merged)))
    }
}
