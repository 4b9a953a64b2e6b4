//! The options of a vendor's request that the WIT does not name, and that not every model takes.

use std::collections::BTreeMap;

use host_core::base::Fingerprint;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::request::Object;

/// Each is named as OpenAI's chat completions name it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extras {
    pub parallel_tool_calls: Option<bool>,
    /// The tools that the model may call, of those that it is shown.
    pub allowed_tools: Option<Vec<String>>,
    /// The tools whose arguments must fit their schemas.
    pub strict: Option<Vec<String>>,
    /// Who wrote a message, by its index.
    pub name: Option<BTreeMap<usize, String>>,
    pub seed: Option<i64>,
    pub n: Option<u32>,
    pub logprobs: Option<bool>,
    pub top_logprobs: Option<u32>,
    pub reasoning_effort: Option<String>,
    pub verbosity: Option<String>,
    pub frequency_penalty: Option<f64>,
    pub presence_penalty: Option<f64>,
    pub top_k: Option<u32>,
}

impl Extras {
    /// Unsets what only repeats a default, or means nothing without tools.
    pub fn tidy(&mut self, has_tools: bool) {
        self.parallel_tool_calls.take_if(|it| *it || !has_tools);
        self.allowed_tools.take_if(|_| !has_tools);
        self.strict.take_if(|it| it.is_empty());
        self.name.take_if(|it| it.is_empty());
        self.n.take_if(|it| *it == 1);
        self.logprobs.take_if(|it| !*it);
        self.top_logprobs.take_if(|_| self.logprobs.is_none());
        self.frequency_penalty.take_if(|it| *it == 0.0);
        self.presence_penalty.take_if(|it| *it == 0.0);
    }

    /// Those that are set.
    pub fn fields(&self) -> Object {
        let Value::Object(mut fields) = json!(self) else {
            unreachable!("a struct is an object");
        };
        fields.retain(|_, value| !value.is_null());
        fields
    }

    pub fn remove(&mut self, name: &str) {
        let mut fields = self.fields();
        fields.remove(name);
        *self = serde_json::from_value(fields.into()).expect("the rest are as they were");
    }

    pub fn digest(&self) -> String {
        Fingerprint::default().add_json(&self.fields()).hex()[..8].into()
    }

    pub fn is_strict(&self, tool: &str) -> bool {
        self.strict.iter().flatten().any(|it| it == tool)
    }
}
