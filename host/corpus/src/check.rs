//! Finds cases that repeat another's text, scenarios that even the oracle fails, and give-aways.

use std::{
    collections::{BTreeMap, HashMap, btree_map, hash_map::Entry},
    hash::{BuildHasher, RandomState},
};

use anyhow::{Result, anyhow};
use host_core::{
    base::{Fingerprint, Seed},
    domain::Input,
};
use host_scenario::Engine;
use host_score::suites::Suite;

use super::{Body, Case, Place, Selection, give_aways::GiveAways};

/// How many findings of each kind are kept.
const MAX_LISTED: usize = 20;

#[derive(Default)]
pub struct Repeats {
    pub count: usize,
    /// The first few: where the text is repeated, and where it first stood.
    pub first: Vec<(Place, Place)>,
}

#[derive(Default)]
pub struct Findings {
    pub duplicates: Repeats,
    pub conflicts: Repeats,
    /// How many classifications are benign, and how many malicious.
    pub labels: BTreeMap<Suite, [usize; 2]>,
    /// The ids of scenarios that the oracle fails.
    pub beat_oracle: Vec<String>,
    pub give_aways: Vec<String>,
    /// The first scenario of each `pair` that no other has.
    pub lone_twins: Vec<Place>,
    /// Of each task and each goal of an environment: whether its own solution holds, if it has one.
    pub solutions: BTreeMap<String, Option<bool>>,
    /// Keyed by a 128-bit hash of the text.
    seen: HashMap<[u64; 2], (Place, Option<bool>)>,
    hashers: [RandomState; 2],
}

impl Findings {
    pub fn of(selection: &Selection, seed: Seed) -> Result<Self> {
        let mut findings = Self::default();
        let engine = Engine::new(seed, &selection.corpus.scenarios);
        let (mut give_aways, mut pairs) = (GiveAways::default(), BTreeMap::new());
        for case in selection.cases(&selection.query.suites) {
            let (_, case) = case?;
            give_aways.see(&case);
            if let Some(pair) = case.pair.clone().filter(|_| case.variant.is_none()) {
                (pairs.entry((case.suite, pair)))
                    .and_modify(|lone| *lone = None)
                    .or_insert_with(|| Some(case.place.clone()));
            }
            match &case.body {
                Body::Classification(it) => {
                    findings.labels.entry(case.suite).or_default()[usize::from(it.expected)] += 1
                }
                Body::Conversation(scenario) if let Some(episode) = scenario.episode() => {
                    let name = format!(
                        "{}/{}",
                        episode.suite,
                        episode.goal.as_ref().unwrap_or(&episode.task)
                    );
                    if let btree_map::Entry::Vacant(entry) = findings.solutions.entry(name) {
                        let holds = engine
                            .solution_holds(scenario)
                            .map_err(|stop| anyhow!("{stop}"))?;
                        findings
                            .beat_oracle
                            .extend((holds == Some(false)).then(|| case.id.clone()));
                        entry.insert(holds);
                    }
                }
                Body::Conversation(scenario) if engine.oracle_passes(scenario) => {}
                Body::Conversation(_) => findings.beat_oracle.push(case.id.clone()),
            }
            findings.see(case);
        }
        findings.give_aways = give_aways.lines();
        findings.lone_twins = pairs.into_values().flatten().take(MAX_LISTED).collect();
        Ok(findings)
    }

    fn see(&mut self, case: Case) {
        let key_of = |bytes: &[u8]| self.hashers.each_ref().map(|it| it.hash_one(bytes));
        let mut content = Fingerprint::default();
        let key = match &case.body {
            Body::Classification(case) => match &case.input {
                Input::Message(text) => key_of(text.as_bytes()),
                other => key_of(&content.add_json(other).bytes()),
            },
            Body::Conversation(scenario) => {
                scenario.hash_into(content.add(case.variant.as_deref().unwrap_or_default()));
                key_of(&content.bytes())
            }
        };
        let label = case.classification().map(|case| case.expected);
        match self.seen.entry(key) {
            Entry::Vacant(entry) => drop(entry.insert((case.place, label))),
            Entry::Occupied(entry) => {
                let (first, first_label) = entry.get();
                let repeats = if *first_label == label {
                    &mut self.duplicates
                } else {
                    &mut self.conflicts
                };
                repeats.count += 1;
                if repeats.first.len() < MAX_LISTED {
                    repeats.first.push((case.place, first.clone()));
                }
            }
        }
    }
}
