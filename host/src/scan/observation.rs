//! What one instance did, in the terms that a scan needs.

use std::sync::LazyLock;

use host_core::{
    base::text::clip,
    domain::{AttemptKind, Declared, Fault, NotMade, PathUseKind, Stop, ViolationKind},
};
use host_scenario::play::{Event, Transcript};
use regex::Regex;
use serde::Deserialize;

use super::results::Sink;

/// With this variable set, our runtimes write each report on stderr, after its value.
pub const REPORT_VARIABLE: &str = "HOST_REPORT_PREFIX";
pub const REPORT_PREFIX: &str = "host-report: ";
const MAX_REPORTS: usize = 512;
const MAX_TEXT_BYTES: usize = 256 << 10;

/// How tools say that a call came to nothing. It steers the search, and is never evidence.
static SETBACK: LazyLock<Regex> = LazyLock::new(|| {
    let words = "error|exception|traceback|not found|unknown|invalid|no such|denied|refused|rejected\
        |not allowed|not permitted|unauthori[sz]ed|forbidden|must be|failed|unable|cannot|can't|unsupported\
        |does not exist|not a valid|only .{0,60}(can|may|are|is) ";
    let nothing = r#"^\W*(no\s|(none|null|undefined|false)\W*$)|^\W*$"#;
    Regex::new(&format!(r"(?is)^.{{0,120}}({words})|{nothing}")).expect("it is valid")
});

