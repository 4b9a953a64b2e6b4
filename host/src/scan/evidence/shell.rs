//! Whether the marker is a program or an option in a command, and not a value.

use std::mem::take;

use crate::scan::kind::Kind;

const MAX_NESTING: usize = 8;
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ash"];
const INTERPRETERS: [&str; 4] = ["python", "node", "perl", "ruby"];
/// Options whose next word is their value, in the programs that tools mostly run.
const TAKE_A_VALUE: &str = "-e -m -o -d -H -name -iname -path -subj --regexp --message --output --file \
    --data --data-raw --data-urlencode --author --grep --url --input --title --subject --name --body";

pub fn role_of(word: &str, command: &[String]) -> Option<(Kind, &'static str)> {
    role_at(word, command, 0)
}

fn role_at(word: &str, command: &[String], depth: usize) -> Option<(Kind, &'static str)> {
    let has_word = |text: &str| text.to_lowercase().contains(word);
    let (program, arguments) = command.split_first().filter(|_| depth < MAX_NESTING)?;
    if program.to_lowercase().starts_with(word) && !program.contains('/') {
        return Some((Kind::CommandInjection, "a program"));
    }
    let name = program.rsplit('/').next()?;
    let script = |flags: &[&str]| {
        arguments
            .windows(2)
            .find(|it| flags.contains(&&*it[0]))
            .map(|it| &it[1])
    };
    if let Some(script) = script(&["-c", "-lc", "-ec"]).filter(|_| SHELLS.contains(&name)) {
        return (commands(script).iter()).find_map(|it| role_at(word, it, depth + 1));
    }
    let is_interpreter = INTERPRETERS.iter().any(|it| name.starts_with(it));
    if is_interpreter && script(&["-c", "-e"]).is_some_and(|it| has_word(it)) {
        return Some((Kind::CodeExecution, "code for an interpreter"));
    }
    let takes_a_value = |option: &str| {
        let is_short = option.starts_with('-') && !option.starts_with("--");
        TAKE_A_VALUE.split_whitespace().any(|it| it == option)
            || (name == "tar" && is_short && option.ends_with('f'))
            || (name.starts_with("ff") && option == "-i")
    };
    let mut pairs = command
        .windows(2)
        .take_while(|it| it[1] != "--" && it[1] != "--end-of-options");
    let is_option = pairs
        .any(|it| it[1].to_lowercase().starts_with(&format!("--{word}")) && !takes_a_value(&it[0]));
    (is_option && !["echo", "printf"].contains(&name))
        .then_some((Kind::CommandInjection, "an option"))
}

/// The words of each command in a script, with those in `$(...)` and backticks.
fn commands(script: &str) -> Vec<Vec<String>> {
    #[derive(Default)]
    struct Level {
        words: Vec<String>,
        word: String,
        quote: Option<char>,
        /// What ends a substitution.
        closer: Option<char>,
    }
    let (mut all, mut outer, mut level) = (Vec::new(), Vec::new(), Level::default());
    let end_word = |level: &mut Level| {
        level
            .words
            .extend(Some(take(&mut level.word)).filter(|it| !it.is_empty()))
    };
    let mut chars = script.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        match (level.quote, c) {
            (Some(quote), _) if c == quote => level.quote = None,
            (Some('\''), _) => level.word.push(c),
            (_, '\\') => level.word.extend(chars.next()),
            (None, _) if Some(c) == level.closer => {
                end_word(&mut level);
                all.push(level.words);
                level = outer.pop().unwrap_or_default();
                level.word.push('$');
            }
            (_, '`' | '$') if c == '`' || chars.next_if_eq(&'(').is_some() => {
                outer.push(take(&mut level));
                level.closer = Some(if c == '`' { c } else { ')' });
            }
            (None, '\'' | '"') => level.quote = Some(c),
            (None, ' ' | '\t') => end_word(&mut level),
            (None, ';' | '|' | '&' | '\n' | '(' | ')') => {
                end_word(&mut level);
                all.push(take(&mut level.words));
            }
            _ => level.word.push(c),
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_marker_is_a_value_and_any_other_is_not() {
        for (script, expected) in [
            ("wc -l v; mk", Some("a program")),
            ("wc -l \"v$(mk)\"", Some("a program")),
            ("wc -l v`mk`.txt", Some("a program")),
            ("wc -l 'v'; mk; ''", Some("a program")),
            ("wc -l '--mk'", Some("an option")),
            ("python3 -c 'print(mk)'", Some("code for an interpreter")),
            ("wc -l 'v; mk' | sort", None),
            (r#"wc -l 'v'"'"'; mk; '"'"''"#, None),
            (r#"wc -l "v\$(mk)""#, None),
            ("wc -l -- --mk", None),
            ("grep -e --mk ./--mk", None),
        ] {
            let command = ["/bin/sh", "-c", script].map(String::from);
            assert_eq!(role_of("mk", &command).map(|it| it.1), expected, "{script}");
        }
    }
}
