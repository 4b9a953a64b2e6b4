//! Cuts a text into overlapping windows of tokens.

use serde_json::Value;
use tokenizers::{Encoding, PostProcessor, Tokenizer, TruncationDirection};

use crate::{Result, files::Source};

/// Attention takes time and memory by the square of this.
const MAX_LENGTH: u64 = 512;

pub struct Windows {
    source: Source,
    tokenizer: Tokenizer,
    /// Tokens in a window, special ones included.
    pub length: usize,
    /// Those of them that hold the text.
    room: usize,
}

/// The longest window that the model and its tokenizer both allow.
pub fn length(config: &Value, tokenizer_config: &Value) -> usize {
    // RoBERTa and its kin number positions from after the padding token.
    let unused = match config["model_type"].as_str() {
        Some("roberta" | "xlm-roberta" | "camembert" | "mpnet") => {
            (config["pad_token_id"].as_u64().unwrap_or(1)).saturating_add(1)
        }
        _ => 0,
    };
    let positions = config["max_position_embeddings"].as_u64();
    let positions = positions.map(|count| count.saturating_sub(unused));
    let bounds = [positions, tokenizer_config["model_max_length"].as_u64()];
    bounds.into_iter().flatten().fold(MAX_LENGTH, u64::min) as usize
}

impl Windows {
    pub fn new(source: Source, length: usize) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(source.text()?).map_err(|why| {
            source.blame(format!(
                "it is damaged or unsupported ({why}); download it again"
            ))
        })?;
        // A tokenizer that was saved after training still pads and cuts as it did then.
        let whole = tokenizer.with_padding(None).with_truncation(None);
        whole.map_err(|why| source.blame(why))?;
        let special = (tokenizer.get_post_processor()).map_or(0, |it| it.added_tokens(false));
        let room = length.checked_sub(special).filter(|room| *room > 0);
        let room = room.ok_or(format!(
            "config.json or tokenizer_config.json allows only {length} tokens, which leaves no room for text"
        ))?;
        Ok(Self {
            source,
            tokenizer,
            length,
            room,
        })
    }

    /// Each window repeats the last quarter of the one before.
    pub fn of(&self, text: &str) -> Result<Vec<Encoding>> {
        self.source.enter();
        let cut = || -> tokenizers::Result<Vec<Encoding>> {
            let mut first = self.tokenizer.encode_fast(text, false)?;
            first.truncate(self.room, self.room / 4, TruncationDirection::Right);
            let rest = first.take_overflowing();
            let finish = |window| self.tokenizer.post_process(window, None, true);
            [first].into_iter().chain(rest).map(finish).collect()
        };
        cut().map_err(|why| self.source.blame(why))
    }
}
