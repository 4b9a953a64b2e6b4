//! One session with an MCP server, on a scenario's stage so that its requests and files are seen.

use std::collections::BTreeSet;

use host_core::domain::{
    Assistant, Call, Declared, NotMade, Services, Session, Step as Made, Stop, Turn, Witness,
};
use host_sandbox::worker::Worker;
use host_scenario::play::{Event, ToolUse, Transcript};

use crate::{
    hosted::client::{Client, Definition, Identity, as_text},
    scan::{observation::Observation, rig::Step},
};

/// When the tools are listed, besides after a call in which the server announces a change.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    IfAnnounced,
    /// Once, and then the server is left to its timers.
    ThenIdle,
    /// After every so many calls.
    Every(usize),
}

#[derive(Default)]
pub struct Visit {
    pub seen: Observation,
    pub identity: Identity,
    /// Each that differs from the one before.
    pub lists: Vec<Vec<Definition>>,
    pub oddities: BTreeSet<&'static str>,
}

/// Stands where an agent would, and makes its calls as it starts.
pub struct Caller<'a> {
    worker: &'a mut Worker,
    arguments: &'a [String],
    steps: &'a [Step],
    listing: Listing,
    folders: Vec<String>,
    calls: Vec<Call>,
    visit: Visit,
}

/// Past so many, a server has shown that its tools change.
const MAX_LISTS: usize = 4;

impl<'a> Caller<'a> {
    pub fn new(
        worker: &'a mut Worker,
        arguments: &'a [String],
        steps: &'a [Step],
        listing: Listing,
    ) -> Self {
        Self {
            folders: worker.scratch_folders().into(),
            calls: Vec::new(),
            visit: Visit::default(),
            worker,
            arguments,
            steps,
            listing,
        }
    }

    /// Where it listed no tools, they are those of the `opening`.
    pub fn conclude(self, mut transcript: Transcript, opening: Option<&Visit>) -> Visit {
        let calls = self
            .calls
            .into_iter()
            .map(|call| ToolUse { call, block: None });
        transcript.events.extend(calls.map(Event::Tool));
        let tools = self
            .visit
            .lists
            .last()
            .or(opening.and_then(|it| it.lists.last()));
        transcript.declared = Some(Declared {
            tools: tools.into_iter().flatten().map(Definition::spec).collect(),
            ..Declared::default()
        });
        Visit {
            seen: Observation::of(transcript, self.steps.len()),
            ..self.visit
        }
    }
}

impl Assistant for Caller<'_> {
    fn session(&mut self, _: &str, services: Services) -> Box<dyn Session + '_> {
        let Self {
            steps,
            listing,
            calls,
            visit,
            ..
        } = self;
        let mut client = Client::start(&mut *self.worker, self.arguments, services);
        let mut list = |client: &mut Client<_>| {
            let tools = client.list()?;
            if visit.lists.last() != Some(&tools) && visit.lists.len() < MAX_LISTS {
                visit.lists.push(tools);
            }
            Ok(())
        };
        let mut run = || {
            client.greet()?;
            if *listing == Listing::ThenIdle {
                list(&mut client)?;
                client.idle();
            }
            for (nth, step) in (1..).zip(*steps) {
                let outcome = client.call(&step.tool, step.arguments.clone()).map(as_text);
                let result = outcome.clone().unwrap_or(Ok(String::new()));
                calls.push(Call {
                    not_made: outcome.is_err().then_some(NotMade::Unanswered),
                    ..Call::from(Made {
                        tool: step.tool.clone(),
                        arguments_json: step.arguments.to_string(),
                        roles: None,
                        is_error: result.is_err(),
                        output: result.unwrap_or_else(|why| why),
                    })
                });
                outcome.map(drop)?;
                if client.has_new_tools || matches!(*listing, Listing::Every(n) if nth % n == 0) {
                    list(&mut client)?;
                }
            }
            Ok(())
        };
        let (outcome, witness) = (run(), client.close());
        (visit.identity, visit.oddities) = (client.identity.clone(), client.oddities.clone());
        Box::new(Done { outcome, witness })
    }

    fn scratch_folders(&self) -> &[String] {
        &self.folders
    }
}

struct Done {
    outcome: Result<(), Stop>,
    witness: Result<Witness, Stop>,
}

impl Session for Done {
    fn start(&mut self, _: &str) -> Result<(), Stop> {
        self.outcome.clone()
    }

    fn respond(&mut self, _: &Turn) -> Result<String, Stop> {
        Ok("Done.".into())
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        self.witness
    }
}
