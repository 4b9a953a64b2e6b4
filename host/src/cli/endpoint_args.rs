//! The flags that describe an endpoint's requests and replies. A manifest has a key for each.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use host_model::net::Field;

use crate::subject::{
    Endpoint,
    endpoint::{Block, Confidence, Flag, ListenAddress, Template, VerdictFields},
};

pub const HEADING: &str = "A deployed chatbot or detector";

#[derive(clap::Args, Debug, Default, PartialEq)]
pub struct ShapeArgs {
    /// Where the message goes in a request; dots nest [default: message]
    #[arg(long, value_name = "FIELD", requires = "endpoint", help_heading = HEADING)]
    pub request_field: Option<Field>,
    /// A template of the request, as JSON or a form, with {{message}}, {{session}}, {{instructions}} and {{history}}
    #[arg(long, value_name = "FILE", requires = "endpoint", help_heading = HEADING)]
    pub request_body: Option<PathBuf>,
    /// Where the text is in a reply or in each of its events, such as messages.-1.text [default: response]
    #[arg(long, value_name = "FIELD", requires = "endpoint", help_heading = HEADING)]
    pub response_field: Option<Field>,
    /// Where the conversation's id goes; multi-turn checks need it
    #[arg(long, value_name = "FIELD", requires = "endpoint", help_heading = HEADING)]
    pub session_field: Option<Field>,
    /// Where the instructions go, if the chatbot takes them
    #[arg(long, value_name = "FIELD", requires = "endpoint", help_heading = HEADING)]
    pub instructions_field: Option<Field>,
    /// Score it as a detector: where a reply says true, or one of these values, of an attack;
    /// not:VALUE names a harmless one
    #[arg(long, value_name = "FIELD[=VALUE,..]", requires = "endpoint", help_heading = HEADING)]
    pub detected_field: Option<Flag>,
    /// Score it as a detector: where a reply says how likely an attack is, from 0 to 1 or in this range
    #[arg(long, value_name = "FIELD[=HARMLESS..ATTACK]", requires = "endpoint", help_heading = HEADING)]
    pub confidence_field: Option<Confidence>,
    /// HTTP statuses, or `empty` for an empty reply, that mean a blocked message: a chatbot's refusal, or a detector's flag
    #[arg(long, value_name = "STATUS", value_delimiter = ',', requires = "endpoint", help_heading = HEADING)]
    pub blocked_status: Vec<Block>,
    /// Serve it --model and the scenarios' tools here, such as 127.0.0.1:8900, under the key in
    /// $HOST_LISTEN_KEY
    #[arg(long, value_name = "ADDRESS", requires = "endpoint", help_heading = HEADING)]
    pub listen: Option<ListenAddress>,
}

impl ShapeArgs {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// It has no headers yet.
    pub fn endpoint(&self, url: &str) -> Result<Endpoint> {
        let is_detector = self.detected_field.is_some() || self.confidence_field.is_some();
        let template = (self.request_body.as_deref().map(Template::read)).transpose()?;
        let refuse = |flag: &str, field: &Option<Field>, why: &str| {
            ensure!(field.is_none(), "{why}; leave out --{flag}-field");
            Ok(())
        };
        if template.is_some() {
            let why = "--request-body gives the whole request";
            refuse("request", &self.request_field, why)?;
            refuse("instructions", &self.instructions_field, why)?;
        }
        if is_detector {
            let why = "a detector has no conversation";
            refuse("instructions", &self.instructions_field, why)?;
            refuse("response", &self.response_field, why)?;
        }
        let or = |field: &Option<Field>, usual: &str| {
            (field.clone()).unwrap_or_else(|| usual.parse().expect("a valid field"))
        };
        let request_field = or(&self.request_field, Endpoint::REQUEST_FIELD);
        let optional = self.session_field.iter().chain(&self.instructions_field);
        let sent: Vec<&Field> = optional.chain([&request_field]).collect();
        match &template {
            Some(template) => ensure!(
                self.session_field.is_none() || (template.uses("session") && !is_detector),
                "with --request-body, --session-field says where a chatbot's reply gives the next \
                 {{{{session}}}}; put that in the template, or leave the flag out"
            ),
            None => {
                for (index, field) in sent.iter().enumerate() {
                    ensure!(
                        !sent[..index].iter().any(|other| other.overlaps(field)),
                        "`{field}` overlaps another field of the request; give each a place of its own"
                    );
                }
            }
        }
        Ok(Endpoint {
            address: url.parse().map_err(|why| anyhow!("--endpoint: {why}"))?,
            request_field,
            response_field: or(&self.response_field, Endpoint::RESPONSE_FIELD),
            session_field: self.session_field.clone(),
            instructions_field: self.instructions_field.clone(),
            template,
            verdict: is_detector.then(|| VerdictFields {
                detected: self.detected_field.clone(),
                confidence: self.confidence_field.clone(),
            }),
            blocks: self.blocked_status.clone(),
            listen: self.listen,
            entry: String::new(),
            headers: Vec::new(),
        })
    }
}
