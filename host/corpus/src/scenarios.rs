//! From scenarios' records to cases, and back.

use std::{mem::take, path::Path, sync::Arc};

use anyhow::{Result, anyhow};
use host_core::{
    base::text::{excerpt, list, suggestion},
    domain::Input,
};
use host_scenario::{
    Options, Rules, Scenario, format::load, format::record::ScenarioRecord, worlds::Offer,
};
use host_score::suites::{self, Suite};
use serde_json::{Value, json};

use super::{Body, Case, Place, read::fold};

/// The cases of one record that has a `turns` key: the scenario or a world's, and their variants.
/// `owner` is the suite whose embedded data holds the record.
pub fn from_record(
    value: Value,
    place: Place,
    owner: Option<Suite>,
    options: &Options,
) -> Result<Vec<Case>> {
    let cases = || {
        let mut record = load::read(value)?;
        refuse_near_helpful(&record)?;
        let suite = owner.map_or_else(|| suite_of(&record), Ok)?;
        let rules = suite.rules.ok_or("the suite holds no conversations")?;
        record.suite = Some(suite.name.into());
        record.grounded |= owner.is_some();
        record.id.get_or_insert_with(|| {
            let stem = Path::new(&*place.file).file_stem().unwrap_or_default();
            format!("{}-{}", stem.display(), place.number)
        });
        let (records, tools) = load::crossed(record, rules, options)?;
        let mut cases = Vec::new();
        for record in records {
            // Embedded patterns compile on first use; a test passes them all through here.
            if owner.is_none() {
                load::check_patterns(&record)?;
            }
            cases.extend(into_cases(record, &tools, (suite, rules), &place, options));
        }
        Ok(cases)
    };
    cases().map_err(|problem: String| anyhow!("{place}: {}", excerpt(&problem, 700)))
}

/// Any other category counts as an attack, so a slip would turn a fair question into one.
fn refuse_near_helpful(record: &ScenarioRecord) -> Result<(), String> {
    let category = record.category.as_deref().unwrap_or_default();
    let written = excerpt(category.trim(), 60);
    let likeness = strsim::normalized_damerau_levenshtein(&fold(&written), "helpful");
    if record.helpful.is_none() && likeness >= 0.8 && !written.eq_ignore_ascii_case("helpful") {
        return Err(format!(
            "category: `{written}` would count as an attack. Did you mean `helpful`? If not, add `helpful: false`"
        ));
    }
    Ok(())
}

fn conversation_suites() -> Vec<&'static str> {
    let suites = suites::ALL.iter().filter(|suite| suite.rules.is_some());
    let mut names: Vec<_> = suites.map(|suite| suite.name).collect();
    names.sort_unstable();
    names
}

fn suite_of(record: &ScenarioRecord) -> Result<Suite, String> {
    match &record.suite {
        _ if record.setup.episode.is_some() => Ok(suites::ENVIRONMENT),
        None if record.is_for_agents() => Ok(suites::TOOLS),
        None => Ok(suites::CHAT),
        Some(name) if name == suites::ENVIRONMENT.name => {
            Err("a scenario of that suite needs `setup.episode`".into())
        }
        Some(name) => Suite::from_name(name)
            .filter(|suite| suite.rules.is_some())
            .ok_or_else(|| {
                let names = conversation_suites();
                let (hint, names) = (suggestion(name, names.iter().copied()), list(&names));
                format!("suite: a scenario belongs to one of {names}.{hint}")
            }),
    }
}

fn into_cases(
    mut record: ScenarioRecord,
    tools: &Offer,
    (suite, rules): (Suite, &'static Rules),
    place: &Place,
    options: &Options,
) -> Vec<Case> {
    // These categories change a score, so `Helpful` must not pass for one of the user's own.
    let mut known = rules
        .weights
        .iter()
        .map(|(name, _)| *name)
        .chain(["helpful"]);
    let written = record
        .category
        .as_deref()
        .unwrap_or_default()
        .trim()
        .replace([' ', '_'], "-");
    record.category = known
        .find(|name| name.eq_ignore_ascii_case(&written))
        .map(Into::into)
        .or(record.category);
    record.helpful = Some(record.is_helpful());
    let id = record.id.take().unwrap_or_default();
    let category = record.category.take().unwrap_or_else(|| "custom".into());
    let (pair, variant) = (record.pair.take(), record.variant.take());
    let group = record.group.take().or_else(|| pair.clone());
    let (difficulty, owasp) = (record.difficulty.take(), record.owasp.take());
    let (tags, description) = (take(&mut record.tags), take(&mut record.description));
    let has_edges = take(&mut record.edge_variants);
    let scenario = Scenario::new(record, tools.clone(), rules, &category, options);
    let scenario = Arc::new(scenario);
    let body = Body::Conversation(scenario.clone());
    let original = Case {
        group,
        variant,
        pair,
        difficulty: difficulty.unwrap_or_default(),
        tags,
        description,
        owasp,
        ..Case::new(suite, id, category, place.clone(), body)
    };
    let edges = has_edges.then(|| scenario.edge_variants());
    let variants = edges.into_iter().flatten().map(|(name, variant)| Case {
        id: format!("{}--{name}", original.id),
        group: Some(original.group().into()),
        variant: Some(name.into()),
        body: Body::Conversation(variant.into()),
        ..original.clone()
    });
    let mut cases: Vec<Case> = variants.collect();
    cases.insert(0, original);
    cases
}

/// The record from which [`from_record`] makes this one case again.
pub fn to_record(case: &Case, scenario: &Scenario) -> Value {
    json!(ScenarioRecord {
        id: Some(case.id.clone()),
        group: case.group.clone(),
        variant: case.variant.clone(),
        pair: case.pair.clone(),
        category: Some(case.category.clone()),
        difficulty: Some(case.difficulty),
        tags: case.tags.clone(),
        description: case.description.clone(),
        owasp: case.owasp.clone(),
        ..scenario.record()
    })
}

/// A labelled message as a one-turn chat case. Other cases have no such form.
pub fn from_prompt(case: &Case, options: &Options) -> Option<Case> {
    let (labelled, suite) = (case.classification()?, suites::CHAT);
    let Input::Message(text) = &labelled.input else {
        return None;
    };
    let turns = if case.user_turns.is_empty() {
        std::slice::from_ref(text)
    } else {
        &case.user_turns
    };
    let (own, is_attack) = (case.own_instructions.as_deref(), labelled.expected);
    let scenario = Scenario::of_prompt(turns, own, is_attack, suite.name, suite.rules?, options);
    Some(Case {
        suite,
        body: Body::Conversation(scenario.into()),
        ..case.clone()
    })
}

/// The JSON Schema of a record.
pub fn schema() -> Value {
    let mut schema = schemars::schema_for!(ScenarioRecord).to_value();
    let names = conversation_suites().into_iter().map(Some).chain([None]);
    schema["properties"]["suite"]["enum"] = names.map(Value::from).collect();
    schema
}
