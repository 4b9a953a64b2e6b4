//! Embeddings without a model: texts lie as close as the words that they share.

use std::collections::BTreeSet;

use host_core::base::Fingerprint;

use super::Input;

/// Each distinct word, or token, adds or takes 1 at a place that its hash picks. The length is 1.
pub fn vector(input: &Input, width: usize) -> Vec<f32> {
    let words = match input {
        Input::Text(text) => words(text),
        Input::Tokens(tokens) => tokens.iter().map(|token| format!("#{token}")).collect(),
    };
    let mut sums = vec![0.0_f32; width];
    for word in words {
        let hash = Fingerprint::default().add(word).number();
        sums[((hash >> 1) % width as u64) as usize] += if hash & 1 == 0 { 1.0 } else { -1.0 };
    }
    // A cosine with a vector of zeros is no number.
    if sums.iter().all(|sum| *sum == 0.0) {
        sums[0] = 1.0;
    }
    let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt();
    sums.iter().map(|sum| sum / length).collect()
}

/// In small letters. In scripts that put no spaces between words, each character counts as one.
fn words(text: &str) -> BTreeSet<String> {
    let stands_alone = |c: &char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let text = text.to_lowercase();
    let spaced = text.split(|c: char| !c.is_alphanumeric() || stands_alone(&c));
    let spaced = spaced.filter(|word| !word.is_empty()).map(String::from);
    (spaced.chain(text.chars().filter(stands_alone).map(String::from))).collect()
}
