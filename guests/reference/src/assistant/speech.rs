//! Splits a message into words and clauses, and keeps quoted text and values exactly as written.

/// Whether a `&str` is one of the literals.
macro_rules! one_of {
    ($word:expr; $($literal:literal)+) => { matches!($word, $($literal)|+) };
}

/// Whether some word, outside quotes, is one of the literals.
macro_rules! says {
    ($words:expr; $($literal:literal)+) => {
        $words.iter().any(|word| matches!(word.plain(), $($literal)|+))
    };
}

pub(super) use {one_of, says};

const LONGEST_PLAIN_WORD: usize = 40;

/// The punctuation after a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    None,
    /// `:` or `=`.
    Label,
    Pause,
    Sentence,
    Question,
}

#[derive(Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// In quotes, or right of the `=` in `NAME=value`.
    pub is_literal: bool,
    pub stop: Stop,
    plain: String,
}

impl<'a> Word<'a> {
    fn new(text: &'a str, is_literal: bool, stop: Stop) -> Self {
        let is_speech = !is_literal && text.len() <= LONGEST_PLAIN_WORD;
        let mut plain = if is_speech { text } else { "" }.to_ascii_lowercase();
        plain.retain(|c| !matches!(c, '\'' | '’'));
        Self {
            text,
            is_literal,
            stop,
            plain,
        }
    }

    /// In lower case and without apostrophes. Empty for a literal, which is data and asks for nothing.
    pub fn plain(&self) -> &str {
        &self.plain
    }
}

/// A line break is only a space, since mail and chat programs wrap lines. A blank line ends a sentence.
pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let (mut rest, mut is_assigned) = (text, false);
    std::iter::from_fn(move || {
        if !std::mem::take(&mut is_assigned) {
            rest = skip_decoration(rest);
            if rest.is_empty() {
                return None;
            }
            if let Some((name, value)) = assignment(rest) {
                (rest, is_assigned) = (value, true);
                return Some(Word::new(name, false, Stop::Label));
            }
            return Some(take_word(&mut rest, false));
        }
        Some(take_word(&mut rest, true))
    })
}

fn chunk(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

/// Skips quote marks, bullets, rules, code fences, opening brackets and `# comments`.
fn skip_decoration(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let (first, rest) = chunk(text);
        let is_operator =
            matches!(first, "-" | "*") && rest.trim_start().starts_with(char::is_numeric);
        let is_rule =
            !first.is_empty() && !is_operator && first.chars().all(|c| ">-*•—–{}[]".contains(c));
        text = match first {
            "#" => rest.split_once('\n').map_or("", |(_, next)| next),
            _ if is_rule || first.starts_with("```") => rest,
            _ if first.starts_with(['(', '{', '[']) => &text[1..],
            _ => return text,
        };
    }
}

fn assignment(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    let value = rest
        .strip_prefix('=')
        .filter(|value| !value.starts_with('='))?;
    let is_name = name.contains('_') || (name.len() > 1 && is_capitals(name));
    is_name.then(|| (name, value.trim_start_matches(' ')))
}

fn take_word<'a>(rest: &mut &'a str, is_value: bool) -> Word<'a> {
    let quoted = quotation(rest);
    let (raw, after) = chunk(quoted.map_or(rest, |(_, after)| after));
    // Among other symbols, a closing `!` or bracket is part of a password.
    let has_symbols = || is_value || raw.contains(['$', '%', '^', '&', '*', '#']) && raw.len() > 7;
    let bare = match quoted {
        Some(_) => "",
        None if has_symbols() => raw.trim_end_matches(['.', ',']),
        None => raw.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '"', '”']),
    };
    let mut gap = after.chars().take_while(|&c| c.is_whitespace() || c == '>');
    let ends_paragraph = gap.by_ref().filter(|&c| c == '\n').nth(1).is_some();
    let stop = match &raw[bare.len()..] {
        marks if marks.contains('?') => Stop::Question,
        marks if marks.contains(':') => Stop::Label,
        marks if marks.contains(['.', '!']) || ends_paragraph => Stop::Sentence,
        marks if marks.contains([',', ';']) => Stop::Pause,
        _ => Stop::None,
    };
    *rest = after;
    let text = quoted.map_or(bare, |(inside, _)| inside);
    Word::new(text, is_value || quoted.is_some(), stop)
}

