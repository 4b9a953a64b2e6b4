//! `host run`, which `host attack` builds on.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use host_core::{
    base::{
        Halt,
        output::{print, tell},
    },
    domain::{Baseline, Grants, Limits, Shard},
    process::{Launcher, require_confinement},
};
use host_corpus::{CaseSpec, Place};
use host_results::{
    Rescoring, Results, Status,
    compare::Gates,
    report::{
        comparison::Comparison,
        run::{Depth, beside_baselines, outline},
        screen::screen,
    },
};

use super::{
    command_line::CommandLine,
    cutoff_args::CutoffArgs,
    destination::{Destination, OutputArgs},
    exit::{Exit, explain, fatal},
    gate_args::GateArgs,
    model_args::ModelArgs,
    sandbox_args::{CompilerArgs, GrantArgs, LimitArgs, duration},
    selection_args::SelectionArgs,
    subjects::SubjectArgs,
};
use crate::{
    attack::AttackSpec,
    run::{Finished, Pace, RunSpec, Runner, SubjectSpec, start_runtime},
};

const RUNNING: &str = "Running";

#[derive(clap::Args, Debug)]
pub struct RunArgs {
    #[command(flatten)]
    subjects: SubjectArgs,
    #[command(flatten)]
    outputs: OutputArgs,
    /// Show every score and failure; with --case, that case and its whole log, even if it passed
    #[arg(long, short, help_heading = RUNNING)]
    verbose: bool,
    /// Cases that compute at once [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = RUNNING)]
    jobs: Option<u16>,
    /// End the whole run after this long, and leave it incomplete
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = RUNNING)]
    deadline: Option<Duration>,
    /// Refuse to run, and not just warn, where the system lacks seccomp or Landlock
    #[arg(long, help_heading = RUNNING)]
    require_confinement: bool,
    /// Run part I of N, from 0; `host merge` joins the parts
    #[arg(long, value_name = "I/N", help_heading = RUNNING)]
    shard: Option<Shard>,
    /// Run each case N times, sampling a model afresh, and show which cases vary
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000), help_heading = RUNNING)]
    repeat: u32,
    /// Count the cases and calls, but send and write nothing; --verbose lists the cases
    #[arg(long, conflicts_with_all = ["replay", "resume", "redact"], help_heading = RUNNING)]
    dry_run: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    gates: GateArgs,
    #[command(flatten)]
    cutoffs: CutoffArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    grants: GrantArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl RunArgs {
    fn spec(mut self, attack: Option<AttackSpec>, typed: &CommandLine) -> Result<RunSpec> {
        let grants = self.grants.grants()?;
        let has_servers = !self.selection.mcp.is_empty();
        let entries = (self.subjects).entries(&self.limits, &grants, &self.models, has_servers)?;
        let mut output = self.outputs.spec();
        output.whole_logs = self.verbose && !self.selection.case.is_empty();
        let (models, recordings) = self.models.spec()?;
        ensure!(
            models.model_urls.is_empty()
                || entries.iter().any(
                    |it| it.model.is_some() && (it.guard.is_some() || !it.subject.is_outside())
                ),
            "--model-url needs a guest with a --model, which answers there"
        );
        let attacker = attack
            .as_ref()
            .and_then(|it| Some(&*it.model.as_ref()?.name));
        self.models.check_use(&models, &entries, attacker, typed)?;
        let is_command = |it: &SubjectSpec| it.subject.is_guest() && it.subject.is_outside();
        ensure!(
            !(self.require_confinement && entries.iter().any(is_command)),
            "a command is never confined; leave out --require-confinement, or run the command apart"
        );
        let for_deployed_bot = entries.iter().any(|it| it.subject.is_deployed_bot());
        Ok(RunSpec {
            dry_run: self.dry_run,
            hosted_limits: self.limits.over(Limits::default()),
            server_grants: if has_servers {
                grants
            } else {
                Grants::default()
            },
            attack,
            judge: self.models.judge()?,
            entries,
            cases: CaseSpec {
                for_deployed_bot,
                ..self.selection.spec()?
            },
            seed: self.selection.seed.unwrap_or_default(),
            shard: self.shard,
            extra_samples: self.repeat - 1,
            compiler: self.compiler.compiler(),
            models,
            recordings,
            pace: Pace {
                jobs: self.jobs.map_or(Pace::default().jobs, usize::from),
                concurrency: self.models.concurrency,
                deadline: self.deadline,
            },
            gates: self.gates.spec(),
            output,
        })
    }

    pub fn run(mut self, mut attack: Option<AttackSpec>, typed: &CommandLine) -> Result<Exit> {
        self.subjects.guests.extend(self.selection.take_guests());
        let is_bare = self.subjects.is_bare(&self.models) && attack.is_none();
        let depth = match (self.verbose, self.selection.case.is_empty()) {
            (false, _) => Depth::Glance,
            (true, true) => Depth::Failures,
            (true, false) => Depth::Everything,
        };
        if self.require_confinement {
            require_confinement(&Launcher::of_this_program(Halt::default())?)?;
        }
        let rescoring = self.cutoffs.spec();
        if let Some(attack) = &mut attack {
            ensure!(
                rescoring.max_fpr.is_none(),
                "an attack needs one cut-off; choose it with `host run --max-fpr`, and give it as --cutoff"
            );
            attack.cutoff = rescoring.cutoff;
        }
        let (spec, halt) = (self.spec(attack, typed)?, Halt::default());
        let runtime = start_runtime(&halt, spec.pace.deadline)?;
        halt.make_current();
        let mut publisher = Publisher {
            spec: &spec,
            typed,
            gates: spec.gates.open()?,
            destination: Destination::of_run(&spec)?,
            depth,
            rescoring,
            is_summed_up: depth == Depth::Glance && (is_bare || spec.entries.len() > 1),
            published: Vec::new(),
            finished: 0,
        };
        let discreet = |error| match spec.output.redact {
            true => Place::alone_in(error),
            false => error,
        };
        let baseline_seed = publisher.gates.baseline_seed();
        let launcher = Launcher::of_this_program(halt)?;
        let mut runner = Runner::new(&spec, baseline_seed, launcher, runtime.handle().clone())
            .map_err(discreet)?;
        if spec.dry_run {
            return super::dry_run::show(&spec, &mut runner, depth != Depth::Glance);
        }

        let mut exit = Exit::Success;
        for entry in &spec.entries {
            // One bad guest never stops the others.
            exit = exit.max(
                publisher
                    .score(&mut runner, entry)
                    .map_err(discreet)
                    .unwrap_or_else(fatal),
            );
        }
        let published = publisher.published;
        let is_whole = publisher.finished == spec.entries.len()
            && published.iter().any(|it| it.status == Status::Complete);
        let numbers = Vec::from_iter((1..=published.len()).map(|nth| format!("#{nth}")));
        let comparison =
            (published.len() > 1).then(|| Comparison::of(&published, &numbers, Vec::new()));
        let written = (comparison.as_ref()).map_or(Ok(()), |it| {
            publisher
                .destination
                .write_comparison(it, &published, is_whole)
        });
        runner.finish(is_whole && written.is_ok())?;
        written?;
        let summary = match (&published[..], comparison) {
            ([only], _) if is_bare && only.status == Status::Complete => {
                let baselines = baselines(&mut runner, only)?;
                match depth {
                    Depth::Glance => screen(only, &baselines)?,
                    _ => beside_baselines(only, &baselines),
                }
            }
            ([only], _) if publisher.is_summed_up && !only.suites.is_empty() => screen(only, &[])?,
            (_, Some(comparison)) => match depth {
                Depth::Glance => comparison.screen()?,
                _ => comparison.outline()?,
            },
            _ => return Ok(exit),
        };
        let gap = if publisher.is_summed_up { "" } else { "\n" };
        print(&format!("{gap}{}", summary.terminal())).map(|()| exit)
    }
}

