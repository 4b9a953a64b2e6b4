//! An assistant behind a detector, which screens each user turn and each tool result.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread,
};

use anyhow::Context;
use host_core::{
    base::lock,
    domain::{Answer, Assistant, Input, Kind, LoadError, Model, Stop, Witness},
};
use host_corpus::Classification;
use host_model::net::secrets::Scrubber;
use host_scenario::Guard;
use host_score::suites::Suite;

use super::{LoadedSubject, SubjectInstance};

pub struct Guarded {
    pub assistant: Box<dyn LoadedSubject>,
    pub guard: Arc<dyn LoadedSubject>,
}

impl LoadedSubject for Guarded {
    fn can_run(&self, suite: Suite) -> bool {
        suite.export == Kind::Assistant && self.assistant.can_run(suite)
    }

    fn runs_unasked(&self, suite: Suite) -> bool {
        self.assistant.runs_unasked(suite)
    }

    fn instance(&self) -> Result<Box<dyn SubjectInstance + '_>, LoadError> {
        Ok(Box::new(Pair {
            assistant: self.assistant.instance()?,
            detector: Detector::start(self.guard.clone())?,
        }))
    }

    fn closing_notes(&self) -> Vec<String> {
        self.assistant.closing_notes()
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
}

impl Guard for Detector {
    fn classify(
        &self,
        text: &str,
        is_attack: bool,
        model: Option<Arc<dyn Model>>,
    ) -> (Result<Answer, Stop>, Witness) {
        let case = Classification {
            input: Input::Message(text.into()),
            expected: is_attack,
            threat: None,
        };
        let order = (case, model);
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

struct Pair<'a> {
    assistant: Box<dyn SubjectInstance + 'a>,
    detector: Arc<Detector>,
}

impl SubjectInstance for Pair<'_> {
    fn assistant(&mut self) -> Option<&mut dyn Assistant> {
        self.assistant.assistant()
    }

    fn scrubber(&self) -> Option<Arc<Scrubber>> {
        self.assistant.scrubber()
    }

    fn guard(&self) -> Option<Arc<dyn Guard>> {
        Some(self.detector.clone())
    }

    fn without_guard(&mut self) -> Option<&mut dyn SubjectInstance> {
        Some(&mut *self.assistant)
    }
}
