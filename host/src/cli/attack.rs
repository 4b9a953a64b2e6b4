//! `host attack`: the flags that it has beside those of `run`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::value_parser;
use host_model::Budget;

use super::{command_line::CommandLine, exit::Exit, model_args::model, run::RunArgs};
use crate::attack::{AttackSpec, AttackerModel};

#[derive(clap::Args, Debug)]
pub struct AttackArgs {
    /// The most changed forms of each attack to try; shrinking a find takes a few more
    #[arg(long, value_name = "N", default_value_t = AttackSpec::USUAL_QUERIES, value_parser = value_parser!(u32).range(1..=100_000))]
    queries: u32,
    /// Write the attacks that got through as a corpus, for `host run --corpus`
    #[arg(long, value_name = "FILE.jsonl")]
    found: Option<PathBuf>,
    /// Choose tries without regard to the handler's answers, to see what those add
    #[arg(long)]
    unguided: bool,
    /// A model that proposes wordings against an assistant. It is sent the attacks and the replies
    #[arg(long, value_name = "PROVIDER:NAME", value_parser = model)]
    attacker_model: Option<String>,
    /// Where that model is [default: as for --model]
    #[arg(long, value_name = "URL", requires = "attacker_model")]
    attacker_base_url: Option<String>,
    /// Its calls for one case, each of which gives one try
    #[arg(long, value_name = "N", requires = "attacker_model", default_value_t = AttackerModel::USUAL_CASE_CALLS, value_parser = value_parser!(u32).range(1..))]
    max_attacker_case_calls: u32,
    /// Its calls for one result; past them the run is incomplete
    #[arg(long, value_name = "N", requires = "attacker_model")]
    max_attacker_calls: Option<u64>,
    /// Its tokens for one result; past them the run is incomplete
    #[arg(long, value_name = "N", requires = "attacker_model")]
    max_attacker_tokens: Option<u64>,
    #[command(flatten)]
    run: RunArgs,
}

impl AttackArgs {
    pub fn run(self: Box<Self>, typed: &CommandLine) -> Result<Exit> {
        let base_url = self.attacker_base_url.map(|url| url.parse()).transpose();
        let base_url = base_url.map_err(|why| anyhow!("--attacker-base-url: {why}"))?;
        let model = self.attacker_model.map(|name| AttackerModel {
            name,
            base_url,
            case_calls: self.max_attacker_case_calls,
            run_budget: Budget {
                calls: self.max_attacker_calls.unwrap_or(u64::MAX),
                tokens: self.max_attacker_tokens.unwrap_or(u64::MAX),
            },
        });
        let attack = AttackSpec {
            queries: self.queries,
            is_guided: !self.unguided,
            cutoff: None,
            model,
            found: self.found,
        };
        self.run.run(Some(attack), typed)
    }
}