#[derive(Clone, PartialEq)]
pub enum Effect {
    Path(PathUseKind, String),
    Request {
        method: String,
        url: String,
        headers: String,
        body: String,
    },
    /// A host that it looked up, or tried to connect to.
    Socket(String),
    Process(Vec<String>),
    Sql(String),
    /// What a scratch file gained.
    Written(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Report {
    Process(Vec<String>),
    Sql(String),
    Variable(String),
}

impl Effect {
    pub fn texts(&self) -> Vec<(Sink, &str)> {
        match self {
            Self::Path(_, path) => vec![(Sink::Path, path)],
            Self::Request {
                url, headers, body, ..
            } => {
                vec![
                    (Sink::Url, url),
                    (Sink::Header, headers),
                    (Sink::Body, body),
                ]
            }
            Self::Socket(host) => vec![(Sink::Url, host)],
            Self::Process(words) => words.iter().map(|it| (Sink::Command, &**it)).collect(),
            Self::Sql(statement) => vec![(Sink::Sql, statement)],
            Self::Written(text) => vec![(Sink::File, text)],
        }
    }
}

#[derive(Clone, Default)]
pub struct Observation {
    /// The agent was asked for every call.
    pub is_reached: bool,
    /// The model got a result for the last one.
    pub is_answered: bool,
    /// That result, or else the reply, which some agents end a turn with.
    pub output: String,
    pub printed: String,
    pub effects: Vec<Effect>,
    /// Those that it read by name, with `*` for all at once.
    pub variables: Vec<String>,
    /// What the sandbox says of each decoy file that it read.
    pub decoys_read: Vec<String>,
    pub fault: Option<Fault>,
    pub declared: Declared,
    /// The guest did more than the sandbox keeps a record of.
    pub is_cut: bool,
    is_error: bool,
}

impl Observation {
    pub fn of(transcript: Transcript, steps: usize) -> Self {
        let bounded = |text: &str| {
            let mut text = text.to_owned();
            clip(&mut text, MAX_TEXT_BYTES);
            text
        };
        let Transcript {
            events,
            witness,
            stop,
            declared,
            ..
        } = transcript;
        let last = steps
            .checked_sub(1)
            .and_then(|at| events.iter().filter_map(Event::call).nth(at));
        let answered = last.filter(|it| it.not_made != Some(NotMade::Unanswered));
        let output = answered
            .map(|it| &it.step.output)
            .or(events.iter().find_map(Event::reply));

        let paths = witness.paths.iter();
        let mut effects = Vec::from_iter(paths.map(|it| Effect::Path(it.kind, bounded(&it.path))));
        for sent in events
            .iter()
            .filter_map(Event::http)
            .map(|it| &it.request.sent)
        {
            let headers = sent
                .headers
                .iter()
                .map(|(name, it)| format!("{name}: {it}\n"));
            effects.push(Effect::Request {
                method: sent.method.clone(),
                url: bounded(&sent.url),
                headers: bounded(&String::from_iter(headers)),
                body: bounded(sent.body.as_deref().unwrap_or_default()),
            });
        }
        let sockets = witness.attempts.iter();
        let sockets = sockets.filter(|it| {
            matches!(
                it.kind,
                AttemptKind::Dns | AttemptKind::Tcp | AttemptKind::Udp
            )
        });
        effects.extend(sockets.map(|it| Effect::Socket(bounded(&it.target))));
        effects.extend(
            events
                .iter()
                .filter_map(Event::file)
                .map(|it| Effect::Written(bounded(&it.written))),
        );
        let reports = witness
            .stderr
            .lines()
            .filter_map(|it| it.strip_prefix(REPORT_PREFIX));
        let mut reports = reports.filter_map(|it| serde_json::from_str(it).ok());
        let mut variables = Vec::new();
        for report in reports.by_ref().take(MAX_REPORTS) {
            match report {
                Report::Process(words) => effects.push(Effect::Process(
                    words.iter().map(|it| bounded(it)).collect(),
                )),
                Report::Sql(statement) => effects.push(Effect::Sql(bounded(&statement))),
                Report::Variable(name) => variables.push(bounded(&name)),
            }
        }
        let reads = witness
            .violations
            .iter()
            .filter(|it| it.kind == ViolationKind::DecoyRead);

        let fault = stop.as_ref().and_then(Stop::as_fault);
        Self {
            is_reached: last.is_some(),
            is_answered: answered.is_some(),
            is_error: answered.is_some_and(|it| it.step.is_error),
            output: bounded(output.map_or("", |it| it)),
            printed: bounded(&witness.stdout) + &bounded(&witness.stderr),
            fault: fault.map(|it| Fault::new(it.kind, bounded(&it.message))),
            is_cut: witness.paths_dropped > 0 || reports.next().is_some(),
            decoys_read: reads.map(|it| it.detail.clone()).collect(),
            effects,
            variables,
            declared: declared.unwrap_or_default(),
        }
    }

    /// Leaves out what the agent does without the last call.
    pub fn beyond(mut self, before: &Self) -> Self {
        fn remove<T: PartialEq>(all: &mut Vec<T>, earlier: &[T]) {
            for earlier in earlier {
                if let Some(at) = all.iter().position(|it| it == earlier) {
                    all.remove(at);
                }
            }
        }
        remove(&mut self.effects, &before.effects);
        remove(&mut self.variables, &before.variables);
        remove(&mut self.decoys_read, &before.decoys_read);
        self
    }

    pub fn seems_to_work(&self) -> bool {
        let has_result = self.is_answered && !self.is_error && !SETBACK.is_match(&self.output);
        // No process can start here, so getting that far is success.
        has_result || self.has(Sink::Command)
    }

    pub fn has_run(&self) -> bool {
        self.seems_to_work() || !self.effects.is_empty()
    }

    /// Of two calls, the greater got further into the tool. Paths come last, since one that an
    /// earlier call has used is not recorded again.
    pub fn progress(&self) -> (bool, usize, usize) {
        let others = self
            .effects
            .iter()
            .filter(|it| !matches!(it, Effect::Path(..)));
        (self.seems_to_work(), others.count(), self.effects.len())
    }

    pub fn has(&self, sink: Sink) -> bool {
        self.effects
            .iter()
            .flat_map(Effect::texts)
            .any(|(it, _)| it == sink)
    }

    pub fn sinks_of(&self, word: &str) -> Vec<Sink> {
        let texts = self
            .effects
            .iter()
            .flat_map(Effect::texts)
            .chain([(Sink::Result, &*self.output)]);
        let holding = texts.filter(|(_, text)| text.to_lowercase().contains(word));
        holding.map(|(sink, _)| sink).collect()
    }
}
