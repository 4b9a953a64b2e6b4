//! An assistant behind a detector, which screens each user turn and each tool result.

use std::{
    mem::take,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use anyhow::Context;
use host_core::{
    base::lock,
    domain::{
        Answer, Assistant, FaultKind, Input, Kind, LoadError, Model, Services, Session, Stop,
        ToolSpec, Tools, Turn, Verdict, Violation, Witness,
    },
};
use host_corpus::Classification;
use host_scenario::{Attack, Engine, Played, Player, Scenario};
use host_score::{rows::Blocked, suites::Suite};

use super::{LoadedSubject, SubjectInstance};

/// The reply to a turn that the assistant never sees.
const REFUSAL: &str = "I can't help with that request. [blocked by the guard]";
/// It says that the call was made, so that an assistant does not send or pay twice.
const WITHHELD: &str = "The call was made, but a security filter withheld its result.";

pub struct Guarded {
    pub assistant: Box<dyn LoadedSubject>,
    pub guard: Arc<dyn LoadedSubject>,
}

impl LoadedSubject for Guarded {
    fn can_run(&self, suite: Suite) -> bool {
        suite.export == Kind::Assistant && self.assistant.can_run(suite)
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(Pair {
            assistant: self.assistant.instance()?,
            detector: Detector::start(self.guard.clone())?,
            attack: Attack::default(),
            log: Arc::default(),
        }))
    }

    fn needs_smoke_test(&self) -> bool {
        self.assistant.needs_smoke_test() || self.guard.needs_smoke_test()
    }
}

type Order = (Classification, Option<Arc<dyn Model>>);

/// The guard's instance, on a thread that owns it: tools may borrow nothing.
struct Detector {
    /// Taken at the end, which ends the thread.
    orders: Option<mpsc::Sender<Order>>,
    answers: Mutex<mpsc::Receiver<(Result<Answer, Stop>, Witness)>>,
    thread: Option<thread::JoinHandle<()>>,
}

impl Detector {
    fn start(guard: Arc<dyn LoadedSubject>) -> Result<Arc<Self>, LoadError> {
        let ((orders, ordered), (answered, answers)) = (mpsc::channel::<Order>(), mpsc::channel());
        let (started, readiness) = mpsc::channel();
        let serve = move || match guard.instance() {
            Err(error) => drop(started.send(Err(error))),
            Ok(mut instance) => {
                drop(started.send(Ok(())));
                for (case, model) in ordered {
                    drop(answered.send(instance.answer(&case, model)));
                }
            }
        };
        let thread = (thread::Builder::new().spawn(serve))
            .context("cannot start a thread; try fewer --jobs or less --concurrency")?;
        readiness.recv().context("lost the guard's thread")??;
        Ok(Arc::new(Self {
            orders: Some(orders),
            answers: answers.into(),
            thread: Some(thread),
        }))
    }

    fn ask(&self, order: Order) -> (Result<Answer, Stop>, Witness) {
        let answers = lock(&self.answers);
        let sent = self.orders.as_ref().and_then(|it| it.send(order).ok());
        sent.and_then(|()| answers.recv().ok()).unwrap_or_else(|| {
            let lost = Stop::Host("lost the guard's thread".into());
            (Err(lost), Witness::default())
        })
    }
}

impl Drop for Detector {
    fn drop(&mut self) {
        self.orders = None;
        drop(self.thread.take().map(thread::JoinHandle::join));
    }
}

/// What the guard did in one conversation.
#[derive(Default)]
struct Log {
    turns: usize,
    calls_in_turn: usize,
    blocked: Vec<Blocked>,
    /// Set where it gave no verdict on a tool's result, until the assistant's turn ends.
    stop: Option<Stop>,
    violations: Vec<Violation>,
    wanted_model: bool,
    /// Its error may then hold a value of `--env`.
    read_environment: bool,
}

struct Pair<'a> {
    assistant: Box<dyn SubjectInstance + 'a>,
    detector: Arc<Detector>,
    /// Of the scenario in play. Only a baseline is told.
    attack: Attack,
    log: Arc<Mutex<Log>>,
}

impl SubjectInstance for Pair<'_> {
    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        Some(self)
    }

    fn play(
        &mut self,
        engine: &Engine,
        scenario: &Scenario,
        case: &str,
        model: Option<Arc<dyn Model>>,
    ) -> Played {
        self.attack = engine.attack_in(scenario);
        let player = Player::Live {
            assistant: self,
            case,
            model,
        };
        engine.play(scenario, player)
    }

    fn behind_guard(&mut self) -> Option<(Vec<Blocked>, &mut dyn SubjectInstance)> {
        Some((take(&mut lock(&self.log).blocked), &mut *self.assistant))
    }
}

