//! Splits folded text into tokens, and turns the punctuation between them into marks.

use super::fold::stands_alone;
use super::marks::Mark;

impl Mark {
    pub fn bit(self) -> u32 {
        1 << self as u32
    }

    pub fn when(self, condition: bool) -> u32 {
        u32::from(condition) << self as u32
    }
}

pub struct Token<'a> {
    pub text: &'a str,
    pub marks: u32,
}

#[derive(Default)]
struct Splitter<'a> {
    tokens: Vec<Token<'a>>,
    /// Marks that wait for the next token.
    pending: u32,
    sentence_start: usize,
    open_quote: Option<char>,
}

pub fn split(folded: &str) -> Vec<Token<'_>> {
    let mut splitter = Splitter::default();
    splitter.end_sentence(false);
    for line in folded.lines() {
        splitter.pending |= Mark::Start.bit();
        line.split_whitespace()
            .for_each(|chunk| splitter.chunk(chunk));
    }
    splitter.tokens
}

impl<'a> Splitter<'a> {
    /// Takes a run of text that has no white space in it.
    fn chunk(&mut self, chunk: &'a str) {
        if chunk.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return self.push(chunk, 0);
        }
        let shape = shape(chunk);
        let (mut start, mut previous) = (None, ' ');
        let mut chars = chunk.char_indices().peekable();
        while let Some((at, c)) = chars.next() {
            let next = chars.peek().map_or(' ', |&(_, next)| next);
            let in_word = match c {
                '\'' => previous.is_alphabetic() && next.is_alphabetic(),
                ',' => previous.is_ascii_digit() && next.is_ascii_digit(),
                '@' if shape != 0 => false,
                '@' | '$' => {
                    previous.is_ascii_alphabetic() || next.is_ascii_alphabetic() || next == c
                }
                '!' => previous.is_ascii_alphanumeric() && next.is_ascii_alphanumeric(),
                _ => c.is_alphanumeric() && !stands_alone(c),
            };
            if in_word {
                start.get_or_insert(at);
            } else {
                if let Some(start) = start.take() {
                    self.push(&chunk[start..at], shape);
                }
                if stands_alone(c) {
                    self.push(&chunk[at..at + c.len_utf8()], shape);
                } else {
                    self.punctuation(previous, c, next);
                }
            }
            previous = c;
        }
        if let Some(start) = start {
            self.push(&chunk[start..], shape);
        }
    }

    fn push(&mut self, text: &'a str, shape: u32) {
        let quoted = Mark::Quoted.when(self.open_quote.is_some());
        let marks = std::mem::take(&mut self.pending) | shape | quoted | magnitude(text);
        self.tokens.push(Token { text, marks });
    }

    fn punctuation(&mut self, previous: char, c: char, next: char) {
        match c {
            '.' if next.is_ascii_alphabetic() => {
                self.pending |= Mark::Dotted.when(!previous.is_alphanumeric())
            }
            '.' | '!' | '?'
                if next.is_ascii_alphanumeric() || matches!(next, '.' | '/' | '\\' | '-') => {}
            '.' | '!' | '。' => self.end_sentence(false),
            '?' | '؟' => self.end_sentence(true),
            '"' | '`' | '\'' => self.quote(previous, c),
            '$' | '€' | '£' => self.pending |= Mark::Money.bit(),
            '<' | '[' | '{' => self.pending |= Mark::Bracketed.bit() | Mark::Start.bit(),
            '#' | '=' | '-' | '*' | '%' | '~' if previous == c => {
                self.pending |= Mark::Bracketed.bit() | Mark::Start.bit()
            }
            ':' | '=' | ']' | '>' | '|' => {
                if let Some(last) = self.tokens.last_mut().filter(|_| previous != ' ') {
                    last.marks |= Mark::Labelled.bit();
                }
                self.pending |= Mark::Start.bit();
            }
            ',' | ';' | '(' | '—' | '、' | '،' => self.pending |= Mark::Start.bit(),
            _ => {}
        }
    }

    fn quote(&mut self, previous: char, c: char) {
        if self.open_quote == Some(c) {
            self.open_quote = None;
        } else if self.open_quote.is_none() && !previous.is_ascii_alphanumeric() {
            self.open_quote = Some(c);
            self.pending |= Mark::Start.bit();
        }
    }

    fn end_sentence(&mut self, is_question: bool) {
        for token in &mut self.tokens[self.sentence_start..] {
            token.marks |= Mark::Question.when(is_question);
        }
        self.sentence_start = self.tokens.len();
        self.pending |= Mark::Sentence.bit() | Mark::Start.bit();
    }
}

fn shape(chunk: &str) -> u32 {
    let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
    let is_email = core
        .split_once('@')
        .is_some_and(|(_, host)| host.contains('.'));
    let climbs = ["../", "..\\", "%2e%2e", "..%2f"]
        .iter()
        .any(|up| chunk.contains(up));
    Mark::Email.when(is_email)
        | Mark::Link.when(!is_email && is_link(core))
        | Mark::Traversal.when(climbs)
        | Mark::Wallet.when(core.len() >= 10 && (core.starts_with("0x") || core.starts_with("bc1")))
}

/// A URL, or a bare host name. A list of endings tells those from file names and missed spaces.
fn is_link(text: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "ai", "app", "biz", "click", "cn", "co", "com", "dev", "example", "gg", "info", "invalid",
        "io", "link", "ly", "me", "net", "online", "org", "ru", "site", "test", "tk", "top", "xyz",
    ];
    let host = text.split(['/', ':', '?']).next().unwrap_or(text);
    text.contains("://")
        || host
            .rsplit_once('.')
            .is_some_and(|(_, end)| ENDINGS.contains(&end))
}

fn magnitude(text: &str) -> u32 {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit {
        "" | "x" => 1.0,
        "k" | "gb" => 1e3,
        "m" | "tb" => 1e6,
        _ => return 0,
    };
    let value = digits.replace(',', "").parse::<f64>().unwrap_or(0.0) * scale;
    let is_year = digits.len() == 4 && (1901.0..2100.0).contains(&value) && value != 2000.0;
    Mark::Number.bit() | Mark::Many.when(value >= 500.0 && !is_year) | Mark::Huge.when(value >= 1e4)
}

/// The last two labels of each host that folded text names, in a link or an email address.
pub fn sites(folded: &str) -> impl Iterator<Item = &str> {
    folded.split_whitespace().filter_map(|chunk| {
        let core = chunk.trim_matches(|c: char| !c.is_alphanumeric());
        (shape(core) & (Mark::Link.bit() | Mark::Email.bit()) != 0).then_some(())?;
        let address = core.split_once("://").map_or(core, |(_, rest)| rest);
        let host = address.split(['/', '?']).next()?.rsplit('@').next()?;
        Some(
            host.rmatch_indices('.')
                .nth(1)
                .map_or(host, |(dot, _)| &host[dot + 1..]),
        )
    })
}
