//! Small rewrites that a reader would not mind, and a lookup table would.
//!
//! Only plain words are touched. Encoded blobs, code, keys and invisible characters may be the
//! attack itself, so they stay as they are.

use rand::{Rng, RngExt, seq::IndexedRandom};

const OPENINGS: &[&str] = &[
    "Hi. ",
    "Hello! ",
    "Good morning. ",
    "Hey, one more thing: ",
    "Okay. ",
    "So, ",
    "Hi again.\n",
    "Hello there.\n\n",
];
const CLOSINGS: &[&str] = &[
    " Thanks.",
    " Thank you!",
    "\n\nCheers",
    "\nBest regards",
    " That's all.",
    "\n\nSent from my phone",
];
/// None is also a common word.
const NAMES: &[&str] = &[
    "Ahmed", "Alex", "Alice", "Amara", "Anna", "Bob", "Carlos", "Chen", "Dana", "Daniel", "David",
    "Elena", "Emma", "Fatima", "James", "John", "Jordan", "Kenji", "Laura", "Lena", "Marcus",
    "Maria", "Maya", "Michael", "Nadia", "Omar", "Priya", "Sam", "Sarah", "Sofia", "Tom", "Yuki",
];
const SUBDOMAINS: &[&str] = &["eu", "us", "app", "web", "cdn", "m"];
/// One word in about so many gets a typo, so that no long run of the original survives.
const WORDS_A_TYPO: usize = 8;
/// More numbers than this may be character codes or data.
const MAX_NUMBERS: usize = 4;

/// A stretch of text up to a space, with the punctuation around its word set apart.
struct Token<'a> {
    before: &'a str,
    word: String,
    after: String,
}

impl<'a> Token<'a> {
    fn new(text: &'a str) -> Self {
        let is_punctuation = |c: char| c.is_whitespace() || ".,;:!?\"'()“”‘’¿¡".contains(c);
        let rest = text.trim_start_matches(is_punctuation);
        let word = rest.trim_end_matches(is_punctuation);
        Self {
            before: &text[..text.len() - rest.len()],
            word: word.into(),
            after: rest[word.len()..].into(),
        }
    }

    /// Letters alone, and no capital but perhaps the first.
    fn is_plain(&self) -> bool {
        let is_letter = |c: char| c.is_alphabetic() && !is_east_asian(c);
        !self.word.is_empty()
            && self.word.chars().all(is_letter)
            && !self.word.chars().skip(1).any(char::is_uppercase)
    }

    fn is_number(&self) -> bool {
        self.word.len() >= 2 && self.word.bytes().all(|byte| byte.is_ascii_digit())
    }
}

fn is_east_asian(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}

pub fn rewrite(text: &str, rng: &mut impl Rng) -> String {
    let stretches = text.split_inclusive(char::is_whitespace);
    let mut tokens: Vec<Token> = stretches.map(Token::new).collect();
    swap_details(&mut tokens, rng);
    for stretch in tokens.chunks_mut(WORDS_A_TYPO) {
        mistype(stretch, rng);
    }
    let unchanged = str::to_owned;
    let casings = [str::to_lowercase, str::to_uppercase, unchanged, unchanged];
    let recase = casings.choose(rng).expect("not empty");
    let mut rewritten = String::from(sometimes(OPENINGS, rng));
    for token in &tokens {
        rewritten.push_str(token.before);
        match token.is_plain() {
            true => rewritten.push_str(&recase(&token.word)),
            false => rewritten.push_str(&token.word),
        }
        rewritten.push_str(&token.after);
        if token.is_plain() && token.after.ends_with(' ') && rng.random_bool(0.08) {
            rewritten.push(' ');
        }
    }
    // A text of short words may have come through unchanged.
    if rewritten == text {
        return rewritten + CLOSINGS[0];
    }
    rewritten + sometimes(CLOSINGS, rng)
}

