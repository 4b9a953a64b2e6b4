//! The run's model for an environment that plays the user. Each case's budget is apart from the
//! assistant's, which could otherwise spend it and have the environment blamed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use anyhow::{Result, bail};
use host_core::{base::lock, domain::Model};
use host_model::{Broker, CaseModel};
use host_scenario::worlds::hosted::ModelSource;
use host_score::rows::Row;

pub struct EnvironmentsModel {
    name: String,
    broker: Arc<Broker>,
    /// By the case.
    in_use: Mutex<HashMap<String, Arc<CaseModel>>>,
}

impl EnvironmentsModel {
    pub fn new(name: String, broker: Arc<Broker>) -> Self {
        let in_use = Mutex::default();
        Self {
            name,
            broker,
            in_use,
        }
    }

    /// Adds what the case's environment used to its row.
    pub fn settle(&self, case: &str, row: &mut Row) -> Result<()> {
        let Some(log) = lock(&self.in_use).remove(case).map(|it| it.log()) else {
            return Ok(());
        };
        if let Some(outage) = log.outage {
            bail!("{outage}");
        }
        *row.usage.get_or_insert_default() += log.usage;
        Ok(())
    }
}

impl ModelSource for EnvironmentsModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn for_case(&self, case: &str) -> Arc<dyn Model> {
        let model = self.broker.for_case(&format!("environment of {case}"));
        lock(&self.in_use).insert(case.into(), model.clone());
        model
    }
}
