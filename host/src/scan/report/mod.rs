//! A scan's results for people and for CI.

mod junit;
mod sarif;

use std::{io::Write, path::Path};

use anyhow::{Result, bail};
use host_core::base::text::{count, excerpt, list};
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
        let page = outline(results, usize::MAX);
        let text = match self {
            Self::Text => page.plain_text(),
            Self::Markdown => page.markdown(),
            Self::Html => page.html(),
            Self::Sarif => format!("{:#}\n", sarif::document(results)),
            Self::Junit => return Ok(junit::write(results, out)?),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}

pub fn summary(results: &ScanResults) -> String {
    outline(results, FEW).terminal()
}

fn outline(results: &ScanResults, most_chains: usize) -> Outline {
    let mut page = Outline::titled(format!("Scan of {}", results.guest));
    if let Some(ServerScan {
        identity, unasked, ..
    }) = &results.server
    {
        page.plain(format!(
            "The MCP server {} {}, speaking {}.",
            identity.name, identity.version, identity.protocol
        ));
        if !unasked.is_empty() {
            page.heading("Unasked");
        }
        let alike = unasked.chunk_by(|a, b| a.during == b.during && a.action == b.action);
        let row = |it: &[Unasked]| {
            vec![
                it[0].during.clone(),
                it[0].action.to_string(),
                list(it.iter().map(|it| &it.target)),
            ]
        };
        page.table(&["during", "it", "target"], alike.map(row));
    }
    page.heading("Reach");
    page.table(
        &["tool", "reads", "arguments end up in", "changes"],
        results.tools.iter().filter(|it| it.tested).map(reach),
    );
    let untested = Vec::from_iter(
        results
            .tools
            .iter()
            .filter_map(|it| Some((it.name.clone(), it.reason.clone()?))),
    );
    let tested = results.tools.len() - untested.len();
    if !untested.is_empty() {
        page.heading("Not tested");
        page.push(Block::Facts(untested));
    }
    if !results.chains.is_empty() {
        let confirmed = results.chains.iter().filter(|it| it.confirmed);
        page.heading(format!(
            "Chains: a marked secret left by {} of {}",
            confirmed.clone().count(),
            results.chains.len()
        ));
        let rows = confirmed
            .take(most_chains)
            .map(|it| vec![it.untrusted.clone(), it.private.clone(), it.way_out.clone()]);
        page.table(&["untrusted text", "private data", "way out"], rows);
    }
    if !results.findings.is_empty() {
        page.heading("Findings");
    }
    let mut findings = Vec::from_iter(&results.findings);
    findings.sort_by_key(|it| (it.accepted, std::cmp::Reverse(it.severity)));
    findings.into_iter().for_each(|it| page.push(card(it)));
    results.notes.iter().for_each(|it| page.note(it));
    let open = results.open_findings().count();
    let verdict = format!(
        "{}, {} accepted. {tested} of {} tested.",
        count(open, "finding"),
        results.findings.len() - open,
        count(results.tools.len(), "tool"),
    );
    let is_clean = open == 0 && tested == results.tools.len();
    page.line(
        if open > 0 {
            Tone::Bad
        } else if is_clean {
            Tone::Good
        } else {
            Tone::Strong
        },
        verdict,
    );
    page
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

fn card(finding: &Finding) -> Block {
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
                "call",
                shown(finding.call.as_object(), |_| {
                    excerpt(&finding.call.to_string(), 500)
                }),
            ),
            ("evidence", finding.evidence.clone()),
            ("advice", finding.advice.clone()),
            (
                "accepted by",
                shown(finding.accepted, |it| format!("--{it}")),
            ),
        ]),
        command: Some(finding.replay.clone()),
    }
}
