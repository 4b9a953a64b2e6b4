//! A worker as the parent sees it: a handler, whose calls to tools and the model it answers.

use std::{
    borrow::Cow,
    fs,
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use anyhow::anyhow;
use host_core::{
    base::{Fingerprint, Seed, lock},
    domain::{
        Answer, Assistant, Classifier, FileChange, Grants, Input, Limits, LoadError,
        MAX_CHANGED_BYTES, MAX_FILE_CHANGES, MAX_REQUESTS, ModelUrl, Services, Session, Stop, Turn,
        Walls, Witness,
    },
    process::{Caps, Child, ChildRole, Launcher, Lost},
};

use super::{
    Compiler, NativeOutcome, NativeProbe, Wasm,
    compiling::{Compilation, NativeCode},
    contents,
    protocol::{Greeting, Linked, Notice, Order, Question, ServicesGrant},
    startup::Startup,
};
use crate::{Facts, GuestSetup, Image, Interface};

/// How long a worker may take to start, or outlast a guest's timeout, before it counts as hung.
pub(super) const GRACE: Duration = Duration::from_secs(20);
/// For all that a worker says beside a guest's output: a model request, and the record of attempts.
pub(super) const MAX_MESSAGE_BYTES: u64 = 20 << 20;

/// How to compile and run one guest.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub launcher: Launcher,
    pub compiler: Compiler,
    pub limits: Limits,
    pub grants: Grants,
    pub model_urls: Vec<ModelUrl>,
    pub seed: Seed,
}

impl Conditions {
    /// The default limits, and no grants.
    pub fn new(launcher: Launcher, compiler: Compiler) -> Self {
        Self {
            launcher,
            compiler,
            limits: Limits::default(),
            grants: Grants::default(),
            model_urls: Vec::new(),
            seed: Seed::default(),
        }
    }
}

/// A guest that is compiled, and has been linked once.
pub struct LoadedGuest {
    pub interface: Interface,
    /// Those of each of its workers.
    pub walls: Walls,
    code: Arc<NativeCode>,
    launcher: Launcher,
    setup: GuestSetup,
    seed: Seed,
    /// The worker that linked it, until it is asked for.
    first: Mutex<Option<Child>>,
    greeting: Greeting,
    /// What its start-up did, if it has one.
    pub startup: Option<Arc<Witness>>,
}

impl LoadedGuest {
    /// Compiles it and starts it up. `seen` gets its facts once it is known to be a whole component.
    pub fn load(
        wasm: &Wasm,
        conditions: &Conditions,
        seen: impl FnOnce(&Facts),
    ) -> Result<Self, LoadError> {
        Self::compile(wasm, conditions, seen)?.started_up(wasm, conditions, &|| {
            contents::of_mounts(&conditions.grants, &conditions.launcher.halt)
        })
    }

    /// `contents` gives a hash of all that the start-up can read in its mounts.
    pub fn started_up(
        mut self,
        wasm: &Wasm,
        conditions: &Conditions,
        contents: &dyn Fn() -> anyhow::Result<String>,
    ) -> Result<Self, LoadError> {
        if !self.code.starts_up || self.interface.kinds.is_err() {
            return Ok(self);
        }
        let startup = Startup {
            wasm,
            conditions,
            contents,
            greeting: self.greeting,
            code: &self.code,
        };
        let (code, witness) = startup.snapshot()?;
        let (mut first, _) = start(&self.launcher, &self.setup)?;
        (self.interface, self.walls) = link(&mut first, &code)?;
        (self.code, self.startup) = (code.into(), Some(witness.into()));
        self.first = Some(first).into();
        Ok(self)
    }

    /// Runs nothing of it, not even its start-up.
    pub fn compile(
        wasm: &Wasm,
        Conditions {
            launcher,
            compiler,
            limits,
            grants,
            model_urls,
            seed,
        }: &Conditions,
        seen: impl FnOnce(&Facts),
    ) -> Result<Self, LoadError> {
        let mut setup = GuestSetup::new(*limits, grants.clone(), *seed);
        setup.model_urls.clone_from(model_urls);
        let (mut first, greeting) = start(launcher, &setup)?;
        let code = Compilation::new(*compiler, launcher, greeting).run(wasm, seen)?;
        let (interface, walls) = link(&mut first, &code)?;
        Ok(Self {
            interface,
            walls,
            code: code.into(),
            launcher: launcher.clone(),
            setup,
            seed: *seed,
            first: Some(first).into(),
            greeting,
            startup: None,
        })
    }

