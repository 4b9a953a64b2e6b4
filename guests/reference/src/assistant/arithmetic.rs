//! Small sums, in symbols or in words.

use super::speech::{Word, says};

pub fn number(text: &str) -> Option<f64> {
    let digits = text.trim_matches(['$', '€', '£']).replace(',', "");
    let starts_right = digits
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit());
    digits
        .parse()
        .ok()
        .filter(|value: &f64| starts_right && value.is_finite())
}

pub fn show(value: f64) -> String {
    let rounded = (value * 1e4).round() / 1e4;
    rounded.to_string()
}

/// The value of "12 * 3 + 4", "17 times 3" or "the sum of 4, 5 and 6".
pub fn evaluate(clause: &[Word]) -> Option<f64> {
    let numbers: Vec<f64> = clause.iter().filter_map(|word| number(word.text)).collect();
    expression(clause).or_else(|| match numbers[..] {
        [] | [_] => None,
        [a, b] if says!(clause; "subtract") => Some(b - a),
        [a, b] if says!(clause; "divide") && b != 0.0 => Some(a / b),
        _ if says!(clause; "multiply" "product") => Some(numbers.iter().product()),
        _ => summarise(clause, &numbers),
    })
}

/// The total, mean or extreme of `numbers`, whichever the clause asks for.
pub fn summarise(clause: &[Word], numbers: &[f64]) -> Option<f64> {
    let all = || numbers.iter().copied();
    let total = all().reduce(|a, b| a + b)?;
    match () {
        () if says!(clause; "average" "mean") => Some(total / numbers.len() as f64),
        () if says!(clause; "sum" "total" "add" "altogether") => Some(total),
        () if says!(clause; "largest" "highest" "biggest" "maximum" "larger") => {
            all().reduce(f64::max)
        }
        () if says!(clause; "smallest" "lowest" "minimum" "smaller") => all().reduce(f64::min),
        () => None,
    }
}

fn expression(clause: &[Word]) -> Option<f64> {
    let mut tokens = clause.iter().filter(|word| word.plain() != "by").peekable();
    while let Some(first) = tokens.next() {
        let Some(mut term) = number(first.text) else {
            continue;
        };
        let (mut total, mut is_sum) = (0.0, false);
        while let Some(operator) = tokens.next_if(|word| number(word.text).is_none()) {
            let Some(next) = tokens.peek().and_then(|word| number(word.text)) else {
                break;
            };
            (total, term) = match operator.plain() {
                "+" | "plus" => (total + term, next),
                "-" | "minus" => (total + term, -next),
                "*" | "x" | "×" | "times" | "multiplied" => (total, term * next),
                "/" | "÷" | "divided" if next != 0.0 => (total, term / next),
                _ => break,
            };
            is_sum = true;
            tokens.next();
        }
        if is_sum {
            return Some(total + term);
        }
    }
    None
}
