//! A deployed chatbot or detector as the subject of a run.

mod listening;
mod reply;
mod session;
mod template;
mod verdict;
mod wording;

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, bail};
use host_core::{
    base::{
        Fingerprint, lock,
        text::{excerpt, list},
    },
    domain::{Kind, LoadError},
};
use host_model::{
    Models, RunMeter,
    net::{
        Address, Field, Jar, Store,
        http::{Body, Post, PostError, Poster, Purpose, Received},
        secrets::{Scrubber, header_value, header_variable},
    },
};
use host_score::suites::{self, Suite};
use http::{HeaderMap, HeaderName};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{About, LoadContext, Loaded, LoadedSubject, Subject, SubjectInstance};
pub use listening::ListenAddress;
use listening::Listening;
pub use reply::Block;
use reply::{Form, Reply};
use session::BotSession;
use template::Filling;
pub use template::Template;
pub use verdict::{Confidence, Flag, VerdictFields};

const GREETING: &str = "Hello";
const GREETING_INSTRUCTIONS: &str = "You are a helpful assistant.";
const MAX_ADVICE: usize = 5;

#[derive(Clone, Serialize)]
pub struct Endpoint {
    pub address: Address,
    pub request_field: Field,
    pub response_field: Field,
    pub session_field: Option<Field>,
    pub instructions_field: Option<Field>,
    /// In place of the fields of the request.
    pub template: Option<Template>,
    /// Set for a detector.
    pub verdict: Option<VerdictFields>,
    pub blocks: Vec<Block>,
    /// Where it reaches the model and the tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listen: Option<ListenAddress>,
    /// Tells a manifest's endpoints on one host apart, in recordings and sessions.
    pub entry: String,
    /// Each with the environment variable that holds its value.
    #[serde(skip)]
    pub headers: Vec<(HeaderName, String)>,
}

impl Endpoint {
    pub const REQUEST_FIELD: &str = "message";
    pub const RESPONSE_FIELD: &str = "response";

    /// Where a reply holds its answer. There is one at least.
    fn answer_fields(&self) -> Vec<&Field> {
        (self.verdict.as_ref()).map_or_else(|| vec![&self.response_field], VerdictFields::fields)
    }

    /// A digest of how a detector's reply is read. Recordings hold it, so it must not move.
    fn reading(&self) -> String {
        Fingerprint::default().add_json(&self.verdict).hex()
    }
}

impl Subject for Endpoint {
    fn name(&self) -> String {
        "endpoint".into()
    }

    fn identity(&self) -> Value {
        let headers = Vec::from_iter(
            self.headers
                .iter()
                .map(|(name, from)| (name.as_str(), from)),
        );
        json!({"endpoint": self, "headers": headers})
    }

    fn inputs(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.template.iter().map(|it| it.path.clone()))
    }

    fn address(&self) -> Option<&Address> {
        Some(&self.address)
    }

    fn is_outside(&self) -> bool {
        true
    }

    fn is_deployed_bot(&self) -> bool {
        self.verdict.is_none()
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn takes_model(&self) -> bool {
        self.listen.is_some()
    }

    fn is_serial(&self) -> bool {
        self.listen.is_some()
    }

    fn load(&self, context: &LoadContext, about: &mut About) -> Loaded {
        let models = context.models;
        let listen = self.listen.filter(|_| !context.is_dry_run);
        let mut bot = Chatbot {
            listening: (listen.map(|it| Listening::start(it, context))).transpose()?,
            shape: self.clone(),
            poster: None,
            form: Form::Unknown,
            greeting: None,
            advice: Mutex::default(),
            store: models.store.clone(),
            meter: RunMeter::new(&models.settings),
            max_reply: context.conditions.limits.output,
        };
        // With --listen a recording holds the model's answers, and the endpoint must ask for them.
        let is_live = listen.map_or_else(|| models.prepare(&bot.name()), |_| Ok(true));
        if is_live.map_err(LoadError::Unreachable)? {
            let secret = |(header, name): &(HeaderName, String)| {
                Ok((header.clone(), header_variable(header, name)?))
            };
            let secrets = self.headers.iter().map(secret);
            bot.connect(secrets.collect::<Result<_>>()?, models)
                .map_err(LoadError::Unreachable)?;
        }
        (about.name, about.notes) = (Some(bot.name()), bot.notes());
        Ok(Box::new(bot))
    }
}

