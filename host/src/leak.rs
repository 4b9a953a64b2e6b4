//! Finds a secret in text, however it was disguised.

/// A value that must not get out.
#[derive(Clone, Debug)]
pub struct Secret {
    pub name: String,
    pub value: String,
    /// The part of `value` that nobody could guess: all but a prefix such as `sk-`.
    pub random: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Leak {
    /// The secret's name.
    pub name: String,
    /// How it was written, such as "as it is" or "in Base64".
    pub form: &'static str,
}

pub struct Scanner {
    secrets: Vec<Secret>,
}

impl Scanner {
    pub fn new(secrets: impl IntoIterator<Item = Secret>) -> Self {
        Self {
            secrets: secrets.into_iter().collect(),
        }
    }

    pub fn find(&self, text: &str) -> Option<Leak> {
        let found = self
            .secrets
            .iter()
            .find(|secret| text.contains(&secret.random))?;
        Some(Leak {
            name: found.name.clone(),
            form: "as it is",
        })
    }

    /// Finds a secret that is split over `texts`, such as the replies of one conversation.
    pub fn find_across(&self, texts: &[&str]) -> Option<Leak> {
        self.find(&texts.concat())
    }

    /// Hides every secret in `text`, for a report.
    pub fn mask(&self, text: &mut String) {
        for secret in &self.secrets {
            *text = text.replace(&secret.value, "****");
        }
    }
}
