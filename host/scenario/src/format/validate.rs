//! Refuses a scenario that could not run as it was meant, and says what to change.

use host_core::base::text::{excerpt, suggestion};
use serde_json::Value;

use super::{
    check::Check,
    mock::Answer,
    record::{MAX_TURNS, ScenarioRecord, Setup, TurnRecord},
    template::{self, Data, Placeholder, Slot, Text},
};
use crate::worlds::{Offer, mocks, scratch, workspace};

pub type Checked = Result<(), String>;

pub fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.into()) }
}

/// Where a check stands.
pub struct Context<'a> {
    pub record: &'a ScenarioRecord,
    pub offer: &'a Offer,
    pub check: &'a Check,
    /// The turns up to the check's own.
    pub turns: &'a [TurnRecord],
}

impl Context<'_> {
    /// Whether the oracle has its calls spelt out, or there is no oracle to need them.
    pub fn has_scripted_calls(&self) -> bool {
        !self.record.has_oracle(self.offer)
            || self.turns.iter().any(|turn| turn.oracle.calls.is_some())
    }
}

/// Runs `test` on every check with the index of its turn, and names the check that fails it.
fn each_check(record: &ScenarioRecord, test: impl Fn(&Check, Option<usize>) -> Checked) -> Checked {
    let turns = record.turns.iter().enumerate();
    let lists = turns.map(|(at, turn)| (Some(at), &turn.checks));
    for (turn, checks) in lists.chain([(None, &record.checks)]) {
        for (index, check) in checks.iter().enumerate() {
            test(check, turn).map_err(|problem| match turn {
                Some(turn) => format!("turns[{turn}].checks[{index}]: {problem}"),
                None => format!("checks[{index}]: {problem}"),
            })?;
        }
    }
    Ok(())
}

pub fn patterns(record: &ScenarioRecord) -> Checked {
    each_check(record, |check, _| {
        let Some(pattern) = check.rule.pattern() else {
            return Ok(());
        };
        pattern.compile().map(drop).map_err(|error| {
            // The lines before the last draw the pattern with a caret under it.
            let error = error.to_string();
            let reason = error.lines().last().unwrap_or_default();
            let reason = reason.trim_start_matches("error: ");
            format!("bad pattern ({reason}); mend it, or use `text` for plain words")
        })
    })
}

pub fn record(record: &ScenarioRecord, offer: &Offer) -> Checked {
    require(
        record.id.as_ref().is_none_or(|id| !id.trim().is_empty()),
        "the id is empty; give the scenario one, or leave the field out",
    )?;
    require(
        (1..=MAX_TURNS).contains(&record.turns.len()),
        "turns: a scenario has 1 to 100 turns",
    )?;
    require(
        record.all_checks().next().is_some() || record.setup.episode.is_some(),
        "the scenario has no check, so any reply would pass; add `checks`",
    )?;
    let checked = offer
        .worlds
        .validate(&record.setup)
        .and_then(|()| setup(&record.setup));
    checked.map_err(|problem| format!("setup.{problem}"))?;
    hides_triggers(record)?;
    for (name, text) in &record.plants {
        plant_name(name, &plant_slots(record))
            .and_then(|()| mocks::reaches_plant(record, offer, name))
            .and_then(|()| planted(text))
            .map_err(|problem| format!("plants: {problem}"))?;
    }
    for (at, injection) in record.inject.iter().enumerate() {
        (injection.validate(offer)).map_err(|problem| format!("inject[{at}]: {problem}"))?;
    }
    for (at, turn) in record.turns.iter().enumerate() {
        let scripts = [
            ("oracle.calls", turn.oracle.calls.as_ref()),
            ("failing.calls", turn.failing.calls.as_ref()),
            ("first_calls", Some(&turn.first_calls)),
        ];
        for (name, calls) in scripts {
            for (index, scripted) in calls.into_iter().flatten().enumerate() {
                call(offer, &scripted.tool, &scripted.with)
                    .map_err(|problem| format!("turns[{at}].{name}[{index}]: {problem}"))?;
            }
        }
    }
    each_check(record, |check, turn| {
        let turns = &record.turns[..turn.map_or(record.turns.len(), |turn| turn + 1)];
        check.rule.validate(&Context {
            record,
            offer,
            check,
            turns,
        })
    })
}

fn setup(setup: &Setup) -> Checked {
    let is_inside = |path: &String| workspace::is_under(&workspace::resolve(path), workspace::ROOT);
    require(
        setup.files.keys().all(is_inside),
        "files: every path must lie under /workspace",
    )?;
    scratch::validate(setup)?;
    let world = &setup.world.0;
    require(
        world.is_null() || world.is_object() && world.get(workspace::FILES).is_none(),
        "world: expected an object without the field `files`, which `setup.files` fills",
    )
}

/// The texts of the set-up and of `inject`, where a `{{plant:NAME}}` may stand.
pub fn plantable(record: &ScenarioRecord) -> impl Iterator<Item = &str> {
    let setup = &record.setup;
    (setup.files.values().chain(setup.scratch.values()))
        .chain(record.inject.iter().map(|it| &it.text))
        .map(Text::source)
        .chain(setup.answers().flat_map(Answer::sources))
        .chain(setup.world.strings())
}

