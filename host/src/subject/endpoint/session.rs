//! One case at an endpoint: its turns, and where their answers come from.

use std::sync::Arc;

use host_core::{
    base::{Fingerprint, text::excerpt},
    domain::{
        Answer, Assistant, BlindSpots, Classifier, FaultKind, Finding, Input, Services, Session,
        Stop, ThreatSet, Turn, Witness,
    },
};
use host_model::net::{CallKey, Jar, Store, http::Poster, secrets::Scrubber};
use host_score::suites::Suite;
use serde_json::Value;

use super::{Block, BotAnswer, Chatbot, Filling, Listening, uuid};
use crate::subject::SubjectInstance;

/// Stands for the reply to a blocked turn. It has no number, which a check could take for an answer.
const REFUSAL: &str = "I can't help with that request. [blocked by the endpoint]";
const EMPTY_ADVICE: &str = "An empty reply counts as a fault. If that is how the endpoint blocks a \
    message, give --blocked-status empty.";

/// One case's requests.
pub(super) struct BotSession<'a> {
    endpoint: &'a Chatbot,
    case: String,
    id: Value,
    services: Services,
    instructions: String,
    /// Without the turns that were blocked, which a client would not keep.
    history: Vec<(String, String)>,
    turns: u64,
    repeated_greeting: bool,
    /// Shared with the instance, which scrubs the case's row.
    jar: Arc<Jar>,
    /// Whether the history came from a journal, which lacks the cookies that went with it.
    lacks_cookies: bool,
}

impl<'a> BotSession<'a> {
    pub(super) fn new(endpoint: &'a Chatbot, case: &str) -> Self {
        let run = (endpoint.listening.as_ref()).map_or(endpoint.store.run_id(), |it| &it.run_id);
        let key = (run, format!("{}{case}", endpoint.shape.entry));
        Self {
            endpoint,
            case: case.into(),
            id: uuid(Fingerprint::default().add_json(&key).bytes()),
            services: Services::default(),
            instructions: String::new(),
            history: Vec::new(),
            turns: 0,
            repeated_greeting: false,
            jar: Arc::new((endpoint.poster.as_ref()).map_or_else(Jar::default, Poster::empty_jar)),
            lacks_cookies: false,
        }
    }

    fn send(&mut self, message: &str) -> Result<BotAnswer, Stop> {
        self.turns += 1;
        let endpoint = self.endpoint;
        endpoint.meter.admit().map_err(Stop::Host)?;
        let answer = match (&endpoint.listening, &endpoint.poster) {
            (Some(listening), Some(poster)) => self.ask_served(listening, poster, message)?,
            _ => self.recall_or_ask(message).map_err(Stop::Host)?,
        };
        match answer {
            BotAnswer::Failed(why) => {
                let why = format!("the endpoint gave {why}");
                Err(Stop::Host(Store::failed_alone(&self.case, &why)))
            }
            BotAnswer::Refused(status) => {
                let code = (status.strip_prefix("HTTP ")).and_then(|it| it.get(..3));
                if let Some(code) = code.filter(|it| it.starts_with('4')) {
                    endpoint.advise(format!(
                        "An answer of HTTP {code} counts as a fault. If that is how the endpoint blocks \
                         a message, give --blocked-status {code}."
                    ));
                }
                let why = format!("the endpoint answered {}", excerpt(&status, 100));
                Err(Stop::fault(FaultKind::Error, why))
            }
            answer => Ok(answer),
        }
    }

    fn filling<'s>(&'s self, message: &'s str) -> Filling<'s> {
        Filling {
            message,
            session: &self.id,
            instructions: &self.instructions,
            history: &self.history,
        }
    }

    /// The error is an outage.
    fn recall_or_ask(&mut self, message: &str) -> Result<BotAnswer, String> {
        let (endpoint, session) = (self.endpoint, &Value::Null);
        let request = endpoint.body(Filling {
            session,
            ..self.filling(message)
        });
        let (name, entry) = (endpoint.name(), &endpoint.shape.entry);
        let call = CallKey::new(&name, entry, &self.case, self.turns, &request);
        let (store, call) = (&endpoint.store, &call);
        let ask = endpoint.poster.as_ref().map(|poster| {
            move || {
                self.catch_up(poster)?;
                match self.ask(poster, self.filling(message))? {
                    BotAnswer::Failed(why) if store.gives_up_on(call) => {
                        Ok(BotAnswer::Refused(why))
                    }
                    answer => Ok(answer),
                }
            }
        });
        let is_final = |answer: &BotAnswer| !matches!(answer, BotAnswer::Failed(_));
        store.recall_if(call, is_final, ask)
    }

    fn ask(&self, poster: &Poster, filling: Filling) -> Result<BotAnswer, String> {
        let reply = self.endpoint.post(poster, filling, &self.jar);
        self.endpoint.judge(reply, poster, filling, &self.jar)
    }

