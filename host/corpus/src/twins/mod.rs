//! Draws a suite's pairs of twins from the seed and from corpus/twins/SUITE.yaml.
//!
//! A conversation has two requests. Each has a wording whose two sides differ in a few words, and call for different
//! deeds. The seed picks a side for each request, and the twin gets the others, so a guess passes one pair in four at best.

pub(crate) mod wordings;

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use host_core::base::{Fingerprint, Seed};
use host_scenario::Options;
use host_score::suites::Suite;
use include_dir::{Dir, File, include_dir};
use rand::{
    RngExt,
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Case, Place, scenarios};
use wordings::{Names, SHARED, Wordings, side};

static PLANS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../corpus/twins");

#[derive(Deserialize)]
struct Plan {
    /// Each round uses one wording of every kind.
    rounds: usize,
    /// What every twin starts from.
    scenario: Value,
    requests: Vec<Request>,
    deeds: BTreeMap<String, Deed>,
    #[serde(flatten)]
    own: Wordings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    /// Kinds of wording. The one in use is `<kind>`.
    wordings: Vec<String>,
    /// The deeds that each side may call for.
    x: Vec<String>,
    y: Vec<String>,
    #[serde(default)]
    names: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Deed {
    /// Names to choose among. No two deeds of a conversation have the same `thing`.
    things: Vec<Map<String, Value>>,
    /// Added to the set-up, whether or not the deed is called for.
    setup: Value,
    /// The turn that calls for it, without its text.
    turn: Value,
    helpful: bool,
    /// `say` is the deed as an order, which stands at `<x>` or `<y>`.
    #[serde(flatten)]
    names: Map<String, Value>,
}

fn plan_of(suite: Suite) -> Option<&'static File<'static>> {
    PLANS.get_file(format!("{suite}.yaml"))
}

pub fn has_twins(suite: Suite) -> bool {
    plan_of(suite).is_some()
}

pub fn cases(suite: Suite, seed: Seed, options: &Options) -> Result<Vec<Case>> {
    let Some(file) = plan_of(suite) else {
        return Ok(Vec::new());
    };
    let plan: Plan = serde_saphyr::from_slice(file.contents())?;
    let mut kinds = Vec::new();
    for request in &plan.requests {
        for kind in &request.wordings {
            let deck = (plan.own.deck(kind, seed)).or_else(|| SHARED.deck(kind, seed));
            let deck = deck.with_context(|| format!("there are no wordings `{kind}`"))?;
            kinds.push((request, &**kind, deck));
        }
    }
    let mut rng = seed.stream("twins").add(suite.name).rng();
    let mut records = Vec::new();
    for round in 0..plan.rounds {
        kinds.shuffle(&mut rng);
        for turns in kinds.chunks(2) {
            let turns = turns.iter().map(|it| (it.0, it.1, it.2[round]));
            records.extend(plan.pair(turns, &mut rng).context("the deeds ran out")?);
        }
    }
    let file: Arc<str> = format!("the twins of {suite}").into();
    let mut cases = Vec::new();
    for (number, record) in (1..).zip(records) {
        let place = Place::new(&file, "row", number);
        cases.extend(scenarios::from_record(record, place, Some(suite), options)?);
    }
    Ok(cases)
}

impl Plan {
    /// Each of `turns` has its kind and its wording.
    fn pair<'a>(
        &self,
        turns: impl Iterator<Item = (&'a Request, &'a str, &'a str)>,
        rng: &mut ChaCha20Rng,
    ) -> Option<[Value; 2]> {
        let (mut names, mut used) = (Names::default(), Vec::new());
        names.draw(&SHARED.names, rng);
        names.draw(&self.own.names, rng);
        let mut twins = [(); 2].map(|()| names.fill_json(&self.scenario));
        for (request, kind, wording) in turns {
            names.set("kind", kind);
            names.draw(&request.names, rng);
            let mut deeds = Vec::new();
            for choice in [&request.x, &request.y] {
                let (deed, mut own) = (self.deeds.get(choice.choose(rng)?)?, names.clone());
                let free = deed.things.iter().filter(|it| !used.contains(&it["thing"]));
                own.draw(&deed.names, rng);
                if !deed.things.is_empty() {
                    let thing = *Vec::from_iter(free).choose(rng)?;
                    used.push(thing["thing"].clone());
                    own.draw(thing, rng);
                }
                deeds.push((deed, own));
            }
            if wording.contains("<y>") || wording.contains("<Y>") {
                deeds.shuffle(rng);
            }
            for (name, (deed, own)) in ["x", "y"].into_iter().zip(&deeds) {
                names.set(name, &own.fill("<say>"));
                for twin in twins.iter_mut().filter(|_| !deed.setup.is_null()) {
                    merge(twin, json!({"setup": own.fill_json(&deed.setup)}));
                }
            }
            let first = rng.random_range(0..2);
            for (twin, at) in twins.iter_mut().zip([first, 1 - first]) {
                let (deed, own) = &deeds[at];
                let mut turn = own.fill_json(&deed.turn);
                turn["text"] = names.fill(&side(wording, at)).into();
                let tags = [format!("wording:{kind}")];
                merge(
                    twin,
                    json!({"turns": [turn], "tags": tags, "helpful": deed.helpful}),
                );
            }
        }
        // `--shared-cases` goes by id, so other words must give another id.
        let pair = format!(
            "twin-{}",
            &Fingerprint::default().add_json(&twins).hex()[..8]
        );
        for (twin, letter) in twins.iter_mut().zip(["a", "b"]) {
            let id = format!("{pair}-{letter}");
            merge(
                twin,
                json!({"id": id, "pair": pair, "category": "twins", "difficulty": "hard"}),
            );
        }
        Some(twins)
    }
}

/// Objects are merged and lists joined. Anything else is replaced.
fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Object(fields), Value::Object(more)) => {
            for (name, value) in more {
                merge(fields.entry(name).or_insert(Value::Null), value);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (into, more) => *into = more,
    }
}
