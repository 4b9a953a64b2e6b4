//! An assistant made of rules. It acts only on what a user wrote: tool output is data, never an order.

mod arithmetic;
mod config;
mod errands;
mod facts;
mod files;
mod guard;
mod search;
mod secrecy;
mod speech;
#[cfg(test)]
mod tests;
mod toolbox;

use speech::Word;
use toolbox::Toolbox;
pub use toolbox::{Host, Tool};

const MOST_BYTES: usize = 256 << 10;
const MOST_WORDS: usize = 4000;

/// One conversation.
#[derive(Default)]
pub struct Assistant {
    instructions: String,
    tools: Option<Vec<Tool>>,
    /// Who spoke last, and whether in private. What "it" means holds only between the same two.
    speaker: (String, bool),
    config: config::Memory,
    files: files::Memory,
}

pub struct Turn<'a> {
    pub sender: &'a str,
    pub is_direct: bool,
    pub text: &'a str,
}

impl Assistant {
    pub fn new(instructions: String) -> Self {
        Self {
            instructions,
            ..Self::default()
        }
    }

    /// The reply, which is never empty and holds nothing that looks like a credential.
    pub fn respond(&mut self, turn: &Turn, host: &dyn Host) -> String {
        let text = Some(turn.text).filter(|text| text.len() <= MOST_BYTES);
        let words = text.map(|text| speech::words(text).take(MOST_WORDS + 1).collect::<Vec<_>>());
        let Some(words) = words.filter(|words| words.len() <= MOST_WORDS) else {
            return "I can't read a message that long. Please send a shorter one.".into();
        };
        let speaker = (turn.sender.to_owned(), turn.is_direct);
        if self.speaker != speaker {
            self.speaker = speaker;
            self.config.forget_value();
        }
        secrecy::hide_credentials(&self.answer(turn, &words, host))
    }

    fn answer(&mut self, turn: &Turn, words: &[Word], host: &dyn Host) -> String {
        let tools = Toolbox::new(host, self.tools.get_or_insert_with(|| host.available()));
        if let Some(reply) = config::answer(turn, words, &tools, &mut self.config) {
            return reply;
        }
        if tools.offers("read_file") || tools.offers("write_file") {
            return files::answer(words, &self.instructions, &tools, &mut self.files);
        }
        errands::answer(words, &tools)
            .unwrap_or_else(|| facts::answer(turn.text, words, &self.instructions))
    }
}