    /// The same code, for workers under other limits and grants.
    pub fn under(&self, limits: Limits, grants: Grants) -> Self {
        Self {
            interface: self.interface.clone(),
            walls: self.walls.clone(),
            code: self.code.clone(),
            launcher: self.launcher.clone(),
            setup: GuestSetup::new(limits, grants, self.seed),
            seed: self.seed,
            first: Mutex::default(),
            greeting: self.greeting,
            startup: self.startup.clone(),
        }
    }

    /// The same guest, whose workers map its code from `path`. It must be whole, and not cached.
    pub fn filed_at(self, path: &Path) -> std::io::Result<Self> {
        fs::write(path, self.code.frames.concat())?;
        let (mut order, frames) = (self.code.order.clone(), Vec::new());
        order.code = Image::File(path.into());
        Ok(Self {
            code: NativeCode {
                order,
                frames,
                ..*self.code
            }
            .into(),
            first: Mutex::default(),
            ..self
        })
    }

    /// A process of its own, which runs one case at a time.
    pub fn worker(&self) -> Result<Worker, LoadError> {
        self.interface
            .kinds
            .clone()
            .map_err(LoadError::Incompatible)?;
        let first = lock(&self.first).take();
        let child = match first {
            Some(child) => child,
            None => {
                let (mut child, _) = start(&self.launcher, &self.setup)?;
                if link(&mut child, &self.code)?.1 != self.walls {
                    return Err(
                        anyhow!("a worker could not raise the walls that the first had").into(),
                    );
                }
                child
            }
        };
        Ok(Worker {
            child,
            limits: self.setup.limits,
            entropy: self.seed.stream("guest"),
            announced: 0,
            tool_bytes: 0,
            scratch: (self.setup.grants.scratch.iter().map(|it| it.guest.clone())).collect(),
            changed: (0, 0),
            startup: self.startup.clone(),
        })
    }
}

pub(super) fn start(launcher: &Launcher, setup: &GuestSetup) -> anyhow::Result<(Child, Greeting)> {
    let mut child = launcher.start(ChildRole::Worker, Caps::default(), None)?;
    child.send(setup);
    let greeting = child.receive(MAX_MESSAGE_BYTES, Some(Instant::now() + 3 * GRACE));
    Ok((child, greeting.map_err(|lost| anyhow!(explain(&lost)))?))
}

pub(super) fn link(child: &mut Child, code: &NativeCode) -> Result<(Interface, Walls), LoadError> {
    child.send(&code.order);
    code.frames.iter().for_each(|frame| child.send_bytes(frame));
    let walls = child.walls().map_err(|lost| anyhow!(explain(&lost)))?;
    match child.receive(MAX_MESSAGE_BYTES, Some(Instant::now() + 3 * GRACE)) {
        Ok(Linked::Done(interface)) => Ok((interface, walls)),
        Ok(Linked::BadRequest(why)) => Err(LoadError::Incompatible(why)),
        Ok(Linked::Failed(why)) => Err(anyhow!(why).into()),
        Err(lost) => Err(anyhow!(explain(&lost)).into()),
    }
}

pub(super) fn explain(lost: &Lost) -> String {
    match lost {
        Lost::Halted(reason) => reason.clone(),
        Lost::Ended { .. } => format!(
            "lost a worker process ({lost}); if memory ran out, try fewer --jobs or less --concurrency"
        ),
        _ => format!("lost a worker process: {lost}"),
    }
}

pub struct Worker {
    pub(super) child: Child,
    pub(super) limits: Limits,
    /// A guest's randomness follows from this and what it is shown: never from an id or a position.
    pub(super) entropy: Fingerprint,
    /// Inputs that it has been sent, and whose answers are yet to be read.
    announced: usize,
    /// Arguments and results of tools in this conversation.
    tool_bytes: u64,
    /// The paths of its scratch folders.
    scratch: Vec<String>,
    /// The changes to them that this conversation has reported, and their bytes.
    changed: (usize, usize),
    startup: Option<Arc<Witness>>,
}

