//! Keeps `--jobs` apart from `--concurrency`: many cases may wait for a model, while few compute.
//! Otherwise guests would slow each other, and time out through no fault of their own.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use host_core::{
    base::lock,
    domain::{ApiRequest, ApiResponse, Model, ModelError, ModelRequest, ModelResponse},
};
use host_model::{CaseModel, is_for_embeddings};
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
};

/// A case's model, and its permit to compute, which it gives up while it waits.
pub struct ModelWithPermit {
    pub model: Arc<CaseModel>,
    cores: Arc<Semaphore>,
    runtime: Handle,
    permit: Mutex<Option<OwnedSemaphorePermit>>,
    pub waited: Mutex<Waited>,
}

#[derive(Clone, Copy, Default)]
pub struct Waited {
    pub for_model: Duration,
    /// For the model, and then for a permit to go on.
    pub in_all: Duration,
}

impl ModelWithPermit {
    /// Waits for a permit.
    pub fn new(model: Arc<CaseModel>, cores: &Arc<Semaphore>, runtime: &Handle) -> Arc<Self> {
        let new = Self {
            model,
            cores: cores.clone(),
            runtime: runtime.clone(),
            permit: Mutex::new(None),
            waited: Mutex::default(),
        };
        new.acquire();
        Arc::new(new)
    }

    fn acquire(&self) {
        *lock(&self.permit) = self
            .runtime
            .block_on(self.cores.clone().acquire_owned())
            .ok();
    }

    fn waiting<T>(&self, wait: impl FnOnce() -> T) -> T {
        *lock(&self.permit) = None;
        let asked = Instant::now();
        let answer = wait();
        lock(&self.waited).for_model += asked.elapsed();
        self.acquire();
        lock(&self.waited).in_all += asked.elapsed();
        answer
    }
}

impl Model for ModelWithPermit {
    fn complete(&self, request: ModelRequest) -> Result<ModelResponse, ModelError> {
        self.waiting(|| self.model.complete(request))
    }

    fn serve(&self, request: ApiRequest, front: &dyn Model) -> ApiResponse {
        // Any other request waits in `complete`.
        match is_for_embeddings(&request) {
            true => self.waiting(|| self.model.serve(request, front)),
            false => self.model.serve(request, front),
        }
    }

    fn take_block(&self) -> bool {
        self.model.take_block()
    }
}
