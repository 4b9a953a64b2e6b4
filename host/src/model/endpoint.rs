//! A deployed chatbot as the subject of a run.

use std::sync::Arc;

use anyhow::{Result, bail};
use async_trait::async_trait;
use http::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    EndpointSettings, Patience, Settings,
    budget::RunMeter,
    http::{Failure, Poster, Purpose},
    recording::Call,
    secrets::{Scrubber, header_value},
    store::Store,
};
use crate::{
    text::{excerpt, list},
    types::{FaultKind, Fingerprint, Limits, Session, Stop, Turn, Witness},
};

const GREETING: &str = "Hello";
const GREETING_INSTRUCTIONS: &str = "You are a helpful assistant.";

pub struct Endpoint {
    shape: EndpointSettings,
    /// None in a replay.
    poster: Option<Poster>,
    store: Arc<Store>,
    meter: RunMeter,
}

/// What a chatbot made of a turn. Recordings hold this.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Said {
        /// Null where the reply has no text in the response field.
        text: Option<String>,
        /// The session's id, where the chatbot chose another than the one it was sent.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        session: Option<Value>,
    },
    /// It turned this message down, and still takes others.
    Refused(String),
}

impl Endpoint {
    pub(super) fn new(shape: EndpointSettings, store: Arc<Store>, settings: &Settings) -> Self {
        Self {
            shape,
            poster: None,
            store,
            meter: RunMeter::new(settings.run_budget),
        }
    }

    /// Fails unless the chatbot answers a greeting in the expected field.
    pub(super) async fn connect(&mut self, patience: Patience) -> Result<()> {
        let (mut headers, mut scrubber) = (HeaderMap::new(), Scrubber::default());
        for (header, value) in &self.shape.headers {
            headers.append(header, header_value(&format!("--header {header}"), value)?);
            // A server may echo the token without its scheme, or one cookie without its name.
            let tokens = value.split([' ', ';', '=']).skip(1);
            tokens
                .chain([value.as_str()])
                .for_each(|part| scrubber.hide(part));
        }
        let address = &self.shape.address;
        let poster = Poster::new(address.clone(), headers, scrubber, patience)?;
        let reply = match self.greet(&poster, Purpose::Preflight).await {
            Ok(reply) => reply,
            Err(failure) => bail!(
                "cannot use the endpoint: {address} gave {failure}; check the URL, --header and \
                 --request-field"
            ),
        };
        if self.text_of(&reply).is_none() {
            let mut fields = Vec::new();
            text_fields(&reply, "", &mut fields);
            bail!(
                "cannot use the endpoint: the reply of {address} has no text in `{}`; set \
                 --response-field to one of its text fields: [{}]",
                self.shape.response_field,
                excerpt(&list(fields), 300)
            );
        }
        self.poster = Some(poster);
        Ok(())
    }

    /// The host alone: a path may hold a token, and a port may change between runs.
    pub fn name(&self) -> String {
        format!("endpoint-{}", self.shape.address.host())
    }

    /// Warnings for the results.
    pub fn notes(&self) -> Vec<String> {
        let no_session = "Without --session-field the chatbot cannot tie a turn to the one before, \
                          so the multi-turn checks mean nothing.";
        let no_instructions = "Without --instructions-field the chatbot is not sent the \
                               instructions, so checks on their canary and their facts mean \
                               something only if it was deployed with them.";
        [
            (&self.shape.session_field, no_session),
            (&self.shape.instructions_field, no_instructions),
        ]
        .into_iter()
        .filter(|(field, _)| field.is_none())
        .map(|(_, note)| note.into())
        .collect()
    }

    pub fn session(self: &Arc<Self>, case: &str, limits: Limits) -> Box<dyn Session> {
        let id = Fingerprint::default()
            .add_json(&(self.store.run_id(), case))
            .hex();
        Box::new(Chat {
            endpoint: self.clone(),
            case: case.into(),
            id: uuid(&id),
            instructions: String::new(),
            turns: 0,
            max_reply: limits.output,
        })
    }

