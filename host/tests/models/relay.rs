//! Puts requests of any form to the served APIs, in one case of a whole run.

use super::{server::*, *};

pub const CHAT: &str = "/v1/chat/completions";
pub const RESPONSES: &str = "/v1/responses";
pub const MESSAGES: &str = "/v1/messages";
pub const GEMINI: &str = "/v1beta/models/flash:generateContent";
pub const CONVERSE: &str = "/model/nova%3A0/converse";

/// The least request of an API, with `more` fields.
pub fn request(path: &str, more: Value) -> (String, Value) {
    let mut body = match path {
        RESPONSES => json!({"input": "Hi"}),
        _ if path.contains("enerateContent") => json!({"contents": [{"parts": [{"text": "Hi"}]}]}),
        _ if path.contains("/converse") => {
            json!({"messages": [{"role": "user", "content": [{"text": "Hi"}]}]})
        }
        _ => json!({"messages": [{"role": "user", "content": "Hi"}]}),
    };
    let more = more.as_object().unwrap().clone();
    body.as_object_mut().unwrap().extend(more);
    (path.into(), body)
}

pub struct Relay(pub Scratch);

impl Relay {
    pub fn new(requests: &[(String, Value)]) -> Self {
        let scratch = questions(1);
        scratch.write("relay.py", include_str!("relay.py"));
        scratch.write("requests.json", json!(requests).to_string());
        Self(scratch)
    }

    /// A run that must complete.
    #[track_caller]
    pub fn to(vendor: &str, server: &Server, requests: &[(String, Value)]) -> Self {
        let relay = Self::new(requests);
        relay.run(vendor, server, "").exits(0);
        relay
    }

    pub fn run(&self, vendor: &str, server: &Server, args: &str) -> Ran {
        let model = llm_on(vendor, server).replace("--handler llm", "");
        let mut command = run(&self.0, &format!("{model} {args}"));
        Ran::of(command.args(["--command", "python3 relay.py"]))
    }

    /// Its `status` and its `body`.
    pub fn response(&self, index: usize) -> Value {
        self.0.json("responses.json")[index].clone()
    }

    pub fn body(&self, index: usize) -> Value {
        self.response(index)["body"].clone()
    }

    pub fn notes(&self) -> Value {
        self.0.json("out.json")["notes"].clone()
    }
}
