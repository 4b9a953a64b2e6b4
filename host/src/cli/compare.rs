//! `host compare` and `host merge`.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{
    destination::{Destination, OutputArgs, check_output},
    exit::{Exit, explain},
    gate_args::GateArgs,
};
use crate::{
    base::{
        output::{print, write_to},
        text::list,
    },
    compare::merge,
    report::{
        comparison::Comparison,
        formats,
        run::{Depth, outline},
    },
    results::Results,
};

#[derive(clap::Subcommand, Debug)]
pub enum CompareCommand {
    /// Rank handlers on the same cases, and show what changed since the first
    Compare(CompareArgs),
    /// Join the shards of one run
    Merge(MergeArgs),
}

#[derive(clap::Args, Debug)]
pub struct CompareArgs {
    #[arg(value_name = "RESULTS.json", required = true)]
    results: Vec<PathBuf>,
    /// [default: by the extension of --output, or text]
    #[arg(long)]
    format: Option<Format>,
    /// [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Html,
}

#[derive(clap::Args, Debug)]
pub struct MergeArgs {
    #[arg(value_name = "SHARD.json", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    outputs: OutputArgs,
    #[command(flatten)]
    gates: GateArgs,
}

impl CompareCommand {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Compare(args) => args.run().map(|()| Exit::Success),
            Self::Merge(args) => args.run(),
        }
    }
}

impl CompareArgs {
    fn run(self) -> Result<()> {
        let output = self.output.as_deref();
        check_output(output, &self.results)?;
        let paths = || self.results.iter().map(PathBuf::as_path);
        let all: Vec<_> = paths().map(Results::read).collect::<Result<_>>()?;
        let origins = Vec::from_iter(paths().map(|path| path.display().to_string()));
        let Comparison { outline, unlike } = Comparison::of(&all, &origins)?;
        let by_extension = output.and_then(|path| formats::Format::of_path(path).ok());
        let text = match (self.format, by_extension) {
            (Some(Format::Markdown), _) | (None, Some(formats::Format::Markdown)) => {
                outline.markdown()
            }
            (Some(Format::Html), _) | (None, Some(formats::Format::Html)) => outline.html(),
            _ if output.is_some() => outline.plain_text(),
            _ => outline.terminal(),
        };
        write_to(output, |out| Ok(out.write_all(text.as_bytes())?))?;
        if !unlike.is_empty() {
            bail!(
                "the results hold different case sets for {}, which cannot be ranked as alike; run the handlers with the same corpus, filters and seed",
                list(unlike)
            );
        }
        Ok(())
    }
}

impl MergeArgs {
    fn run(self) -> Result<Exit> {
        let gates = self.gates.spec().open()?;
        let mut destination = Destination::new(&self.outputs.spec(), false, &self.shards)?;
        let merged = merge(&self.shards)?;
        let verdict = gates.judge(&merged, &[]);
        let merged = destination.publishable(merged);
        destination.write(&merged)?;
        print(&outline(&merged, Depth::Glance)?.terminal())?;
        Ok(explain(verdict.reasons(&merged.label(), &merged)))
    }
}
