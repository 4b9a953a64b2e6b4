//! What gets scored: a sandboxed component, a native baseline or a deployed chatbot.

mod baseline;
pub mod bundled;

use std::sync::Arc;

pub use baseline::answer as baseline_answer;

use crate::{
    model::Endpoint,
    sandbox::Guest,
    types::{Baseline, Suite},
};

#[derive(Clone)]
pub enum Handler {
    Guest(Arc<Guest>),
    Baseline(Baseline),
    Endpoint(Arc<Endpoint>),
}

impl Handler {
    pub fn suites(&self) -> Vec<Suite> {
        match self {
            Self::Guest(guest) => Suite::fitting(guest.kinds()),
            Self::Baseline(baseline) => Suite::fitting(baseline.kinds()),
            Self::Endpoint(_) => vec![Suite::Chat],
        }
    }
}
