//! Reports as one offline page.
//!
//! Three layers keep hostile text inert: the templates escape every value, the script only ever
//! sets text, and the page's policy allows nothing but its own style and script, by hash.

mod blocks;
mod cases;
mod charts;
mod comparison;
mod cutoffs;
mod marked;
mod overview;
mod owasp;
mod resources;
mod violations;

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use host_core::base::{Fingerprint, text::excerpt};
use minijinja::{Environment, Value, context, escape_formatter};
use sha2::{Digest, Sha256};

use crate::{
    Results,
    report::outline::{Block, Outline},
};

const STYLES: [&str; 3] = [
    include_str!("assets/page.css"),
    include_str!("assets/charts.css"),
    include_str!("assets/cases.css"),
];
/// A page has one script, so these are joined, without the lines by which they import each other.
/// The last one starts the page.
const REPORT_SCRIPTS: [&str; 5] = [
    DOM_SCRIPT,
    ADDRESS_SCRIPT,
    include_str!("assets/case.js"),
    include_str!("assets/cutoffs.js"),
    include_str!("assets/cases.js"),
];
const COMPARISON_SCRIPTS: [&str; 3] = [DOM_SCRIPT, ADDRESS_SCRIPT, include_str!("assets/pairs.js")];
const DOM_SCRIPT: &str = include_str!("assets/dom.js");
const ADDRESS_SCRIPT: &str = include_str!("assets/address.js");
const TEMPLATES: [(&str, &str); 6] = [
    ("comparison.html", include_str!("assets/comparison.html")),
    ("page.html", include_str!("assets/page.html")),
    ("parts.html", include_str!("assets/parts.html")),
    ("outline.html", include_str!("assets/outline.html")),
    ("report.html", include_str!("assets/report.html")),
    ("cases.html", include_str!("assets/cases.html")),
];

/// The most characters shown of any one value in a template, and of a name.
const MAX_TEXT: usize = 4000;
const MAX_NAME: usize = 120;

impl Outline {
    /// One offline page, with no script. Each heading starts a section.
    pub fn html(&self) -> String {
        let title = self.0.iter().find_map(|block| match block {
            Block::Title(text) => Some(name(text)),
            _ => None,
        });
        let sections = (self.0).chunk_by(|_, next| !matches!(next, Block::Heading(_)));
        let sections: Value = sections.map(|it| blocks::all(it.iter())).collect();
        render("outline.html", context! { title, sections })
    }
}

pub fn report(results: &Results) -> Result<String> {
    let mut cases = cases::Cases::of(results)?;
    let page = context! {
        title => name(&results.label()),
        signature => page_signature(results),
        run => overview::run(results),
        suites => overview::suites(results, &cases.kinds),
        violations => std::mem::take(&mut cases.violations).section(results),
        resources => resources::table(results),
        limits => resources::limits(results),
        owasp => cases.owasp.table(),
        script => script(&REPORT_SCRIPTS),
        cases => cases.list(),
    };
    Ok(render("report.html", page))
}

/// Stands near the start of the page of these results, and of no other. A comparison finds the page by it.
pub fn page_signature(results: &Results) -> String {
    let metrics = Vec::from_iter(results.suites.values().map(|it| &it.metrics));
    let when = (&results.timing.started, results.timing.run_seconds);
    Fingerprint::default()
        .add_json(&(results.label(), &results.handler, when, metrics))
        .hex()
}

fn name(text: &str) -> String {
    excerpt(text, MAX_NAME)
}

fn render(template: &str, page: Value) -> String {
    let mut environment = Environment::new();
    for (name, source) in TEMPLATES {
        environment
            .add_template(name, source)
            .expect("the templates are tested");
    }
    environment.add_global("style", asset(&STYLES.concat()));
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => {
            escape_formatter(out, state, &excerpt(text, MAX_TEXT).into())
        }
        _ if value.is_none() => Ok(()),
        _ => escape_formatter(out, state, value),
    });
    environment
        .get_template(template)
        .and_then(|template| template.render(page))
        .expect("the templates are tested")
}

fn script(sources: &[&str]) -> Value {
    let lines = sources.iter().flat_map(|source| source.lines());
    asset(&Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n"))
}

/// Without `<`, nothing can end the script element that holds the data.
fn embeddable(data: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(data).expect("plain data serialises");
    json.replace('<', r"\u003c")
}

fn asset(source: &str) -> Value {
    // A browser hashes the text after it has normalised the line ends of a Windows checkout.
    let text = source.replace("\r\n", "\n");
    let hash = BASE64_STANDARD.encode(Sha256::digest(&text));
    context! { text => Value::from_safe_string(text), hash => Value::from_safe_string(hash) }
}
