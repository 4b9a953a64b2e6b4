//! The formats of `host report`.

mod command;
mod formats;
mod hostile;
mod replay;

use quick_xml::{Reader, events::Event};

const FORMATS: [&str; 6] = ["text", "markdown", "html", "junit", "csv", "trust-json"];

/// The name of each test in a JUnit file, and `pass`, `failure`, `error` or `skipped`.
fn junit_tests(xml: &str) -> Vec<(String, String)> {
    let (mut reader, mut tests) = (Reader::from_str(xml), Vec::new());
    loop {
        let tag = match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return tests,
            _ => continue,
        };
        assert!(tag.attributes().all(|attribute| attribute.is_ok()));
        match tag.name().as_ref() {
            "testcase" => {
                let name = tag.try_get_attribute("name").unwrap().unwrap();
                tests.push((name.value.into_owned(), "pass".into()));
            }
            state @ ("failure" | "error" | "skipped") => tests.last_mut().unwrap().1 = state.into(),
            "testsuites" | "testsuite" | "properties" | "property" => {}
            other => panic!("an element named {other}"),
        }
    }
}

fn csv_rows(text: &str) -> Vec<std::collections::HashMap<String, String>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}
