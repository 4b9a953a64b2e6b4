//! The command line: flags become checked values once, and the library does the work.

mod author;
mod compare;
mod corpus;
mod destination;
mod exit;
mod file_args;
mod inspect;
mod manifest;
mod model_args;
mod replay;
mod report;
mod run;
mod sandbox_args;
pub mod scenario_args;
mod selection_args;
mod subjects;
mod traces;
mod variant_args;
mod verdict;
mod verify;

use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::exit::Exit;
use crate::{
    output::{tell, write_to},
    run::lane,
    sandbox::CompileRequest,
};

/// Runs security benchmarks against AI-agent handlers that nobody has to trust.
#[derive(Parser)]
#[command(name = "host", version, after_help = exit::HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Score handlers; with none, the reference guest beside the baselines
    #[command(after_help = exit::HELP)]
    Run(Box<run::RunArgs>),
    #[command(flatten)]
    Verify(verify::VerifyCommand),
    #[command(flatten)]
    Author(author::AuthorCommand),
    /// Show a component's exports, imports and the suites that fit it
    Inspect(inspect::InspectArgs),
    /// See and check cases
    #[command(subcommand)]
    Corpus(Box<corpus::CorpusCommand>),
    #[command(flatten)]
    Report(report::ReportCommand),
    #[command(flatten)]
    Compare(compare::CompareCommand),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(name = CompileRequest::COMMAND, hide = true)]
    Compile(CompileRequest),
    #[command(name = lane::COMMAND, hide = true)]
    Lane,
}

pub fn main() -> ExitCode {
    let parsed = Cli::command()
        .try_get_matches()
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    ExitCode::from(match parsed {
        Ok((cli, matches)) => dispatch(cli.command, &matches).unwrap_or_else(|error| {
            tell(format!("error: {error:#}"));
            Exit::Fatal.code()
        }),
        // Clap's own code for bad flags is 2, which here means that self-validation failed.
        Err(error) if error.use_stderr() => {
            tell(error.render().to_string());
            Exit::Fatal.code()
        }
        Err(help) => {
            let _ = help.print();
            Exit::Success.code()
        }
    })
}

fn dispatch(command: Command, matches: &ArgMatches) -> Result<u8> {
    let exit = match command {
        Command::Run(args) => args.run(matches.subcommand().expect("clap requires a command").1)?,
        Command::Verify(command) => command.run()?,
        Command::Author(command) => command.run().map(|()| Exit::Success)?,
        Command::Inspect(args) => args.run()?,
        Command::Corpus(command) => command.run()?,
        Command::Report(command) => command.run()?,
        Command::Compare(command) => command.run()?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "host", &mut script);
            write_to(None, |out| Ok(out.write_all(&script)?)).map(|()| Exit::Success)?
        }
        Command::Lane => lane::serve().map(|()| Exit::Success)?,
        Command::Compile(request) => return request.serve(),
    };
    Ok(exit.code())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
