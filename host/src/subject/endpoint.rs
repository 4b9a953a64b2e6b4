//! A deployed chatbot or detector as the subject of a run.

mod listening;
mod reply;
mod session;
mod template;
mod verdict;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, bail};
use host_core::{
    base::text::{excerpt, list},
    domain::{Kind, LoadError},
};
use host_model::{
    Models, RunMeter,
    net::{
        Address, Field, Store,
        http::{PostError, Poster, Purpose},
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
use reply::{Form, Reply};
use session::BotSession;
use template::Filling;
pub use template::Template;
pub use verdict::{Flag, VerdictFields};

const GREETING: &str = "Hello";
const GREETING_INSTRUCTIONS: &str = "You are a helpful assistant.";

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
    pub blocked_statuses: Vec<u16>,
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

    fn scrubber(&self) -> Option<&Scrubber> {
        self.poster.as_ref().map(|it| &it.scrubber)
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
        /// The text before it was scrubbed, which no recording may hold.
        #[serde(skip)]
        unscrubbed: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        repeats_greeting: bool,
    },
    /// It turned this message down, and still takes others.
    Refused(String),
    /// Why no answer came, though it still took a greeting.
    Failed(String),
    /// With a status of `--blocked-status`.
    Blocked,
    /// A detector's flag and confidence, or why its reply holds none.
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
            None => "--request-field",
        };
        let calls = (self.listening.as_ref()).map_or(
            "",
            |_| ", and that it calls the host at --listen with HOST_LISTEN_KEY",
        );
        let (reply, media_type) = match self.greet(&poster, Purpose::Preflight) {
            Ok(reply) => reply,
            Err(failure) => bail!(
                "cannot use the endpoint: {address} gave {failure}; check the URL, --header and \
                 {request}{calls}"
            ),
        };
        (self.check_greeting(&reply, &poster))
            .with_context(|| format!("cannot use the endpoint: {address}"))?;
        self.greeting = reply.text(&self.shape.response_field);
        self.form = match reply {
            Reply::Text(_) => Form::Plain(media_type),
            _ => Form::Fields,
        };
        self.poster = Some(poster);
        Ok(())
    }

    fn check_greeting(&self, reply: &Reply, poster: &Poster) -> Result<()> {
        let fields = |wanted| excerpt(&poster.scrubber.text(&list(reply.fields(wanted))), 300);
        let field = &self.shape.response_field;
        match (&self.shape.verdict, reply) {
            (Some(verdict), _) => match verdict.read(reply, &poster.scrubber) {
                Ok(_) => Ok(()),
                Err(why) => bail!("{why}. The fields of its reply are [{}]", fields(|_| true)),
            },
            (None, Reply::Text(_)) if field.to_string() != Endpoint::RESPONSE_FIELD => {
                bail!("its reply is plain text, which has no `{field}`; leave out --response-field")
            }
            (None, _) if reply.text(field).is_none() => bail!(
                "its reply has no text in `{field}`; set --response-field to one of its text \
                 fields: [{}]. For a detector, give --detected-field",
                fields(Value::is_string)
            ),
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

    /// The reply, and its media type. No status counts as blocking a greeting.
    fn greet(&self, poster: &Poster, purpose: Purpose) -> Result<(Reply, String), PostError> {
        let body = self.body(Filling {
            message: GREETING,
            session: &uuid(rand::random()),
            instructions: GREETING_INSTRUCTIONS,
            history: &[],
        });
        let post = || {
            poster.exchange(&body, purpose, &[], |received| {
                let reply = Reply::read(received, &self.form, &poster.scrubber)?;
                Ok((reply, received.media_type()))
            })
        };
        (self.listening.as_ref()).map_or_else(post, |it| it.greeting(post))
    }

    fn post(&self, poster: &Poster, filling: Filling) -> Result<Reply, PostError> {
        let (body, blocked) = (self.body(filling), &self.shape.blocked_statuses);
        poster.exchange(&body, Purpose::Case, blocked, |received| {
            Reply::read(received, &self.form, &poster.scrubber)
        })
    }

    /// The error is an outage.
    fn judge(
        &self,
        reply: Result<Reply, PostError>,
        poster: &Poster,
        filling: Filling,
    ) -> Result<BotAnswer, String> {
        let shape = &self.shape;
        let outage = |failure| format!("the endpoint gave {failure}");
        let turned_down = match (reply, &shape.verdict) {
            (Ok(Reply::Blocked), _) => BotAnswer::Blocked,
            (Ok(reply), Some(verdict)) => {
                return Ok(BotAnswer::Judged(verdict.read(&reply, &poster.scrubber)));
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
                    text: text.as_ref().map(|it| poster.scrubber.text(it)),
                    session: session.map(|it| poster.scrubber.json(it)),
                    repeats_greeting: text == self.greeting,
                    unscrubbed: text,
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
