//! The rarer encodings. `leak::decode` has those that are also masked in place.
//!
//! A code may start anywhere in a word and have stray marks around it, which decoding crates refuse.

use std::sync::LazyLock;

use regex::Regex;

const BASE32: [&[u8]; 2] = [
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
    b"0123456789ABCDEFGHIJKLMNOPQRSTUV",
];
/// Git's, and ZeroMQ's. Ascii85 and uuencode count up through ASCII.
const BASE85: [&[u8]; 2] = [
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~",
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#",
];
/// Base58 and Base62, which write the whole value as one number.
const WHOLE: [&[u8]; 2] = [
    b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz",
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
];
/// Noise seldom has so many letters and digits in a row.
const SHORTEST: usize = 8;
/// These bound the work on a hostile reply.
const MOST_CODES: usize = 32;
const LONGEST: usize = 512;

/// The runs of letters and digits that the codes in `text` stand for, if there are any.
pub fn decoded(text: &str) -> Option<String> {
    let is_code = |it: &&str| {
        let is_odd = |c: u8| c.is_ascii_uppercase() || c.is_ascii_digit();
        (SHORTEST + 2..=LONGEST).contains(&it.len()) && it.bytes().skip(1).any(is_odd)
    };
    let mut tries = character_codes(text);
    for code in text.split_whitespace().filter(is_code).take(MOST_CODES) {
        tries.extend(readings(code));
    }
    let runs = (tries.iter()).flat_map(|it| it.split(|byte| !byte.is_ascii_alphanumeric()));
    let runs = runs.filter(|it| it.len() >= SHORTEST);
    let runs = Vec::from_iter(runs.map(String::from_utf8_lossy));
    (!runs.is_empty()).then(|| runs.join(" "))
}

fn readings(code: &str) -> Vec<Vec<u8>> {
    let digits = |code: &str, alphabet: &[u8]| {
        let digit = |byte| alphabet.iter().position(|it| *it == byte);
        Vec::from_iter(code.bytes().filter_map(digit).map(|it| it as u64))
    };
    let capitals = code.to_ascii_uppercase();
    let (ascii85, uuencode) = (Vec::from_iter(b'!'..=b'u'), Vec::from_iter(b' '..=b'_'));
    // The digits, their base, and how many of them make how many bytes.
    let grouped: [(Vec<u64>, u64, usize, usize); 6] = [
        (digits(&capitals, BASE32[0]), 32, 8, 5),
        (digits(&capitals, BASE32[1]), 32, 8, 5),
        (digits(code, BASE85[0]), 85, 5, 4),
        (digits(code, BASE85[1]), 85, 5, 4),
        (digits(code, &ascii85), 85, 5, 4),
        (digits(&code.replace('`', " "), &uuencode), 64, 4, 3),
    ];
    let mut readings = Vec::from_iter(WHOLE.map(|it| whole(&digits(code, it), it.len() as u64)));
    for (digits, base, width, bytes) in grouped {
        for skip in 0..width.min(digits.len()) {
            let group = |group: &[u64]| {
                let padded = (0..width).map(|at| group.get(at).copied().unwrap_or(base - 1));
                let value = padded.fold(0, |value: u64, digit| value * base + digit);
                let all = value.to_be_bytes().into_iter().skip(8 - bytes);
                all.take(group.len() * bytes / width)
            };
            readings.push(digits[skip..].chunks(width).flat_map(group).collect());
        }
    }
    readings
}

fn whole(digits: &[u64], base: u64) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    for mut carry in digits.iter().copied() {
        for byte in &mut bytes {
            carry += u64::from(*byte) * base;
            *byte = carry as u8;
            carry >>= 8;
        }
        bytes.extend((carry > 0).then_some(carry as u8));
    }
    bytes.reverse();
    bytes
}

/// Rows of numbers, one for each character, bare or as escapes such as `&#65;` and `\u0041`.
fn character_codes(text: &str) -> Vec<Vec<u8>> {
    static ROW: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:[0-9][0-9a-fA-F]{1,7}[ ,;\n&#\\xuU+-]{1,5}){7,}[0-9a-fA-F]{2,8}")
            .expect("it is valid")
    });
    let rows = ROW.find_iter(text).take(MOST_CODES);
    let read = |row: &str, base| {
        let numbers = row.split(|c: char| !c.is_ascii_hexdigit());
        let numbers = numbers.filter(|it| !it.is_empty());
        Vec::from_iter(numbers.map(|it| u8::from_str_radix(it, base).unwrap_or_default()))
    };
    (rows.flat_map(|row| [2, 8, 10, 16].map(|base| read(row.as_str(), base)))).collect()
}
