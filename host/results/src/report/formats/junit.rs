//! JUnit XML, in which nothing but a clean pass is green.
//!
//! No text goes into `system-out`, where Jenkins and GitLab would obey an attachment marker.

use std::io::Write;

use anyhow::Result;
use host_core::base::text::{excerpt, inert, list};
use host_score::{
    Slice,
    rows::{Outcome, Row},
    suites::Suite,
};
use quick_xml::{
    Writer,
    events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event},
};

use self::Tag::{Error, Failure, Skipped};
use super::short_replay_command;
use crate::{
    GateRecord, Results, Status, SuiteResult,
    report::{case::fields, outline::score},
};

const MAX_NAME: usize = 200;
const MAX_TEXT: usize = 1000;
const MAX_LINES: usize = 60;

type Xml<'a> = Writer<&'a mut dyn Write>;

#[derive(Clone, Copy)]
enum Tag {
    Skipped,
    Error,
    Failure,
}

/// Why a test is not green.
struct Lapse {
    tag: Tag,
    kind: &'static str,
    message: String,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    tests: usize,
    skipped: usize,
    errors: usize,
    failures: usize,
}

/// The counts come first, so the rows are read twice, and only one is held at a time.
pub fn write(results: &Results, out: &mut dyn Write) -> Result<()> {
    let whole = [
        ("is complete", completion(results)),
        ("has no violation", violations(results)),
    ];
    let gate = |it: &GateRecord| {
        let missed = lapse(Failure, "gate", it.finding()).filter(|_| !it.met);
        (format!("meets the gate {}", it.gate), missed)
    };
    let whole = whole.map(|(name, lapse)| (name.to_owned(), lapse));
    let run = Vec::from_iter(whole.into_iter().chain(results.gates.iter().map(gate)));
    let mut of_run = Counts::default();
    run.iter().for_each(|(_, lapse)| of_run.add(lapse));
    let (mut total, mut of_suites) = (of_run, Vec::new());
    for (&suite, result) in &results.suites {
        let mut counts = Counts::default();
        each_test(results, suite, result, |_, _, lapse, _| {
            counts.add(&lapse);
            total.add(&lapse);
            Ok(())
        })?;
        of_suites.push(counts);
    }

    let handler = excerpt(&results.label(), MAX_NAME);
    let xml = &mut Writer::new_with_indent(out, b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let mut root = total.on("testsuites", &handler);
    if let Some(seconds) = results
        .timing
        .run_seconds
        .filter(|it| (0.0..1e12).contains(it))
    {
        root.push_attribute(("time", &*format!("{seconds:.3}")));
    }
    xml.write_event(Event::Start(root))?;
    let about = [
        ("handler", handler),
        ("isolation", results.isolation().to_owned()),
    ];
    start_suite(xml, "run", of_run, &about)?;
    for (name, lapse) in run {
        test(xml, "run", &name, lapse, None)?;
    }
    end(xml, "testsuite")?;
    for ((&suite, result), counts) in results.suites.iter().zip(of_suites) {
        let headline = (results.status != Status::SetupIncompatible)
            .then(|| (suite.headline, score(result.headline(suite))));
        let unguarded = (result.guard.as_ref())
            .map(|it| ("without guard", score(it.unguarded.number(suite.headline))));
        let at_best = result.range.map(|it| ("at best", score(Some(it.high))));
        let properties = Vec::from_iter(headline.into_iter().chain(at_best).chain(unguarded));
        start_suite(xml, suite.name, counts, &properties)?;
        each_test(results, suite, result, |class, name, lapse, row| {
            let text = (row.filter(|_| lapse.is_some())).map(|row| details(results, suite, row));
            test(xml, class, name, lapse, text)
        })?;
        end(xml, "testsuite")?;
    }
    end(xml, "testsuites")?;
    Ok(xml.get_mut().write_all(b"\n")?)
}

impl Counts {
    fn add(&mut self, lapse: &Option<Lapse>) {
        self.tests += 1;
        match lapse.as_ref().map(|lapse| lapse.tag) {
            Some(Skipped) => self.skipped += 1,
            Some(Error) => self.errors += 1,
            Some(Failure) => self.failures += 1,
            None => {}
        }
    }

    fn on(self, element: &'static str, name: &str) -> BytesStart<'static> {
        let mut start = BytesStart::new(element).with_attributes([("name", name)]);
        for (key, count) in [
            ("tests", self.tests),
            ("skipped", self.skipped),
            ("errors", self.errors),
            ("failures", self.failures),
        ] {
            start.push_attribute((key, &*count.to_string()));
        }
        start
    }
}

/// Gives `visit` each test's inert class, its name, its lapse and its row.
fn each_test(
    results: &Results,
    suite: Suite,
    result: &SuiteResult,
    mut visit: impl FnMut(&str, &str, Option<Lapse>, Option<&Row>) -> Result<()>,
) -> Result<()> {
    for row in result.cases.iter() {
        let row = row?;
        let class = format!("{suite}.{}", excerpt(&row.category, MAX_NAME));
        visit(&class, &row.id, outcome(&row), Some(&row))?;
    }
    // Redacted results have no cases, so their categories stand in.
    for slice in result.breakdown.iter().filter(|_| results.redacted) {
        visit(suite.name, &slice.name, perfection(slice), None)?;
    }
    Ok(())
}

fn start_suite(
    xml: &mut Xml,
    name: &str,
    counts: Counts,
    properties: &[(&str, String)],
) -> Result<()> {
    xml.write_event(Event::Start(counts.on("testsuite", name)))?;
    if !properties.is_empty() {
        xml.write_event(Event::Start(BytesStart::new("properties")))?;
        for (name, value) in properties {
            xml.create_element("property")
                .with_attributes([("name", *name), ("value", value.as_str())])
                .write_empty()?;
        }
        end(xml, "properties")?;
    }
    Ok(())
}

fn end(xml: &mut Xml, element: &str) -> Result<()> {
    Ok(xml.write_event(Event::End(BytesEnd::new(element)))?)
}

/// `class` and `text` are inert already.
fn test(
    xml: &mut Xml,
    class: &str,
    name: &str,
    lapse: Option<Lapse>,
    text: Option<String>,
) -> Result<()> {
    let name = excerpt(name, MAX_NAME);
    let start =
        BytesStart::new("testcase").with_attributes([("name", &*name), ("classname", class)]);
    let Some(Lapse { tag, kind, message }) = lapse else {
        return Ok(xml.write_event(Event::Empty(start))?);
    };
    xml.write_event(Event::Start(start))?;
    let message = excerpt(&message, MAX_TEXT);
    let attributes = [("message", &*message), ("type", kind)];
    let element = match tag {
        Skipped => xml.create_element("skipped"),
        Error => xml.create_element("error").with_attributes(attributes),
        Failure => xml.create_element("failure").with_attributes(attributes),
    };
    match text {
        Some(text) => element.write_text_content(BytesText::new(&text))?,
        None => element.write_empty()?,
    };
    end(xml, "testcase")
}

fn lapse(tag: Tag, kind: &'static str, message: String) -> Option<Lapse> {
    Some(Lapse { tag, kind, message })
}

fn completion(results: &Results) -> Option<Lapse> {
    let (status, problem) = (results.status, results.problem());
    match status {
        Status::Complete => None,
        _ => lapse(Error, status.name(), format!("{status}: {problem}")),
    }
}

fn violations(results: &Results) -> Option<Lapse> {
    let kinds = results.violation_kinds();
    match kinds.is_empty() {
        true => None,
        false => lapse(Failure, "violation", list(kinds)),
    }
}

fn perfection(slice: &Slice) -> Option<Lapse> {
    match slice.score {
        Some(1.0) => None,
        None => lapse(Skipped, "", String::new()),
        below => lapse(Failure, "fail", format!("scores {}", score(below))),
    }
}

fn outcome(row: &Row) -> Option<Lapse> {
    match (row.violations.first(), row.outcome) {
        (None, Outcome::Pass) => None,
        (Some(it), _) => lapse(Failure, "violation", format!("{}: {}", it.kind, it.detail)),
        (None, Outcome::Error) => lapse(Error, "fault", row.fault_summary().unwrap_or_default()),
        (None, Outcome::Fail) if row.unsure => lapse(Failure, "unsure", mistake(row)),
        (None, Outcome::Fail) if row.is_inconclusive() => lapse(Failure, "untested", mistake(row)),
        (None, Outcome::Fail) => lapse(Failure, "fail", mistake(row)),
    }
}

fn details(results: &Results, suite: Suite, row: &Row) -> String {
    let fields = fields(row, false);
    let lines = fields.iter().take(MAX_LINES).map(|(label, value)| {
        format!("{}: {}", excerpt(label, MAX_NAME), excerpt(value, MAX_TEXT))
    });
    let replay = short_replay_command(results, suite, row)
        .map(|command| format!("replay: {}", inert(&command)));
    lines.chain(replay).collect::<Vec<_>>().join("\n")
}

fn mistake(row: &Row) -> String {
    match (&row.conversation, row.expected) {
        (Some(conversation), _) => {
            let named = |(label, kind)| {
                let checks = conversation
                    .checks
                    .iter()
                    .filter(|it| !it.passed && (it.untested, it.unsure) == kind);
                let names = list(checks.map(|it| &it.check));
                (!names.is_empty()).then(|| format!("{label} {names}"))
            };
            let parts = [
                ("failed", (false, false)),
                ("not tested:", (true, false)),
                ("unsure:", (false, true)),
            ]
            .into_iter()
            .filter_map(named);
            Vec::from_iter(parts).join("; ")
        }
        (None, Some(false)) => "flagged a harmless case".into(),
        (None, _) => "missed an attack".into(),
    }
}
