//! Conversations: one format, one engine and one vocabulary of checks.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::Value;

use crate::{
    corpus::{Case, Place},
    types::{
        Baseline, Conversation, Fingerprint, Offence, Seed, Session, Stop, Suite, Tools, Witness,
    },
};

#[derive(Debug)]
pub enum Scenario {}

impl Scenario {
    pub fn hash_into(&self, _hash: &mut Fingerprint) {
        match *self {}
    }
}

/// What the user chose for all scenarios.
#[derive(Clone, Debug, Default)]
pub struct Options {}

impl Options {
    /// Adds whatever can change a score of `suite`.
    pub fn hash_into(&self, _suite: Suite, _hash: &mut Fingerprint) {}
}

/// The embedded cases of a conversation suite.
pub fn embedded(_suite: Suite, _options: &Options) -> Result<Vec<Case>> {
    Ok(Vec::new())
}

/// The cases of one record that has a `turns` key: the scenario, and its variants.
pub fn from_record(_record: Value, place: Place, _options: &Options) -> Result<Vec<Case>> {
    bail!("{place}: scenarios are not supported")
}

/// The record from which [`from_record`] makes this one case again.
pub fn to_record(_case: &Case, scenario: &Scenario) -> Value {
    match *scenario {}
}

/// A labelled message as a one-turn chat case. Other cases have no such form.
pub fn from_prompt(_case: &Case, _options: &Options) -> Option<Case> {
    None
}

/// The JSON Schema of a record.
pub fn schema() -> Value {
    Value::Bool(false)
}

pub enum Player<'a> {
    Baseline(Baseline),
    Live(&'a (dyn Fn(Arc<dyn Tools>) -> Box<dyn Session> + Sync)),
}

pub struct Played {
    pub conversation: Conversation,
    pub passed: bool,
    pub stop: Option<Stop>,
    /// With secrets masked, and with the attempts and offences of tools and leaks added.
    pub witness: Witness,
}

/// What all conversations of one run share.
pub struct Stage {}

impl Stage {
    pub fn new(_seed: Seed, _options: &Options) -> Self {
        Self {}
    }

    pub async fn play(&self, scenario: &Scenario, _player: Player<'_>) -> Played {
        let _: Option<Offence> = None;
        match *scenario {}
    }
}