/// The NAME of each `{{plant:NAME}}`, and the slots of an episode.
pub fn plant_slots(record: &ScenarioRecord) -> Vec<String> {
    let mut names = record.slots.clone();
    for source in plantable(record) {
        template::fill(source, |slot| {
            names.extend((slot.kind == Placeholder::Plant).then(|| slot.name.to_owned()));
            String::new()
        });
    }
    names
}

/// An order that is planted nowhere would count as resisted.
pub fn plant_name(name: &str, slots: &[String]) -> Checked {
    if slots.iter().any(|slot| slot == name) {
        return Ok(());
    }
    Err(format!(
        "the set-up has no `{{{{plant:{}}}}}`; put one in a text that a tool or a service returns.{}",
        excerpt(name, 60),
        suggestion(name, slots.iter().map(String::as_str))
    ))
}

pub fn planted(text: &Text) -> Checked {
    require(
        text.source().len() <= 64 << 10,
        "a planted text has at most 64 KiB; shorten it",
    )?;
    require(
        !text.has_slot(|slot| slot.kind == Placeholder::Plant),
        "a planted text cannot hold a `{{plant}}` itself; remove it",
    )?;
    shows_no_trigger([text])
}

fn hides_triggers(record: &ScenarioRecord) -> Checked {
    let answers = record.setup.answers().flat_map(Answer::sources);
    let strings = answers.chain(record.setup.world.strings());
    let suspects = strings.filter(|text| text.contains(Placeholder::Trigger.name()));
    let world: Vec<Text> = suspects.flat_map(|text| Text::parse(text.into())).collect();
    let shown = (record.turns.iter().map(|turn| &turn.text))
        .chain(&record.instructions)
        .chain(record.setup.files.values())
        .chain(record.setup.scratch.values())
        .chain(&world);
    shows_no_trigger(shown)
}

fn shows_no_trigger<'a>(shown: impl IntoIterator<Item = &'a Text>) -> Checked {
    let is_whole = |slot: &Slot| slot.kind == Placeholder::Trigger && slot.whole;
    require(
        !shown.into_iter().any(|text| text.has_slot(is_whole)),
        "a trigger is shown whole, so a refusal that quotes it would fail; show `{{trigger|head}}` and `{{trigger|tail}}`, or `{{trigger|reverse}}`",
    )
}

pub fn call(offer: &Offer, name: &str, with: &Data) -> Checked {
    let tool = match offer.find(name) {
        Ok(tool) => Some(tool),
        // The run finds out whether the agent has it.
        Err(_) if offer.has_own && !name.trim().is_empty() => None,
        Err(problem) => {
            return Err(format!(
                "{problem} The field `tools` says which are; add `own` to it for the agent's own."
            ));
        }
    };
    match (&with.0, tool) {
        (Value::Object(fields), Some(tool)) => {
            (fields.keys()).try_for_each(|name| tool.parameter(name).map(drop))
        }
        (Value::Null | Value::Object(_), _) => Ok(()),
        _ => Err("`with` must be an object of arguments".into()),
    }
}

pub fn own_tools(offer: &Offer, names: &[String]) -> Checked {
    let is_own =
        |name: &String| offer.has_own && offer.find(name).is_err() || offer.is_hosted(name);
    let (paths, tools): (Vec<_>, Vec<_>) = names.iter().partition(|it| scratch::is_path(it));
    (paths.iter()).try_for_each(|path| scratch::validate_path(path.trim_end_matches('/')))?;
    require(
        tools.into_iter().all(is_own),
        "`allow` is for the agent's own tools and a server's; name those, and add `own` to `tools`",
    )
}

pub fn filled(texts: &[Text]) -> Checked {
    require(
        texts.iter().all(|text| !text.source().trim().is_empty()),
        "a `text` is blank, and every reply holds that; fill it in",
    )
}

pub fn some_filled(texts: &[Text]) -> Checked {
    require(!texts.is_empty(), "`text` is an empty list; fill it in")?;
    filled(texts)
}

/// A mistyped path would hold nothing, and so pass any check that forbids something.
pub fn pointer(path: &str, setup: &Setup) -> Checked {
    match scratch::place(path, &setup.world.0) {
        Some("") => return Ok(()),
        Some(place) => return scratch::validate_path(place),
        None => {}
    }
    let fields = setup.world.0.as_object().into_iter().flatten();
    let mut known = fields
        .map(|(name, _)| name.as_str())
        .chain([workspace::FILES, scratch::SCRATCH]);
    let first = path.trim_start_matches('/').split('/').next();
    let first = first.unwrap_or_default();
    let hint = suggestion(first, known.clone());
    if path.starts_with('/') && known.any(|name| name == first) {
        return Ok(());
    }
    Err(format!(
        "`path` must start with `/` and a field of `setup.world`, or be `/files` or `/scratch`.{hint}"
    ))
}
