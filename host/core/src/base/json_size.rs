//! How much memory JSON would take once parsed, which may be 90 times its length.

/// What a guest's request may come to, in all its parts.
pub const MAX_IN_REQUEST: usize = 50_000;
/// What a server's reply may come to. A stream has an object or more for each token.
pub const MAX_IN_REPLY: usize = 400_000;

/// The room that `json` needs, in values of about 100 bytes. It need not be valid, and may have a
/// document on each line. A list or an object starts with room for four.
pub fn values(json: impl AsRef<[u8]>) -> usize {
    let (mut values, mut in_string, mut is_escaped) = (0, false, false);
    for byte in json.as_ref() {
        match byte {
            // No string has a raw line break, so a stray quote hides nothing on later lines.
            b'\n' | b'\r' => (values, in_string, is_escaped) = (values + 1, false, false),
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => values += 4,
            b',' if !in_string => values += 1,
            _ => {}
        }
    }
    values
}
