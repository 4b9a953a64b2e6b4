//! Where a run's results and reports go. Every path is checked before anything runs.

use std::{
    collections::HashSet,
    io::Write,
    path::{Path, PathBuf, absolute},
};

use anyhow::{Result, ensure};
use host_core::base::{
    output::{check_not_input, check_writable, tell, write_file},
    text::count,
};
use host_results::{
    Results, Status,
    report::{comparison::Comparison, formats::Format},
};

use crate::run::{Finds, OutputSpec, Recordings, RunSpec};

const DEFAULT_FOLDER: &str = "results";

#[derive(clap::Args, Debug)]
pub struct OutputArgs {
    /// The JSON results; a folder, with several subjects [default: JSON and Markdown under results/]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write a report, in the format of its extension; repeat for more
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

/// For a command with one output, which is stdout if it has no path.
pub fn check_output(output: Option<&Path>, inputs: &[PathBuf]) -> Result<()> {
    let Some(path) = output else { return Ok(()) };
    check_not_input(path, inputs)?;
    check_writable(path)
}

pub struct Destination {
    redact: bool,
    output: Option<PathBuf>,
    reports: Vec<(PathBuf, Format)>,
    found: Option<PathBuf>,
    has_several: bool,
    names: HashSet<String>,
}

impl Destination {
    pub fn new(spec: &OutputSpec, has_several: bool, inputs: &[PathBuf]) -> Result<Self> {
        let output = spec.results.clone();
        for path in output.iter().chain(&spec.reports) {
            check_not_input(path, inputs)?;
        }
        let with_format = |path: &PathBuf| Ok((path.clone(), Format::of_path(path)?));
        let reports: Vec<_> = spec
            .reports
            .iter()
            .map(with_format)
            .collect::<Result<_>>()?;
        match &output {
            Some(file) if !has_several => check_writable(file)?,
            Some(folder) => {
                ensure!(
                    !folder.is_file(),
                    "cannot write into {}: with several subjects, --output is a folder",
                    folder.display()
                );
                check_writable(&folder.join("results.json"))?;
            }
            None => check_writable(&Path::new(DEFAULT_FOLDER).join("results.json"))?,
        }
        for (path, _) in &reports {
            ensure!(
                output.as_ref() != Some(path),
                "--output and --report both name {}; choose two files",
                path.display()
            );
            check_writable(path)?;
        }
        Ok(Self {
            redact: spec.redact,
            output,
            reports,
            found: None,
            has_several,
            names: HashSet::new(),
        })
    }

    /// Adds the file of `--found`.
    pub fn with_found(self, found: Option<PathBuf>, spec: &RunSpec) -> Result<Self> {
        if let Some(path) = &found {
            ensure!(
                path.extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case("jsonl")),
                "--found writes JSON Lines, so end {} in .jsonl",
                path.display()
            );
            let Recordings { record, replay, .. } = &spec.recordings;
            let mut others = [&self.output, record, replay].into_iter().flatten();
            ensure!(
                !others.any(|other| absolute(other).ok() == absolute(path).ok()),
                "--found names {}, as another flag does; choose two files",
                path.display()
            );
            check_output(Some(path), &spec.inputs())?;
            if self.redact {
                tell(format!(
                    "warning: --redact does not cover {}, which will hold your cases; keep it",
                    path.display()
                ));
            }
        }
        Ok(Self { found, ..self })
    }

    /// The results as they may be shown and written.
    pub fn publishable(&self, results: Results) -> Results {
        if self.redact {
            results.redact()
        } else {
            results
        }
    }

    pub fn write(&mut self, results: &Results, mut finds: Finds) -> Result<()> {
        let label = file_stem(&results.label());
        let name = numbered(&label, |name| self.names.insert(name.to_lowercase()));
        let (mut reports, mut found) = (self.reports.clone(), self.found.clone());
        if self.has_several {
            for path in reports.iter_mut().map(|(path, _)| path).chain(&mut found) {
                let file = path.file_name().unwrap_or_default().display();
                path.set_file_name(format!("{name}-{file}"));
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
        write_file(&json, |out| Ok(results.write(out)?))?;
        tell(format!("Wrote {}", json.display()));
        // A run that never began must not empty an earlier run's file.
        if let Some(path) = found.filter(|_| finds.count > 0 || results.status == Status::Complete)
        {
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
            write_file(&path, |out| format.write(results, out))?;
            tell(format!("Wrote {}", path.display()));
        }
        Ok(())
    }

    /// Under each name of `--report` whose format can hold a comparison.
    pub fn write_comparison(&self, comparison: &Comparison) -> Result<()> {
        for (path, format) in &self.reports {
            let text = match format {
                Format::Html => comparison.html()?,
                Format::Markdown => comparison.outline()?.markdown(),
                Format::Text => comparison.outline()?.plain_text(),
                Format::Junit | Format::Csv | Format::TrustJson => continue,
            };
            write_file(path, |out| Ok(out.write_all(text.as_bytes())?))?;
            tell(format!("Wrote {}", path.display()));
        }
        Ok(())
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
