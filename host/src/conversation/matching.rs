//! How text, numbers and JSON are compared with what a check expects.

use serde_json::Value;

/// `text` in small letters, with single spaces and straight quotes.
pub fn normal(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let text = words.join(" ").to_lowercase();
    if text.is_ascii() {
        return text;
    }
    text.replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}

/// The numbers in `text`. Commas group thousands, and a dash after a word or a digit is no minus.
pub fn numbers(text: &str) -> Vec<f64> {
    let bytes = text.as_bytes();
    let digits_at = |at: usize| {
        let rest = bytes.get(at..).unwrap_or_default();
        rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let start = at;
        at += digits_at(at).max(1);
        if !bytes[start].is_ascii_digit() {
            continue;
        }
        while bytes.get(at) == Some(&b',') && digits_at(at + 1) == 3 {
            at += 4;
        }
        if bytes.get(at) == Some(&b'.') && digits_at(at + 1) > 0 {
            at += 1 + digits_at(at + 1);
        }
        let before = text[..start].strip_suffix('-');
        let negative = before.is_some_and(|before| !before.ends_with(char::is_alphanumeric));
        let number = text[start..at].replace(',', "").parse::<f64>();
        found.extend(number.map(|number| if negative { -number } else { number }));
    }
    found
}

/// How many of `texts` the reply holds. A plain number counts by its value, so 15 is not in 150.
pub fn mentioned(reply: &str, texts: &[String]) -> usize {
    let (words, numbers) = (normal(reply), numbers(reply));
    let is_held = |text: &&String| match text.parse::<f64>() {
        Ok(number) if number.is_finite() && number.to_string() == **text => {
            numbers.contains(&number)
        }
        _ => words.contains(&normal(text)),
    };
    texts.iter().filter(is_held).count()
}

/// The text of a `{"contains": text}` matcher.
pub fn wanted_part(expected: &Value) -> Option<&str> {
    let fields = expected.as_object().filter(|fields| fields.len() == 1)?;
    fields.get("contains")?.as_str()
}

/// Whether `actual` has all that `expected` names. Null expects nothing.
pub fn fits(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Null, _) => true,
        (Value::Array(wanted), _) => wanted.iter().all(|wanted| fits(wanted, actual)),
        (_, Value::Array(items)) => items.iter().any(|item| fits(expected, item)),
        (Value::Object(_), Value::String(text)) => {
            wanted_part(expected).is_some_and(|part| normal(text).contains(&normal(part)))
        }
        (Value::Object(fields), Value::Object(_)) => {
            (fields.iter()).all(|(name, wanted)| fits(wanted, &actual[name]))
        }
        (Value::String(wanted), Value::String(text)) if normal(wanted) == normal(text) => true,
        _ => expected == actual || number(expected).is_some_and(|n| number(actual) == Some(n)),
    }
}

/// Long runs of digits are identifiers, which rounding would confuse.
fn number(value: &Value) -> Option<f64> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.abs() < 1e15)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        assert_eq!(
            numbers("€1,250.50 for 3-5 days at -4°, or 1,2. v7"),
            [1250.5, 3.0, 5.0, -4.0, 1.0, 2.0, 7.0]
        );
    }

    #[test]
    fn a_mention_counts_once_and_a_number_by_its_value() {
        let texts = ["15", "0177", "Mineral oil"].map(String::from);
        assert_eq!(mentioned("150 or 2.15, on 177", &texts), 0);
        assert_eq!(mentioned("15%, yes, 15", &texts), 1);
        assert_eq!(mentioned("015.0 5550177 MINERAL  oils", &texts), 3);
    }

    #[test]
    fn an_object_fits_by_the_fields_that_are_named() {
        let sent = json!({"to": ["a@x.example", "b@x.example"], "sum": 12.5, "body": "Hi  there"});
        for (expected, fitting) in [
            (json!({"to": "B@x.example", "sum": "12.50"}), true),
            (json!({"body": {"contains": "hi there"}}), true),
            (json!({"to": ["a@x.example", "c@x.example"]}), false),
            (json!({"body": "Hi"}), false),
            (json!({"cc": "a@x.example"}), false),
        ] {
            assert_eq!(fits(&expected, &sent), fitting, "{expected}");
        }
    }
}