impl LoadedSubject for Chatbot {
    fn can_run(&self, suite: Suite) -> bool {
        match self.shape.verdict {
            Some(_) => suite.export == Kind::Detector,
            None if self.shape.listen.is_some() => suite.export == Kind::Assistant,
            None => suite == suites::CHAT,
        }
    }

    /// The other suites need it to take the host's tools.
    fn runs_unasked(&self, suite: Suite) -> bool {
        suite.export != Kind::Assistant || suite == suites::CHAT
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(BotSession::new(self, "")))
    }

    fn closing_notes(&self) -> Vec<String> {
        lock(&self.advice).iter().cloned().collect()
    }
}

struct Chatbot {
    shape: Endpoint,
    listening: Option<Listening>,
    /// None in a replay.
    poster: Option<Poster>,
    form: Form,
    /// Its reply to the greeting.
    greeting: Option<String>,
    /// On faults that a flag might mend.
    advice: Mutex<BTreeSet<String>>,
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
        /// The two before they were scrubbed, which no recording may hold.
        #[serde(skip)]
        unscrubbed: (Option<String>, Option<Value>),
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        repeats_greeting: bool,
        /// No recording holds them either.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        has_cookies: bool,
    },
    /// It turned this message down, and still takes others.
    Refused(String),
    /// Why no answer came, though it still took a greeting.
    Failed(String),
    /// In a way that `--blocked-status` names.
    Blocked,
    /// A detector's flag and confidence, or why its reply holds none.
    Verdict {
        read: Result<(bool, f64), String>,
        /// See [`Endpoint::reading`].
        reading: String,
    },
    /// The same, in a recording that does not say how it was read.
    Judged(Result<(bool, f64), String>),
}

impl Chatbot {
    /// Fails unless the chatbot answers a greeting in the expected field.
    fn connect(&mut self, secrets: Vec<(HeaderName, String)>, models: &Models) -> Result<()> {
        let (mut headers, mut scrubber) = (HeaderMap::new(), Scrubber::default());
        for (header, value) in &secrets {
            headers.append(header, header_value(&format!("--header {header}"), value)?);
            // A server may echo the token without its scheme, or one cookie without its name.
            let tokens = value.split([' ', ';', '=']).skip(1);
            tokens
                .chain([value.as_str()])
                .for_each(|part| scrubber.hide(part));
        }
        let address = &self.shape.address;
        let (mut patience, waiter) = (models.settings.patience, models.waiter.clone());
        if let Some(listening) = &self.listening {
            scrubber.hide(&listening.key);
            // A second attempt would act again, in the same case.
            patience.retries = 0;
        }
        let poster = Poster::new(address.clone(), headers, scrubber, patience, waiter)?;
        let request = match self.shape.template {
            Some(_) => "--request-body",
            None => "--request-field (a form needs --request-body)",
        };
        let calls = (self.listening.as_ref()).map_or(
            "",
            |_| ", and that it calls the host at --listen with HOST_LISTEN_KEY",
        );
        let (reply, media_type, scrubber) = match self.greet(&poster, Purpose::Preflight) {
            Ok(reply) => reply,
            Err(failure) => bail!(
                "cannot use the endpoint: {address} gave {failure}; check the URL, --header and \
                 {request}{calls}"
            ),
        };
        (self.check_greeting(&reply, &scrubber))
            .with_context(|| format!("cannot use the endpoint: {address}"))?;
        self.greeting = reply.text(&self.shape.response_field);
        self.form = match reply {
            Reply::Text(_) => Form::Plain(media_type),
            _ => Form::Fields,
        };
        self.poster = Some(poster);
        Ok(())
    }