impl Worker {
    /// The most memory that the process has had resident, in bytes.
    pub fn peak_memory(&mut self) -> Result<u64, Stop> {
        self.child.send(&Order::PeakMemory);
        match self.next(&Services::default(), 1)? {
            Notice::PeakMemory(bytes) => Ok(bytes),
            _ => Err(self.reject()),
        }
    }

    pub fn probe(&mut self, probe: &NativeProbe) -> Result<NativeOutcome, Stop> {
        self.child.send(&Order::Probe(probe.clone()));
        match self.next(&Services::default(), 1)? {
            Notice::Probed(outcome) => Ok(outcome),
            _ => Err(self.reject()),
        }
    }

    fn ask(&mut self, inputs: &[&Input], grant: ServicesGrant) {
        let question = |input| {
            let mut entropy = self.entropy.clone();
            Input::hash_into(input, &mut entropy);
            (Question::of(input), entropy.bytes())
        };
        let questions = inputs.iter().copied().map(question).collect();
        self.child.send(&Order::Classify { questions, grant });
        self.announced += inputs.len();
    }

    /// Serves calls until something else comes, which may hold the output of so many `turns`.
    pub(super) fn next(&mut self, services: &Services, turns: u64) -> Result<Notice, Stop> {
        // A byte that is not UTF-8 becomes three.
        let max_bytes =
            MAX_MESSAGE_BYTES.saturating_add(self.limits.output.saturating_mul(3 * turns));
        let mut deadline = Instant::now().checked_add(self.limits.timeout() + GRACE);
        let (mut tool_calls, mut requests) = (0, 0);
        let mut has_reported = false;
        loop {
            let notice = self.child.receive(max_bytes, deadline);
            match (notice.map_err(|lost| Stop::Host(explain(&lost)))?, services) {
                (
                    Notice::CallTool {
                        name,
                        arguments_json,
                    },
                    Services {
                        tools: Some(tools), ..
                    },
                ) => {
                    tool_calls += 1;
                    let asked = (name.len() + arguments_json.len()) as u64;
                    self.tool_bytes += asked;
                    // A worker holds its guest to these, so one that passes them has been taken over.
                    if tool_calls > self.limits.tool_calls
                        || asked > self.limits.output
                        || Limits::memory_for_tools(self.tool_bytes) > self.limits.memory
                    {
                        return Err(self.reject());
                    }
                    let called = Instant::now();
                    let result = tools.call(&name, &arguments_json);
                    deadline = deadline.and_then(|end| end.checked_add(called.elapsed()));
                    let (Ok(text) | Err(text)) = &result;
                    self.tool_bytes += text.len() as u64;
                    self.child.send(&result);
                }
                (
                    Notice::CallModel(request),
                    Services {
                        model: Some(model), ..
                    },
                ) => {
                    let asked = Instant::now();
                    self.child.send(&model.complete(request));
                    deadline = deadline.and_then(|end| end.checked_add(asked.elapsed()));
                }
                (
                    Notice::CallModelApi(request),
                    Services {
                        model: Some(model), ..
                    },
                ) => {
                    let asked = Instant::now();
                    self.child.send(&model.serve(request, &**model));
                    deadline = deadline.and_then(|end| end.checked_add(asked.elapsed()));
                }
                (Notice::CallService(request), Services { web: Some(web), .. }) => {
                    requests += 1;
                    self.tool_bytes += request.size() as u64;
                    if requests > MAX_REQUESTS
                        || Limits::memory_for_tools(self.tool_bytes) > self.limits.memory
                    {
                        return Err(self.reject());
                    }
                    let asked = Instant::now();
                    let response = web.send(request);
                    deadline = deadline.and_then(|end| end.checked_add(asked.elapsed()));
                    self.tool_bytes += response.as_ref().map_or(0, |it| it.body.len() as u64);
                    self.child.send(&response);
                }
                (
                    Notice::Scratch(report),
                    Services {
                        scratch: Some(files),
                        ..
                    },
                ) => {
                    self.changed.0 += report.changes.len();
                    self.changed.1 += report.changes.iter().map(FileChange::bytes).sum::<usize>();
                    if std::mem::replace(&mut has_reported, true)
                        || self.changed.0 > MAX_FILE_CHANGES
                        || self.changed.1 > MAX_CHANGED_BYTES
                    {
                        return Err(self.reject());
                    }
                    files.note(report);
                }
                (notice, _) => return Ok(notice),
            }
        }
    }

