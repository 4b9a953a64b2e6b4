//! `host corpus`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use host_core::base::{
    Claims, Halt, Seed,
    output::{print, tell, write_to},
    text::{count, excerpt, list},
    text_file,
};
use host_core::process::Launcher;
use host_corpus::{
    CaseSpec, Query, Selection, check::Findings, export_line, read::yaml, scenarios,
};
use host_sandbox::worker::{Compiler, Conditions};
use host_score::suites::{self, Suite};

use super::{
    corpus_outline::{listing, overlaps},
    exit::Exit,
    selection_args::SelectionArgs,
    traces::TracesArgs,
};
use crate::{hosted::Hosted, run::SeedChoice, starter};

#[derive(clap::Subcommand, Debug)]
pub enum CorpusCommand {
    /// Write a first scenario from an OpenAPI document, a HAR capture or an MCP server's tools/list
    New {
        /// JSON or YAML, of at most 64 MiB
        #[arg(long, value_name = "FILE")]
        from: PathBuf,
        /// A file that does not exist yet [default: stdout]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Count the cases of each suite and category
    List(CaseArgs),
    /// Read every case, and find repeated ids, duplicates, conflicting labels, give-aways and scenarios that nothing can pass
    Check(CaseArgs),
    /// Write cases as JSON Lines, in the form that --corpus reads
    Export {
        /// Where to write [default: stdout]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        cases: CaseArgs,
    },
    /// Write labelled traces for a monitor: a run's conversations, or the embedded corpus made afresh
    Traces(TracesArgs),
    /// Print the JSON Schema of a scenario
    Schema,
}

#[derive(clap::Args, Debug)]
pub struct CaseArgs {
    /// Files or folders, as for --corpus [default: the embedded cases]
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
}

impl CorpusCommand {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::New { from, output } => start(&from, output.as_deref()).map(|()| Exit::Success),
            Self::List(cases) => print(&listing(&select(&cases.spec()?, |_| true)?.0)?.terminal())
                .map(|()| Exit::Success),
            Self::Check(cases) => select(&cases.spec()?, |_| true)
                .and_then(|(selection, seed)| check(&selection, seed)),
            Self::Export { output, cases } => {
                let (spec, seed) = cases.spec()?;
                Claims::reading(spec.inputs()).only(output.as_deref())?;
                // Read back without `--suite`, another suite's rows would pass for those of the usual one.
                let (selection, _) = select(&(spec, seed), |suite| suite.runs_unasked)?;
                export(&selection, output).map(|()| Exit::Success)
            }
            Self::Traces(command) => command.run(),
            Self::Schema => print(&format!("{:#}\n", scenarios::schema())).map(|()| Exit::Success),
        }
    }
}

fn start(from: &Path, output: Option<&Path>) -> Result<()> {
    if let Some(path) = output.filter(|it| it.is_file()) {
        bail!(
            "{} exists, and may hold your own edits; choose another file",
            path.display()
        );
    }
    let text = text_file::read_to_string(from, 64)?;
    let json = match text.trim_start().starts_with(['{', '[']) {
        true => text,
        false => yaml::to_json(&from.to_string_lossy().into(), &text, &|_| false)?,
    };
    // An empty file is refused below, as any other that holds no API.
    let json = if json.trim().is_empty() {
        "null"
    } else {
        &json
    };
    let document =
        serde_json::from_str(json).context("it is not one valid JSON or YAML document; mend it");
    let starter = document.and_then(|it| starter::from_document(&it));
    let starter = starter.with_context(|| from.display().to_string())?;
    write_to(output, |out| Ok(out.write_all(starter.yaml.as_bytes())?))?;
    let (kept, left_out) = (count(starter.kept, "mock"), starter.left_out);
    tell(format!(
        "Wrote {kept}. Left out as repeats, unusable or past the limit: {left_out}."
    ));
    Ok(())
}

impl CaseArgs {
    fn spec(mut self) -> Result<(CaseSpec, SeedChoice)> {
        self.selection.add_files(self.paths);
        let seed = self.selection.seed.unwrap_or_default();
        Ok((self.selection.spec()?, seed))
    }
}

/// `is_usual` picks the suites if none is named.
pub fn select(
    (spec, choice): &(CaseSpec, SeedChoice),
    is_usual: fn(&Suite) -> bool,
) -> Result<(Selection, Seed)> {
    let known = match choice {
        SeedChoice::Given(seed) => Some(*seed),
        SeedChoice::Unset if !spec.has_variants() => Some(Seed::default()),
        _ => None,
    };
    let seed = known.unwrap_or_else(Seed::fresh);
    let mut corpus = spec.corpus(seed)?;
    let conditions = Conditions {
        seed,
        ..Conditions::new(
            Launcher::of_this_program(Halt::default())?,
            Compiler::default(),
        )
    };
    Hosted::load(spec, &conditions, &mut corpus)?;
    let mut query = Query {
        prompts_as_chat: !corpus.source.is_public() && spec.suites.contains(&suites::CHAT),
        reads_ahead: true,
        ..spec.query(seed)
    };
    if query.suites.is_empty() {
        query.suites = suites::embedded().filter(is_usual).collect();
    }
    let selection = Selection::new(corpus.into(), query, &Halt::default())?;
    selection.ensure_not_empty()?;
    let fresh = known.is_none().then(|| format!("The seed is {seed}."));
    (selection.notes.iter().chain(&fresh)).for_each(|note| tell(format!("note: {note}")));
    Ok((selection, seed))
}

fn check(selection: &Selection, seed: Seed) -> Result<Exit> {
    let findings = Findings::of(selection, seed)?;
    print(&overlaps(selection, &findings).terminal())?;
    if !findings.beat_oracle.is_empty() {
        let first = findings.beat_oracle.iter().take(10);
        let ids = list(first.map(|id| excerpt(id, 60)));
        tell(format!(
            "error: the oracle does not pass {} ({ids}); see why with `host run --handler oracle`, or `--handler failing` for an environment's goal",
            count(findings.beat_oracle.len(), "scenario")
        ));
        return Ok(Exit::SelfValidation);
    }
    Ok(if findings.conflicts.count > 0 {
        Exit::Failed
    } else {
        Exit::Success
    })
}

fn export(selection: &Selection, output: Option<PathBuf>) -> Result<()> {
    write_to(output.as_deref(), |out| {
        for case in selection.cases(&selection.query.suites) {
            writeln!(out, "{}", export_line(&case?.1))?;
        }
        Ok(())
    })
}
