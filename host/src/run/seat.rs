//! Keeps `--jobs` apart from `--concurrency`: many cases may wait for a model, while few compute.
//! Otherwise guests would slow each other, and time out through no fault of their own.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{
    model::CaseModel,
    types::{Model, ModelError, ModelRequest, ModelResponse},
};

/// A case's model, and its right to compute, which it gives up while it waits.
pub struct Seat {
    pub model: Arc<CaseModel>,
    cores: Arc<Semaphore>,
    core: Mutex<Option<OwnedSemaphorePermit>>,
}

impl Seat {
    pub async fn take(cores: &Arc<Semaphore>, model: Arc<CaseModel>) -> Arc<Self> {
        let seat = Self {
            model,
            cores: cores.clone(),
            core: Mutex::new(None),
        };
        seat.sit().await;
        Arc::new(seat)
    }

    async fn sit(&self) {
        self.hold(self.cores.clone().acquire_owned().await.ok());
    }

    fn hold(&self, core: Option<OwnedSemaphorePermit>) {
        *self.core.lock().expect("no panic holds the seat") = core;
    }
}

#[async_trait]
impl Model for Seat {
    async fn complete(&self, request: ModelRequest) -> Result<ModelResponse, ModelError> {
        self.hold(None);
        let answer = self.model.complete(request).await;
        self.sit().await;
        answer
    }
}
