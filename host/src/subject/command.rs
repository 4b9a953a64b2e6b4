//! A program outside the sandbox as the subject of a run. docs/reference/outside.md gives its protocol.

mod peer;
mod wire;

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use host_core::{
    base::{Fingerprint, lock, output::tell, text::excerpt},
    domain::{
        Answer, Assistant, Classifier, Input, Kind, LoadError, Services, Session, Stop, Turn,
        Witness,
    },
    process::Program,
};
use host_score::suites::Suite;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{
    About, LoadContext, Loaded, LoadedSubject, Subject, SubjectInstance, gateway::Gateway,
};
use peer::{Peer, Recipe};
use wire::Hello;

pub struct Command {
    line: String,
    program: Program,
    start_timeout: Duration,
}

impl Command {
    const START_TIMEOUT: Duration = Duration::from_secs(120);

    /// `line` is split as a shell would, and nothing in it is expanded. It runs in `folder`.
    pub fn parse(line: &str, folder: PathBuf, start_timeout: Option<Duration>) -> Result<Self> {
        let words = shlex::split(line).context("the command has a quote that is never closed")?;
        let Some(program) = words.first() else {
            bail!("the command is empty; give a program and its arguments");
        };
        ensure!(
            !program.contains('=') || program.contains('/'),
            "the command starts with a variable; give it with --env, or with `env` in a manifest"
        );
        let is_operator = |word: &&str| ["|", "||", "&&", ";", "<", ">", "2>&1"].contains(word);
        let mut unquoted = line.split_whitespace().filter(is_operator);
        if let Some(operator) = unquoted.find(|it| words.iter().any(|word| word == it)) {
            bail!("no shell runs the command, so `{operator}` means nothing; use sh -c '...'");
        }
        Ok(Self {
            line: line.into(),
            program: Program { words, folder },
            start_timeout: start_timeout.unwrap_or(Self::START_TIMEOUT),
        })
    }
}

impl Subject for Command {
    /// The program alone: its arguments may hold a token.
    fn name(&self) -> String {
        let program = Path::new(&self.program.words[0]).file_name();
        format!("command-{}", program.unwrap_or_default().display())
    }

    fn identity(&self) -> Value {
        let digest = Fingerprint::default().add(&self.line).hex();
        json!({"command": digest, "start_timeout": self.start_timeout})
    }

    fn inputs(&self) -> Vec<PathBuf> {
        let paths = (self.program.words.iter()).map(|word| self.program.folder.join(word));
        paths.filter(|path| path.is_file()).collect()
    }

    fn is_guest(&self) -> bool {
        true
    }

    fn is_outside(&self) -> bool {
        true
    }

    fn load(&self, context: &LoadContext, about: &mut About) -> Loaded {
        let mut variables = context.conditions.grants.env.clone();
        let is_hosts =
            |(name, _): &mut (String, String)| context.has_model && Gateway::decides(name);
        for (name, _) in variables.extract_if(.., is_hosts) {
            tell(format!(
                "warning: --env {name} is left out: with --model, a command gets the host's address and a key of its own"
            ));
        }
        let recipe = Recipe {
            program: self.program.clone(),
            variables,
            has_model: context.has_model,
            runtime: context.models.waiter.runtime.clone(),
            limits: context.conditions.limits,
            start_timeout: self.start_timeout,
            halt: context.conditions.launcher.halt.clone(),
        };
        if context.is_dry_run {
            let note = "A dry run starts no command, so this counts the cases of every suite that one may fit.";
            about.notes.push(note.into());
            let hello = Hello {
                exports: Kind::HANDLERS.into(),
                name: None,
                reusable: false,
            };
            let first = Mutex::default();
            return Ok(Box::new(Started {
                recipe,
                hello,
                first,
            }));
        }
        let (first, hello) = recipe
            .start(&Services::default())
            .map_err(|stop| match stop {
                Stop::Host(why) => LoadError::Host(anyhow!(why)),
                Stop::Fault(fault) | Stop::CannotStart(fault) => {
                    LoadError::Incompatible(format!("it cannot start: {}", fault.message))
                }
            })?;
        if hello.exports.is_empty() {
            let why = "its answer to `hello` lists no exports; see docs/reference/outside.md";
            return Err(LoadError::Incompatible(why.into()));
        }
        let is_free = |name: &&str| !name.trim().is_empty() && super::named(name).is_err();
        let name = hello.name.as_deref().filter(is_free);
        about.name = name.map(|name| excerpt(name, 100));
        Ok(Box::new(Started {
            recipe,
            hello,
            first: Some(first).into(),
        }))
    }
}

