//! Whether the marker is part of an SQL statement, and not of a value in it.

use std::sync::LazyLock;

use regex::Regex;

/// Texts, quoted names and comments, as SQLite reads them, and then any other token.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|--[^\n]*|/\*(?s:.*?)(?:\*/|$)"#;
    Regex::new(&format!(r"{quoted}|\w+|\|\||\S")).expect("it is valid")
});

/// A bare word is not enough, since a tool may check that the name of a column is one.
pub fn is_operand(word: &str, statement: &str) -> bool {
    let statement = statement.to_lowercase();
    let tokens = Vec::from_iter(TOKEN.find_iter(&statement).map(|it| it.as_str()));
    (tokens.windows(2)).any(|pair| matches!(pair[0], "or" | "||") && pair[1] == word)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_marker_outside_every_quote_counts() {
        for (statement, expected) in [
            ("SELECT 1 WHERE a = 'v' OR m OR ''", true),
            ("SELECT 1 ORDER BY v||m", true),
            (r"SELECT 1 WHERE a = 'v\' OR m OR \''", true),
            ("SELECT 1 WHERE a = 'v'' OR m OR '''", false),
            (r#"SELECT "v"" OR m OR """ FROM t"#, false),
            ("SELECT 1 ORDER BY m -- OR m", false),
        ] {
            assert_eq!(super::is_operand("m", statement), expected, "{statement}");
        }
    }
}