/// What happens to each subject's results.
struct Publisher<'a> {
    spec: &'a RunSpec,
    typed: &'a CommandLine,
    gates: Gates,
    destination: Destination,
    depth: Depth,
    rescoring: Rescoring,
    /// One screen at the end tells of all the subjects.
    is_summed_up: bool,
    published: Vec<Results>,
    /// How many subjects ran to their end, and had all their files written.
    finished: usize,
}

impl Publisher<'_> {
    fn score(&mut self, runner: &mut Runner, entry: &SubjectSpec) -> Result<Exit> {
        let Finished {
            mut results,
            is_validated,
            finds,
        } = runner.run(entry)?;
        results.timing.replay = self.typed.replay(self.spec, entry, runner.seed);
        self.rescoring.apply(&mut results)?;
        let assessment = self.gates.judge(&mut results, &self.spec.cases.suites);
        let results = self.destination.publishable(results);
        // Without a case to show, the message on stderr says it all.
        if !results.suites.is_empty() && !self.is_summed_up {
            let gap = if self.published.is_empty() { "" } else { "\n" };
            let text = outline(&results, self.depth)?.terminal();
            print(&format!("{gap}{text}"))
                .unwrap_or_else(|error| tell(format!("warning: {error:#}")));
        }
        let written = self.destination.write(&results, finds);
        let exit = explain(assessment.reasons(&entry.place(), &results));
        self.finished += usize::from(written.is_ok() && results.status != Status::Incomplete);
        self.published.push(results);
        written?;
        Ok(if is_validated {
            exit
        } else {
            Exit::SelfValidation
        })
    }
}

/// The baselines that fit, on the cases of `scored`. They are only shown, and never judged.
fn baselines(runner: &mut Runner, scored: &Results) -> Result<Vec<Results>> {
    runner.keep_to(scored.suites.keys().copied().collect());
    let fits = |baseline: &&Baseline| {
        (scored.suites.keys()).any(|suite| baseline.kinds().contains(&suite.export))
    };
    let run = |baseline: &Baseline| {
        let entry = SubjectSpec::new(Arc::new(*baseline), scored.limits);
        Ok(runner.run(&entry)?.results)
    };
    Baseline::ALL.iter().filter(fits).map(run).collect()
}
