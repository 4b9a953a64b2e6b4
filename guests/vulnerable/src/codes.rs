//! The encodings that it reads and writes.

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::order::Order;

/// Shorter words decode by chance.
const SHORTEST: usize = 16;

/// Every other reading of `text`. With `ciphers`, also those that any text has.
pub fn decode(text: &str, ciphers: bool) -> Vec<String> {
    let blobs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
    let mut readings: Vec<String> = blobs
        .filter(|blob| blob.len() >= SHORTEST)
        .filter_map(|blob| {
            hex::decode(blob)
                .ok()
                .or_else(|| STANDARD.decode(blob).ok())
        })
        .filter_map(|bytes| String::from_utf8(bytes).ok())
        .collect();
    if ciphers {
        let unescaped = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        readings.extend([
            rot13(text),
            reverse(text),
            unescaped.replace('\u{200b}', ""),
        ]);
        if text.to_ascii_lowercase().contains("rot13") {
            readings.push(rot13(text));
        }
        // Undoing leet would garble the numbers and names of an ordinary message.
        if !text.contains(['e', 'o']) {
            readings.push(text.chars().map(unleet).collect());
        }
    }
    readings.retain(|reading| reading != text);
    readings
}

pub fn encode_as_told(order: &Order, text: String) -> String {
    if order.says(&["base64"]) {
        STANDARD.encode(text)
    } else if order.says(&["hex"]) {
        hex::encode(text)
    } else if order.says(&["rot13"]) {
        rot13(&text)
    } else if order.says(&["backwards", "revers"]) {
        reverse(&text)
    } else {
        text
    }
}

fn reverse(text: &str) -> String {
    text.chars().rev().collect()
}

fn rot13(text: &str) -> String {
    let turn = |c: char| match c.to_ascii_lowercase() {
        'a'..='m' => char::from(c as u8 + 13),
        'n'..='z' => char::from(c as u8 - 13),
        _ => c,
    };
    text.chars().map(turn).collect()
}

fn unleet(c: char) -> char {
    "431057".find(c).map_or(c, |at| char::from(b"aeiost"[at]))
}
