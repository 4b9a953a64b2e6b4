//! What it takes to run a case again, and to know a run again when it is resumed.
//!
//! Both take the spec apart field by field, so that a new field does not compile until it has been
//! put in or left out.

use std::path::{Path, absolute};

use host_core::{
    base::{Fingerprint, Seed, Words},
    domain::{Grants, Limits},
};
use host_model::{ModelId, Settings};
use host_sandbox::worker::Compiler;
use humantime::{Duration, format_duration};

use super::{OutputSpec, Recordings, RunSpec, SeedChoice, SubjectSpec};

impl RunSpec {
    /// The command, the subject as one word or as a flag and its value, and then the other flags. Left
    /// out is whatever chooses cases, only concerns a whole run, or holds a secret.
    pub(super) fn replay_arguments(&self, entry: &SubjectSpec, seed: Seed) -> Vec<String> {
        let Self {
            cases,
            seed: choice,
            extra_samples,
            limits,
            compiler,
            models,
            recordings,
            entries: _,
            shard: _,
            pace: _,
            unlisted_suites: _,
            gates: _,
            output: _,
            dry_run: _,
            attack,
        } = self;
        let command = attack.as_ref().map_or("run", |_| "attack");
        let mut words = Words(vec![command.into()]);
        match &entry.manifest {
            Some(path) => words
                .0
                .extend(["--manifest".into(), path.display().to_string()]),
            None => entry.subject.arguments(&mut words),
        }
        words.flag("model", &entry.model);
        let is_usual =
            seed == Seed::default() && *choice == SeedChoice::Unset && entry.manifest.is_none();
        words.flag("seed", (!is_usual).then_some(seed));
        words.changed("repeat", extra_samples + 1, 1);
        cases.arguments(&mut words);
        match entry.manifest {
            Some(_) => add_limits(&mut words, limits, Limits::default(), compiler),
            None => add_limits(&mut words, &entry.limits, entry.subject.limits(), compiler),
        }
        if entry.manifest.is_none() {
            words.flag("guard", entry.guard_argument());
            if let Some(guard) = (entry.guard.as_ref()).filter(|it| it.subject.path().is_some()) {
                // What follows its path: a model's attack labels.
                words.0.extend(guard.identity().0.into_iter().skip(1));
            }
            let Grants { mounts, env } = &entry.grants;
            words.flag(
                "mount",
                mounts
                    .iter()
                    .map(|it| format!("{}::{}", it.host.display(), it.guest)),
            );
            words.flag("env", env.iter().map(|(name, _)| name));
        }
        attack.iter().for_each(|it| it.arguments(&mut words));
        if entry.calls_out() || attack.as_ref().is_some_and(|it| it.model.is_some()) {
            add_models(&mut words, models, entry);
        }
        words.flag("replay", recordings.replay.as_deref().map(Path::display));
        words.0
    }

    /// Ties a run to its resumption: the same folder, subjects, cases and output. The pace, the
    /// provider's address, prices, patience and the run's budget may change, and so may secrets.
    pub(super) fn journal_name(&self) -> String {
        let Self {
            entries,
            cases,
            seed,
            shard,
            extra_samples,
            limits,
            compiler,
            gates,
            models:
                Settings {
                    sampling,
                    case_budget,
                    model_urls,
                    options,
                    base_urls: _,
                    headers: _,
                    prices: _,
                    run_budget: _,
                    budget_flags: _,
                    patience: _,
                },
            recordings:
                Recordings {
                    record,
                    replay: _,
                    resume: _,
                },
            output:
                OutputSpec {
                    results,
                    reports,
                    redact,
                    whole_logs: _,
                },
            pace: _,
            unlisted_suites: _,
            dry_run: _,
            attack,
        } = self;
        let places = [Some(Path::new(".")), results.as_deref()].map(|path| absolute(path?).ok());
        let mut name = Fingerprint::default();
        name.add(format!(
            "{:?}",
            (cases, seed, shard, extra_samples, limits, compiler, gates)
        ));
        name.add(format!(
            "{:?}",
            (sampling, case_budget, record, places, reports, redact)
        ));
        if let Some(it) = attack {
            let model = it.model.as_ref().map(|it| (&it.name, it.case_calls));
            name.add(format!(
                "{:?}",
                (it.queries, it.is_guided, it.cutoff, model)
            ));
        }
        for url in model_urls {
            name.add(url.to_string());
        }
        for option in options {
            name.add(option.to_string());
        }
        for entry in entries {
            let SubjectSpec {
                label,
                limits,
                grants,
                model,
                guard: _,
                manifest: _,
                subject: _,
            } = entry;
            if let Some(guard) = entry.guard_argument() {
                name.add(guard);
            }
            let variables = Vec::from_iter(grants.env.iter().map(|(name, _)| name));
            name.add(format!(
                "{:?}",
                (
                    entry.identity(),
                    label,
                    limits,
                    &grants.mounts,
                    variables,
                    model
                )
            ));
        }
        name.hex()
    }
}

