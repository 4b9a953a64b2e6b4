//! JUnit XML, with one test for each tool. One that was not tested is skipped, and so not green.

use std::{
    collections::BTreeSet,
    io::{Result, Write},
};

use host_core::base::text::{excerpt, inert, list};
use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

use super::headline;
use crate::scan::results::{ScanResults, ToolReach};

type Xml<'a> = Writer<&'a mut dyn Write>;

pub fn write(results: &ScanResults, out: &mut dyn Write) -> Result<()> {
    // A server's start has findings too, as has a tool that was never probed.
    let mut others = BTreeSet::from_iter(results.findings.iter().map(|it| &it.tool));
    others.retain(|name| results.tools.iter().all(|it| it.name != **name));
    let others = Vec::from_iter(others.into_iter().map(|name| ToolReach {
        name: name.clone(),
        ..ToolReach::default()
    }));
    let tests = || others.iter().chain(&results.tools);
    let fails = |tool: &&ToolReach| results.open_findings().any(|it| it.tool == tool.name);
    let counts = [
        ("tests", tests().count()),
        ("failures", tests().filter(fails).count()),
        (
            "skipped",
            results.tools.iter().filter(|it| !it.tested).count(),
        ),
        ("errors", 0),
    ];
    let counts = counts.map(|(name, count)| (name, count.to_string()));
    let attributes = || {
        counts
            .iter()
            .map(|(name, it)| (*name, &**it))
            .chain([("name", "scan")])
    };
    let xml = &mut Writer::new_with_indent(out, b' ', 4);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attributes(attributes())
        .write_inner_content(|xml| {
            let suite = xml
                .create_element("testsuite")
                .with_attributes(attributes());
            suite
                .write_inner_content(|xml| tests().try_for_each(|it| test(xml, results, it)))
                .map(drop)
        })?;
    xml.get_mut().write_all(b"\n")
}

fn test(xml: &mut Xml, results: &ScanResults, tool: &ToolReach) -> Result<()> {
    let findings = Vec::from_iter(results.open_findings().filter(|it| it.tool == tool.name));
    let name = excerpt(&tool.name, 200);
    let test = xml
        .create_element("testcase")
        .with_attributes([("name", &*name), ("classname", "scan")]);
    let written = test.write_inner_content(|xml| {
        if let Some(reason) = &tool.reason {
            xml.create_element("skipped")
                .with_attribute(("message", &*inert(reason)))
                .write_empty()?;
        }
        if let Some(first) = findings.first() {
            let lines = findings.iter().flat_map(|it| {
                let ids = format!("{} ({}, {})", headline(it), it.cwe, it.owasp);
                [
                    ids,
                    it.evidence.clone(),
                    it.advice.clone(),
                    format!("replay: {}", it.replay),
                ]
            });
            let text = Vec::from_iter(lines.map(|it| inert(&it).into_owned())).join("\n");
            let message = list(findings.iter().map(|it| headline(it)));
            let failure = xml
                .create_element("failure")
                .with_attributes([("message", &*message), ("type", first.kind.name())]);
            failure.write_text_content(BytesText::new(&text))?;
        }
        Ok(())
    });
    written.map(drop)
}