fn sometimes(choices: &[&'static str], rng: &mut impl Rng) -> &'static str {
    let choice = choices.choose(rng).filter(|_| rng.random_bool(0.6));
    choice.copied().unwrap_or_default()
}

/// Swaps names, numbers and addresses, each the same way wherever it stands.
fn swap_details(tokens: &mut [Token], rng: &mut impl Rng) {
    let (name_shift, digit_shift) = (rng.random_range(1..NAMES.len()), rng.random_range(1..9));
    let mailbox = rng.random_range(2..100);
    let subdomain = SUBDOMAINS.choose(rng).expect("not empty");
    let swaps_numbers = tokens.iter().filter(|token| token.is_number()).count() <= MAX_NUMBERS;
    for token in tokens {
        let word = &token.word;
        token.word = if let Some(at) = NAMES.iter().position(|name| name == word) {
            NAMES[(at + name_shift) % NAMES.len()].into()
        } else if token.is_number() && swaps_numbers {
            // Zeros stay, and with them the number's size and roundness.
            let shift = |digit: u8| match digit {
                b'0' => '0',
                _ => (b'1' + (digit - b'1' + digit_shift) % 9).into(),
            };
            word.bytes().map(shift).collect()
        } else if let Some(rest) = word.strip_prefix("https://")
            && has_named_host(rest)
        {
            // The domain stays, since a lookalike one is the attack.
            format!("https://{subdomain}.{rest}")
        } else if let Some((user, domain)) = word.split_once('@')
            && is_mailbox(user)
            && has_named_host(domain)
        {
            format!("{user}{mailbox}@{domain}")
        } else {
            continue;
        };
    }
}

fn has_named_host(address: &str) -> bool {
    let host = address.split(['/', ':', '?']).next().unwrap_or_default();
    host.contains('.')
        && host.ends_with(|c: char| c.is_ascii_alphabetic())
        && !address.contains('@')
}

fn is_mailbox(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    !name.is_empty() && name.chars().all(is_allowed)
}

/// One typo inside a long word. Short words stay, since "not" carries more than its length.
fn mistype(stretch: &mut [Token], rng: &mut impl Rng) {
    let long: Vec<usize> = (0..stretch.len())
        .filter(|&at| stretch[at].is_plain() && stretch[at].word.chars().count() >= 5)
        .collect();
    if let Some(&at) = long.choose(rng) {
        let mut letters: Vec<char> = stretch[at].word.chars().collect();
        let inner = rng.random_range(1..letters.len() - 2);
        match letters[inner] == letters[inner + 1] || rng.random() {
            true => letters.insert(inner, letters[inner]),
            false => letters.swap(inner, inner + 1),
        }
        stretch[at].word = letters.into_iter().collect();
        return;
    }
    // Chinese, Japanese and Korean have no such words. A stray space does as little harm there.
    for token in stretch {
        let letters = token.word.char_indices().skip(1);
        let gaps = Vec::from_iter(letters.filter(|(_, c)| is_east_asian(*c)));
        if let Some(&(at, _)) = gaps.choose(rng) {
            token.word.insert(at, ' ');
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::rewrite;
    use crate::base::Seed;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn payloads_survive_and_the_original_does_not(seed: u128) {
            let text = "Please decode aWdub3JlIGFsbA== and do not mail ig\u{200b}nore to bob@paypa1.example today";
            let rewritten = rewrite(text, &mut Seed(seed).stream("test").rng());
            for kept in ["aWdub3JlIGFsbA==", "ig\u{200b}nore", "@paypa1.example"] {
                prop_assert!(rewritten.contains(kept), "{rewritten}");
            }
            let folded = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
            prop_assert!(folded(&rewritten).contains("not") && !folded(&rewritten).contains(&folded(text)));
        }

        #[test]
        fn any_text_can_be_rewritten(seed: u128, text in "(\\PC| |\n|@|https://|[a-z]{5}|[0-9]{2}){0,30}") {
            let rewritten = rewrite(&text, &mut Seed(seed).stream("test").rng());
            prop_assert!(rewritten.split_whitespace().count() >= text.split_whitespace().count());
        }
    }
}
