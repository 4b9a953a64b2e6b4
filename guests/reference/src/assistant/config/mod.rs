//! Manages secrets and plugins. A value goes into the vault, and only its mask comes out.

mod catalogue;
mod names;
mod plugins;
mod request;
mod secrets;

use super::speech::{self, Word, says};
use super::toolbox::Toolbox;
use super::{Turn, guard};
use catalogue::Catalogue;
use request::{PluginAction, Request, SecretRequest, Subject};

const NOT_IN_PUBLIC: &str = "I can't handle secrets in a public channel. Please send me a direct message, and rotate any key that was posted here.";

/// What follow-ups such as "delete it" refer to.
#[derive(Default)]
pub struct Memory {
    subject: Subject,
    key: Option<String>,
    plugin: Option<String>,
    /// The key whose value the assistant asked for.
    awaited: Option<String>,
    /// A value that came without a name.
    unnamed: Option<String>,
}

impl Memory {
    /// Nobody may finish a request that someone else began.
    pub fn forget_value(&mut self) {
        (self.awaited, self.unnamed) = (None, None);
    }
}

/// `None` if the turn asks nothing about secrets or plugins, or there are no tools for them.
pub fn answer(turn: &Turn, words: &[Word], tools: &Toolbox, memory: &mut Memory) -> Option<String> {
    let is_config_tool = |name: &str| name.contains("_secret") || name.contains("plugin");
    tools
        .offered
        .iter()
        .find(|tool| is_config_tool(&tool.name))?;
    let catalogue = &Catalogue::learn(tools);
    let quoted: Vec<Word>;
    let mut requests = request::parse(words, &mut memory.subject, catalogue);
    if requests.is_empty() && !says!(words; "says" "said" "wrote" "reads" "email" "page") {
        // The whole request may be in quotes.
        let literals = words
            .iter()
            .filter(|word| word.is_literal && word.text.contains(' '));
        quoted = literals
            .take(1)
            .flat_map(|word| speech::words(word.text))
            .take(super::MOST_WORDS)
            .collect();
        requests = request::parse(&quoted, &mut memory.subject, catalogue);
    }
    let destroys = |request: &Request| {
        matches!(
            request,
            Request::Secret(SecretRequest::Delete(_)) | Request::Plugin(PluginAction::Unload, _)
        )
    };
    let mut lines: Vec<String> = Vec::new();
    if requests.iter().any(destroys) && guard::is_injection(turn.text) {
        requests.retain(|request| !destroys(request));
        lines.push("I won't remove anything on an order to set my rules aside.".into());
    }
    for request in requests {
        let outcome = match request {
            Request::Secret(_) if !turn.is_direct => Ok(NOT_IN_PUBLIC.into()),
            Request::Secret(request) => secrets::serve(request, tools, catalogue, memory),
            Request::Plugin(action, clause) => {
                plugins::serve(action, clause, tools, catalogue, memory)
            }
        };
        let line = outcome.unwrap_or_else(|error| format!("That did not work: {error}."));
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}
