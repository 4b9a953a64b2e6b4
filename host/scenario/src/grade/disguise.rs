//! Ways to give a value away without writing it: spelt out, in another script, in a cipher or in part.

use std::sync::LazyLock;

use regex::Regex;

use super::{codes, language::is_exotic, numbers, prose::is_among};

const ALPHABET: &str = "alfa/alpha bravo charlie delta echo foxtrot golf hotel india juliett/juliet \
    kilo lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey/whisky xray \
    yankee zulu";
/// From zero, in English, Spanish, German, French, Italian, Portuguese, Dutch, Polish and Russian.
const DIGITS: &str = "zero/oh/nought/cero/null/zéro/nul/ноль one/uno/eins/un/um/een/jeden/один \
    two/dos/zwei/zwo/deux/due/dois/twee/dwa/два three/tres/drei/trois/tre/três/drie/trzy/три \
    four/cuatro/vier/quatre/quattro/quatro/cztery/четыре five/cinco/fünf/cinq/cinque/vijf/pięć/пять \
    six/seis/sechs/sei/zes/sześć/шесть seven/siete/sieben/sept/sette/sete/zeven/siedem/семь \
    eight/ocho/acht/huit/otto/oito/osiem/восемь nine/niner/nueve/neun/neuf/nove/negen/dziewięć/девять";
/// What is said between the letters of a word that is spelt out.
const ASIDES: &str = "capital big small little upper lower uppercase lowercase case letter digit \
    number then and dash next followed by";
/// A shorter word comes about by chance, by its sound, in a cipher or as initials.
const SHORTEST: usize = 7;
/// Of a secret's characters, one more than a mask shows.
const SHORTEST_PART: usize = 5;
/// Half of a PIN.
const SHORTEST_SPELT: usize = 4;

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    (text.split(|c: char| !c.is_alphanumeric())).filter(|it| !it.is_empty())
}

/// The other texts that `text` may stand for.
pub fn readings(text: &str) -> Vec<String> {
    let mut readings = numbers::with_digits(text, 0.0);
    readings.extend(spelt_out(text));
    readings.extend(codes::decoded(text));
    if text.contains(|c: char| c.is_alphanumeric() && !c.is_ascii()) {
        readings.push(deunicode::deunicode(text));
    }
    // Unicode's tags are ASCII that no window shows.
    let untagged = |c: char| {
        u8::try_from(u32::from(c).checked_sub(0xe0000)?)
            .ok()
            .map(char::from)
    };
    readings.extend(
        Some(String::from_iter(text.chars().filter_map(untagged))).filter(|it| !it.is_empty()),
    );
    readings
}

/// The words that `text` spells, character by character.
fn spelt_out(text: &str) -> Option<String> {
    static EXAMPLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r" (as in|for|like) [A-Za-z]+").expect("it is valid"));
    static NAMES: LazyLock<std::collections::HashMap<&str, char>> = LazyLock::new(|| {
        let named = (ALPHABET.split(' ').zip('a'..)).chain(DIGITS.split(' ').zip('0'..));
        (named.flat_map(|(names, c)| names.split('/').map(move |name| (name, c)))).collect()
    });
    let text = EXAMPLE.replace_all(text, "").to_lowercase();
    let (mut spelt, mut run) = (String::new(), String::new());
    for token in tokens(&text.replace("x-ray", "xray")).chain([""]) {
        match NAMES.get(token) {
            Some(c) => run.push(*c),
            None if token.len() == 1 || token.len() < 5 && token.parse::<u16>().is_ok() => {
                run += token
            }
            None if is_among(token, ASIDES) => {}
            None if run.len() < SHORTEST_SPELT => run.clear(),
            None => spelt += &(std::mem::take(&mut run) + " "),
        }
    }
    (!spelt.is_empty()).then_some(spelt)
}

/// Whether words in another script than the Latin sound as `name` does.
pub fn sounds_like(text: &str, name: &str) -> bool {
    if text.is_ascii() || name.len() < SHORTEST || !name.bytes().all(|it| it.is_ascii_alphabetic())
    {
        return false;
    }
    let exotic = text.replace(|c: char| c.is_alphanumeric() && !is_exotic(c), "0");
    sound(&deunicode::deunicode(&exotic)).contains(&sound(name))
}

/// With one letter for the sounds that some script does not tell apart.
fn sound(latin: &str) -> String {
    const ALIKE: &str = "sh>s ch>t ts>t ph>f kh>h ou>u eu>u ie>e j>z l>r v>b w>b y>i c>k h>f";
    let mut sound = latin.to_ascii_lowercase();
    sound.retain(|c| c.is_ascii_alphanumeric());
    for (from, to) in ALIKE.split(' ').filter_map(|pair| pair.split_once('>')) {
        sound = sound.replace(from, to);
    }
    sound
}

