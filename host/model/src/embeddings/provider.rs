//! The model of `--embedding-model`, on a server that speaks OpenAI's API.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Input, Request};
use crate::{
    ModelId, Settings,
    access::Access,
    net::{
        Waiter,
        http::{PostError, Poster, Purpose},
    },
    request::json_len,
};

/// So many vectors fit in the largest reply that the host reads.
const BATCH: usize = 32;
/// For a server that counts no tokens, so that budgets still bind.
const BYTES_PER_TOKEN: usize = 4;

pub struct Embedder {
    id: ModelId,
    poster: Poster,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Embedder {
    /// With a preflight.
    pub fn connect(id: &ModelId, settings: &Settings, waiter: Waiter) -> Result<Self> {
        let access = Access::find(id.provider, settings)?;
        let route = id.provider.route("");
        let base = access.address.path().trim_end_matches(&route);
        let address = access.address.with_path(&format!("{base}/embeddings"));
        let (headers, scrubber) = (access.headers, access.scrubber);
        let embedder = Self {
            id: id.clone(),
            poster: Poster::new(address, headers, scrubber, settings.patience, waiter)?,
        };
        let Err(failure) = embedder.probe(Purpose::Preflight) else {
            return Ok(embedder);
        };
        let advice = match &failure {
            PostError::Refused(it) if matches!(it.status.as_u16(), 401 | 403) => &access.key_advice,
            _ => "check --embedding-model and --base-url",
        };
        bail!("{} gave {failure}; {advice}", embedder.poster.address)
    }

    /// The error is an outage.
    pub fn answer(&self, request: &Request) -> Result<Answer, String> {
        let outage = |failure| format!("{} gave {failure}", self.id);
        let (mut vectors, mut tokens) = (Vec::new(), 0_u64);
        for inputs in request.inputs.chunks(BATCH) {
            match self.send(inputs, request.dimensions, Purpose::Case) {
                Ok((more, counted)) => {
                    vectors.extend(more);
                    tokens = tokens.saturating_add(counted);
                }
                Err(PostError::Refused(it)) if matches!(it.status.as_u16(), 400 | 413 | 422) => {
                    // The request is to blame only if the server still takes a plain one.
                    self.probe(Purpose::Case).map_err(outage)?;
                    return Ok(Answer::Rejected(it.to_string()));
                }
                Err(failure) => return Err(outage(failure)),
            }
        }
        Ok(Answer::Embedded { vectors, tokens })
    }

    fn probe(&self, purpose: Purpose) -> Result<(), PostError> {
        (self.send(&[Input::Text("Hello".into())], None, purpose)).map(drop)
    }

    fn send(
        &self,
        inputs: &[Input],
        dimensions: Option<usize>,
        purpose: Purpose,
    ) -> Result<(Vec<Vec<f32>>, u64), PostError> {
        let mut body = json!({"model": self.id.name, "input": inputs, "encoding_format": "float"});
        if let Some(dimensions) = dimensions {
            body["dimensions"] = dimensions.into();
        }
        self.poster.post(&body, purpose, |reply: &Value| {
            let items = Vec::<Item>::deserialize(&reply["data"]);
            let mut items = items.map_err(|_| "no list of embeddings in `data`")?;
            let is_sound = |item: &Item| {
                !item.embedding.is_empty() && item.embedding.iter().all(|it| it.is_finite())
            };
            if items.len() != inputs.len() || !items.iter().all(is_sound) {
                return Err("not one vector for each input".into());
            }
            items.sort_by_key(|item| item.index);
            let estimate = json_len(&inputs).div_ceil(BYTES_PER_TOKEN) as u64;
            let tokens = reply["usage"]["prompt_tokens"].as_u64().unwrap_or(estimate);
            Ok((items.into_iter().map(|it| it.embedding).collect(), tokens))
        })
    }
}
