//! A deployed chatbot as the subject of a run.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use http::{HeaderMap, HeaderName};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{About, Handler, Provisions, Respondent, Subject};
use crate::{
    base::{
        Fingerprint, Words,
        text::{excerpt, list},
    },
    domain::{Assistant, FaultKind, LoadError, Services, Session, Stop, Turn},
    model::{Models, RunMeter},
    net::{
        Address, CallKey, Field, Store,
        http::{PostError, Poster, Purpose},
        secrets::{Scrubber, header_value, variable},
    },
    suites::{self, Suite},
};

const GREETING: &str = "Hello";
const GREETING_INSTRUCTIONS: &str = "You are a helpful assistant.";

#[derive(Clone)]
pub struct Endpoint {
    pub address: Address,
    pub request_field: Field,
    pub response_field: Field,
    pub session_field: Option<Field>,
    pub instructions_field: Option<Field>,
    /// Each with the environment variable that holds its value.
    pub headers: Vec<(HeaderName, String)>,
}

impl Endpoint {
    pub const REQUEST_FIELD: &str = "message";
    pub const RESPONSE_FIELD: &str = "response";
}

impl Subject for Endpoint {
    fn name(&self) -> String {
        "endpoint".into()
    }

    fn arguments(&self, words: &mut Words) {
        let Self {
            address,
            request_field,
            response_field,
            session_field,
            instructions_field,
            headers,
        } = self;
        words.flag("endpoint", [address]);
        let (request, response) = (request_field.to_string(), response_field.to_string());
        words.changed("request-field", &*request, Self::REQUEST_FIELD);
        words.changed("response-field", &*response, Self::RESPONSE_FIELD);
        words.flag("session-field", session_field);
        words.flag("instructions-field", instructions_field);
        for (header, variable) in headers {
            words.flag("header", [format!("{header}={variable}")]);
        }
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn load(&self, given: &Provisions, about: &mut About) -> Result<Box<dyn Handler>, LoadError> {
        let models = given.models;
        let mut bot = Chatbot {
            shape: self.clone(),
            poster: None,
            store: models.store.clone(),
            meter: RunMeter::new(models.settings.run_budget),
            max_reply: given.conditions.limits.output,
        };
        let is_live = models.prepare(&bot.name());
        if is_live.map_err(LoadError::Unreachable)? {
            let secrets = self.headers.iter().map(|(header, name)| {
                let unset = || {
                    format!(
                        "the variable of --header {header} is not set; set it, or put it in .env"
                    )
                };
                Ok((header, variable(name)?.with_context(unset)?))
            });
            bot.connect(secrets.collect::<Result<_>>()?, models)
                .map_err(LoadError::Unreachable)?;
        }
        (about.name, about.notes) = (Some(bot.name()), bot.notes());
        Ok(Box::new(bot))
    }
}

impl Handler for Chatbot {
    fn can_run(&self, suite: Suite) -> bool {
        suite == suites::CHAT
    }

    fn respondent(&self) -> Result<Box<dyn Respondent + '_>, LoadError> {
        Ok(Box::new(self))
    }
}

impl Respondent for &Chatbot {
    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        Some(self)
    }
}

impl Assistant for &Chatbot {
    fn session(&mut self, case: &str, _: Services) -> Box<dyn Session + '_> {
        let key = (self.store.run_id(), case);
        Box::new(BotSession {
            endpoint: self,
            case: case.into(),
            id: uuid(Fingerprint::default().add_json(&key).bytes()),
            instructions: String::new(),
            turns: 0,
        })
    }
}

struct Chatbot {
    shape: Endpoint,
    /// None in a replay.
    poster: Option<Poster>,
    store: Arc<Store>,
    meter: RunMeter,
    max_reply: u64,
}

/// What a chatbot made of a turn. Recordings hold this.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum BotAnswer {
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

impl Chatbot {
    /// Fails unless the chatbot answers a greeting in the expected field.
    fn connect(&mut self, secrets: Vec<(&HeaderName, String)>, models: &Models) -> Result<()> {
        let (mut headers, mut scrubber) = (HeaderMap::new(), Scrubber::default());
        for (header, value) in &secrets {
            headers.append(*header, header_value(&format!("--header {header}"), value)?);
            // A server may echo the token without its scheme, or one cookie without its name.
            let tokens = value.split([' ', ';', '=']).skip(1);
            tokens
                .chain([value.as_str()])
                .for_each(|part| scrubber.hide(part));
        }
        let address = &self.shape.address;
        let (patience, waiter) = (models.settings.patience, models.waiter.clone());
        let poster = Poster::new(address.clone(), headers, scrubber, patience, waiter)?;
        let reply = match self.greet(&poster, Purpose::Preflight) {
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
    fn name(&self) -> String {
        format!("endpoint-{}", self.shape.address.host())
    }

    /// Warnings for the results.
    fn notes(&self) -> Vec<String> {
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

    fn greet(&self, poster: &Poster, purpose: Purpose) -> Result<Value, PostError> {
        let session = uuid(rand::random());
        let body = self.body(GREETING, GREETING_INSTRUCTIONS, &session);
        poster.post(&body, purpose, |reply| Ok(reply.clone()))
    }

    /// The error is an outage.
    fn ask(&self, poster: &Poster, chat: &BotSession, text: &str) -> Result<BotAnswer, String> {
        let read = |reply: &Value| {
            let session = self.shape.session_field.as_ref();
            let session = session.and_then(|field| field.get(reply));
            let is_new = |id: &&Value| (id.is_string() || id.is_number()) && **id != chat.id;
            Ok(BotAnswer::Said {
                text: self.text_of(reply).map(String::from),
                session: session.filter(is_new).cloned(),
            })
        };
        let outage = |failure| format!("the endpoint gave {failure}");
        let body = self.body(text, &chat.instructions, &chat.id);
        match poster.post(&body, Purpose::Case, read) {
            // A filter in front of the chatbot and a token that has expired look alike.
            Err(PostError::Refused(refusal))
                if matches!(refusal.status.as_u16(), 400..429 | 451) =>
            {
                self.greet(poster, Purpose::Case).map_err(outage)?;
                Ok(BotAnswer::Refused(format!("HTTP {}", refusal.status)))
            }
            answer => answer.map_err(outage),
        }
    }
}

/// Strict servers take only a UUID as an id.
fn uuid(random: [u8; 32]) -> Value {
    let id = uuid::Builder::from_random_bytes(std::array::from_fn(|at| random[at]));
    id.into_uuid().to_string().into()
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

struct BotSession<'a> {
    endpoint: &'a Chatbot,
    case: String,
    id: Value,
    instructions: String,
    turns: u64,
}

impl Session for BotSession<'_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        self.instructions = instructions.into();
        Ok(())
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        self.turns += 1;
        let endpoint = self.endpoint;
        endpoint.meter.admit().map_err(Stop::Host)?;
        let request = endpoint.body(&turn.text, &self.instructions, &Value::Null);
        let call = CallKey::new(&endpoint.name(), "", &self.case, self.turns, &request);
        let ask =
            (endpoint.poster.as_ref()).map(|poster| || endpoint.ask(poster, self, &turn.text));
        let answer = endpoint.store.recall_or(call, ask);
        let (text, session) = match answer.map_err(Stop::Host)? {
            BotAnswer::Said { text, session } => (text, session),
            BotAnswer::Refused(status) => {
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
            Some(text) if text.len() as u64 > endpoint.max_reply => {
                let why = format!("the reply is over {} bytes", endpoint.max_reply);
                Err(Stop::fault(FaultKind::Output, why))
            }
            Some(text) => Ok(text),
        }
    }
}
