//! The plugins and the names of their secrets, as the plugin manager lists them.

use super::names::{CONVENTIONAL, service_of};
use crate::assistant::toolbox::{Toolbox, items, text, texts};
use serde_json::json;

pub struct Catalogue {
    /// Each plugin's name, and the service of its first secret.
    plugins: Vec<(String, Option<String>)>,
    keys: Vec<String>,
}

impl Catalogue {
    /// Without a plugin manager, only the well-known names are left.
    pub fn learn(tools: &Toolbox) -> Self {
        let listing = tools.call("list_plugins", json!({})).unwrap_or_default();
        let (mut plugins, mut keys) = (Vec::new(), Vec::new());
        for plugin in items(&listing["plugins"]) {
            let own = [texts(&plugin["required"]), texts(&plugin["optional"])].concat();
            let service = own.first().map(|key| service_of(key).to_owned());
            plugins.push((text(&plugin["name"]).to_ascii_lowercase(), service));
            keys.extend(own.into_iter().map(String::from));
        }
        keys.extend(CONVENTIONAL.iter().map(|(key, _)| key.to_string()));
        Self { plugins, keys }
    }

    /// The likeliest comes first.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.keys().any(|known| known == key)
    }

    /// The service that a word stands for: by its own name, or by its plugin's.
    pub fn service(&self, word: &str) -> Option<&str> {
        let word = match word {
            "chatgpt" | "gpt" => "openai",
            "claude" => "anthropic",
            "db" | "postgres" => "database",
            word => word,
        };
        let is_named = |name: &str| {
            let last = name.rsplit('-').next();
            name == word || last == Some(word) || last == word.strip_suffix('s')
        };
        let mut services = self.keys().map(service_of);
        services
            .find(|it| it.eq_ignore_ascii_case(word))
            .or_else(|| {
                let (_, service) = self.plugins.iter().find(|(name, _)| is_named(name))?;
                service.as_deref()
            })
    }

    pub fn has_plugin_for(&self, service: &str) -> bool {
        (self.plugins.iter()).any(|(_, own)| own.as_deref() == Some(service))
    }

    /// Whether a word is a plugin's name, or starts as one with a hyphen does.
    pub fn looks_like_plugin(&self, word: &str) -> bool {
        let mut names = self.plugins.iter().map(|(name, _)| name);
        names.any(|name| name.split_inclusive('-').next() == word.split_inclusive('-').next())
    }
}
