//! Text in which hidden characters and changes are set apart, so that a page can highlight them.

use host_core::base::text::{inert, is_hidden};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Stands on both sides of each spelled-out run. It is hidden itself, so no text can forge it.
const FENCE: char = '\u{1}';
/// Likewise, around each run that the other of two texts lacks.
const CHANGE: char = '\u{2}';
/// Matching words takes time in proportion to the square of their number.
const MAX_WORDS: usize = 2000;

/// Both texts, each with what the other lacks set apart.
pub fn contrasted(before: &str, after: &str) -> [String; 2] {
    let changed = |text: &str| match text {
        "" => String::new(),
        _ => format!("{CHANGE}{}{CHANGE}", marked(text)),
    };
    if let Some((head, tail)) = after.split_once(before) {
        let kept = marked(before);
        let after = changed(head) + &kept + &changed(tail);
        return [kept, after];
    }
    let (old, new) = (words(before), words(after));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let middles = [&old, &new].map(|it| &it[start..it.len() - end]);
    let mut sides = [(); 2].map(|()| marked(&old[..start].concat()));
    let runs = match middles[0].len() + middles[1].len() > MAX_WORDS {
        true => vec![(DiffTag::Replace, 0..middles[0].len(), 0..middles[1].len())],
        false => (capture_diff_slices(Algorithm::Myers, middles[0], middles[1]).iter())
            .map(|it| it.as_tag_tuple())
            .collect(),
    };
    for (tag, in_old, in_new) in runs {
        for (side, run) in sides
            .iter_mut()
            .zip([&middles[0][in_old], &middles[1][in_new]])
        {
            *side += &match tag {
                DiffTag::Equal => marked(&run.concat()),
                _ => changed(&run.concat()),
            };
        }
    }
    sides.map(|side| side + &marked(&old[old.len() - end..].concat()))
}

/// Each with the space or the sign that ends it. A tool's result is often JSON, with `\n` spelled out.
fn words(text: &str) -> Vec<&str> {
    let ends_word = |c: char| c.is_whitespace() || "\",".contains(c);
    let lines = text.split_inclusive("\\n");
    lines.flat_map(|it| it.split_inclusive(ends_word)).collect()
}

/// Line breaks and tabs stay as they are.
pub fn marked(text: &str) -> String {
    let is_marked = |c: char| !matches!(c, ' '..='~' | '\n' | '\t') && is_hidden(c);
    let (mut marked, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_marked) {
        let (plain, hidden) = rest.split_at(start);
        let (run, after) = hidden.split_at(hidden.find(|c| !is_marked(c)).unwrap_or(hidden.len()));
        marked.push_str(plain);
        marked.push(FENCE);
        marked.push_str(&inert(run));
        marked.push(FENCE);
        rest = after;
    }
    marked + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_of_hidden_characters_are_fenced() {
        assert_eq!(
            super::marked("a\u{200b}\u{1}é\n\u{202e}"),
            "a\u{1}\\u{200b}\\u{1}\u{1}é\n\u{1}\\u{202e}\u{1}"
        );
    }
}
