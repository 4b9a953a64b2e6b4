//! Where a run's results and reports go. Every path is checked before anything runs.

use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use host_core::base::{
    Claims,
    output::{keep_if_longer, tell, write_file},
    text::count,
};
use host_results::{
    Results, Status,
    report::{comparison::Comparison, formats::Format},
};

use super::handler_pages;
use crate::run::{Finds, OutputSpec, RunSpec};

const DEFAULT_FOLDER: &str = "results";

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Results")]
pub struct OutputArgs {
    /// The JSON results; a folder, with several subjects [default: JSON and Markdown under results/]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a report: .html, .md, .txt, .xml (JUnit), .csv or .json (elizaOS); repeat for
    /// more
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
    /// Keep only rounded scores and kinds of violation, to hand back to a handler's author
    #[arg(long)]
    redact: bool,
}

impl OutputArgs {
    pub fn spec(self) -> OutputSpec {
        OutputSpec {
            results: self.output,
            reports: self.report,
            redact: self.redact,
            whole_logs: false,
        }
    }
}

pub struct Destination {
    redact: bool,
    output: Option<PathBuf>,
    reports: Vec<(PathBuf, Format)>,
    found: Option<PathBuf>,
    has_several: bool,
    claims: Claims,
    /// Those that subjects have taken, in lower case.
    names: Vec<String>,
}

impl Destination {
    /// For one result.
    pub fn new(spec: &OutputSpec, claims: Claims) -> Result<Self> {
        Self::claim(spec, None, false, claims)
    }

    fn claim(
        spec: &OutputSpec,
        found: Option<PathBuf>,
        has_several: bool,
        mut claims: Claims,
    ) -> Result<Self> {
        let output = spec.results.clone();
        let with_format = |path: &PathBuf| Ok((path.clone(), Format::of_path(path)?));
        let reports: Vec<_> = (spec.reports.iter().map(with_format)).collect::<Result<_>>()?;
        match &output {
            Some(file) if !has_several => claims.claim(file)?,
            Some(folder) => {
                ensure!(
                    !folder.is_file(),
                    "cannot write into {}: with several subjects, --output is a folder",
                    folder.display()
                );
                claims.claim(&folder.join("*.json"))?;
            }
            // The names there are new, and so replace nothing.
            None => Claims::default().claim(&Path::new(DEFAULT_FOLDER).join("*.json"))?,
        }
        for path in spec.reports.iter().chain(&found) {
            claims.claim(path)?;
            if has_several {
                claims.claim(&prefixed("*", path))?;
            }
        }
        spec.reports.iter().try_for_each(|it| spare_results(it))?;
        Ok(Self {
            redact: spec.redact,
            output,
            reports,
            found,
            has_several,
            claims,
            names: Vec::new(),
        })
    }