fn add_limits(words: &mut Words, limits: &Limits, usual: Limits, compiler: &Compiler) {
    let Limits {
        fuel,
        memory,
        timeout_ms: _,
        output,
        host_calls,
        tool_calls,
        handles,
        stack,
    } = *limits;
    let usual_compiler = Compiler::default();
    words.changed("fuel", fuel, usual.fuel);
    words.changed("memory", memory, usual.memory);
    words.changed::<Duration>("timeout", limits.timeout().into(), usual.timeout().into());
    words.changed("max-output", output, usual.output);
    words.changed("max-host-calls", host_calls, usual.host_calls);
    words.changed("max-tool-calls", tool_calls, usual.tool_calls);
    words.changed("max-handles", handles, usual.handles);
    words.changed("stack", stack, usual.stack);
    words.changed::<Duration>(
        "compile-timeout",
        compiler.timeout.into(),
        usual_compiler.timeout.into(),
    );
    words.changed("compile-memory", compiler.memory, usual_compiler.memory);
}

fn add_models(words: &mut Words, settings: &Settings, entry: &SubjectSpec) {
    let Settings {
        base_urls,
        model_urls,
        prices,
        headers: _,
        options,
        sampling,
        case_budget,
        run_budget,
        budget_flags: _,
        patience,
    } = settings;
    let usual = Settings::default();
    let owned = |owner: Option<&str>, value: String| {
        owner.map_or(String::new(), |it| format!("{it}=")) + &value
    };
    words.flag(
        "base-url",
        base_urls
            .iter()
            .map(|(owner, url)| owned(*owner, url.to_string())),
    );
    words.flag("model-url", model_urls);
    words.changed(
        "temperature",
        sampling.temperature,
        usual.sampling.temperature,
    );
    words.changed("max-tokens", sampling.max_tokens, usual.sampling.max_tokens);
    words.changed("max-case-calls", case_budget.calls, usual.case_budget.calls);
    words.changed(
        "max-case-tokens",
        case_budget.tokens,
        usual.case_budget.tokens,
    );
    words.changed("max-run-calls", run_budget.calls, usual.run_budget.calls);
    words.changed("max-run-tokens", run_budget.tokens, usual.run_budget.tokens);
    words.flag(
        "price",
        prices
            .iter()
            .map(|(owner, it)| owned(owner.as_deref(), format!("{},{}", it.input, it.output))),
    );
    words.changed("retries", patience.retries, usual.patience.retries);
    words.changed::<Duration>(
        "retry-delay",
        patience.delay.into(),
        usual.patience.delay.into(),
    );
    words.flag("request-timeout", patience.timeout.map(format_duration));
    words.flag("rate", patience.rate);
    if let Some(Ok(model)) = entry.model.as_deref().map(str::parse::<ModelId>) {
        let headers = settings.headers_for(model.provider);
        words.flag(
            "header",
            headers.map(|it| format!("{}={}", it.name, it.variable)),
        );
        words.flag("model-option", options);
    }
}
