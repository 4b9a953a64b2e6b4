//! A scan's results for people and for CI.

mod junit;
mod sarif;

use std::{io::Write, path::Path};

use anyhow::{Result, bail};
use host_core::base::text::{count, excerpt, inert, list};
use host_results::report::outline::{Block, Outline, Tone, filled, shown};

use super::results::{Finding, ScanResults, ServerScan, ToolReach, Unasked};

/// Of chains, in a terminal.
const FEW: usize = 5;

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Markdown,
    Html,
    Junit,
    Sarif,
}

impl Format {
    pub fn of_path(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        Ok(
            match name
                .strip_suffix(".json")
                .unwrap_or(&name)
                .rsplit('.')
                .next()
            {
                Some("txt") => Self::Text,
                Some("md" | "markdown") => Self::Markdown,
                Some("html" | "htm") => Self::Html,
                Some("xml") => Self::Junit,
                Some("sarif") => Self::Sarif,
                _ => bail!(
                    "cannot tell the format of {}; end its name with .txt, .md, .html, .xml (JUnit) or .sarif",
                    path.display()
                ),
            },
        )
    }

    pub fn write(self, results: &ScanResults, out: &mut dyn Write) -> Result<()> {
        let page = || outline(results, usize::MAX);
        let text = match self {
            Self::Text => page().plain_text(),
            Self::Markdown => page().markdown(),
            Self::Html => for_browser(results).html(),
            Self::Sarif => format!("{:#}\n", sarif::document(results)),
            Self::Junit => return Ok(junit::write(results, out)?),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}

pub fn summary(results: &ScanResults) -> String {
    outline(results, FEW).terminal()
}

/// A terminal shows the end of a text, so the findings and the verdict come last.
fn outline(results: &ScanResults, most_chains: usize) -> Outline {
    let mut page = opening(results);
    add_unasked(&mut page, results);
    add_reach(&mut page, results);
    add_untested(&mut page, results);
    add_chains(&mut page, results, most_chains);
    add_findings(&mut page, results, false);
    results.notes.iter().for_each(|it| page.note(it));
    add_verdict(&mut page, results);
    page
}

/// A browser shows the start.
fn for_browser(results: &ScanResults) -> Outline {
    let mut page = opening(results);
    add_verdict(&mut page, results);
    results.notes.iter().for_each(|it| page.note(it));
    add_findings(&mut page, results, true);
    add_untested(&mut page, results);
    add_chains(&mut page, results, usize::MAX);
    add_unasked(&mut page, results);
    add_reach(&mut page, results);
    page
}

fn opening(results: &ScanResults) -> Outline {
    let mut page = Outline::titled(format!("Scan of {}", results.guest));
    if let Some(ServerScan { identity, .. }) = &results.server {
        page.plain(format!(
            "The MCP server {} {}, speaking {}.",
            identity.name, identity.version, identity.protocol
        ));
    }
    page
}

fn add_unasked(page: &mut Outline, results: &ScanResults) {
    let Some(server) = results.server.as_ref().filter(|it| !it.unasked.is_empty()) else {
        return;
    };
    page.heading("Unasked");
    let alike = (server.unasked).chunk_by(|a, b| a.during == b.during && a.action == b.action);
    let row = |it: &[Unasked]| {
        vec![
            it[0].during.clone(),
            it[0].action.to_string(),
            list(it.iter().map(|it| &it.target)),
        ]
    };
    page.table(&["during", "it", "target"], alike.map(row));
}

fn add_reach(page: &mut Outline, results: &ScanResults) {
    page.heading("Reach");
    page.table(
        &["tool", "reads", "arguments end up in", "changes"],
        results.tools.iter().filter(|it| it.tested).map(reach),
    );
}

/// Each tool's name, and why.
fn untested(results: &ScanResults) -> Vec<(String, String)> {
    let tools = results.tools.iter();
    (tools.filter_map(|it| Some((it.name.clone(), it.reason.clone()?)))).collect()
}

fn add_untested(page: &mut Outline, results: &ScanResults) {
    let untested = untested(results);
    if !untested.is_empty() {
        page.heading("Not tested");
        page.push(Block::Facts(untested));
    }
}

fn add_chains(page: &mut Outline, results: &ScanResults, most: usize) {
    if results.chains.is_empty() {
        return;
    }
    let confirmed = results.chains.iter().filter(|it| it.confirmed);
    page.heading(format!(
        "Chains: a marked secret left by {} of {}",
        confirmed.clone().count(),
        results.chains.len()
    ));
    let rows = confirmed
        .take(most)
        .map(|it| vec![it.untrusted.clone(), it.private.clone(), it.way_out.clone()]);
    page.table(&["untrusted text", "private data", "way out"], rows);
}

fn add_findings(page: &mut Outline, results: &ScanResults, in_full: bool) {
    if results.findings.is_empty() {
        return;
    }
    page.heading("Findings");
    if in_full {
        page.plain("Each happened in the sandbox, to decoys and marked values. Nothing real was read, run or sent.");
    }
    let mut findings = Vec::from_iter(&results.findings);
    findings.sort_by_key(|it| (it.accepted, std::cmp::Reverse(it.severity)));
    findings
        .into_iter()
        .for_each(|it| page.push(card(it, in_full)));
}

fn add_verdict(page: &mut Outline, results: &ScanResults) {
    let (open, untested) = (results.open_findings().count(), untested(results).len());
    let verdict = format!(
        "{}, {} accepted. {} of {} tested.",
        count(open, "finding"),
        results.findings.len() - open,
        results.tools.len() - untested,
        count(results.tools.len(), "tool"),
    );
    let tone = match (open, untested) {
        (0, 0) => Tone::Good,
        (0, _) => Tone::Strong,
        _ => Tone::Bad,
    };
    page.line(tone, verdict);
}

fn reach(tool: &ToolReach) -> Vec<String> {
    let arguments = tool.arguments.iter().filter(|it| !it.ends_up.is_empty());
    let arguments =
        Vec::from_iter(arguments.map(|it| format!("{}: {}", it.name, list(&it.ends_up))));
    let handoff = tool.handoff.then(|| "the tools on offer".to_owned());
    vec![
        tool.name.clone(),
        list(&tool.reads),
        arguments.join("; "),
        list(tool.changes.iter().chain(&handoff)),
    ]
}

fn headline(finding: &Finding) -> String {
    let argument = shown(finding.argument.as_ref(), |it| format!("({it})"));
    excerpt(
        &format!("{} in {}{argument}", finding.kind, finding.tool),
        200,
    )
}

fn card(finding: &Finding, in_full: bool) -> Block {
    let id = inert(&finding.id);
    let allow = shlex::try_quote(&id)
        .ok()
        .filter(|_| in_full && finding.accepted.is_none());
    Block::Card {
        tone: if finding.accepted.is_some() {
            Tone::Note
        } else {
            Tone::Bad
        },
        title: format!(
            "{}: {}, {}, {}",
            headline(finding),
            finding.severity,
            finding.cwe,
            finding.owasp
        ),
        fields: filled([
            (
                "meaning",
                shown(in_full.then(|| finding.kind.about().meaning), |it| {
                    format!("{it}.")
                }),
            ),
            (
                "call",
                shown(finding.call.as_object(), |_| {
                    excerpt(&finding.call.to_string(), 500)
                }),
            ),
            ("evidence", finding.evidence.clone()),
            ("advice", finding.advice.clone()),
            ("if it is meant", shown(allow, |id| format!("--allow {id}"))),
            (
                "accepted by",
                shown(finding.accepted, |it| format!("--{it}")),
            ),
        ]),
        command: Some(finding.replay.clone()),
    }
}
