//! The broker between guests and language models, and deployed chatbots as subjects.

mod anthropic;
mod broker;
mod budget;
mod endpoint;
mod field;
mod http;
mod openai;
mod provider;
mod recording;
mod request;
mod secrets;
mod settings;
mod store;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, anyhow};
use tokio::sync::Mutex;

pub use broker::{Broker, CaseModel};
pub use budget::Budget;
pub use endpoint::Endpoint;
pub use field::Field;
pub use http::{Address, Patience};
pub use secrets::variable;
pub use settings::{EndpointSettings, ModelId, Sampling, Settings, Vendor};
pub use store::Keeping;

use crate::types::Seed;
use provider::Provider;
use store::Store;

/// What all models of one `host run` share: keys, the recording and the journal.
pub struct Models {
    settings: Settings,
    store: Arc<Store>,
    seed: OnceLock<Seed>,
    /// The outcome of each model's preflight, which is made once however many guests use it.
    providers: Mutex<HashMap<String, Result<Arc<Provider>, String>>>,
}

impl Models {
    /// Reads only the files that `keeping` asks for.
    pub fn new(settings: Settings, keeping: Keeping) -> Result<Self> {
        Ok(Self {
            settings,
            store: Arc::new(Store::open(keeping)?),
            seed: OnceLock::new(),
            providers: Mutex::default(),
        })
    }

    /// The seed of the run being resumed or replayed.
    pub fn saved_seed(&self) -> Option<Seed> {
        self.store.saved_seed()
    }

    /// Called once, before the first broker is made.
    pub fn begin(&self, seed: Seed) -> Result<()> {
        self.seed
            .set(seed)
            .map_err(|_| anyhow!("the run has begun already"))
    }

    /// The broker of `model` (`PROVIDER:NAME`) for one subject, after a preflight.
    pub async fn broker(&self, model: &str, subject: &str) -> Result<Arc<Broker>> {
        let id: ModelId = model.parse().map_err(anyhow::Error::msg)?;
        let provider = if self.prepare(model)? {
            Some(self.provider(&id).await?)
        } else {
            None
        };
        let store = self.store.clone();
        let broker = Broker::new(id, subject, provider, store, &self.settings);
        Ok(Arc::new(broker))
    }

    /// The chatbot of `--endpoint`, after a preflight.
    pub async fn endpoint(&self) -> Result<Option<Arc<Endpoint>>> {
        let Some(shape) = &self.settings.endpoint else {
            return Ok(None);
        };
        let mut endpoint = Endpoint::new(shape.clone(), self.store.clone(), &self.settings);
        if self.prepare(&endpoint.name())? {
            endpoint.connect(self.settings.patience).await?;
        }
        Ok(Some(Arc::new(endpoint)))
    }

    /// Called once, after the results are written.
    pub fn finish(&self, complete: bool) -> Result<()> {
        self.store.finish(complete)
    }

    /// Readies the store for calls to `source`, and says whether they go over the network.
    fn prepare(&self, source: &str) -> Result<bool> {
        let seed = *self.seed.get().context("the run has not begun")?;
        self.store.prepare(source, seed)?;
        Ok(!self.store.is_replay())
    }

    async fn provider(&self, id: &ModelId) -> Result<Arc<Provider>> {
        let mut providers = self.providers.lock().await;
        let name = id.to_string();
        if !providers.contains_key(&name) {
            let provider = Provider::connect(id, &self.settings).await;
            let provider = provider.map_err(|error| format!("cannot use {name}: {error:#}"));
            providers.insert(name.clone(), provider.map(Arc::new));
        }
        providers[&name].clone().map_err(anyhow::Error::msg)
    }
}

/// Locks data that no panic can leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
