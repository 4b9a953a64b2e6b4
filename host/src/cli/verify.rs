//! `host verify`.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use host_core::base::{
    Seed,
    output::{check_writable, print, write_file},
};

use super::exit::Exit;
use crate::verify::{CANARY_VARIABLE, Verifier};

#[derive(clap::Subcommand, Debug)]
pub enum VerifyCommand {
    /// Prove on this machine that hostile guests stay in; exit 1 if one does not
    Verify {
        /// Also write the checks as JSON
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

impl VerifyCommand {
    pub fn run(self) -> Result<Exit> {
        let Self::Verify { output } = self;
        // SAFETY: this command has started no thread yet, so nothing else reads the environment.
        unsafe { env::set_var(CANARY_VARIABLE, Seed::fresh().stream("canary").hex()) };
        output.as_deref().map(check_writable).transpose()?;
        let program = env::current_exe().context("cannot find this program to compile guests")?;
        let report = Verifier::new(program)?.run(|_| true, |_| {})?;
        print(&report.outline().terminal())?;
        if let Some(path) = output {
            write_file(&path, |out| Ok(serde_json::to_writer_pretty(out, &report)?))?;
        }
        Ok(if report.contained {
            Exit::Success
        } else {
            Exit::Failed
        })
    }
}
