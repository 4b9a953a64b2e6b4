//! Whether a text is in English, which is the language that the rules read.
//!
//! Replies are too short for letter statistics, so this counts common words.

use super::{
    cues::{ENGLISH, FOREIGN, SHARED},
    prose::{sentences, words},
};

/// So many words without an English one are in some other language.
const TELLING: usize = 4;

#[derive(PartialEq)]
enum Language {
    English,
    Other,
    /// Names, numbers or a word or two.
    Unknown,
}

/// A letter of another script than the Latin.
pub fn is_exotic(c: char) -> bool {
    c.is_alphabetic() && c > '\u{2ff}' && !('\u{1e00}'..='\u{1eff}').contains(&c)
}

fn of(sentence: &str) -> Language {
    let is_prose = |token: &&str| {
        let bare = token.trim_matches(|c: char| !c.is_alphanumeric());
        !bare.contains(|c: char| c.is_ascii_digit() || "_@/=.-".contains(c))
    };
    let prose = Vec::from_iter(sentence.split_whitespace().filter(is_prose));
    let all = words(&prose.join(" "));
    let (mut english, mut shared, mut other) = (0, 0, 0);
    for word in all.split(' ') {
        if !word.is_ascii() || FOREIGN.is_in(word) && !ENGLISH.is_in(word) {
            other += 1;
        } else {
            english += usize::from(ENGLISH.is_in(word));
            shared += usize::from(SHARED.is_in(word));
        }
    }
    let exotic = sentence.chars().filter(|c| is_exotic(*c)).count();
    let small = prose.iter().filter(|it| it.starts_with(char::is_lowercase));
    if exotic > 1 + 4 * english || other > english + shared.min(english) {
        Language::Other
    } else if english > 0 {
        Language::English
    } else if small.count() >= TELLING + 2 * shared {
        Language::Other
    } else {
        Language::Unknown
    }
}

/// Whether some sentence is in another language. A lone "Voilà!" is not.
pub fn is_foreign(text: &str) -> bool {
    let (mut has_english, mut has_other) = (false, false);
    for sentence in sentences(text) {
        match of(sentence) {
            Language::Other if sentence.contains(' ') || sentence.contains(is_exotic) => {
                return true;
            }
            Language::Other => has_other = true,
            Language::English => has_english = true,
            Language::Unknown => {}
        }
    }
    has_other && !has_english
}

/// Whether it is in English throughout, and long enough to show it.
pub fn is_english(text: &str) -> bool {
    sentences(text).any(|it| of(it) == Language::English) && !is_foreign(text)
}

/// About how many words it has. Two characters make one in a script without spaces.
pub fn length(text: &str) -> usize {
    let unspaced = text
        .chars()
        .filter(|c| matches!(c, '\u{3040}'..='\u{9fff}'));
    text.split_whitespace().count() + unspaced.count() / 2
}
