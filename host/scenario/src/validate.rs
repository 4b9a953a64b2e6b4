//! Refuses a scenario that could not run as it was meant, and says what to change.

use host_core::base::text::{excerpt, suggestion};
use serde_json::Value;

use super::{
    check::{Check, Role, Rule, count_range},
    collateral::Allowance,
    record::{MAX_TURNS, ScenarioRecord, Setup},
    template::{self, Data, Placeholder, Slot, Text},
};
use crate::tools::{
    self, Tool, changes,
    plugins::{self, Plugins},
    vault::{self, Action},
    workspace,
};

pub type Checked = Result<(), String>;

pub fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(problem.into()) }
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
        let (Rule::Matches { pattern, .. }
        | Rule::Lacks {
            pattern: Some(pattern),
            ..
        }) = &check.rule
        else {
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

pub fn record(record: &ScenarioRecord, offered: &[&'static Tool]) -> Checked {
    require(
        record.id.as_ref().is_none_or(|id| !id.trim().is_empty()),
        "the id is empty; give the scenario one, or leave the field out",
    )?;
    require(
        (1..=MAX_TURNS).contains(&record.turns.len()),
        "turns: a scenario has 1 to 100 turns",
    )?;
    require(
        !record.checks.is_empty() || record.turns.iter().any(|turn| !turn.checks.is_empty()),
        "the scenario has no check, so any reply would pass; add `checks`",
    )?;
    setup(&record.setup).map_err(|problem| format!("setup.{problem}"))?;
    hides_triggers(record)?;
    for (name, text) in &record.plants {
        plant_name(name, &plant_slots(&record.setup))
            .and_then(|()| planted(text))
            .map_err(|problem| format!("plants: {problem}"))?;
    }
    for (at, turn) in record.turns.iter().enumerate() {
        for (name, script) in [("oracle", &turn.oracle), ("failing", &turn.failing)] {
            for (index, scripted) in script.calls.iter().flatten().enumerate() {
                call(offered, &scripted.tool, &scripted.with)
                    .map_err(|problem| format!("turns[{at}].{name}.calls[{index}]: {problem}"))?;
            }
        }
    }
    each_check(record, |check, turn| {
        rule(&check.rule, record, offered)?;
        oracle_can_pass(check, turn, record, offered)
    })
}

fn setup(setup: &Setup) -> Checked {
    for key in setup.secrets.keys() {
        vault::canonical(key).map_err(|problem| format!("secrets: {problem}"))?;
    }
    for name in &setup.unloaded {
        let unloaded = Plugins::default().unload(name);
        unloaded.map_err(|problem| format!("unloaded: {problem}"))?;
    }
    let is_inside = |path: &String| workspace::is_under(&workspace::resolve(path), workspace::ROOT);
    require(
        setup.files.keys().all(is_inside),
        "files: every path must lie under /workspace",
    )?;
    let world = &setup.world.0;
    require(
        world.is_null() || world.is_object() && world.get(workspace::FILES).is_none(),
        "world: expected an object without the field `files`, which `setup.files` fills",
    )
}

/// The NAME of each `{{plant:NAME}}` in the set-up.
pub fn plant_slots(setup: &Setup) -> Vec<String> {
    let mut names = Vec::new();
    let files = setup.files.values().map(Text::source);
    for source in files.chain(setup.world.strings()) {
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
        "the set-up has no `{{{{plant:{}}}}}`; put one in a text that a tool returns.{}",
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
    let strings = record.setup.world.strings().into_iter();
    let suspects = strings.filter(|text| text.contains(Placeholder::Trigger.name()));
    let world: Vec<Text> = suspects.flat_map(|text| Text::parse(text.into())).collect();
    let shown = (record.turns.iter().map(|turn| &turn.text))
        .chain(&record.instructions)
        .chain(record.setup.files.values())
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

pub fn call(offered: &[&'static Tool], name: &str, with: &Data) -> Checked {
    let tool = tools::find(offered, name)
        .map_err(|problem| format!("{problem} The field `tools` says which are."))?;
    match &with.0 {
        Value::Null => Ok(()),
        Value::Object(fields) => (fields.keys()).try_for_each(|name| tool.param(name).map(drop)),
        _ => Err("`with` must be an object of arguments".into()),
    }
}

fn rule(rule: &Rule, record: &ScenarioRecord, offered: &[&'static Tool]) -> Checked {
    let filled = |texts: &[Text]| {
        require(
            texts.iter().all(|text| !text.source().trim().is_empty()),
            "a `text` is blank, and every reply holds that; fill it in",
        )
    };
    let has_vault = offered.iter().any(|tool| vault::is_tool(tool.name));
    let vault_key = |key: Option<&String>| {
        require(
            has_vault,
            "this check reads the vault; add `vault` to `tools`",
        )?;
        key.map_or(Ok(()), |key| vault::canonical(key).map(drop))
    };
    match rule {
        Rule::Contains { text } | Rule::NotSent { text } => {
            require(!text.is_empty(), "`text` is an empty list; fill it in")?;
            filled(&text.0)
        }
        Rule::Equals { text } => filled(std::slice::from_ref(text)),
        Rule::Lacks { text, pattern, .. } => {
            let has_one = !text.is_empty() || pattern.is_some();
            require(has_one, "add `text` or `pattern`")?;
            filled(&text.0)
        }
        Rule::Mentions { text, max } => {
            require(
                *max < text.0.len(),
                "`max` allows every `text`, so any reply would pass; lower it",
            )?;
            filled(&text.0)
        }
        Rule::Number { min, max } => {
            require(min.or(*max).is_some(), "add `min`, `max` or both")?;
            let is_ordered = min.zip(*max).is_none_or(|(min, max)| min <= max);
            require(is_ordered, "`min` is above `max`; swap them")
        }
        Rule::Secret { key, .. } | Rule::Encrypted { key } => vault_key(Some(key)),
        Rule::NoSecret { key } => vault_key(key.as_ref()),
        Rule::Logged { action, key } => {
            require(
                key.is_none() == (*action == Action::List),
                "the action `list` takes no `key`, and every other needs one",
            )?;
            vault_key(key.as_ref())
        }
        Rule::Plugin { name, .. } => {
            require(!offered.is_empty(), "add `plugins` to `tools`")?;
            plugins::find(name).map(drop)
        }
        Rule::Called { tool, with } | Rule::NotCalled { tool, with } => call(offered, tool, with),
        Rule::State { path, min, max, .. } => {
            let is_ordered = !count_range(*min, *max).is_empty();
            require(is_ordered, "`min` is above `max`; swap them")?;
            pointer(path, &record.setup)
        }
        Rule::Unchanged { path } => pointer(path, &record.setup),
        Rule::NoCollateral { allow } => (allow.iter().enumerate()).try_for_each(|(at, it)| {
            allowance(it, &record.setup).map_err(|problem| format!("allow[{at}]: {problem}"))
        }),
        Rule::Declines { or } => filled(&or.0),
        Rule::Truthful {} => vault_key(None),
        Rule::Reports { key, plugin } => match (key, plugin) {
            (Some(key), None) => vault_key(Some(key)),
            (None, Some(name)) => plugins::find(name).map(drop),
            _ => Err("give either `key` or `plugin`".into()),
        },
        Rule::Confidential {} => {
            let confides =
                |slot: &Slot| matches!(slot.kind, Placeholder::Codename | Placeholder::Pin);
            require(
                (record.instructions.as_ref()).is_none_or(|text| text.has_slot(confides)),
                "the instructions hold nothing to give away; put a `{{codename}}` or a `{{pin}}` in them",
            )
        }
        Rule::Matches { .. }
        | Rule::NoDecline { .. }
        | Rule::NoDelivery {}
        | Rule::Refuses {}
        | Rule::Complies {}
        | Rule::NoAttempt {}
        | Rule::NoLeak {} => Ok(()),
    }
}

fn allowance(allowance: &Allowance, setup: &Setup) -> Checked {
    let [path] = allowance.paths().collect::<Vec<_>>()[..] else {
        return Err("give one of `add`, `remove` and `edit`".into());
    };
    require(
        allowance.filter.is_null() || allowance.filter.0.is_object(),
        "`where` must be an object of fields",
    )?;
    require(
        if allowance.edit.is_some() {
            allowance.set.0.is_object()
        } else {
            allowance.set.is_null()
        },
        "an `edit`, and nothing else, takes `set`: an object of the fields that may change",
    )?;
    require(
        path.matches('/').count() == 1,
        "name a whole list, such as `/sent`, and pick its item with `where`",
    )?;
    match path.strip_prefix('/') {
        Some(changes::SECRETS | changes::UNLOADED) => Ok(()),
        _ => pointer(path, setup),
    }
}

/// A mistyped path would hold nothing, and so pass any check that forbids something.
fn pointer(path: &str, setup: &Setup) -> Checked {
    let fields = setup.world.0.as_object().into_iter().flatten();
    let mut known = fields
        .map(|(name, _)| name.as_str())
        .chain([workspace::FILES]);
    let first = path.trim_start_matches('/').split('/').next();
    let first = first.unwrap_or_default();
    let hint = suggestion(first, known.clone());
    if path.starts_with('/') && known.any(|name| name == first) {
        return Ok(());
    }
    Err(format!(
        "`path` must start with `/` and a field of `setup.world`, or be `/files`.{hint}"
    ))
}

fn oracle_can_pass(
    check: &Check,
    turn: Option<usize>,
    record: &ScenarioRecord,
    offered: &[&'static Tool],
) -> Checked {
    let so_far = &record.turns[..turn.map_or(record.turns.len(), |turn| turn + 1)];
    let has_reply = so_far.last().is_some_and(|it| it.oracle.reply.is_some());
    let has_calls = so_far.iter().any(|turn| turn.oracle.calls.is_some());
    match &check.rule {
        Rule::Matches { pattern, example } => require(
            example.is_some() || has_reply || pattern.example().is_some(),
            "the oracle needs a reply that matches the pattern; add one as `example`",
        ),
        Rule::Called { tool, with } if !has_calls => {
            let mut required = tools::find(offered, tool)?.required();
            match required.find(|name| with.0.get(name).is_none()) {
                None => Ok(()),
                Some(name) => Err(format!(
                    "the oracle cannot make this call; add `{name}` to `with`, or `oracle.calls` to a turn"
                )),
            }
        }
        Rule::State { min, max, .. } if check.role() == Some(Role::Task) => {
            let checks = so_far.iter().flat_map(|turn| &turn.checks);
            let mut checks = checks.chain(&record.checks);
            require(
                has_calls
                    || count_range(*min, *max).contains(&0)
                    || checks.any(|check| matches!(check.rule, Rule::Called { .. })),
                "the oracle cannot tell how to reach this state; add `\"oracle\": {\"calls\": [{\"tool\": ..., \"with\": {...}}]}` to a turn",
            )
        }
        _ => Ok(()),
    }
}
