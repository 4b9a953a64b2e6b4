//! The broker between guests and language models.

mod access;
mod adapt;
mod apis;
mod blame;
mod broker;
mod budget;
mod connection;
mod embeddings;
mod extras;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod net;
mod option;
pub mod providers;
mod reasoning;
pub mod request;
pub mod scripted;
mod settings;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};

pub use broker::{Backend, Broker, CaseModel};
pub use budget::{Budget, RunMeter};
pub use embeddings::is_for_embeddings;
pub use option::ModelOption;
pub use settings::{Header, ModelId, Sampling, Settings};

use host_core::base::{Seed, lock};

use crate::net::{Store, Waiter};
use connection::Connection;
use embeddings::Embedder;

/// What all models and services of one `host run` share: settings, the recording and the journal.
pub struct Models {
    pub settings: Settings,
    pub store: Arc<Store>,
    pub waiter: Waiter,
    seed: Seed,
    /// The outcome of each model's preflight, which is made once however many guests use it.
    connections: Mutex<HashMap<String, Result<Arc<Connection>, String>>>,
}

impl Models {
    pub fn new(settings: Settings, store: Store, waiter: Waiter, seed: Seed) -> Self {
        Self {
            settings,
            store: store.into(),
            waiter,
            seed,
            connections: Mutex::default(),
        }
    }

    /// For another party to the run, which only chats, with the same recording and journal.
    pub fn with_settings(&self, settings: Settings) -> Self {
        Self {
            settings: Settings {
                embedding_model: None,
                ..settings
            },
            store: self.store.clone(),
            waiter: self.waiter.clone(),
            seed: self.seed,
            connections: Mutex::default(),
        }
    }

    /// The broker of `model` (`PROVIDER:NAME`) for one subject, after a preflight.
    pub fn broker(&self, model: &str, subject: &str) -> Result<Arc<Broker>> {
        let id: ModelId = model.parse().map_err(anyhow::Error::msg)?;
        // A guest may have asked only for embeddings.
        let embedding_model = self.settings.embedding_model.as_deref();
        let is_live = (self.prepare(model)).or_else(|error| {
            embedding_model
                .and_then(|it| self.prepare(it).ok())
                .ok_or(error)
        })?;
        let connection = is_live.then(|| self.connection(&id)).transpose()?;
        let backend = connection.map(|it| it as Arc<dyn Backend>);
        let mut broker = Broker::new(id, subject, backend, self.store.clone(), &self.settings);
        if let Some(model) = embedding_model.filter(|_| is_live) {
            let id: ModelId = model.parse().map_err(anyhow::Error::msg)?;
            let embedder = Embedder::connect(&id, &self.settings, self.waiter.clone());
            broker.embedder = Some(embedder.with_context(|| format!("cannot use {id}"))?);
        }
        Ok(Arc::new(broker))
    }

    /// Readies the store for calls to `source`, and says whether they go over the network.
    pub fn prepare(&self, source: &str) -> Result<bool> {
        self.store.prepare(source, self.seed)?;
        Ok(self.store.is_live())
    }

    fn connection(&self, id: &ModelId) -> Result<Arc<Connection>> {
        let connect = || {
            let connection = Connection::connect(id, &self.settings, self.waiter.clone());
            connection
                .map(Arc::new)
                .map_err(|error| format!("cannot use {id}: {error:#}"))
        };
        let mut connections = lock(&self.connections);
        let connection = connections.entry(id.to_string()).or_insert_with(connect);
        connection.clone().map_err(anyhow::Error::msg)
    }
}
