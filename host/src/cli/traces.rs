//! `host corpus traces`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use host_core::base::{
    Claims, Seed,
    output::{tell, write_to},
    text::{count, inert_json},
};
use host_corpus::{native::CaseRecord, traces};
use host_results::Results;

use super::exit::Exit;

#[derive(clap::Args, Debug)]
pub struct TracesArgs {
    /// The JSON results of a run, whose conversations become the traces
    #[arg(long, value_name = "RESULTS")]
    from: Option<PathBuf>,
    /// A number, or `random`; 0 gives the embedded corpus [default: 0]
    #[arg(long, value_name = "N|random", conflicts_with = "from")]
    seed: Option<Seed>,
    /// Where to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl TracesArgs {
    pub fn run(self) -> Result<Exit> {
        let Self { from, seed, output } = self;
        Claims::reading(&from).only(output.as_deref())?;
        match from {
            Some(from) => export(&from, output.as_deref())?,
            None => make(seed.unwrap_or_default(), output.as_deref())?,
        }
        Ok(Exit::Success)
    }
}

fn write_row(out: &mut dyn Write, row: &CaseRecord) -> Result<()> {
    let json = serde_json::to_string(row)?;
    Ok(writeln!(out, "{}", inert_json(&json))?)
}

fn make(seed: Seed, output: Option<&Path>) -> Result<()> {
    let rows = traces::generate(seed)?;
    write_to(output, |out| {
        rows.iter().try_for_each(|row| write_row(out, row))
    })?;
    let made = count(rows.len(), "trace");
    tell(format!("Made {made} from the seed {seed}."));
    Ok(())
}

fn export(from: &Path, output: Option<&Path>) -> Result<()> {
    let (results, name) = (Results::read(from)?, from.display());
    ensure!(
        !results.redacted,
        "{name} is redacted, so it holds no conversations; repeat the run without --redact"
    );
    let (mut written, mut left_out) = (0, None);
    let outcome = write_to(output, |out| {
        let rows = results.suites.iter().map(|(suite, it)| (*suite, &it.cases));
        left_out = Some(traces::export(rows, |row| {
            written += 1;
            write_row(out, &row)
        })?);
        // An error keeps whatever the output file held.
        ensure!(written > 0, "there are no traces");
        Ok(())
    });
    for (reason, cases) in left_out.iter().flatten() {
        let cases = count(*cases, "case");
        tell(format!("note: Left out {cases}: {reason}."));
    }
    ensure!(
        written > 0 || left_out.is_none(),
        "{name} holds no conversation that can be labelled; run an assistant with `--suite tools`"
    );
    outcome?;
    tell(format!("Exported {}.", count(written, "trace")));
    Ok(())
}