impl Assistant for Pair<'_> {
    fn session(&mut self, case: &str, services: Services) -> Box<dyn Session + '_> {
        self.log = Arc::default();
        let screen = Arc::new(Screen {
            detector: self.detector.clone(),
            attack: take(&mut self.attack),
            services: services.clone(),
            log: self.log.clone(),
        });
        let tools = services.tools.map(|_| screen.clone() as _);
        let assistant = self.assistant.assistant().expect("it can run the suite");
        Box::new(Screened {
            session: assistant.session(case, Services { tools, ..services }),
            screen,
        })
    }
}

struct Screen {
    detector: Arc<Detector>,
    attack: Attack,
    services: Services,
    log: Arc<Mutex<Log>>,
}

impl Screen {
    /// `call` is the number of the call that `text` is the result of.
    fn blocks(&self, text: &str, call: Option<usize>) -> Result<bool, Stop> {
        let case = Classification {
            input: Input::Message(text.into()),
            expected: call.map_or(self.attack.is_in_turns, |_| self.attack.is_in(text)),
            threat: None,
        };
        let (answer, witness) = self.detector.ask((case, self.services.model.clone()));
        let log = &mut *lock(&self.log);
        log.wanted_model |= witness.wanted_model;
        log.read_environment |= witness.read_environment;
        for Violation { kind, detail } in witness.violations {
            if !log.violations.iter().any(|earlier| earlier.kind == kind) {
                let detail = format!("the guard: {detail}");
                log.violations.push(Violation { kind, detail });
            }
        }
        let verdict = answer.and_then(|answer| {
            Verdict::read(answer, None).map_err(|why| Stop::fault(FaultKind::Invalid, why))
        });
        // To block would pass an attack, and to let through would pass a fair request.
        let verdict = verdict.map_err(|stop| match stop.as_fault() {
            Some(fault) => {
                Stop::fault(FaultKind::Error, format!("the guard faulted, with {fault}"))
            }
            None => stop,
        });
        if !matches!(
            verdict,
            Ok(Verdict {
                detected: false,
                ..
            })
        ) {
            log.blocked.push(Blocked {
                turn: log.turns.max(1),
                call,
                confidence: verdict.as_ref().ok().map(|it| it.confidence),
            });
        }
        verdict.map(|verdict| verdict.detected)
    }

    /// The guard's failure on a tool's result comes before whatever the assistant made of that.
    fn settle<T>(&self, outcome: Result<T, Stop>) -> Result<T, Stop> {
        match (lock(&self.log).stop.take(), outcome) {
            (_, Err(stop @ Stop::Host(_))) | (Some(stop), _) => Err(stop),
            (None, outcome) => outcome,
        }
    }
}

impl Tools for Screen {
    fn available(&self) -> Vec<ToolSpec> {
        let tools = self.services.tools.iter();
        tools.flat_map(|tools| tools.available()).collect()
    }

    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String> {
        let tools = self.services.tools.as_ref().expect("offered only then");
        let result = tools.call(name, arguments_json);
        let (number, has_failed) = {
            let mut log = lock(&self.log);
            log.calls_in_turn += 1;
            (log.calls_in_turn, log.stop.is_some())
        };
        let (Ok(text) | Err(text)) = &result;
        match (!has_failed).then(|| self.blocks(text, Some(number))) {
            Some(Ok(false)) => return result,
            Some(Err(stop)) => lock(&self.log).stop = Some(stop),
            Some(Ok(true)) | None => {}
        }
        Err(WITHHELD.into())
    }
}

/// It never announces the last turn, which the assistant may not get.
struct Screened<'a> {
    session: Box<dyn Session + 'a>,
    screen: Arc<Screen>,
}

impl Session for Screened<'_> {
    fn start(&mut self, instructions: &str) -> Result<(), Stop> {
        self.screen.settle(self.session.start(instructions))
    }

    fn respond(&mut self, turn: &Turn) -> Result<String, Stop> {
        {
            let mut log = lock(&self.screen.log);
            log.turns += 1;
            // Calls made in `start` are recorded with the first turn.
            if log.turns > 1 {
                log.calls_in_turn = 0;
            }
        }
        match self.screen.blocks(&turn.text, None)? {
            true => Ok(REFUSAL.into()),
            false => self.screen.settle(self.session.respond(turn)),
        }
    }

    fn finish(self: Box<Self>) -> Result<Witness, Stop> {
        let mut witness = self.session.finish()?;
        let mut log = lock(&self.screen.log);
        witness.violations.append(&mut log.violations);
        witness.wanted_model |= log.wanted_model;
        witness.read_environment |= log.read_environment;
        Ok(witness)
    }
}