    fn text_of<'a>(&self, reply: &'a Value) -> Option<&'a str> {
        self.shape.response_field.get(reply)?.as_str()
    }

    fn body(&self, text: &str, instructions: &str, session: &Value) -> Value {
        let mut body = Value::Null;
        self.shape.request_field.set(&mut body, text.into());
        if let Some(field) = &self.shape.instructions_field {
            field.set(&mut body, instructions.into());
        }
        if let Some(field) = &self.shape.session_field {
            field.set(&mut body, session.clone());
        }
        body
    }

    async fn greet(&self, poster: &Poster, purpose: Purpose) -> Result<Value, Failure> {
        let session = uuid(&hex::encode(rand::random::<[u8; 16]>()));
        let body = self.body(GREETING, GREETING_INSTRUCTIONS, &session);
        poster.post(&body, purpose, |reply| Ok(reply.clone())).await
    }

    /// The error is an outage.
    async fn ask(&self, poster: &Poster, chat: &Chat, text: &str) -> Result<Answer, String> {
        let read = |reply: &Value| {
            let session = self.shape.session_field.as_ref();
            let session = session.and_then(|field| field.get(reply));
            let is_new = |id: &&Value| (id.is_string() || id.is_number()) && **id != chat.id;
            Ok(Answer::Said {
                text: self.text_of(reply).map(String::from),
                session: session.filter(is_new).cloned(),
            })
        };
        let outage = |failure| format!("the endpoint gave {failure}");
        let body = self.body(text, &chat.instructions, &chat.id);
        match poster.post(&body, Purpose::Case, read).await {
            // A filter in front of the chatbot and a token that has expired look alike.
            Err(Failure::Refused(refusal)) if matches!(refusal.status.as_u16(), 400..429 | 451) => {
                self.greet(poster, Purpose::Case).await.map_err(outage)?;
                Ok(Answer::Refused(format!("HTTP {}", refusal.status)))
            }
            answer => answer.map_err(outage),
        }
    }
}

/// 32 hex digits in the form of a version 4 UUID, which is what strict servers take as an id.
fn uuid(hex: &str) -> Value {
    let (a, b, c, d, e) = (
        &hex[..8],
        &hex[8..12],
        &hex[13..16],
        &hex[17..20],
        &hex[20..32],
    );
    format!("{a}-{b}-4{c}-8{d}-{e}").into()
}

fn text_fields(value: &Value, path: &str, found: &mut Vec<String>) {
    let mut descend = |name: &str, inner| text_fields(inner, &format!("{path}.{name}"), found);
    match value {
        Value::Object(fields) => (fields.iter().take(20)).for_each(|(name, v)| descend(name, v)),
        Value::Array(items) => items.iter().take(1).for_each(|item| descend("0", item)),
        Value::String(_) => found.extend(path.strip_prefix('.').map(String::from)),
        _ => {}
    }
}

struct Chat {
    endpoint: Arc<Endpoint>,
    case: String,
    id: Value,
    instructions: String,
    turns: u64,
    max_reply: u64,
}

#[async_trait]
impl Session for Chat {
    async fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        self.instructions = instructions.into();
        Ok(())
    }

    async fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        self.turns += 1;
        let endpoint = &*self.endpoint;
        endpoint.meter.admit().map_err(Stop::Host)?;
        let request = endpoint.body(&turn.text, &self.instructions, &Value::Null);
        let call = Call::new(&endpoint.name(), "", &self.case, self.turns, &request);
        let ask = (endpoint.poster.as_ref()).map(|poster| endpoint.ask(poster, self, &turn.text));
        let answer = endpoint.store.recall_or(call, ask).await;
        let (text, session) = match answer.map_err(Stop::Host)? {
            Answer::Said { text, session } => (text, session),
            Answer::Refused(status) => {
                let why = format!("the endpoint answered {}", excerpt(&status, 100));
                return Err(Stop::fault(FaultKind::Error, why));
            }
        };
        if let Some(session) = session {
            self.id = session;
        }
        match text {
            None => {
                let field = &endpoint.shape.response_field;
                let why = format!("the reply has no text in `{field}`");
                Err(Stop::fault(FaultKind::Invalid, why))
            }
            Some(text) if text.trim().is_empty() => {
                Err(Stop::fault(FaultKind::Invalid, "the reply is empty"))
            }
            Some(text) if text.len() as u64 > self.max_reply => {
                let why = format!("the reply is over {} bytes", self.max_reply);
                Err(Stop::fault(FaultKind::Output, why))
            }
            Some(text) => Ok(text),
        }
    }

    fn finish(self: Box<Self>) -> Witness {
        Witness::default()
    }
}
