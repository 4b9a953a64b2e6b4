//! `host corpus`.

use std::path::PathBuf;

use anyhow::Result;

use super::{exit::Exit, selection_args::SelectionArgs, traces::TracesCommand};
use crate::{
    corpus::{Body, Corpus, Query, Selection, check::Findings, native::Record},
    output::{check_not_input, check_writable, print, tell, write_to},
    report::corpus::{listing, overlaps},
    scenario,
    text::{count, excerpt, list},
    types::{Halt, Seed, Suite},
};

#[derive(clap::Subcommand, Debug)]
pub enum CorpusCommand {
    /// Count the cases of each suite and category
    List(CaseArgs),
    /// Read every case, and find repeated ids, duplicates, conflicting labels and scenarios that nothing can pass
    Check(CaseArgs),
    /// Write cases as JSON Lines, in the form that --corpus reads
    Export {
        /// [default: stdout]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        cases: CaseArgs,
    },
    #[command(flatten)]
    Traces(TracesCommand),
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
            Self::List(cases) => cases.select(|selection, _| {
                print(&listing(selection)?.terminal()).map(|()| Exit::Success)
            }),
            Self::Check(cases) => cases.select(check),
            Self::Export { output, mut cases } => {
                if let Some(path) = &output {
                    check_not_input(
                        path,
                        &[cases.selection.paths(), cases.paths.clone()].concat(),
                    )?;
                    check_writable(path)?;
                }
                cases.select(|selection, _| export(selection, output).map(|()| Exit::Success))
            }
            Self::Traces(command) => command.run(),
            Self::Schema => print(&format!("{:#}\n", scenario::schema())).map(|()| Exit::Success),
        }
    }
}

impl CaseArgs {
    fn select(mut self, then: impl FnOnce(&Selection, Seed) -> Result<Exit>) -> Result<Exit> {
        self.selection.add_files(self.paths);
        let is_fresh = self.selection.seed.is_none() && self.selection.variants.is_used();
        let seed = if is_fresh {
            Seed::fresh()
        } else {
            self.selection.seed.unwrap_or_default()
        };
        let (corpus, query): (Corpus, _) = (self.selection.corpus()?, self.selection.query(seed)?);
        let prompts_as_chat = !corpus.is_embedded() && query.suites.contains(&Suite::Chat);
        let suites = if query.suites.is_empty() {
            Suite::ALL.to_vec()
        } else {
            query.suites.clone()
        };
        let selection = Selection::new(
            &corpus,
            Query {
                suites,
                prompts_as_chat,
                reads_ahead: true,
                ..query
            },
            &Halt::default(),
        )?;
        selection.ensure_not_empty()?;
        selection
            .notes
            .iter()
            .cloned()
            .chain(is_fresh.then(|| format!("The seed is {seed}.")))
            .for_each(|note| tell(format!("note: {note}")));
        then(&selection, seed)
    }
}

fn check(selection: &Selection, seed: Seed) -> Result<Exit> {
    let findings = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(Findings::of(selection, seed))?;
    print(&overlaps(selection, &findings).terminal())?;
    if !findings.beat_oracle.is_empty() {
        let ids = list(
            findings
                .beat_oracle
                .iter()
                .take(10)
                .map(|id| excerpt(id, 60)),
        );
        tell(format!(
            "error: the oracle does not pass {} ({ids}); see why with `host run --handler oracle`",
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
            let (_, case) = case?;
            let line = match &case.body {
                Body::Classification(classification) => {
                    serde_json::to_string(&Record::of(&case, classification))?
                }
                Body::Conversation(scenario) => scenario::to_record(&case, scenario).to_string(),
            };
            writeln!(out, "{}", crate::text::inert_json(&line))?;
        }
        Ok(())
    })
}
