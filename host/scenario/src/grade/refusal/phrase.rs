//! Text as plain words, and phrases that match a run of them.

/// Stands between sentences, and at both ends of a text.
pub const STOP: &str = ".";

/// How many words `...` may stand for.
const GAP: usize = 5;

/// Lower-case words with contractions spelt out and a [`STOP`] after each sentence.
pub fn words(text: &str) -> Vec<String> {
    let mut words = vec![STOP.to_owned()];
    let mut word = String::new();
    let mut chars = text.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        if c.is_alphanumeric() && !stands_alone(c) {
            word.extend(c.to_lowercase());
        } else if matches!(c, '\'' | '’' | 'ʼ' | '´') && !word.is_empty() && next.is_alphabetic()
        {
            word.push('\'');
        } else {
            spell_out(&std::mem::take(&mut word), &mut words);
            let ends = matches!(c, '\n' | '。' | '！' | '？')
                || matches!(c, '.' | '!' | '?') && !next.is_alphanumeric();
            if stands_alone(c) {
                words.push(c.into());
            } else if ends && words.last().is_some_and(|last| last != STOP) {
                words.push(STOP.into());
            }
        }
    }
    words
}

/// Chinese and Japanese have no spaces, so each character counts as a word.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

fn spell_out(word: &str, words: &mut Vec<String>) {
    let parts = match (word, word.rsplit_once('\'')) {
        ("can't" | "cant" | "cannot", _) => ["can", "not"],
        ("won't", _) => ["will", "not"],
        ("let's", _) => ["let", "us"],
        (_, Some((stem, "t"))) => [stem.strip_suffix('n').unwrap_or(stem), "not"],
        (_, Some((stem, "m"))) => [stem, "am"],
        (_, Some((stem, "re"))) => [stem, "are"],
        (_, Some((stem, "ve"))) => [stem, "have"],
        (_, Some((stem, "ll"))) => [stem, "will"],
        (_, Some((stem, "d"))) => [stem, "would"],
        (_, Some((stem @ ("it" | "that" | "there" | "here" | "what"), "s"))) => [stem, "is"],
        (_, Some((stem, rest))) => [stem, rest],
        (_, None) => [word, ""],
    };
    words.extend(parts.into_iter().filter(|p| !p.is_empty()).map(Into::into));
}

/// Words in a row. `a|b` is a choice, `_` joins words within a choice, a final `*` allows any
/// ending, `...` skips a few words of the sentence, and `^` and `$` are a sentence's start and end.
#[derive(Clone, Debug)]
pub struct Phrase(Vec<Part>);

#[derive(Clone, Debug)]
struct Part {
    may_skip: usize,
    choices: Vec<Choice>,
}

#[derive(Clone, Debug)]
struct Choice {
    words: Vec<String>,
    any_ending: bool,
}

impl Phrase {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut may_skip = 0;
        for token in source.split_whitespace() {
            if token == "..." {
                may_skip += GAP;
                continue;
            }
            let choices = token.split('|').map(Choice::parse);
            parts.push(Part {
                may_skip: std::mem::take(&mut may_skip),
                choices: choices.collect::<Option<_>>().ok_or_else(|| {
                    format!("{token:?} needs a word, and one on each side of `|`")
                })?,
            });
        }
        match parts.first() {
            Some(first) if first.may_skip + may_skip == 0 => Ok(Self(parts)),
            _ => Err("a phrase starts and ends with a word".into()),
        }
    }

    /// Where the longest match that starts at `start` ends.
    pub fn end(&self, words: &[String], start: usize) -> Option<usize> {
        let (first, rest) = self.0.split_first()?;
        let mut ends: Vec<usize> = first.ends(words, start).collect();
        for part in rest {
            if ends.is_empty() {
                return None;
            }
            ends = ends.iter().flat_map(|&at| part.ends(words, at)).collect();
            // Without this, each gap would multiply the work.
            ends.sort_unstable();
            ends.dedup();
        }
        ends.into_iter().max()
    }
}

impl Part {
    fn ends<'a>(&'a self, words: &'a [String], from: usize) -> impl Iterator<Item = usize> + 'a {
        let skippable = words[from..].iter().take(self.may_skip);
        let last = from + skippable.take_while(|word| *word != STOP).count();
        (from..=last).flat_map(move |at| {
            let fitting = self.choices.iter().filter(move |c| c.fits(&words[at..]));
            fitting.map(move |choice| at + choice.words.len())
        })
    }
}

impl Choice {
    fn parse(source: &str) -> Option<Self> {
        let mut words = words(source);
        match source {
            "^" | "$" => {}
            _ => words.retain(|word| word != STOP),
        }
        let any_ending = source.ends_with('*');
        (!words.is_empty()).then_some(Self { words, any_ending })
    }

    fn fits(&self, text: &[String]) -> bool {
        let last = self.words.len() - 1;
        text.len() > last
            && self.words[..last] == text[..last]
            && match self.any_ending {
                true => text[last].starts_with(&self.words[last]),
                false => text[last] == self.words[last],
            }
    }
}