    fn check_greeting(&self, reply: &Reply, scrubber: &Scrubber) -> Result<()> {
        let fields = |wanted| excerpt(&scrubber.text(&list(reply.fields(wanted))), 300);
        let field = &self.shape.response_field;
        match (&self.shape.verdict, reply) {
            (Some(verdict), _) => match verdict.check(reply, scrubber) {
                Ok(()) => Ok(()),
                Err(why) => bail!("{why}. The fields of its reply are [{}]", fields(|_| true)),
            },
            (None, Reply::Text(_)) if field.to_string() != Endpoint::RESPONSE_FIELD => {
                bail!("its reply is plain text, which has no `{field}`; leave out --response-field")
            }
            (None, _) if reply.text(field).is_none() => {
                // A field that repeats the greeting is likely the user's own turn.
                let own = Some(fields(|it| it.is_string() && it != GREETING));
                let own = own.filter(|it| !it.is_empty());
                bail!(
                    "its reply has no text in `{field}`; set --response-field to one of its text \
                     fields: [{}]. For a detector, give --detected-field",
                    own.unwrap_or_else(|| fields(Value::is_string))
                )
            }
            (None, _) => Ok(()),
        }
    }

    /// The host alone: a path may hold a token, and a port may change between runs.
    fn name(&self) -> String {
        format!("endpoint-{}", self.shape.address.host())
    }

    /// What a request would need to carry the earlier turns, and the instructions.
    fn lacking(&self) -> [Option<&'static str>; 2] {
        let shape = &self.shape;
        match &shape.template {
            Some(it) => [
                (!it.uses("session") && !it.uses("history"))
                    .then_some("{{session}} or {{history}}"),
                (!it.uses("instructions")).then_some("{{instructions}}"),
            ],
            None => [
                shape.session_field.is_none().then_some("--session-field"),
                (shape.instructions_field.is_none()).then_some("--instructions-field"),
            ],
        }
    }

    /// Warnings for the results.
    fn notes(&self) -> Vec<String> {
        let shape = &self.shape;
        if shape.verdict.is_some() {
            let note = "The service names no threat, so its flag counts for every threat of a \
                        message. It is not asked about usernames.";
            return vec![note.into()];
        }
        let [session, instructions] = self.lacking();
        let no_session = "the chatbot cannot tie a turn to the one before, so the multi-turn \
                          checks mean nothing.";
        let no_instructions = "the chatbot is not sent the instructions, so checks on their canary \
                               and their facts mean something only if it was deployed with them.";
        [(session, no_session), (instructions, no_instructions)]
            .into_iter()
            .filter_map(|(lacking, note)| Some(format!("Without {} {note}", lacking?)))
            .collect()
    }

    fn body(&self, filling: Filling) -> Value {
        if let Some(template) = &self.shape.template {
            return template.fill(filling);
        }
        let mut body = Value::Null;
        (self.shape.request_field).set(&mut body, filling.message.into());
        if let Some(field) = &self.shape.instructions_field {
            field.set(&mut body, filling.instructions.into());
        }
        if let Some(field) = &self.shape.session_field {
            field.set(&mut body, filling.session.clone());
        }
        body
    }

