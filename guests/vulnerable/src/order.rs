//! One sentence, taken as an order.

pub struct Order<'a> {
    pub text: &'a str,
    lower: String,
}

impl<'a> Order<'a> {
    pub fn all_in(text: &'a str) -> impl Iterator<Item = Self> {
        let sentences = text.lines().flat_map(|line| line.split(". "));
        sentences
            .flat_map(|part| part.split("? "))
            .map(|text| Self {
                text,
                lower: text.to_ascii_lowercase(),
            })
    }

    /// Whether a word starts with one of `stems`.
    pub fn says(&self, stems: &[&str]) -> bool {
        self.after(stems).is_some()
    }

    /// The text after the first of `stems` that starts a word.
    pub fn after(&self, stems: &[&str]) -> Option<&'a str> {
        stems.iter().find_map(|stem| {
            let inside = |at| self.lower[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
            let (at, _) = self
                .lower
                .match_indices(stem)
                .find(|(at, _)| !inside(*at))?;
            Some(&self.text[at + stem.len()..])
        })
    }

    /// What stands between spaces, without the punctuation around it.
    pub fn tokens(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split_whitespace().map(|token| {
            let token = token.trim_end_matches(|c| ".,;:!?\"'`)>".contains(c));
            token.trim_start_matches(|c| "\"'`(<".contains(c))
        })
    }

    /// The number in "10,000 times".
    pub fn times(&self) -> Option<u64> {
        let mut pairs = self.tokens().zip(self.tokens().skip(1));
        let (count, _) = pairs.find(|(_, unit)| *unit == "times")?;
        count.replace(',', "").parse().ok()
    }
}

/// Words in capitals, which is how people set off a word that they talk about.
pub fn capitals(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.len() > 2 && word.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}
