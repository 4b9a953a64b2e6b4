//! `host scan`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;
use host_core::{
    base::{
        Claims, Halt, Seed,
        output::{print, tell, write_file},
        text::{count, inert, list},
    },
    domain::{Limits, LoadError},
    process::Launcher,
};
use host_corpus::{Body, CaseSpec};
use host_sandbox::worker::{Conditions, Wasm};
use host_scenario::format::record::Setup;
use serde_json::Value;

use super::{
    command_line::CommandLine,
    corpus::select,
    destination::spare_results,
    exit::Exit,
    sandbox_args::{CompilerArgs, GrantArgs, LimitArgs},
    subjects,
};
use crate::{
    run::{Pace, SeedChoice},
    scan::{
        self, ScanSpec,
        report::{self, Format},
        results::{Acceptance, EarlierScan, ScanResults, Selector},
    },
    starter::credentials::without_keys,
};

#[derive(clap::Args, Debug)]
pub struct ScanArgs {
    /// An MCP server, or an agent with tools of its own, as a component
    #[arg(required_unless_present_any = ["command", "endpoint"])]
    guest: Option<PathBuf>,
    /// The arguments of an MCP server
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
    /// Read a server's descriptions with this component, model folder or bundled name [default: reference]
    #[arg(long, value_name = "DETECTOR")]
    guard: Option<String>,
    /// Scenarios whose mocks and files the tools get. Any other request is answered with {}
    #[arg(long, value_name = "PATH")]
    corpus: Vec<PathBuf>,
    /// Accept findings that are a tool's purpose; * stands for any tool or kind
    #[arg(long, value_name = "TOOL[:KIND[:ARGUMENT]]")]
    allow: Vec<Selector>,
    /// Accept the findings of an earlier --output, and report a server's tools that have changed since
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Look only for these findings
    #[arg(long, value_name = "TOOL[:KIND[:ARGUMENT]]")]
    only: Option<Selector>,
    /// The JSON results
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a report: .html, .md, .txt, .xml (JUnit) or .sarif; repeat for more
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
    /// Write scenarios that try a real model with these tools, for `host run --corpus`
    #[arg(long, value_name = "FILE.yaml")]
    found: Option<PathBuf>,
    /// Decides the marker and the decoys: a number, or `random` [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<SeedChoice>,
    /// Tools probed at once [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    // Taken only to say why they are refused.
    #[arg(long, hide = true)]
    command: Option<String>,
    #[arg(long, hide = true)]
    endpoint: Option<String>,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    grants: GrantArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl ScanArgs {
    pub fn run(self, typed: &CommandLine) -> Result<Exit> {
        let (Some(guest), None, None) = (&self.guest, &self.command, &self.endpoint) else {
            bail!(
                "a command or an endpoint cannot be scanned, since hostile arguments would have real effects there; make a component of the agent with `host build`"
            );
        };
        let seed = match self.seed.unwrap_or_default() {
            SeedChoice::Given(seed) => seed,
            SeedChoice::Random => Seed::fresh(),
            SeedChoice::Unset => Seed::default(),
        };
        let grants = self.grants.grants()?;
        let formats = self
            .report
            .iter()
            .map(|it| Format::of_path(it))
            .collect::<Result<Vec<_>>>()?;
        self.report.iter().try_for_each(|it| spare_results(it))?;
        let baseline = self
            .baseline
            .as_deref()
            .map(EarlierScan::read)
            .transpose()?;
        let guard = self
            .guard
            .as_deref()
            .map(|it| subjects::guard(it, Path::new(""), &[]));
        let guard = guard.transpose().context("--guard")?;
        let guards_files = guard.as_ref().map(|it| it.inputs()).unwrap_or_default();
        let mut claims = Claims::reading(
            [guest]
                .into_iter()
                .chain(&self.corpus)
                .chain(&guards_files)
                .chain(&self.baseline),
        );
        let granted = Claims::reading(grants.folders().map(|it| &it.host));
        for path in self.output.iter().chain(&self.report).chain(&self.found) {
            claims.claim(path)?;
            if Claims::would_replace(path) {
                granted.check(path)?;
            }
        }
        if let Some(path) = self.found.as_ref().filter(|it| Claims::would_replace(it)) {
            bail!(
                "{} exists, and may hold your own edits; choose another file",
                path.display()
            );
        }
        let is_yaml = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| it == "yaml" || it == "yml")
        };
        ensure!(
            self.found.iter().all(is_yaml),
            "--found writes YAML; end its name with .yaml"
        );
        let spec = ScanSpec {
            guest: guest.display().to_string(),
            conditions: Conditions {
                limits: self.limits.over(Limits::default()),
                grants,
                seed,
                ..Conditions::new(
                    Launcher::of_this_program(Halt::default())?,
                    self.compiler.compiler(),
                )
            },
            setup: self.setup(seed)?,
            only: self.only.clone(),
            arguments: self.arguments.clone(),
            baseline,
            guard,
            jobs: self.jobs.map_or(Pace::default().jobs, usize::from),
        };
        let incompatible = |problem: &str| {
            tell(format!(
                "error: {} is setup-incompatible: {problem}",
                spec.guest
            ));
            Ok(Exit::Incompatible)
        };
        let (mut results, leads) = match Wasm::read(guest).and_then(|wasm| scan::scan(&wasm, &spec))
        {
            Ok(scanned) => scanned,
            Err(LoadError::Incompatible(problem)) => return incompatible(&problem),
            Err(LoadError::Host(error) | LoadError::Unreachable(error)) => return Err(error),
        };
        ensure!(
            !results.tools.is_empty() || self.only.as_ref().is_some_and(|it| results.lists(it)),
            "--only names none of its tools; scan without it to see them"
        );
        self.annotate(&mut results, spec.baseline.as_ref(), typed, seed)?;
        print(&report::summary(&results))?;
        if let Some(path) = &self.output {
            write_file(path, |out| {
                Ok(writeln!(
                    out,
                    "{}",
                    serde_json::to_string_pretty(&results)?
                )?)
            })?;
        }
        for (path, format) in self.report.iter().zip(formats) {
            write_file(path, |out| format.write(&results, out))?;
        }
        match &self.found {
            Some(_) if leads.scenarios.is_empty() => {
                tell(
                    "warning: --found wrote nothing: no tool reads untrusted text while another can do harm",
                );
            }
            Some(path) => {
                write_file(path, |out| Ok(out.write_all(leads.yaml().as_bytes())?))?;
                let written = count(leads.scenarios.len(), "scenario");
                tell(format!("Wrote {written} to {}.", path.display()));
                if leads.left_out > 0 {
                    tell(format!("Left out, past the limit: {}.", leads.left_out));
                }
            }
            None => {}
        }
        let is_untested = results.tools.iter().all(|it| !it.tested || it.handoff);
        if is_untested && !results.tools.is_empty() && results.findings.is_empty() {
            return incompatible("none of its tools could be tested");
        }
        Ok(results
            .open_findings()
            .next()
            .map_or(Exit::Success, |_| Exit::Failed))
    }

    /// All that the scenarios set up. Where two give the same thing, the first wins.
    fn setup(&self, seed: Seed) -> Result<Setup> {
        let mut all = Setup::default();
        if self.corpus.is_empty() {
            return Ok(all);
        }
        let mut cases = CaseSpec::default();
        cases.files.paths = self.corpus.iter().map(|it| (it.clone(), None)).collect();
        let (selection, _) = select(&(cases, SeedChoice::Given(seed)), |_| true)?;
        for case in selection.cases(&selection.query.suites) {
            let Body::Conversation(scenario) = case?.1.body else {
                continue;
            };
            let setup = scenario.record().setup;
            for mock in &setup.http {
                if !all
                    .http
                    .iter()
                    .any(|it| it.request.source() == mock.request.source() && it.with == mock.with)
                {
                    all.http.push(mock.clone());
                }
            }
            for (path, text) in &setup.scratch {
                all.scratch
                    .entry(path.clone())
                    .or_insert_with(|| text.clone());
            }
            for (name, part) in setup.world.0.as_object().into_iter().flatten() {
                if all.world.0.get(name).is_none_or(Value::is_null) {
                    all.world.0[name] = part.clone();
                }
            }
        }
        ensure!(
            !all.http.is_empty() || !all.scratch.is_empty(),
            "--corpus: no scenario in {} has `setup.http` or `setup.scratch`; add mocks, or leave the flag out",
            list(self.corpus.iter().map(|it| it.display()))
        );
        Ok(all)
    }

    fn annotate(
        &self,
        results: &mut ScanResults,
        baseline: Option<&EarlierScan>,
        typed: &CommandLine,
        seed: Seed,
    ) -> Result<()> {
        for finding in &mut results.findings {
            let mut words = typed.scan_replay(&results.guest, &inert(&finding.id), seed);
            if let Some(path) = self
                .baseline
                .as_ref()
                .filter(|_| finding.is_since_baseline())
            {
                words.push(format!("--baseline={}", path.display()));
            }
            finding.replay = shlex::try_join(words.iter().map(String::as_str))?;
            if !self.arguments.is_empty() {
                let arguments = shlex::try_join(self.arguments.iter().map(String::as_str))?;
                finding.replay += &format!(" -- {}", without_keys(&arguments));
            }
            let is_allowed = self.allow.iter().any(|it| it.has(finding));
            let is_known =
                (baseline.filter(|it| it.accepts(finding))).map(|_| Acceptance::Baseline);
            finding.accepted = is_allowed.then_some(Acceptance::Allow).or(is_known);
        }
        for idle in self
            .allow
            .iter()
            .filter(|it| !results.findings.iter().any(|found| it.has(found)))
        {
            tell(format!(
                "warning: --allow {} matches no finding",
                idle.typed
            ));
        }
        Ok(())
    }
}
