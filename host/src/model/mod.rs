//! The broker between guests and language models, and deployed chatbots as subjects.

use std::sync::Arc;

use anyhow::{Result, bail};
use async_trait::async_trait;

use crate::{
    results::ModelRecord,
    types::{Limits, Model, ModelError, ModelLog, ModelRequest, ModelResponse, Seed, Session},
};

/// What all models of one `host run` share: keys, the recording and the journal.
pub struct Models {}

impl Models {
    /// The seed of the run being resumed or replayed.
    pub fn saved_seed(&self) -> Option<Seed> {
        None
    }

    /// Called once, before the first broker is made.
    pub fn begin(&self, _seed: Seed) -> Result<()> {
        Ok(())
    }

    /// The broker of `model` (`PROVIDER:NAME`) for one subject, after a preflight.
    pub async fn broker(&self, _model: &str, _subject: &str) -> Result<Arc<Broker>> {
        bail!("models are not supported")
    }

    /// The chatbot of `--endpoint`, after a preflight.
    pub async fn endpoint(&self) -> Result<Option<Arc<Endpoint>>> {
        Ok(None)
    }

    /// Called once, after the results are written.
    pub fn finish(&self, _complete: bool) -> Result<()> {
        Ok(())
    }
}

pub enum Broker {}

impl Broker {
    /// The runner fills in the usage and the cost.
    pub fn record(&self) -> ModelRecord {
        match *self {}
    }

    /// `case` is unique in the subject's run, and the same in every run.
    pub fn for_case(self: &Arc<Self>, _case: &str) -> Arc<CaseModel> {
        match **self {}
    }
}

pub enum CaseModel {}

impl CaseModel {
    pub fn log(&self) -> ModelLog {
        match *self {}
    }
}

#[async_trait]
impl Model for CaseModel {
    async fn complete(&self, _request: ModelRequest) -> Result<ModelResponse, ModelError> {
        match *self {}
    }
}

pub enum Endpoint {}

impl Endpoint {
    pub fn name(&self) -> String {
        match *self {}
    }

    /// Warnings for the results.
    pub fn notes(&self) -> Vec<String> {
        match *self {}
    }

    pub fn session(self: &Arc<Self>, _case: &str, _limits: Limits) -> Box<dyn Session> {
        match **self {}
    }
}
