//! Looks words up in the rules' vocabulary: as written, without an ending, or with one slip.

use super::marks::Mark;
use super::slot;
use super::tables::{BY_FIRST_BYTE, BY_HASH, SHELVED, SHELVES, STEMS, WORDS};
use std::ops::Range;

pub type WordId = u16;

fn same_first_byte(word: &str) -> Range<usize> {
    word.bytes().next().map(usize::from).map_or(0..0, |byte| {
        BY_FIRST_BYTE[byte].into()..BY_FIRST_BYTE[byte + 1].into()
    })
}

pub fn exact(word: &str) -> Option<WordId> {
    with(word, "")
}

fn with(root: &str, ending: &str) -> Option<WordId> {
    let ids = slot::probes([root, ending]).map(|at| BY_HASH[at]);
    ids.take_while(|&id| id != slot::EMPTY).find(|&id| {
        let word = WORDS[usize::from(id)];
        word.len() == root.len() + ending.len() && word.starts_with(root) && word.ends_with(ending)
    })
}

/// The word without its English ending, or else the `stem*` that it starts with.
pub(super) fn base(word: &str) -> Option<(WordId, u32)> {
    word.chars().nth(2)?;
    let narrated = Mark::Narrated.bit();
    let verb = |ending: &str| {
        let root = word
            .strip_suffix(ending)
            .filter(|root| root.len() > 1 && root.is_ascii())?;
        let undoubled =
            matches!(root.as_bytes(), [.., a, b] if a == b).then(|| &root[..root.len() - 1]);
        with(root, "e")
            .or_else(|| exact(root).filter(|_| root.len() > 2))
            .or_else(|| exact(undoubled?))
    };
    let plural = || {
        let root = word
            .strip_suffix('s')
            .filter(|root| root.len() > 2 && !root.ends_with('s'))?;
        exact(root)
            .or_else(|| with(root.strip_suffix("ie")?, "y"))
            .or_else(|| {
                exact(
                    root.strip_suffix('e')
                        .filter(|root| root.ends_with(['s', 'x', 'h']))?,
                )
            })
    };
    (plural().or_else(|| verb("ed")).map(|id| (id, narrated)))
        .or_else(|| verb("ing").map(|id| (id, Mark::Gerund.bit())))
        .or_else(|| stem(word).map(|id| (id, 0)))
}

fn stem(word: &str) -> Option<WordId> {
    const ARABIC_PREFIXES: &[&str] = &["وال", "بال", "ال", "لل", "و", "ب", "ل"];
    let find = |word: &str| {
        let at = STEMS
            .partition_point(|stem| stem.bytes().le(word.bytes()))
            .checked_sub(1)?;
        word.starts_with(STEMS[at])
            .then_some((WORDS.len() + at) as WordId)
    };
    if word.is_ascii() {
        return find(word);
    }
    let mut bare = ARABIC_PREFIXES
        .iter()
        .filter_map(|prefix| word.strip_prefix(prefix));
    find(word).or_else(|| bare.find_map(|word| find(word).or_else(|| exact(word))))
}

/// The known word that is one slip away. Short words allow only slips that seldom make another word.
pub(super) fn corrected(typed: &str) -> Option<&'static str> {
    let first = typed.bytes().next().filter(u8::is_ascii_lowercase)?;
    if !(3..=slot::LONGEST_TYPO).contains(&typed.len()) {
        return None;
    }
    let used = slot::letters(typed);
    let [from, to] = [typed.len() - 1, typed.len() + 2]
        .map(|length| usize::from(SHELVES[slot::shelf(first, length)]));
    let most_changed = match typed.len() {
        ..5 => 0,
        5..8 => 1,
        _ => 2,
    };
    SHELVED[from..to]
        .iter()
        .filter(|(letters, _)| (letters ^ used).count_ones() <= most_changed)
        .map(|&(_, id)| WORDS[usize::from(id)])
        .filter_map(|known| Some((slip(typed.as_bytes(), known.as_bytes())?, known)))
        .min()
        .map(|(_, known)| known)
}

/// Ranks the slip that turns `known` into `typed`, the likeliest first.
fn slip(typed: &[u8], known: &[u8]) -> Option<u8> {
    if typed.len().abs_diff(known.len()) > 1 {
        return None;
    }
    let same = typed.iter().zip(known).take_while(|(a, b)| a == b).count();
    let before = *typed[..same].last()?;
    let (rank, shortest) = match (&typed[same..], &known[same..]) {
        ([a, b, rest @ ..], [c, d, other @ ..]) if (a, b) == (d, c) && rest == other => (0, 3),
        ([extra, rest @ ..], other) if *extra == before && rest == other => (1, 4),
        (rest, [_, other @ ..]) if rest == other && !rest.is_empty() => (2, 6),
        ([_, rest @ ..], other) if rest == other && !rest.is_empty() => (3, 6),
        ([_, rest @ ..], [_, other @ ..]) if rest == other && !rest.is_empty() => (4, 8),
        _ => return None,
    };
    (known.len() >= shortest).then_some(rank)
}

/// The lengths of the known words that `text` starts with.
pub(super) fn leading_words(text: &str) -> impl Iterator<Item = usize> {
    let mut candidates = &WORDS[same_first_byte(text)];
    let narrowed = text.bytes().enumerate().map_while(move |(at, byte)| {
        let key = |word: &&str| word.as_bytes().get(at).copied();
        candidates = &candidates[candidates.partition_point(|word| key(word) < Some(byte))..];
        candidates = &candidates[..candidates.partition_point(|word| key(word) == Some(byte))];
        candidates
            .first()
            .map(|word| (word.len() == at + 1).then_some(at + 1))
    });
    narrowed.flatten()
}

pub(super) fn starts_a_word(text: &str) -> bool {
    let candidates = &WORDS[same_first_byte(text)];
    let at = candidates.partition_point(|word| word.bytes().lt(text.bytes()));
    candidates
        .get(at)
        .is_some_and(|word| word.starts_with(text))
}