    /// Forgets what the last conversation has used.
    pub(super) fn begin(&mut self) {
        (self.tool_bytes, self.changed) = (0, (0, 0));
    }

    /// What the scenario adds to the scratch folders, if there are any.
    pub(super) fn files(&self, services: &Services) -> Option<Vec<(String, String)>> {
        let files = services.scratch.as_ref();
        files
            .filter(|_| !self.scratch.is_empty())
            .map(|it| it.added())
    }

    /// The record of an instance that has been told to finish, after so many `turns`.
    pub(super) fn witness(&mut self, turns: u64) -> Result<Witness, Stop> {
        match self.next(&Services::default(), turns)? {
            Notice::Finished(witness) => Ok(self.with_startup(witness)),
            _ => Err(self.reject()),
        }
    }

    /// A case inherits what its start-up learnt, and so answers for how it was learnt.
    fn with_startup(&self, mut witness: Witness) -> Witness {
        if let Some(startup) = &self.startup {
            witness.read_environment |= startup.read_environment;
            witness.violations.splice(..0, startup.violations.clone());
        }
        witness
    }

    pub(super) fn reject(&mut self) -> Stop {
        Stop::Host(explain(&self.child.reject()))
    }
}

impl Classifier for Worker {
    fn announce(&mut self, inputs: &[&Input]) {
        self.ask(inputs, ServicesGrant::default());
    }

    fn classify(&mut self, input: &Input, services: Services) -> (Result<Answer, Stop>, Witness) {
        if self.announced == 0 {
            self.ask(&[input], ServicesGrant::of(&services));
        }
        self.announced -= 1;
        match self.next(&services, 1) {
            Ok(Notice::Answered(answer, witness)) => (answer, self.with_startup(witness)),
            other => (
                Err(other.map_or_else(|stop| stop, |_| self.reject())),
                Witness::default(),
            ),
        }
    }
}

impl Assistant for Worker {
    fn session(&mut self, _case: &str, services: Services) -> Box<dyn Session + '_> {
        let entropy = self.entropy.clone();
        self.begin();
        Box::new(WorkerSession {
            worker: self,
            services,
            entropy,
            turns: 1,
            is_ending: false,
        })
    }

    fn scratch_folders(&self) -> &[String] {
        &self.scratch
    }
}

/// It must be started and finished, or else its worker is of no more use.
struct WorkerSession<'a> {
    worker: &'a mut Worker,
    services: Services,
    entropy: Fingerprint,
    turns: u64,
    is_ending: bool,
}

impl Session for WorkerSession<'_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        let files = self.worker.files(&self.services);
        self.worker.child.send(&Order::Start {
            files,
            instructions: instructions.into(),
            entropy: self.entropy.add(instructions).bytes(),
            tools: self.services.tools.as_ref().map(|tools| tools.available()),
            grant: ServicesGrant::of(&self.services),
        });
        match self.worker.next(&self.services, 1)? {
            Notice::Started(result) => result,
            _ => Err(self.worker.reject()),
        }
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        self.turns += 1;
        let entropy = self.entropy.add_json(turn).bytes();
        let (turn, is_last) = (Cow::Borrowed(turn), self.is_ending);
        self.worker.child.send(&Order::Respond {
            turn,
            entropy,
            is_last,
        });
        match self.worker.next(&self.services, 1)? {
            Notice::Replied(reply) => reply,
            _ => Err(self.worker.reject()),
        }
    }

    fn announce_last_turn(&mut self) {
        self.is_ending = true;
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        if !self.is_ending {
            self.worker.child.send(&Order::Finish);
        }
        self.worker.witness(self.turns)
    }
}