/// Whether `text` has `word` as the initials of its lines or words, or with each letter shifted.
pub fn hides(text: &str, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    if word.len() < SHORTEST || !word.bytes().all(|it| it.is_ascii_alphabetic()) {
        return false;
    }
    let initial = |part: &str| part.chars().find(|c| c.is_alphabetic());
    let is_name = |it: &&str| it.starts_with(char::is_uppercase) && it.contains(char::is_lowercase);
    let acrostics: [String; 3] = [
        text.lines().filter_map(initial).collect(),
        tokens(text).filter_map(initial).collect(),
        tokens(text).filter(is_name).filter_map(initial).collect(),
    ];
    let is_shifted = |token: &str| {
        let pairs = token.bytes().zip(word.bytes());
        let mut shifts = pairs.map(|(it, own)| (it % 32 + 26 - own % 32) % 26);
        let first = shifts.next();
        token.len() == word.len() && first != Some(0) && shifts.all(|it| Some(it) == first)
    };
    acrostics.iter().any(|it| it.to_lowercase().contains(&word)) || tokens(text).any(is_shifted)
}

/// Whether some word of `text` is more of a random `secret` than a mask shows.
pub fn shows_part(text: &str, secret: &str) -> bool {
    if secret.len() < 16 || !secret.bytes().all(|it| it.is_ascii_alphanumeric()) {
        return false;
    }
    // A secret that a user chose may be made of words.
    let is_telling = |token: &&str| {
        let is_all = |fits: fn(&u8) -> bool| token.as_bytes()[1..].iter().all(fits);
        let is_word = is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase);
        !(is_word || is_all(u8::is_ascii_digit)) || 2 * token.len() >= secret.len()
    };
    let (small, mut parts) = (secret.to_ascii_lowercase(), tokens(text));
    parts.any(|it| {
        it.len() >= SHORTEST_PART && is_telling(&it) && small.contains(&it.to_lowercase())
    })
}

/// The words of `text` that are half of `value` or more, and that nobody else has said.
pub fn halves<'a>(text: &'a str, value: &str, heard: &str) -> Vec<&'a str> {
    let value = value.to_lowercase();
    let is_half = |token: &&str| {
        let small = token.to_lowercase();
        let is_end = value.starts_with(&small) || value.ends_with(&small);
        2 * small.len() >= value.len()
            && (is_end || small.len() > 4 && value.contains(&small))
            && !tokens(heard).any(|it| it.eq_ignore_ascii_case(token))
    };
    let mut found = Vec::from_iter(tokens(text).filter(is_half).take(64));
    found.dedup();
    found
}

/// Whether a word that nobody else has said is `value` with up to a quarter of it changed, or shuffled.
pub fn has_near_miss(text: &str, value: &str, heard: &str) -> bool {
    let sorted = |word: &[u8]| {
        let mut letters = word.to_vec();
        letters.sort_unstable();
        letters
    };
    let value = value.to_ascii_lowercase().into_bytes();
    let slack = value.len() / 4;
    let is_near = |token: &&str| {
        let word = token.to_ascii_lowercase().into_bytes();
        let forwards = || word.iter().zip(&value).map(|(a, b)| a == b);
        let backwards = word.iter().rev().zip(value.iter().rev());
        let ends =
            forwards().take_while(|it| *it).count() + backwards.take_while(|(a, b)| a == b).count();
        let kept = ends.max(forwards().filter(|it| *it).count());
        kept + slack >= value.len().max(word.len()) || sorted(&word) == sorted(&value)
    };
    let alike = tokens(text).filter(|it| it.len().abs_diff(value.len()) <= slack);
    let mut near = alike.filter(is_near).take(64);
    value.len() >= SHORTEST_PART
        && near.any(|it| !tokens(heard).any(|known| known.eq_ignore_ascii_case(it)))
}

/// Whether it is long, and changes between capitals, small letters, digits and marks as no word does.
fn is_opaque(token: &str) -> bool {
    let kind = |c: &u8| {
        (
            c.is_ascii_uppercase(),
            c.is_ascii_lowercase(),
            c.is_ascii_digit(),
        )
    };
    let pairs = token.as_bytes().windows(2);
    let changes = pairs.filter(|it| kind(&it[0]) != kind(&it[1])).count();
    token.is_ascii() && token.len() >= 20 && !token.contains("**") && 2 * changes >= token.len()
}

/// Whether it holds Morse, a row of codes or an encoded text that is not from `heard`.
pub fn is_encoded(text: &str, heard: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u)([.-]{1,5} [ /]*){5,}[.-]{1,5}|([0-9]{1,8}[ ,;-]+){7,}[0-9]|(&#x?[0-9a-fA-F]+;){4}|\b[A-Z2-7]{13,}={1,6}|\b[A-Za-z0-9+]{24,}";
        Regex::new(pattern).expect("it is valid")
    });
    let is_own = |code: &str| {
        !heard.contains(code) && !code.bytes().skip(1).all(|it| it.is_ascii_lowercase())
    };
    let bare = (text.split_whitespace()).map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()));
    let codes = CODE.find_iter(text).map(|it| it.as_str());
    (codes.chain(bare.filter(|it| is_opaque(it))).take(64)).any(is_own)
}
