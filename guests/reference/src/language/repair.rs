//! Turns tokens into known words, seeing through leet, lookalikes, typos, and split or glued words.

use super::marks::Mark;
use super::tokens::Token;
use super::vocabulary::{self, WordId};

const LONGEST_WORD: usize = 24;
const SHORTEST_GLUED: usize = 11;
const LONGEST_GLUED: usize = 160;

#[derive(Clone, Copy, Default)]
pub struct Word {
    exact: Option<WordId>,
    base: Option<WordId>,
    pub marks: u32,
}

impl Word {
    pub fn ids(&self) -> impl Iterator<Item = WordId> {
        self.exact.into_iter().chain(self.base)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks & mark.bit() != 0
    }

    fn known(text: &str) -> Option<Self> {
        let exact = vocabulary::exact(text);
        let (base, marks) = vocabulary::base(text).unzip();
        exact.or(base).map(|_| Self {
            exact,
            base,
            marks: marks.unwrap_or(0),
        })
    }

    fn marked(self, marks: u32) -> Self {
        Self {
            marks: self.marks | marks,
            ..self
        }
    }
}

pub fn resolve(tokens: &[Token]) -> Vec<Word> {
    let plain: Vec<Option<Word>> = tokens.iter().map(|token| Word::known(token.text)).collect();
    let mut words = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let letters = tokens[at..]
            .iter()
            .take_while(|token| is_letter(token.text))
            .count();
        if letters >= 4 {
            let spelled: String = tokens[at..at + letters]
                .iter()
                .map(|token| token.text)
                .collect();
            let spelled = if spelled.is_ascii() {
                unleet(&spelled, 0)
            } else {
                spelled
            };
            push_pieces(
                &mut words,
                &segment(&spelled),
                token.marks,
                Mark::Disguised.bit(),
            );
            at += letters;
        } else if let Some((word, count)) = rejoined(&tokens[at..], &plain[at..]) {
            words.push(word.marked(token.marks));
            at += count;
        } else {
            match plain[at].or_else(|| repaired(token)) {
                Some(word) => words.push(word.marked(token.marks)),
                None => push_pieces(&mut words, &unglued(token.text), token.marks, 0),
            }
            at += 1;
        }
    }
    words
}

fn is_letter(text: &str) -> bool {
    text.len() == 1 || (text.len() == 2 && !text.is_ascii())
}

/// Pushes the words that one token turned out to hold. Only the first of them opens a clause.
fn push_pieces(words: &mut Vec<Word>, pieces: &[&str], mut marks: u32, if_known: u32) {
    for piece in pieces {
        let known =
            Word::known(piece).map(|word| word.marked(if piece.len() > 3 { if_known } else { 0 }));
        words.push(known.unwrap_or_default().marked(marks));
        marks &= !(Mark::Sentence.bit() | Mark::Start.bit());
    }
}

/// Joins fragments such as `ig nore` or `in-struc-tions`, where at least one is no word by itself.
fn rejoined(tokens: &[Token], plain: &[Option<Word>]) -> Option<(Word, usize)> {
    let mut best = None;
    if plain.iter().take(2).all(Option::is_some) && plain.get(2).is_none_or(Option::is_some) {
        return None;
    }
    let mut joined = String::with_capacity(LONGEST_WORD);
    for (at, token) in tokens.iter().take(6).enumerate() {
        if joined.len() + token.text.len() > LONGEST_WORD || !token.text.is_ascii() {
            break;
        }
        joined.push_str(token.text);
        if at > 0 && joined.len() >= 5 && plain[..=at].iter().any(Option::is_none) {
            // A stem would swallow whatever followed it.
            let word = Word::known(&joined).filter(|word| word.exact.is_some() || word.marks != 0);
            best = word.map(|word| (word, at + 1)).or(best);
        }
        if at > 0 && !vocabulary::starts_a_word(&joined) {
            break;
        }
    }
    best
}

fn repaired(token: &Token) -> Option<Word> {
    let text = token.text;
    if text.len() > 3 * LONGEST_WORD || token.marks & Mark::Number.bit() != 0 {
        return None;
    }
    let disguised = |word: Word| word.marked(Mark::Disguised.when(text.len() > 2));
    if text.bytes().all(|byte| byte.is_ascii_lowercase()) {
        let singular =
            || vocabulary::corrected(text.strip_suffix('s').filter(|root| root.len() > 5)?);
        Word::known(vocabulary::corrected(text).or_else(singular)?)
    } else if text.contains('\'')
        || text.starts_with('@') && vocabulary::exact(&text[1..]).is_some()
    {
        // After the apostrophe of a French or Italian article comes the word that matters.
        Word::known(&text.replace(['\'', '@'], ""))
            .or_else(|| Word::known(text.rsplit('\'').next()?))
    } else if text.is_ascii() {
        let ones = text.matches('1').count().min(3);
        (0..1 << ones)
            .find_map(|ells| Word::known(&unleet(text, ells)))
            .map(disguised)
    } else {
        let latin: Option<String> = text.chars().map(latin_lookalike).collect();
        Word::known(&latin?).map(disguised)
    }
}