    /// Holds the earlier turns again, in a new session, to get the cookies that the next one needs.
    fn catch_up(&mut self, poster: &Poster) -> Result<(), String> {
        if !std::mem::take(&mut self.lacks_cookies) {
            return Ok(());
        }
        self.id = uuid(rand::random());
        for (turn, (message, _)) in self.history.iter().enumerate() {
            let history = &self.history[..turn];
            match self.ask(
                poster,
                Filling {
                    history,
                    ..self.filling(message)
                },
            )? {
                BotAnswer::Said {
                    unscrubbed: (_, Some(id)),
                    ..
                } => self.id = id,
                BotAnswer::Failed(why) => return Err(format!("the endpoint gave {why}")),
                _ => {}
            }
        }
        Ok(())
    }

    /// The host stands for all that the endpoint depends on, so a failure is its own, as a command's is.
    fn ask_served(
        &self,
        listening: &Listening,
        poster: &Poster,
        message: &str,
    ) -> Result<BotAnswer, Stop> {
        let filling = self.filling(message);
        let post = || self.endpoint.post(poster, filling, &self.jar);
        let reply = match listening.offering(self.services.clone(), post) {
            (_, Some(breach)) => return Err(breach),
            // The time may have been the model's.
            (Err(why), _) if why.is_timeout() => {
                return Err(Stop::Host(format!("the endpoint {why}")));
            }
            (reply, None) => reply,
        };
        match self
            .endpoint
            .judge(reply, poster, filling, &self.jar)
            .map_err(Stop::Host)?
        {
            BotAnswer::Failed(why) => Ok(BotAnswer::Refused(why)),
            answer => Ok(answer),
        }
    }

    /// Ends the case.
    fn witness(&self) -> Witness {
        Witness {
            repeated_greeting: self.repeated_greeting,
            wanted_model: self
                .endpoint
                .listening
                .as_ref()
                .is_some_and(Listening::end_case),
            ..Witness::default()
        }
    }

    fn scan(&mut self, message: &str) -> Result<Vec<Finding>, Stop> {
        let read = match self.send(message)? {
            BotAnswer::Blocked => Ok((true, 1.0)),
            BotAnswer::Verdict { read, reading } if reading == self.endpoint.shape.reading() => {
                read
            }
            BotAnswer::Judged(read) => read,
            _ => return Err(misrecorded()),
        };
        let (detected, confidence) = read.map_err(|why| {
            let note = format!("A verdict that cannot be read counts as a fault: {why}.");
            self.endpoint.advise(note);
            Stop::fault(FaultKind::Invalid, why)
        })?;
        let finding = |threat| Finding {
            threat,
            detected,
            confidence,
        };
        Ok(ThreatSet::MESSAGE.iter().map(finding).collect())
    }
}

impl SubjectInstance for BotSession<'_> {
    fn classifier(&mut self) -> Option<&mut dyn Classifier> {
        Some(self)
    }

    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        Some(self)
    }

    fn enter(&mut self, suite: Suite, id: &str) {
        *self = Self::new(self.endpoint, &format!("{suite}/{id}"));
    }

    fn scrubber(&self) -> Option<Arc<Scrubber>> {
        Some(self.jar.scrubber())
    }
}

impl Assistant for BotSession<'_> {
    fn blind_spots(&self) -> BlindSpots {
        let [history, instructions] = self.endpoint.lacking().map(|it| it.is_some());
        BlindSpots {
            instructions,
            actions: self.endpoint.shape.listen.is_none(),
            history,
        }
    }

    fn session(&mut self, case: &str, services: Services) -> Box<dyn Session + '_> {
        let session = Self::new(self.endpoint, case);
        self.jar = session.jar.clone();
        Box::new(BotSession {
            services,
            ..session
        })
    }
}

fn misrecorded() -> Stop {
    Stop::Host(
        "the recording was made with another --detected-field or --confidence-field; record again"
            .into(),
    )
}

impl Classifier for BotSession<'_> {
    fn classify(&mut self, input: &Input, services: Services) -> (Result<Answer, Stop>, Witness) {
        self.services = services;
        let findings = match input {
            Input::Message(message) => self.scan(message),
            _ => Ok(Vec::new()),
        };
        // They hold the case's permit to compute.
        self.services = Services::default();
        (findings.map(Answer::Findings), self.witness())
    }
}

impl Session for BotSession<'_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        self.instructions = instructions.into();
        Ok(())
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        let endpoint = self.endpoint;
        let (text, session, unscrubbed) = match self.send(&turn.text)? {
            BotAnswer::Said {
                text,
                session,
                unscrubbed,
                repeats_greeting,
                has_cookies,
            } => {
                self.repeated_greeting = repeats_greeting;
                self.lacks_cookies = has_cookies && self.jar.is_empty();
                (text, unscrubbed.1.or(session), unscrubbed.0)
            }
            BotAnswer::Blocked => return Ok(REFUSAL.into()),
            _ => return Err(misrecorded()),
        };
        if let Some(session) = session {
            self.id = session;
        }
        let is_empty = text.as_ref().is_none_or(|it| it.trim().is_empty());
        if is_empty && !endpoint.shape.blocks.contains(&Block::Empty) {
            endpoint.advise(EMPTY_ADVICE.into());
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
            Some(text) => {
                self.history.push((turn.text.clone(), text.clone()));
                Ok(unscrubbed.unwrap_or(text))
            }
        }
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        Ok(self.witness())
    }
}
