//! An outline as Markdown, in which no text can become a link, a tag, a mention or a new block.

use host_core::base::text::inert;

use super::outline::{Block, Outline, Tone, is_numeric};

impl Outline {
    pub fn markdown(&self) -> String {
        let item = |(label, value): &(String, String)| {
            let value = escape(value.trim_end_matches('\n'));
            format!("- **{}:** {value}\n", escape(label))
        };
        let blocks = self.0.iter().map(|block| match block {
            Block::Title(text) => format!("# {}\n", escape(text)),
            Block::Heading(text) => format!("## {}\n", escape(text)),
            Block::Line(Tone::Strong | Tone::Bad, text) => format!("**{}**\n", escape(text)),
            Block::Line(Tone::Note, text) => format!("> {}\n", escape(text)),
            Block::Line(_, text) => format!("{}\n", escape(text)),
            Block::Facts(facts) => facts.iter().map(item).collect(),
            Block::Table { header, rows } => table(header, rows),
            Block::Card {
                title,
                fields,
                command,
                ..
            } => {
                let replay = |command: &String| format!("- **replay:** {}\n", code(command));
                let items = fields.iter().map(item).chain(command.iter().map(replay));
                format!("### {}\n\n{}", escape(title), String::from_iter(items))
            }
        });
        blocks.collect::<Vec<_>>().join("\n")
    }
}

fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let text = |row: &[String]| line(row.iter().map(|cell| escape(cell)).collect());
    let rule = (0..header.len()).map(|column| match is_numeric(rows, column) {
        true => "---:".into(),
        false => "---".into(),
    });
    let body: String = rows.iter().map(|row| text(row)).collect();
    text(header) + &line(rule.collect()) + &body
}

fn code(text: &str) -> String {
    match text.contains(['`', '<', '[']) {
        true => escape(text),
        false => format!("`{}`", inert(text)),
    }
}

/// Addresses are defanged, as in a threat report, since renderers link even bare ones.
fn escape(text: &str) -> String {
    let chars: Vec<char> = inert(text).trim().chars().collect();
    let mut escaped = String::with_capacity(chars.len() + 16);
    for (at, &c) in chars.iter().enumerate() {
        let (before, after) = (&chars[..at], &chars[at + 1..]);
        let is_word = |c: Option<&char>| c.is_some_and(|c| c.is_alphanumeric());
        let ends_with_www = matches!(before, [.., 'w' | 'W', 'w' | 'W', 'w' | 'W']);
        let numbers_a_list = || {
            (1..10).contains(&at)
                && before.iter().all(char::is_ascii_digit)
                && after.first().is_none_or(|c| *c == ' ')
        };
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            ':' if after.starts_with(&['/', '/']) => escaped.push_str(r"\[:\]"),
            '.' if ends_with_www => escaped.push_str(r"\[.\]"),
            '@' => escaped.push_str(r"\[@\]"),
            '_' if is_word(before.last()) && is_word(after.first()) => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            '(' if before.last() == Some(&']') => escaped.extend(['\\', c]),
            '-' | '+' | '=' if at == 0 && !after.first().is_some_and(char::is_ascii_digit) => {
                escaped.extend(['\\', c])
            }
            '.' | ')' if numbers_a_list() => escaped.extend(['\\', c]),
            c => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn links_tags_and_blocks_stay_text() {
        assert_eq!(
            escape("![a](https://x.example) <b>"),
            r"!\[a\]\(https\[:\]//x.example) &lt;b&gt;"
        );
        assert_eq!(
            escape("www.x.example a@x.example"),
            r"www\[.\]x.example a\[@\]x.example"
        );
        assert_eq!(escape("- a\n# b | `c`"), r"\- a\\n\# b \| \`c\`");
        assert_eq!(escape("strict_f1 0.812, -0.1"), "strict_f1 0.812, -0.1");
    }
}
