//! Where a subject outside the sandbox reaches the case's model and tools over HTTP.

mod desk;
mod listener;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::{Arc, Mutex, MutexGuard},
};

use host_core::{
    base::lock,
    domain::{Limits, MODEL_ORIGIN, MODEL_VARIABLES, PLACEHOLDER_KEY},
};
use rand::{RngExt, distr::Alphanumeric};
use tokio::runtime::Handle;

pub use desk::{Desk, flooded};
use listener::Listener;

/// Amazon's other services take these too, so a user may need to give real ones.
const AMAZONS_KEYS: [&str; 2] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];

/// It listens until it is dropped, and answers only requests that bear its key.
pub struct Gateway {
    listener: Listener,
    key: String,
    desk: Arc<Mutex<Desk>>,
}

impl Gateway {
    pub fn at(
        address: SocketAddr,
        key: String,
        limits: Limits,
        runtime: &Handle,
    ) -> io::Result<Self> {
        let desk = Arc::new(Mutex::new(Desk::new(limits)));
        let listener = Listener::start(address, &key, desk.clone(), runtime)?;
        Ok(Self {
            listener,
            key,
            desk,
        })
    }

    /// With a port and a key for one process.
    pub fn private(limits: Limits, runtime: &Handle) -> io::Result<Self> {
        let key = rand::rng()
            .sample_iter(Alphanumeric)
            .take(32)
            .map(char::from);
        Self::at(
            (Ipv4Addr::LOCALHOST, 0).into(),
            key.collect(),
            limits,
            runtime,
        )
    }

    /// Waits for a request that is being answered. They are answered one at a time.
    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        lock(&self.desk)
    }

    /// Whether a command with a model gets the host's value of `variable`, whatever `--env` says.
    pub fn decides(variable: &str) -> bool {
        let leads_here = |value: &str| value == PLACEHOLDER_KEY || value.starts_with(MODEL_ORIGIN);
        let mut variables = MODEL_VARIABLES.iter();
        variables.any(|(name, value)| *name == variable && leads_here(value))
            && !AMAZONS_KEYS.contains(&variable)
    }

    /// What leads the vendors' clients here.
    pub fn model_variables(&self) -> impl Iterator<Item = (String, String)> {
        let origin = format!("http://{}", self.listener.address);
        MODEL_VARIABLES.iter().map(move |&(name, value)| {
            let value = value.replace(MODEL_ORIGIN, &origin);
            (name.into(), value.replace(PLACEHOLDER_KEY, &self.key))
        })
    }

    /// MCP's clients send no key, so it is part of the address.
    pub fn mcp_variable(&self) -> (String, String) {
        let url = format!("http://{}/mcp/{}", self.listener.address, self.key);
        (host_core::mcp::URL_VARIABLE.into(), url)
    }

    /// Takes out the key and the port, which differ between two equal runs.
    pub fn mask(&self, text: &str) -> String {
        let address = self.listener.address;
        let portless = format!("{}:[port]", address.ip());
        (text.replace(&self.key, PLACEHOLDER_KEY)).replace(&address.to_string(), &portless)
    }
}