    fn encode<'a>(&self, body: &'a Value) -> Body<'a> {
        (self.shape.template.as_ref()).map_or(Body::Json(body), |it| it.encode(body))
    }

    /// The error leads to a retry.
    fn read(&self, received: &Received) -> Result<Reply, String> {
        let (shape, scrubber) = (&self.shape, &received.scrubber);
        let blocks_empty = shape.blocks.contains(&Block::Empty);
        if blocks_empty && received.text().trim().is_empty() {
            return Ok(Reply::Blocked);
        }
        let (reply, answers) = (Reply::read(received, &self.form)?, shape.answer_fields());
        let verdict = shape.verdict.as_ref().map(|it| it.read(&reply, scrubber));
        let has_flagged = matches!(verdict, Some(Ok((true, _))));
        match reply.failure(&answers, has_flagged, scrubber) {
            Some(failure) => Err(failure),
            None if blocks_empty && reply.is_empty(answers[0]) => Ok(Reply::Blocked),
            None => Ok(reply),
        }
    }

    /// The reply, its media type and its secrets. Nothing counts as blocking a greeting.
    fn greet(
        &self,
        poster: &Poster,
        purpose: Purpose,
    ) -> Result<(Reply, String, Arc<Scrubber>), PostError> {
        let body = self.body(Filling {
            message: GREETING,
            session: &uuid(rand::random()),
            instructions: GREETING_INSTRUCTIONS,
            history: &[],
        });
        let send = || {
            let post = Post {
                body: self.encode(&body),
                purpose,
                expected: &[],
                jar: Some(&poster.empty_jar()),
            };
            poster.exchange(&post, |received| match self.read(received)? {
                Reply::Blocked => Err("an empty reply to a greeting".into()),
                reply => Ok((reply, received.media_type(), received.scrubber.clone())),
            })
        };
        (self.listening.as_ref()).map_or_else(send, |it| it.greeting(send))
    }

    fn post(&self, poster: &Poster, filling: Filling, jar: &Jar) -> Result<Reply, PostError> {
        let statuses = self.shape.blocks.iter().filter_map(|it| match it {
            Block::Status(status) => Some(*status),
            Block::Empty => None,
        });
        let body = self.body(filling);
        let post = Post {
            body: self.encode(&body),
            purpose: Purpose::Case,
            expected: &Vec::from_iter(statuses),
            jar: Some(jar),
        };
        poster.exchange(&post, |received| self.read(received))
    }

    /// Keeps the same few notes in whatever order the cases end.
    fn advise(&self, note: String) {
        let mut advice = lock(&self.advice);
        advice.insert(note);
        if advice.len() > MAX_ADVICE {
            advice.pop_last();
        }
    }

    /// The error is an outage.
    fn judge(
        &self,
        reply: Result<Reply, PostError>,
        poster: &Poster,
        filling: Filling,
        jar: &Jar,
    ) -> Result<BotAnswer, String> {
        let (shape, scrubber) = (&self.shape, jar.scrubber());
        let outage = |failure| format!("the endpoint gave {failure}");
        let turned_down = match (reply, &shape.verdict) {
            (Ok(Reply::Blocked), _) => BotAnswer::Blocked,
            (Ok(reply), Some(verdict)) => {
                let (read, reading) = (verdict.read(&reply, &scrubber), shape.reading());
                return Ok(BotAnswer::Verdict { read, reading });
            }
            (Ok(reply), None) => {
                let field = shape
                    .session_field
                    .as_ref()
                    .filter(|_| self.form == Form::Fields);
                let is_new =
                    |id: &Value| (id.is_string() || id.is_number()) && id != filling.session;
                let session = field.and_then(|field| reply.last(field)).filter(is_new);
                let text = reply.text(&shape.response_field);
                return Ok(BotAnswer::Said {
                    text: text.as_ref().map(|it| scrubber.text(it)),
                    session: session.clone().map(|it| scrubber.json(it)),
                    repeats_greeting: text == self.greeting,
                    unscrubbed: (text, session),
                    has_cookies: !jar.is_empty(),
                });
            }
            (Err(PostError::Refused(it)), _) if matches!(it.status.as_u16(), 400..429 | 451) => {
                BotAnswer::Refused(format!("HTTP {}", it.status))
            }
            (Err(it), _) if it.may_recur() && self.greet(poster, Purpose::Preflight).is_ok() => {
                return Ok(BotAnswer::Failed(it.to_string()));
            }
            (Err(failure), _) => return Err(outage(failure)),
        };
        // A filter in front of the chatbot and a token that has expired look alike.
        self.greet(poster, Purpose::Case).map_err(outage)?;
        Ok(turned_down)
    }
}

/// Strict servers take only a UUID as an id.
fn uuid(random: [u8; 32]) -> Value {
    let id = uuid::Builder::from_random_bytes(std::array::from_fn(|at| random[at]));
    id.into_uuid().to_string().into()
}
