//! An MCP server or an environment in a worker, as the parent sees it. Each frees its worker for
//! the next case when it is dropped.

use std::{ops::DerefMut, time::Instant};

use host_core::{
    base::Fingerprint,
    domain::{Services, Stop, Witness},
};

use super::{
    Worker,
    client::GRACE,
    protocol::{Notice, Order, ServicesGrant},
};
use crate::{Ask, Told};

/// A running MCP server's standard input and output.
pub struct ServerProcess<W: DerefMut<Target = Worker>> {
    worker: W,
    /// What it has written and the client has not taken.
    pub output: String,
    /// Why it ended, if it did so by itself.
    pub ending: Option<Result<(), Stop>>,
    is_closed: bool,
    /// Since its limits were last renewed: when, and how much it has written.
    spent: (Instant, u64),
    turns: u64,
}

impl<W: DerefMut<Target = Worker>> ServerProcess<W> {
    /// Runs it until it first wants input.
    pub fn start(mut worker: W, arguments: &[String], services: &Services) -> Self {
        worker.begin();
        let order = Order::Serve {
            arguments: arguments.into(),
            entropy: worker.entropy.bytes(),
            grant: ServicesGrant::of(services),
            files: worker.files(services),
        };
        worker.child.send(&order);
        let mut process = Self {
            worker,
            output: String::new(),
            ending: None,
            is_closed: false,
            spent: (Instant::now(), 0),
            turns: 1,
        };
        process.listen(services);
        process
    }

    /// Runs it until it has read `messages` and wants more. Only a message renews its limits.
    pub fn feed(&mut self, messages: Vec<String>, services: &Services) {
        if self.ending.is_some() {
            return;
        }
        if !messages.is_empty() {
            (self.spent, self.turns) = ((Instant::now(), 0), self.turns + 1);
        }
        self.worker.child.send(&Some(messages));
        self.listen(services);
    }

    fn listen(&mut self, services: &Services) {
        let (output, ending) = match self.worker.next(services, 1) {
            Ok(Notice::Idle(output)) => (output, None),
            Ok(Notice::Ended((output, ending))) => (output, Some(ending)),
            Ok(_) => (String::new(), Some(Err(self.worker.reject()))),
            Err(stop) => (String::new(), Some(Err(stop))),
        };
        self.spent.1 += output.len() as u64;
        let limits = self.worker.limits;
        // A worker holds its guest to these, so one that passes them has been taken over.
        if self.spent.1 > limits.output || self.spent.0.elapsed() > limits.timeout() + 2 * GRACE {
            self.ending = Some(Err(self.worker.reject()));
        } else {
            self.output += &output;
            self.ending = ending;
        }
    }

    /// Ends it. Only the first call has a record to give.
    pub fn close(&mut self) -> Result<Witness, Stop> {
        if std::mem::replace(&mut self.is_closed, true) {
            return Ok(Witness::default());
        }
        if self.ending.is_none() {
            self.worker.child.send(&None::<Vec<String>>);
            self.ending = Some(Ok(()));
        }
        self.worker.witness(self.turns)
    }
}

impl<W: DerefMut<Target = Worker>> Drop for ServerProcess<W> {
    fn drop(&mut self) {
        // A worker that is lost here says so to its next user.
        let _ = self.close();
    }
}

/// A fresh instance of an environment.
pub struct EnvironmentProcess<W: DerefMut<Target = Worker>> {
    worker: W,
    services: Services,
    entropy: Fingerprint,
    turns: u64,
}

impl<W: DerefMut<Target = Worker>> EnvironmentProcess<W> {
    pub fn open(mut worker: W, services: Services) -> Self {
        worker
            .child
            .send(&Order::Open(ServicesGrant::of(&services)));
        Self {
            entropy: worker.entropy.clone(),
            turns: 0,
            worker,
            services,
        }
    }

    /// `pick` takes the answer that fits the question.
    pub fn ask<T>(&mut self, ask: Ask, pick: impl FnOnce(Told) -> Option<T>) -> Result<T, Stop> {
        self.turns += 1;
        let entropy = self.entropy.add_json(&ask).bytes();
        self.worker.child.send(&Some((ask, entropy)));
        match self.worker.next(&self.services, 1)? {
            Notice::Told(told) => pick(told?).ok_or_else(|| self.worker.reject()),
            _ => Err(self.worker.reject()),
        }
    }
}

impl<W: DerefMut<Target = Worker>> Drop for EnvironmentProcess<W> {
    fn drop(&mut self) {
        self.worker.child.send(&None::<()>);
        // A worker that is lost here says so to its next user.
        let _ = self.worker.witness(self.turns);
    }
}
