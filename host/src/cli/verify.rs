//! `host verify`.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use host_core::base::{
    Claims, Seed,
    output::{print, write_file},
};

use super::exit::Exit;
use crate::verify::{CANARY_VARIABLE, Verifier};

#[derive(clap::Args, Debug)]
pub struct VerifyArgs {
    /// Also write the checks as JSON
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl VerifyArgs {
    pub fn run(self) -> Result<Exit> {
        // SAFETY: this command has started no thread yet, so nothing else reads the environment.
        unsafe { env::set_var(CANARY_VARIABLE, Seed::fresh().stream("canary").hex()) };
        Claims::default().only(self.output.as_deref())?;
        let program = env::current_exe().context("cannot find this program to compile guests")?;
        let report = Verifier::new(program)?.run(|_| true, |_| {})?;
        print(&report.outline().terminal())?;
        if let Some(path) = self.output {
            write_file(&path, |out| Ok(serde_json::to_writer_pretty(out, &report)?))?;
        }
        Ok(if report.contained {
            Exit::Success
        } else {
            Exit::Failed
        })
    }
}