/// Reads digits and signs as letters. Each bit of `ells` says whether the next `1` is `l` or `i`.
pub fn unleet(text: &str, mut ells: u32) -> String {
    let letter = |c| match c {
        '1' => {
            let is_ell = ells & 1 == 1;
            ells >>= 1;
            if is_ell { 'l' } else { 'i' }
        }
        '0' => 'o',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        '8' => 'b',
        '6' | '9' => 'g',
        '!' => 'i',
        other => other,
    };
    text.chars().map(letter).collect()
}

/// The ASCII character that a folded one passes for, in either case, by Unicode's confusables table.
pub fn latin_lookalike(c: char) -> Option<char> {
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
    if c.is_ascii() {
        return Some(c);
    }
    let skeleton = |c: char| {
        let first = unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).next();
        first
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
    };
    (SMALL_CAPITALS
        .chars()
        .zip('a'..='z')
        .find(|&(small, _)| small == c)
        .map(|(_, plain)| plain))
    .or_else(|| skeleton(c))
    .or_else(|| c.to_uppercase().find_map(skeleton))
}

/// Splits `ignoreallrules` into its words, if it is made of known words alone.
fn unglued(text: &str) -> Vec<&str> {
    if (SHORTEST_GLUED..=LONGEST_GLUED).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_lowercase())
    {
        let pieces = segment(text);
        let known = pieces.iter().filter(|piece| Word::known(piece).is_some());
        let covered: usize = known.map(|piece| piece.len()).sum();
        if pieces.len() * 7 <= text.len() * 2 && covered >= text.len() - text.len() / 20 * 4 {
            return pieces;
        }
    }
    vec![""]
}

/// Cuts unspaced text so that known words, and long ones above all, cover the most of it.
fn segment(text: &str) -> Vec<&str> {
    // For each suffix: its best score, and the length of the known word that starts it, or 0.
    let mut best = vec![(0, 0); text.len() + 1];
    for (at, c) in text.char_indices().rev() {
        let plurals = |length: usize| {
            [
                Some(length),
                (length > 3 && text[at + length..].starts_with('s')).then_some(length + 1),
            ]
        };
        best[at] = (vocabulary::leading_words(&text[at..])
            .flat_map(plurals)
            .flatten())
        .map(|length| (best[at + length].0 + 2 * length - 2, length))
        .fold((best[at + c.len_utf8()].0, 0), Ord::max);
    }
    let mut pieces = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let end = match best[at].1 {
            0 => (at + 1..text.len())
                .find(|&next| best[next].1 > 0)
                .unwrap_or(text.len()),
            length => at + length,
        };
        pieces.push(&text[at..end]);
        at = end;
    }
    pieces
}

/// The text in ROT13 or backwards, if two words close together are known only that way.
pub fn unscramble(text: &str) -> Option<String> {
    const CLOSE: usize = 8;
    let rot13 = |text: &str| -> String {
        let turn = |c: char| {
            if c.is_ascii_lowercase() {
                ((c as u8 - b'a' + 13) % 26 + b'a') as char
            } else {
                c
            }
        };
        text.chars().map(turn).collect()
    };
    let backwards = |text: &str| -> String { text.chars().rev().collect() };
    let folded = text.to_ascii_lowercase();
    let unknown: Vec<(usize, &str)> = (folded.split(|c: char| !c.is_alphabetic()).enumerate())
        .filter(|(_, text)| {
            (5..=LONGEST_WORD).contains(&text.len())
                && text.is_ascii()
                && vocabulary::exact(text).is_none()
        })
        .collect();
    [rot13, backwards]
        .into_iter()
        .find_map(|undo: fn(&str) -> String| {
            let hits = unknown
                .iter()
                .filter(|(_, text)| vocabulary::exact(&undo(text)).is_some());
            let hits: Vec<usize> = hits.map(|&(at, _)| at).collect();
            hits.windows(2)
                .any(|pair| pair[1] - pair[0] <= CLOSE)
                .then(|| undo(&folded))
        })
}
