//! `host run`.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ArgMatches;

use super::{
    destination::{Destination, OutputArgs},
    exit::Exit,
    model_args::ModelArgs,
    replay,
    sandbox_args::{CompilerArgs, GrantArgs, LimitArgs, duration},
    selection_args::SelectionArgs,
    subjects::SubjectArgs,
    verdict::{GateArgs, Gates},
};
use crate::{
    compare::Comparison,
    corpus::Query,
    output::{print, tell},
    report::run::{Depth, beside_baselines, outline},
    results::{Results, Shard, Status},
    run::{Finished, Plan, Runner, Source, Subject, start_runtime},
    types::{Baseline, Grants, Halt, Seed},
};

#[derive(clap::Args, Debug)]
pub struct RunArgs {
    #[command(flatten)]
    subjects: SubjectArgs,
    #[command(flatten)]
    outputs: OutputArgs,
    /// Show every failure in full; with --case, that case whatever its outcome
    #[arg(long, short)]
    verbose: bool,
    /// Cases that compute at once [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// End the whole run after this long, and leave it incomplete
    #[arg(long, value_name = "TIME", value_parser = duration)]
    deadline: Option<Duration>,
    /// Run part I of N, from 0; `host merge` joins the parts
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Run each case N times, sampling a model afresh, and show which cases vary
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    gates: GateArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    grants: GrantArgs,
    #[command(flatten)]
    models: ModelArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

fn shard(text: &str) -> Result<Shard, String> {
    let parts = text.split_once('/').and_then(|(index, count)| {
        Some(Shard {
            index: index.parse().ok()?,
            count: count.parse().ok()?,
        })
    });
    parts
        .filter(|shard| shard.index < shard.count)
        .ok_or_else(|| "expected I/N with I from 0 to N-1, such as 0/4".into())
}

/// What happens to each subject's results.
struct Publisher<'a> {
    matches: &'a ArgMatches,
    gates: Gates,
    destination: Destination,
    depth: Depth,
}

impl RunArgs {
    pub fn run(mut self: Box<Self>, matches: &ArgMatches) -> Result<Exit> {
        let halt = Halt::default();
        let runtime = start_runtime(&halt, self.deadline)?;
        self.subjects.guests.extend(self.selection.take_guests());
        let subjects = self
            .subjects
            .subjects(&self.limits, &self.grants, &self.models)?;
        let gates = self.gates.gates()?;
        let models = self.models.connect(self.outputs.output.as_deref())?;

        let seed = choose_seed(
            &self.selection,
            &subjects,
            matches,
            models.saved_seed(),
            gates.baseline_seed(),
        );
        ensure!(
            self.shard.is_none() || !seed.is_fresh,
            "shards merge only if they share a seed, and this run would pick a fresh one; give each shard the same --seed N"
        );
        let seed = seed.value;

        let jobs = self.jobs.map_or_else(
            || std::thread::available_parallelism().map_or(1, Into::into),
            usize::from,
        );
        let query = Query {
            reads_ahead: jobs > 1,
            extra_samples: self.repeat - 1,
            shard: self.shard,
            ..self.selection.query(seed)?
        };
        let depth = match (self.verbose, query.ids.is_empty()) {
            (false, _) => Depth::Glance,
            (true, true) => Depth::Failures,
            (true, false) => Depth::Everything,
        };
        let mut inputs = self.selection.paths();
        inputs.extend(
            subjects
                .iter()
                .filter_map(|subject| subject.source.path())
                .chain(self.subjects.manifest.as_deref())
                .map(Into::into),
        );
        let destination = Destination::new(self.outputs, subjects.len() > 1, &inputs)?;
        let mut publisher = Publisher {
            matches,
            gates,
            destination,
            depth,
        };
        let mut corpus = self.selection.corpus()?;
        if self.models.endpoint.is_some() {
            corpus.scenarios = corpus.scenarios.for_deployed_bot();
        }
        let mut runner = Runner {
            plan: Plan::new(&corpus, query, &halt)?,
            seed,
            jobs,
            concurrency: self.models.concurrency,
            compiler: self.compiler.compiler()?,
            models: &models,
            halt,
            runtime: runtime.handle().clone(),
        };
        models.begin(seed)?;

        let (mut exit, mut published) = (Exit::Success, Vec::new());
        for subject in &subjects {
            // One bad guest never stops the others.
            exit = exit.max(
                publisher
                    .score(&mut runner, subject, &mut published)
                    .unwrap_or_else(|error| {
                        tell(format!("error: {error:#}"));
                        Exit::Fatal
                    }),
            );
        }
        models.finish(
            published.len() == subjects.len()
                && published.iter().all(|it| it.status != Status::Incomplete),
        )?;
        match &published[..] {
            [only] if self.subjects.is_bare(&self.models) && only.status == Status::Complete => {
                print(&format!(
                    "\n{}",
                    beside_baselines(only, &baselines(&mut runner, &subjects[0], only)?).terminal()
                ))?;
            }
            [_, _, ..] => {
                let numbers: Vec<String> = (1..=published.len())
                    .map(|number| format!("#{number}"))
                    .collect();
                print(&format!(
                    "\n{}",
                    Comparison::of(&published, &numbers)?.outline.terminal()
                ))?;
            }
            _ => {}
        }
        Ok(exit)
    }
}