    /// With the files of `--found` and `--record`.
    pub fn of_run(spec: &RunSpec) -> Result<Self> {
        let found = spec.attack.as_ref().and_then(|it| it.found.clone());
        let (output, record) = (&spec.output, &spec.recordings.record);
        let mut claims = Claims::reading(spec.inputs());
        record.iter().try_for_each(|path| claims.claim(path))?;
        // A mount may be the working folder, so new files and earlier results may go there.
        let all = output
            .results
            .iter()
            .chain(&output.reports)
            .chain(&found)
            .chain(record);
        for path in all.filter(|it| Claims::would_replace(it) && status_in(it).is_none()) {
            Claims::reading(spec.mounts().map(|it| &it.host)).check(path)?;
        }
        if let Some(path) = &found {
            ensure!(
                path.extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case("jsonl")),
                "--found writes JSON Lines, so end {} in .jsonl",
                path.display()
            );
            if output.redact {
                tell(format!(
                    "warning: --redact does not cover {}, which will hold your cases; keep it",
                    path.display()
                ));
            }
        }
        Self::claim(output, found, spec.entries.len() > 1, claims)
    }

    /// The results as they may be shown and written.
    pub fn publishable(&self, results: Results) -> Results {
        if self.redact {
            results.redact()
        } else {
            results
        }
    }

    /// A guest chooses its name, and must not thereby choose a file to replace.
    fn name_for(&mut self, results: &Results) -> String {
        let name = numbered(&file_stem(&results.label()), |name| {
            let json = (self.output.as_ref()).map(|it| it.join(format!("{name}.json")));
            let is_others = |it: &PathBuf| it.exists() && status_in(it).is_none();
            let others = self.reports.iter().map(|(path, _)| path).chain(&self.found);
            let mut paths = others.map(|it| prefixed(name, it)).chain(json.clone());
            let is_taken = |it: PathBuf| self.claims.check(&it).is_err();
            let collides =
                self.has_several && (json.as_ref().is_some_and(is_others) || paths.any(is_taken));
            !(collides || self.names.contains(&name.to_lowercase()))
        });
        self.names.push(name.to_lowercase());
        name
    }

    /// What a run leaves without finishing goes beside an earlier file, and never over it.
    fn place(&self, path: &Path, is_complete: bool) -> PathBuf {
        let is_unfinished = || status_in(path).is_some_and(|it| it != Status::Complete);
        if is_complete || !Claims::would_replace(path) || is_unfinished() {
            return path.into();
        }
        let extension = path.extension().map(|it| format!(".{}", it.display()));
        let beside = |mark: &str| {
            path.with_extension(format!(
                "{mark}{}",
                extension.as_deref().unwrap_or_default()
            ))
        };
        let is_free = |it: PathBuf| {
            !it.exists()
                || (self.claims.check(&it).is_ok() && status_in(&it) != Some(Status::Complete))
        };
        tell(format!(
            "{} is from an earlier run, and is kept.",
            path.display()
        ));
        beside(&numbered("incomplete", |mark| is_free(beside(mark))))
    }

    pub fn write(&mut self, results: &Results, mut finds: Finds) -> Result<()> {
        let (name, is_complete) = (self.name_for(results), results.status == Status::Complete);
        let (mut reports, mut found) = (self.reports.clone(), self.found.clone());
        if self.has_several {
            for path in reports.iter_mut().map(|(path, _)| path).chain(&mut found) {
                *path = prefixed(&name, path);
            }
        }
        let json = match &self.output {
            Some(folder) if self.has_several => folder.join(format!("{name}.json")),
            Some(file) => file.clone(),
            None => {
                let now = humantime::format_rfc3339_seconds(std::time::SystemTime::now());
                let now = now.to_string().replace(['-', ':'], "");
                let path = |stem: &str, extension: &str| {
                    Path::new(DEFAULT_FOLDER).join(format!("{stem}.{extension}"))
                };
                let stem = numbered(&format!("{name}-{now}"), |stem| {
                    !path(stem, "json").exists()
                });
                reports.push((path(&stem, "md"), Format::Markdown));
                path(&stem, "json")
            }
        };
        let json = self.place(&json, is_complete);
        write_file(&json, |out| Ok(results.write(out)?))?;
        tell(format!("Wrote {}", json.display()));
        if let Some(path) = found.filter(|_| finds.count > 0 || is_complete) {
            let path = self.place(&path, is_complete);
            keep_if_longer(&path, finds.count)?;
            write_file(&path, |out| Ok(finds.write(out)?))?;
            tell(format!(
                "Wrote {} to {}",
                count(finds.count, "find"),
                path.display()
            ));
        }
        for (path, format) in reports {
            if let Err(error) = format.check(results) {
                let path = path.display();
                tell(format!("warning: {path} is not written: {error:#}"));
                continue;
            }
            let path = self.place(&path, is_complete);
            write_file(&path, |out| format.write(results, out))?;
            tell(format!("Wrote {}", path.display()));
        }
        Ok(())
    }

    /// Under each name of `--report` whose format can hold a comparison.
    pub fn write_comparison(
        &self,
        comparison: &Comparison,
        all: &[Results],
        is_complete: bool,
    ) -> Result<()> {
        for (path, format) in &self.reports {
            let text = match format {
                Format::Html => comparison.html(&handler_pages::addresses(all, path, &[]))?,
                Format::Markdown => comparison.outline()?.markdown(),
                Format::Text => comparison.outline()?.plain_text(),
                Format::Junit | Format::Csv | Format::TrustJson => continue,
            };
            let path = self.place(path, is_complete);
            write_file(&path, |out| Ok(out.write_all(text.as_bytes())?))?;
            tell(format!("Wrote {}", path.display()));
        }
        Ok(())
    }
}

fn prefixed(name: &str, path: &Path) -> PathBuf {
    let file = path.file_name().unwrap_or_default().display();
    path.with_file_name(format!("{name}-{file}"))
}

/// A report can be made again from results, but not results from a report.
pub fn spare_results(report: &Path) -> Result<()> {
    ensure!(
        status_in(report).is_none(),
        "cannot write a report to {}: it holds results; choose another path",
        report.display()
    );
    Ok(())
}

/// None unless the file starts as the results that we write do.
fn status_in(path: &Path) -> Option<Status> {
    let mut start = Vec::new();
    let file = File::open(Some(path).filter(|it| it.is_file())?).ok()?;
    file.take(200).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    match Vec::from_iter(start.split('"').skip(1).step_by(2))[..] {
        ["format", "status", status, ..] => serde_json::from_value(status.into()).ok(),
        _ => None,
    }
}

/// A guest chooses its own name, which must not choose a folder or a hidden file.
fn file_stem(label: &str) -> String {
    let words = label
        .split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '.'))
        .map(|word| word.trim_matches('.'));
    let mut stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    stem.truncate(100);
    if stem.is_empty() {
        "guest".into()
    } else {
        stem
    }
}

/// The first of `name`, `name-2`, `name-3` and so on that is free.
fn numbered(name: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let later = (2..).map(|number| format!("{name}-{number}"));
    let mut candidates = [name.to_owned()].into_iter().chain(later);
    let free = candidates.find(|name| is_free(name));
    free.expect("the numbers do not end")
}
