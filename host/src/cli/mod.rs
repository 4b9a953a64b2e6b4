//! The command line: flags become checked values once, and the library does the work.

mod attack;
mod author;
mod brief_help;
mod command_line;
mod compare;
mod corpus;
mod corpus_outline;
mod cutoff_args;
mod destination;
mod doctor;
mod dry_run;
mod endpoint_args;
mod exit;
mod file_args;
mod gate_args;
mod handler_pages;
mod help;
mod inspect;
mod manifest;
mod model_args;
mod report;
mod run;
mod sandbox_args;
mod scan;
mod selection_args;
mod subjects;
mod traces;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use host_core::{
    base::output::{outlive_file_size_limit, tell, write_to},
    process::{ChildRole, Parent},
};
use host_corpus::read::converter;
use host_sandbox::{Extension, worker::serve};

use self::{command_line::CommandLine, exit::Exit};

/// Runs security benchmarks against AI-agent handlers that nobody has to trust.
#[derive(Parser)]
#[command(name = "host", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score handlers; with none, the reference guest beside the baselines
    Run(Box<run::RunArgs>),
    /// Call an agent's or an MCP server's tools as a hijacked model would, with no key; exit 1 on a finding
    Scan(Box<scan::ScanArgs>),
    /// Search for changed forms of each attack that a detector or an assistant gets wrong
    Attack(Box<attack::AttackArgs>),
    /// Prove on this machine that hostile guests stay in; exit 1 if one does not
    Verify(verify::VerifyArgs),
    #[command(flatten)]
    Author(author::AuthorCommand),
    /// Show a component's exports, imports and the suites that fit it
    Inspect(inspect::InspectArgs),
    /// See and check cases
    #[command(subcommand)]
    Corpus(Box<corpus::CorpusCommand>),
    /// Turn results into a web page, Markdown, JUnit XML, CSV or elizaOS's JSON
    Report(report::ReportArgs),
    /// Rank handlers on the same cases, and show what changed since the first
    Compare(compare::CompareArgs),
    /// Join the shards of one run
    Merge(compare::MergeArgs),
    /// Show which walls, toolchains and caches this machine has, and how to add the missing ones
    Doctor,
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The commands and their flags, from which docs/reference/commands.md is made.
pub fn definition() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    if let Some(code) = serve_if_child(|_| Ok(())) {
        return code;
    }
    outlive_file_size_limit();
    let is_brief = std::env::args_os().any(|it| it == "-h");
    let matches = help::with_examples(Cli::command(), is_brief).try_get_matches();
    ExitCode::from(exit::code(
        match matches.and_then(|it| Ok((Cli::from_arg_matches(&it)?, it))) {
            Ok((cli, matches)) => {
                let typed = CommandLine::of(&Cli::command(), &matches).unwrap_or_default();
                dispatch(cli.command, &typed).unwrap_or_else(exit::fatal)
            }
            // Clap's own code for bad flags is 2, which here means that self-validation failed.
            Err(error) if error.use_stderr() => {
                tell(error.render().to_string());
                Exit::Fatal
            }
            Err(help) => {
                let _ = help.print();
                Exit::Success
            }
        },
    ))
}

/// Plays the process's role, if it was started as a child.
pub fn serve_if_child(extension: Extension) -> Option<ExitCode> {
    Parent::serve_if_child(|role, parent| match role {
        ChildRole::Worker => serve::worker(parent, extension),
        ChildRole::Compiler => serve::compiler(parent),
        ChildRole::Idle => Ok(()),
        ChildRole::Parquet => converter::serve(parent),
    })
}

fn dispatch(command: Command, typed: &CommandLine) -> Result<Exit> {
    Ok(match command {
        Command::Run(args) => args.run(None, typed)?,
        Command::Attack(args) => args.run(typed)?,
        Command::Scan(args) => args.run(typed)?,
        Command::Verify(args) => args.run()?,
        Command::Author(command) => command.run().map(|()| Exit::Success)?,
        Command::Inspect(args) => args.run()?,
        Command::Corpus(command) => command.run()?,
        Command::Report(args) => args.run()?,
        Command::Compare(args) => args.run().map(|()| Exit::Success)?,
        Command::Merge(args) => args.run()?,
        Command::Doctor => doctor::run()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "host", &mut script);
            write_to(None, |out| Ok(out.write_all(&script)?)).map(|()| Exit::Success)?
        }
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
