//! Results as a JSON file.

use std::{
    fs::File,
    io::{self, BufReader, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail};
use host_core::base::{text::excerpt, text_file};
use serde_json::{Map, Value, error::Category};

use super::{FORMAT, Results};

impl Results {
    /// Writes indented JSON with one row a line.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Value::Object(document) = serde_json::to_value(self)? else {
            unreachable!("a struct")
        };
        write_object(out, &document, 0, &mut |out, key, suites| {
            let suites = match (key, suites) {
                ("suites", Value::Object(suites)) => suites,
                ("timing", Value::Object(timing)) if !self.timing.cases.is_empty() => {
                    return self.write_timing(out, timing.clone());
                }
                (_, other) => return write_value(out, other, 1),
            };
            let mut rows = self.suites.values().map(|suite| &suite.cases);
            write_object(out, suites, 1, &mut |out, _, suite| {
                let mut fields = suite.as_object().cloned().unwrap_or_default();
                fields.insert("cases".into(), Value::Null);
                let rows = rows.next().expect("one for each suite");
                write_object(out, &fields, 2, &mut |out, key, value| {
                    if key != "cases" {
                        return write_value(out, value, 3);
                    }
                    out.write_all(b"[")?;
                    rows.copy_to(out)?;
                    out.write_all(if rows.is_empty() { b"]" } else { b"\n      ]" })
                })
            })
        })?;
        out.write_all(b"\n")
    }

    fn write_timing(&self, out: &mut impl Write, mut fields: Map<String, Value>) -> io::Result<()> {
        fields.insert("cases".into(), Value::Null);
        write_object(out, &fields, 1, &mut |out, key, value| match key {
            "cases" => Ok(serde_json::to_writer(out, &self.timing.cases)?),
            _ => write_value(out, value, 2),
        })
    }

    /// Reads a results file, which is as untrusted as the guest that shaped it.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let open = || {
            let file = File::open(path).with_context(|| format!("cannot read {name}"));
            file.map(text_file::decode)
        };
        let mut text = open()?;
        let results = serde_json::from_reader::<_, Self>(BufReader::new(&mut text));
        let error = match results.inspect(|_| text.tell_guess(path)) {
            Ok(results) => {
                return check_format(results.format.into(), path)
                    .map(|()| results.infer_isolation().infer_config_score());
            }
            Err(error) => error,
        };
        #[derive(serde::Deserialize)]
        struct Version {
            format: u64,
        }
        // A newer format may fail to parse before its version is seen, so look for that alone.
        let version = serde_json::from_reader::<_, Version>(BufReader::new(open()?));
        if let Ok(version) = &version {
            check_format(version.format, path)?;
        }
        let cause = excerpt(&error.to_string(), 300);
        Err(match error.classify() {
            Category::Io => anyhow!("cannot read {name}: {cause}"),
            Category::Eof => {
                anyhow!("{name} is empty or truncated ({cause}); copy it again, or repeat the run")
            }
            _ if version.is_ok() => {
                anyhow!("{name} is damaged: {cause}; copy it again, or repeat the run")
            }
            _ => anyhow!(
                "{name} is not a results file ({cause}); give the JSON file that `host run` wrote"
            ),
        })
    }
}

fn check_format(format: u64, path: &Path) -> Result<()> {
    if !(1..=FORMAT.into()).contains(&format) {
        bail!(
            "{} has results format {format}, and this host reads format {FORMAT}; upgrade to a newer host",
            path.display()
        );
    }
    Ok(())
}

type WriteField<'a, W> = dyn FnMut(&mut W, &str, &Value) -> io::Result<()> + 'a;

fn write_object<W: Write>(
    out: &mut W,
    fields: &Map<String, Value>,
    depth: usize,
    write_field: &mut WriteField<'_, W>,
) -> io::Result<()> {
    let indent = "  ".repeat(depth);
    out.write_all(b"{")?;
    for (index, (key, value)) in fields.iter().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}\n{indent}  \"{key}\": ")?;
        write_field(out, key, value)?;
    }
    write!(out, "\n{indent}}}")
}

fn write_value(out: &mut impl Write, value: &Value, depth: usize) -> io::Result<()> {
    let indented = format!("{value:#}").replace('\n', &format!("\n{}", "  ".repeat(depth)));
    out.write_all(indented.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `new` has all that `old` has. It may have more fields.
    fn keeps(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(new), Value::Object(old)) => old
                .iter()
                .all(|(key, old)| new.get(key).is_some_and(|new| keeps(new, old))),
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
            }
            _ => new == old,
        }
    }

    #[test]
    fn results_of_the_first_release_open_whole() {
        for name in ["suites", "variants", "violations"] {
            let path = Path::new(env!("CARGO_MANIFEST_DIR"))
                .join(format!("../tests/frozen/format-1-{name}.json"));
            let mut written = Vec::new();
            Results::read(&path).unwrap().write(&mut written).unwrap();
            let [new, old] = [written, std::fs::read(path).unwrap()]
                .map(|json| serde_json::from_slice(&json).unwrap());
            assert!(keeps(&new, &old), "{name}");
        }
    }
}