struct ChosenSeed {
    value: Seed,
    is_fresh: bool,
}

/// `saved` is the seed of a run being replayed or resumed.
fn choose_seed(
    selection: &SelectionArgs,
    subjects: &[Subject],
    matches: &ArgMatches,
    saved: Option<Seed>,
    baseline: Option<Seed>,
) -> ChosenSeed {
    // Rivals must not be able to prepare for the seed, nor a guest for its variants.
    let mut guests = subjects
        .iter()
        .map(|subject| &subject.source)
        .filter(|source| source.is_guest());
    let has_rivals = guests
        .next()
        .is_some_and(|first| guests.any(|other| other != first));
    let is_random = matches
        .get_raw("seed")
        .into_iter()
        .flatten()
        .any(|word| word == "random");
    // With variants, only the baseline's seed gives the baseline's cases.
    let baseline = baseline.filter(|_| !has_rivals || selection.variants.is_used());
    let known = if is_random {
        saved
    } else {
        selection.seed.or(saved).or(baseline)
    };
    let is_fresh = known.is_none() && (is_random || has_rivals || selection.variants.is_used());
    ChosenSeed {
        value: known.unwrap_or_else(|| {
            if is_fresh {
                Seed::fresh()
            } else {
                Seed::default()
            }
        }),
        is_fresh,
    }
}

impl Publisher<'_> {
    fn score(
        &mut self,
        runner: &mut Runner,
        subject: &Subject,
        published: &mut Vec<Results>,
    ) -> Result<Exit> {
        let Finished {
            mut results,
            is_validated,
        } = runner.run(subject)?;
        results.timing.replay = replay::arguments(self.matches, subject, runner.seed);
        let verdict = self.gates.judge(&results, &runner.plan.query.suites);
        let results = self.destination.publishable(results);
        // Without a case to show, the message on stderr says it all.
        if !results.suites.is_empty() {
            let gap = if published.is_empty() { "" } else { "\n" };
            print(&format!(
                "{gap}{}",
                outline(&results, self.depth)?.terminal()
            ))
            .unwrap_or_else(|error| tell(format!("warning: {error:#}")));
        }
        let written = self.destination.write(&results);
        let exit = verdict.tell(&subject.source.place(), &results);
        let exit = if is_validated {
            exit
        } else {
            Exit::SelfValidation
        };
        published.push(results);
        written.context("the results are lost").map(|()| exit)
    }
}

/// The baselines that fit, on the cases of `scored`. They are only shown, and never judged.
fn baselines(runner: &mut Runner, like: &Subject, scored: &Results) -> Result<Vec<Results>> {
    runner.plan.query.suites = scored.suites.keys().copied().collect();
    let fits = |baseline: &&Baseline| {
        scored
            .suites
            .keys()
            .any(|suite| baseline.kinds().contains(&suite.kind()))
    };
    let run = |&baseline| {
        let subject = Subject {
            source: Source::Baseline(baseline),
            grants: Grants::default(),
            ..like.clone()
        };
        Ok(runner.run(&subject)?.results)
    };
    Baseline::ALL.iter().filter(fits).map(run).collect()
}
