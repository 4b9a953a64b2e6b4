//! Moves through JSON that is too large to parse, to a list inside it and out again.

use std::cmp::max_by_key;

use anyhow::{Result, bail, ensure};

use super::{Window, first_few, is_same_name, quoted};

/// Follows strings and nesting, a byte at a time.
#[derive(Default)]
pub struct Scanner {
    pub depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Scanner {
    /// False for a string's quotes too.
    pub fn is_outside_strings(&mut self, byte: u8) -> bool {
        let was_in_string = self.in_string;
        match byte {
            _ if std::mem::take(&mut self.is_escaped) => {}
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            b'[' | b'{' if !self.in_string => self.depth += 1,
            b']' | b'}' if !self.in_string => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        !was_in_string && !self.in_string
    }
}

/// Whether a byte outside strings, with the depth after it, ends a member of the outermost value.
fn ends_member(byte: u8, depth: usize) -> bool {
    depth == 0 || depth == 1 && byte == b','
}

/// Moves to the first byte outside strings that `is_wanted`, given the depth after it, and returns it.
fn seek(window: &mut Window, depth: usize, is_wanted: fn(u8, usize) -> bool) -> Result<u8> {
    let mut scanner = Scanner {
        depth,
        ..Scanner::default()
    };
    loop {
        let is_found = |byte| scanner.is_outside_strings(byte) && is_wanted(byte, scanner.depth);
        let found = window.rest().bytes().position(is_found);
        window.advance(found.unwrap_or(window.rest().len()));
        match found {
            Some(_) => return Ok(window.rest().as_bytes()[0]),
            None if window.is_complete() => bail!(
                window.error("the file ends inside an object; it was cut short, so save it again")
            ),
            None => window.extend()?,
        }
    }
}

/// Moves past the end of so many open objects and lists.
pub fn close(window: &mut Window, depth: usize) -> Result<()> {
    seek(window, depth, |_, depth| depth == 0).map(|_| window.advance(1))
}

/// Moves past white space, with enough in view for any key.
fn look(window: &mut Window) -> Result<Option<u8>> {
    loop {
        window.advance(window.rest().len() - window.rest().trim_start().len());
        if window.is_complete() || window.rest().len() > 64 << 10 {
            return Ok(window.rest().bytes().next());
        }
        window.extend()?;
    }
}

/// The key of the member that starts `json`, and the text from its value on.
fn key_of(json: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(json).into_iter::<String>();
    let key = strings.next()?.ok()?;
    let value = json[strings.byte_offset()..].trim_start();
    Some((key, value.strip_prefix(':')?.trim_start()))
}

/// From the start of an object, moves just inside the list at `path`.
pub fn descend(window: &mut Window, path: &[String]) -> Result<()> {
    let no_list = |window: &Window, found: &str| {
        let wanted = quoted(&path.join("."));
        window.error(format!(
            "there is no list at {wanted}{found}; correct `--rows`"
        ))
    };
    for part in path {
        ensure!(
            matches!(look(window)?, Some(b'[' | b'{')),
            no_list(window, "")
        );
        let mut keys = Vec::new();
        for index in 0.. {
            window.advance(1);
            look(window)?;
            let rest = window.rest();
            let (key, value) = key_of(rest).unwrap_or((index.to_string(), rest));
            window.advance(rest.len() - value.len());
            if is_same_name(&key, part) {
                break;
            }
            keys.extend((keys.len() < 100).then(|| quoted(&key)));
            if seek(window, 1, ends_member)? != b',' {
                bail!(no_list(window, &format!(", only {}", first_few(&keys))));
            }
        }
    }
    ensure!(look(window)? == Some(b'['), no_list(window, ""));
    window.advance(1);
    Ok(())
}

/// The key of the longest member of the object that starts `json`, if that is a list. The text may be cut short.
pub fn longest_list(json: &str) -> Option<String> {
    let (mut scanner, mut start, mut longest) = (Scanner::default(), 1, 0..0);
    for (at, byte) in json.bytes().enumerate() {
        let is_end = scanner.is_outside_strings(byte) && ends_member(byte, scanner.depth);
        if is_end || at + 1 == json.len() {
            longest = max_by_key(start..at, longest, ExactSizeIterator::len);
            start = at + 1;
            if scanner.depth == 0 {
                break;
            }
        }
    }
    let (key, value) = key_of(json.get(longest.start..)?)?;
    value.starts_with('[').then_some(key)
}

/// Python writes these in JSON. False if the window holds none.
pub fn replace_non_numbers(window: &mut Window) -> bool {
    let (text, mut scanner) = (window.rest(), Scanner::default());
    let (mut mended, mut done) = (String::new(), 0);
    for (at, byte) in text.bytes().enumerate() {
        let is_here = |word: &&str| text[at..].starts_with(word);
        if scanner.is_outside_strings(byte)
            && at >= done
            && b"NI-".contains(&byte)
            && let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(is_here)
        {
            mended.extend([&text[done..at], "null"]);
            done = at + word.len();
        }
    }
    if done > 0 {
        mended += &text[done..];
        window.replace(mended);
    }
    done > 0
}