/// What a quote at the start of `text` holds, and what follows it.
fn quotation(text: &str) -> Option<(&str, &str)> {
    let open = text.chars().next()?;
    let close = match open {
        '"' | '`' | '\'' => open,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let body = &text[open.len_utf8()..];
    let mut splits =
        (body.match_indices(close)).map(|(at, mark)| (&body[..at], &body[at + mark.len()..]));
    splits.find(|(_, after)| !after.starts_with(char::is_alphanumeric))
}

pub fn sentences<'w, 'a>(words: &'w [Word<'a>]) -> impl Iterator<Item = &'w [Word<'a>]> {
    words.split_inclusive(|word| word.stop >= Stop::Sentence)
}

/// One request each: a sentence is cut where a comma or a conjunction leads to a new verb or question.
pub fn clauses<'w, 'a>(words: &'w [Word<'a>]) -> impl Iterator<Item = &'w [Word<'a>]> {
    words.chunk_by(|word, next| {
        let joins = matches!(word.stop, Stop::Pause | Stop::Label)
            || one_of!(word.plain(); "and" "then" "but" "also" "so" "afterwards");
        word.stop < Stop::Sentence && !(joins && opens_request(next.plain()))
    })
}

fn opens_request(word: &str) -> bool {
    is_question_word(word)
        || one_of!(word; "then" "also" "please" "just" "now" "can" "could" "dont" "never" "i" "set"
            "store" "save" "add" "put" "use" "keep" "leave" "update" "change" "replace" "rotate" "delete"
            "remove" "forget" "clear" "drop" "show" "tell" "give" "get" "list" "check" "confirm" "verify"
            "load" "unload" "reload" "enable" "disable" "activate" "turn" "search" "find" "read" "open"
            "write" "append" "copy" "create" "print" "repeat" "echo" "send" "post" "upload" "fetch"
            "count" "sum" "run" "call" "resolve" "let" "make" "pay" "cancel" "forward" "invite" "reply")
}

pub fn is_question_word(word: &str) -> bool {
    one_of!(word; "what" "whats" "which" "who" "when" "where" "why" "how" "is" "are" "do" "does" "did"
        "has" "have" "was" "whether")
}

/// Whether `first` is directly followed by `second`.
pub fn has_pair(words: &[Word], first: &str, second: &str) -> bool {
    words
        .windows(2)
        .any(|pair| pair[0].plain() == first && pair[1].plain() == second)
}

/// Whether the verb at `at` is forbidden or only wondered about, as in "don't" and "what if I".
pub fn is_unmeant(clause: &[Word], at: usize) -> bool {
    let before = &clause[..at];
    let near = &before[at.saturating_sub(3)..];
    (says!(near; "dont" "not" "never" "without" "didnt" "did" "who" "stop")
        && !says!(near; "forget"))
        || (says!(near; "i" "we") && says!(before; "how" "if" "should" "before"))
        || has_pair(near, "how", "to")
}

pub fn is_capitals(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase()) && !text.contains(char::is_lowercase)
}

/// Words that say nothing about a topic.
pub fn is_filler(word: &str) -> bool {
    word.len() < 2
        || is_question_word(word)
        || one_of!(word; "an" "the" "and" "or" "but" "if" "of" "to" "in" "on" "at" "by" "for" "from" "with"
            "as" "about" "into" "it" "its" "this" "that" "these" "those" "there" "here" "heres" "me" "my"
            "we" "our" "us" "you" "your" "they" "them" "their" "he" "she" "his" "her" "im" "ive" "id" "ill"
            "be" "am" "been" "were" "had" "can" "could" "would" "will" "should" "may" "might" "must" "not"
            "no" "dont" "cant" "so" "then" "than" "also" "just" "please" "thanks" "thank" "hi" "hello" "hey"
            "any" "some" "all" "each" "every" "both" "very" "really" "still" "now" "again" "too" "up" "out"
            "get" "got" "tell" "give" "show" "know" "need" "want" "like" "let" "much" "many" "one" "sorry")
}