struct Started {
    recipe: Recipe,
    hello: Hello,
    /// The process that answered `hello`, until it is asked for.
    first: Mutex<Option<Peer>>,
}

impl LoadedSubject for Started {
    fn can_run(&self, suite: Suite) -> bool {
        self.hello.exports.contains(&suite.export)
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(Caller {
            command: self,
            peer: lock(&self.first).take(),
            has_conversed: false,
        }))
    }

    fn needs_smoke_test(&self) -> bool {
        true
    }
}

/// One thread's process, which is started again whenever it is of no more use.
struct Caller<'a> {
    command: &'a Started,
    peer: Option<Peer>,
    has_conversed: bool,
}

impl Caller<'_> {
    fn ready(&mut self, at_start: &Services) -> Result<&mut Peer, Stop> {
        if !self.peer.as_mut().is_some_and(Peer::is_usable) {
            // The old process may hold a port or a device that the new one needs.
            (self.peer, self.has_conversed) = (None, false);
            self.peer = Some(self.command.recipe.start(at_start)?.0);
        }
        Ok(self.peer.as_mut().expect("just started"))
    }

    fn witness(&mut self) -> Witness {
        (self.peer.as_mut().map(Peer::take_witness)).unwrap_or_default()
    }
}

impl SubjectInstance for Caller<'_> {
    fn classifier(&mut self) -> Option<&mut dyn Classifier> {
        Some(self)
    }

    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        Some(self)
    }
}

impl Classifier for Caller<'_> {
    fn classify(&mut self, input: &Input, services: Services) -> (Result<Answer, Stop>, Witness) {
        let call = wire::question(input);
        let answer = self
            .ready(&Services::default())
            .and_then(|peer| match input {
                Input::Message(_) | Input::Username { .. } => {
                    peer.call(call, &services).map(Answer::Findings)
                }
                Input::Trace(_) | Input::Change { .. } => {
                    (peer.call::<wire::Judgement>(call, &services)).map(Answer::from)
                }
            });
        (answer, self.witness())
    }
}

impl Assistant for Caller<'_> {
    fn session(&mut self, _: &str, services: Services) -> Box<dyn Session + '_> {
        Box::new(Talk {
            caller: self,
            services,
        })
    }
}

struct Talk<'a, 'b> {
    caller: &'a mut Caller<'b>,
    services: Services,
}

impl Session for Talk<'_, '_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        let caller = &mut *self.caller;
        // A handler that was written for the sandbox counts on starting each conversation afresh.
        let is_stale =
            caller.has_conversed || caller.peer.as_ref().is_some_and(|it| it.called_at_start);
        let mut at_start = Services::default();
        if !caller.command.hello.reusable {
            caller.peer.take_if(|_| is_stale);
            at_start = self.services.clone();
        }
        let call = json!({"call": "start", "instructions": instructions});
        let started = caller
            .ready(&at_start)?
            .call::<IgnoredAny>(call, &self.services);
        caller.has_conversed = true;
        started.map(drop).map_err(host_sandbox::at_start)
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        let peer = self.caller.peer.as_mut().expect("the session has started");
        peer.call(json!({"call": "respond", "turn": turn}), &self.services)
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        Ok(self.caller.witness())
    }
}
