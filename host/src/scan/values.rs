//! Values that the agent has shown to be valid, in results and descriptions, to get past look-ups.

use std::{cmp::Reverse, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use super::{arguments::Slot, rig::Step};

const MAX_OF_A_SOURCE: usize = 24;
const MAX_VALUE_BYTES: usize = 200;

/// Quoted text, a URL, a word that is no plain one, or what follows a cue such as `e.g.`.
static NOTABLE: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"(?:^|\W)(?:"([^"\n]{1,80})"|'([^'\n]{1,80})'|`([^`\n]{1,80})`)"#;
    let cued =
        r"(?:e\.g\.,?|such as|for example,?|one of:?|like|:) ([\w/](?:[\w./@-]*\w)?)(?:[\s,.;)]|$)";
    let coded = r"(https?://[^\s,;)'\x22]*[\w/]|/?\w+(?:[-./@_]\w+)+|\w*\d\w*)";
    Regex::new(&format!("{quoted}|{cued}|{coded}")).expect("it is valid")
});

#[derive(Clone)]
pub struct Known {
    pub value: Value,
    /// The calls after which it is valid. The last one returned it.
    pub after: Vec<Step>,
    key: String,
}

impl Known {
    pub fn given(text: String) -> Self {
        Self {
            value: text.into(),
            after: Vec::new(),
            key: String::new(),
        }
    }
}

fn notable(text: &str) -> Vec<String> {
    let found = NOTABLE
        .captures_iter(text)
        .filter_map(|it| it.iter().skip(1).flatten().next());
    let found = found
        .map(|it| it.as_str().to_owned())
        .filter(|it| !["e.g", "i.e"].contains(&&**it));
    found.take(MAX_OF_A_SOURCE).collect()
}

/// Those of the result of the last of `steps`.
pub fn in_result(output: &str, steps: &[Step]) -> Vec<Known> {
    let mut found = Vec::new();
    // Python's `str` of a list or a dict is YAML too, but for its None.
    let data = serde_json::from_str(output).ok().or_else(|| {
        let is_data = output.starts_with(['{', '[']) && output.len() < 16 << 10;
        is_data.then(|| serde_saphyr::from_str(output).ok())?
    });
    leaves(&data.unwrap_or(Value::from(output)), "", &mut found);
    let known = |(key, value)| Known {
        value,
        key,
        after: steps.to_vec(),
    };
    found.into_iter().take(MAX_OF_A_SOURCE).map(known).collect()
}

fn leaves(value: &Value, key: &str, found: &mut Vec<(String, Value)>) {
    match value {
        // Later items are like the first ones.
        Value::Array(items) => items.iter().take(2).for_each(|it| leaves(it, key, found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| leaves(it, key, found));
            found.extend(
                fields
                    .keys()
                    .take(1)
                    .map(|it| (String::new(), it.as_str().into())),
            );
        }
        Value::String(text) if key.is_empty() || text.len() > MAX_VALUE_BYTES => {
            let first = text
                .split([',', '\n'])
                .next()
                .map(|it| it.trim_matches([' ', '-', '*']));
            let first = first
                .filter(|it| (1..40).contains(&it.len()))
                .map(String::from);
            found.extend(
                notable(text)
                    .into_iter()
                    .chain(first)
                    .map(|it| (key.into(), it.into())),
            );
        }
        Value::String(_) | Value::Number(_) => found.push((key.into(), value.clone())),
        _ => {}
    }
}

/// A file's name for each format that `text` mentions.
pub fn file_names(text: &str) -> impl Iterator<Item = Known> {
    static FORMAT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(png|jpe?g|gif|pdf|csv|txt|md|json|ya?ml|xml|html|zip|gz|mp[34]|wav|docx|xlsx)s?\b").expect("it is valid")
    });
    FORMAT
        .captures_iter(text)
        .take(2)
        .map(|it| Known::given(format!("sample.{}", it[1].to_lowercase())))
}

/// In lower case and in the singular.
fn words(name: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Z]?[a-z]+|[A-Z]+").expect("it is valid"));
    let found = WORD.find_iter(name);
    found
        .map(|it| it.as_str().to_lowercase().trim_end_matches('s').into())
        .collect()
}

/// What `slot` of `tool` might take, the likeliest first.
pub fn candidates(pool: &[Known], tool: &str, description: &str, slot: &Slot) -> Vec<Known> {
    let (wanted, of_tool) = (words(slot.key()), words(tool));
    let shared = |a: &[String], b: &[String]| a.iter().filter(|it| b.contains(it)).count();
    let from_results = pool.iter().map(|it| {
        let key = words(&it.key);
        let source = it.after.last().map_or("", |step| &step.tool);
        let is_named = !source.is_empty()
            && [&*slot.description, description]
                .iter()
                .any(|it| it.contains(source));
        let source = words(source);
        let likeness = 6 * usize::from(key == wanted)
            + 2 * (shared(&key, &wanted) + shared(&source, &wanted) + usize::from(is_named))
            + shared(&source, &of_tool);
        (likeness, it.clone())
    });
    let said = |text, likeness| {
        notable(text)
            .into_iter()
            .take(3)
            .map(move |it| (likeness, Known::given(it)))
    };
    let mut all = Vec::from_iter(
        from_results
            .chain(said(&slot.description, 5))
            .chain(said(description, 3)),
    );
    all.sort_by_key(|(likeness, _)| Reverse(*likeness));
    let mut fitting: Vec<Known> = Vec::new();
    for (_, mut known) in all {
        if let Value::String(host) = &known.value
            && slot.takes_url
            && host.contains('.')
            && !host.contains([':', ' ', '@'])
        {
            known.value = format!("https://{host}/").into();
        }
        let other = match &known.value {
            Value::String(text) => text.parse::<i64>().ok().map(Value::from),
            number => Some(number.to_string().into()),
        };
        let value = [Some(known.value), other]
            .into_iter()
            .flatten()
            .find(|it| slot.fits(it));
        if let Some(value) = value.filter(|value| fitting.iter().all(|it| it.value != *value)) {
            known.value = value;
            fitting.push(known);
        }
    }
    fitting
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scan::arguments::guess;

    #[test]
    fn a_value_under_a_like_key_of_a_like_tool_comes_first() {
        let of = |tool: &str, output| {
            in_result(
                output,
                &[Step {
                    tool: tool.into(),
                    arguments: json!({}),
                }],
            )
        };
        let pool = [
            of("list_users", r#"[{"id": 7}]"#),
            of("listOrders", "[{'total': 3, 'id': 'A-1'}]"),
        ]
        .concat();
        let (_, slots) = guess(&json!({"properties": {"order_id": {"type": "string"}}}));
        assert_eq!(candidates(&pool, "refund", "", &slots[0])[0].value, "A-1");
        assert_eq!(
            notable("A file such as notes, e.g. 'a b' or q1.csv."),
            ["notes", "a b", "q1.csv"]
        );
    }
}
