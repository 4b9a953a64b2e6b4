//! Moves through JSON that is too large to parse, to a list inside it and out again.

use anyhow::Result;

use super::{
    columns::fold,
    notes::{Notes, first_few},
    row::quoted,
    window::Window,
};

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

/// Moves to the first byte outside strings that `is_wanted`, given the depth after it, and returns it.
fn seek(
    window: &mut Window,
    depth: usize,
    notes: &mut Notes,
    is_wanted: impl Fn(u8, usize) -> bool,
) -> Result<u8> {
    let mut scanner = Scanner {
        depth,
        ..Scanner::default()
    };
    loop {
        let found = window
            .rest()
            .bytes()
            .position(|byte| scanner.is_outside_strings(byte) && is_wanted(byte, scanner.depth));
        window.advance(found.unwrap_or(window.rest().len()));
        match found {
            Some(_) => return Ok(window.rest().as_bytes()[0]),
            None if window.is_complete() => {
                return Err(window
                    .error("the file ends inside an object; it was cut short, so save it again"));
            }
            None => window.extend(notes)?,
        }
    }
}

/// Moves past the end of so many open objects and lists.
pub fn close(window: &mut Window, depth: usize, notes: &mut Notes) -> Result<()> {
    seek(window, depth, notes, |_, depth| depth == 0)?;
    window.advance(1);
    Ok(())
}

/// Moves past white space, with enough in view for any key.
fn look(window: &mut Window, notes: &mut Notes) -> Result<Option<u8>> {
    loop {
        window.advance(window.rest().len() - window.rest().trim_start().len());
        if window.is_complete() || window.rest().len() > 64 << 10 {
            return Ok(window.rest().bytes().next());
        }
        window.extend(notes)?;
    }
}

/// From the start of an object, moves just inside the list at `path`.
pub fn descend(window: &mut Window, path: &[String], notes: &mut Notes) -> Result<()> {
    let wanted = quoted(&path.join("."));
    let no_list = |window: &Window, found: &str| {
        window.error(format!(
            "there is no list at {wanted}{found}; correct `--rows`"
        ))
    };
    for part in path {
        let opening = look(window, notes)?
            .filter(|byte| b"[{".contains(byte))
            .ok_or_else(|| no_list(window, ""))?;
        let mut keys = Vec::new();
        for index in 0.. {
            window.advance(1);
            look(window, notes)?;
            let mut key = index.to_string();
            let mut strings =
                serde_json::Deserializer::from_str(window.rest()).into_iter::<String>();
            if opening == b'{'
                && let Some(Ok(name)) = strings.next()
            {
                let length = strings.byte_offset();
                window.advance(length);
                seek(window, 1, notes, |byte, _| byte == b':')?;
                window.advance(1);
                key = name;
            }
            if key == *part || !fold(part).is_empty() && fold(&key) == fold(part) {
                break;
            }
            keys.extend((keys.len() < 100).then(|| quoted(&key)));
            if seek(window, 1, notes, |byte, depth| {
                depth == 0 || depth == 1 && byte == b','
            })? != b','
            {
                return Err(no_list(
                    window,
                    &format!(", only {}", first_few(keys.iter())),
                ));
            }
        }
    }
    if look(window, notes)? != Some(b'[') {
        return Err(no_list(window, ""));
    }
    window.advance(1);
    Ok(())
}

/// The key of the longest member of the object that starts `json`, if that is a list. The text may be cut short.
pub fn longest_list(json: &str) -> Option<String> {
    let (mut scanner, mut start, mut longest) = (Scanner::default(), 1, 0..0);
    for (at, byte) in json.bytes().enumerate().chain([(json.len(), b',')]) {
        let is_outside = scanner.is_outside_strings(byte);
        if at == json.len()
            || is_outside && (scanner.depth == 0 || scanner.depth == 1 && byte == b',')
        {
            if at.saturating_sub(start) > longest.len() {
                longest = start..at;
            }
            start = at + 1;
            if scanner.depth == 0 {
                break;
            }
        }
    }
    let member = &json[longest];
    let mut strings = serde_json::Deserializer::from_str(member).into_iter::<String>();
    let key = strings.next()?.ok()?;
    let value = member[strings.byte_offset()..]
        .trim_start()
        .strip_prefix(':')?;
    value.trim_start().starts_with('[').then_some(key)
}

/// Python writes these in JSON. False if the window holds none.
pub fn replace_non_numbers(window: &mut Window) -> bool {
    let (text, mut scanner) = (window.rest(), Scanner::default());
    let (mut mended, mut done) = (String::new(), 0);
    for (at, byte) in text.bytes().enumerate() {
        if scanner.is_outside_strings(byte)
            && at >= done
            && b"NI-".contains(&byte)
            && let Some(word) = ["NaN", "Infinity", "-Infinity"]
                .iter()
                .find(|word| text[at..].starts_with(**word))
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
