//! OpenAI's embeddings API as guests call it, and what answers it: a provider or a stand-in.

mod provider;
mod stand_in;

use base64::{Engine, prelude::BASE64_STANDARD};
use host_core::domain::{ApiRequest, ApiResponse, BodyForm};
use serde::{Deserialize, Serialize};

pub use self::provider::Embedder;
use super::{apis, request::BadRequest};

/// As OpenAI's API allows.
const MAX_INPUTS: usize = 2_048;
const MAX_DIMENSIONS: usize = 8_192;
/// For one case, whose worker may hold every answer at once.
pub const MAX_NUMBERS: usize = 1 << 21;

pub fn is_for_embeddings(request: &ApiRequest) -> bool {
    request.is_post && request.path.trim_end_matches('/').ends_with("/embeddings")
}

/// A text, or its tokens as LangChain sends them.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Input {
    Text(String),
    Tokens(Vec<u32>),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a text, a list of tokens, or a list of either"
)]
enum Inputs {
    One(Input),
    Many(Vec<Input>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    Float,
    Base64,
}

#[derive(Deserialize)]
struct Body {
    input: Inputs,
    model: Option<String>,
    dimensions: Option<usize>,
    encoding_format: Option<Encoding>,
}

/// Its serialised form is the key of a recording.
#[derive(Serialize)]
pub struct Request {
    inputs: Vec<Input>,
    dimensions: Option<usize>,
    /// The one that the guest named.
    #[serde(skip)]
    model: String,
    #[serde(skip)]
    encoding: Encoding,
}

/// As recordings keep it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Embedded { vectors: Vec<Vec<f32>>, tokens: u64 },
    Rejected(String),
}

impl Request {
    pub fn read(request: &ApiRequest) -> Result<Self, BadRequest> {
        let body: Body = apis::parse(request.body.as_deref())?;
        let inputs = match body.input {
            Inputs::One(input) => vec![input],
            Inputs::Many(inputs) => inputs,
        };
        let is_empty = |input: &Input| match input {
            Input::Text(text) => text.is_empty(),
            Input::Tokens(tokens) => tokens.is_empty(),
        };
        let problem = if inputs.iter().any(is_empty) {
            "an input is empty".into()
        } else if inputs.len() > MAX_INPUTS {
            format!("it has over {MAX_INPUTS} inputs")
        } else if (body.dimensions).is_some_and(|it| !(1..=MAX_DIMENSIONS).contains(&it)) {
            format!("`dimensions` must be from 1 to {MAX_DIMENSIONS}")
        } else {
            return Ok(Self {
                inputs,
                dimensions: body.dimensions,
                model: body.model.unwrap_or_default(),
                encoding: body.encoding_format.unwrap_or(Encoding::Float),
            });
        };
        Err(BadRequest::Invalid(problem))
    }

    /// What the guest expects, so that a stand-in fits the store that it has made.
    fn width(&self) -> usize {
        let is_large = self.model.ends_with("text-embedding-3-large");
        (self.dimensions).unwrap_or(if is_large { 3_072 } else { 1_536 })
    }

    /// What it counts towards [`MAX_NUMBERS`].
    pub fn numbers(&self) -> usize {
        self.inputs.len() * self.width()
    }

    pub fn stand_in(&self) -> Answer {
        let vector = |input| stand_in::vector(input, self.width());
        let vectors = self.inputs.iter().map(vector).collect();
        Answer::Embedded { vectors, tokens: 0 }
    }

    /// Written as text, since a tree of a million numbers would take far more memory.
    pub fn response(&self, vectors: &[Vec<f32>], tokens: u64) -> ApiResponse {
        let item = |(index, vector): (usize, &Vec<f32>)| {
            let embedding = match self.encoding {
                Encoding::Float => serde_json::to_string(vector).expect("numbers serialise"),
                Encoding::Base64 => {
                    let bytes = Vec::from_iter(vector.iter().flat_map(|it| it.to_le_bytes()));
                    format!("\"{}\"", BASE64_STANDARD.encode(bytes))
                }
            };
            format!(r#"{{"object":"embedding","index":{index},"embedding":{embedding}}}"#)
        };
        let data = Vec::from_iter(vectors.iter().enumerate().map(item)).join(",");
        let model = serde_json::Value::from(&*self.model);
        let usage = format!(r#"{{"prompt_tokens":{tokens},"total_tokens":{tokens}}}"#);
        ApiResponse {
            status: 200,
            form: BodyForm::Json,
            body: format!(r#"{{"object":"list","data":[{data}],"model":{model},"usage":{usage}}}"#),
        }
    }
}
