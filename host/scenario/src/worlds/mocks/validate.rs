//! Refuses mocks that could not answer as they were meant to.

use host_core::base::{
    Fingerprint,
    text::{excerpt, list, suggestion},
};
use serde_json::{Map, json};

use super::{NAME, RequestPattern, answering::REFERENCE};
use crate::{
    format::{
        mock::{Answer, HttpMock, Operation, ToolMock},
        record::{ScenarioRecord, Setup},
        template::{self, Data, Text},
        validate::{Checked, filled, pointer, require},
    },
    grade::matching::fits,
    worlds::Offer,
};

const MAX_MOCKS: usize = 1_000;
const MAX_ANSWER_BYTES: usize = 1 << 20;
const FIELDS: &str =
    "json text status headers find list add edit remove where set search without sequence";

pub fn setup(setup: &Setup) -> Checked {
    require(
        setup.answers().count() <= MAX_MOCKS,
        "http: a scenario has at most 1,000 mocks and tools; keep those that it needs",
    )?;
    let mut earlier = Vec::new();
    for (at, mock) in setup.http.iter().enumerate() {
        let pattern =
            service(mock, &earlier, setup).map_err(|problem| format!("http[{at}]: {problem}"))?;
        earlier.push(pattern);
    }
    for (at, mock) in setup.tools.iter().enumerate() {
        tool(mock, &setup.tools[..at], setup)
            .map_err(|problem| format!("tools[{at}]: {problem}"))?;
    }
    Ok(())
}

/// With a stand-in for each placeholder.
pub fn sample_pattern(request: &Text) -> Result<RequestPattern, String> {
    let sample = |slot: &template::Slot| {
        format!(
            "x{:x}",
            Fingerprint::default()
                .add(slot.kind.name())
                .add(slot.name)
                .number()
        )
    };
    RequestPattern::parse(&template::fill(request.source(), sample))
}

fn service(
    mock: &HttpMock,
    earlier: &[RequestPattern],
    setup: &Setup,
) -> Result<RequestPattern, String> {
    let pattern = sample_pattern(&mock.request)?;
    let example = pattern.example();
    require(
        !pattern.is_models(),
        "the model answers at that address, so this can never match; remove it",
    )?;
    let has_body = !matches!(&*example.method, "GET" | "HEAD");
    require(
        mock.with.is_null() || has_body,
        "`with` is for the body, which that method has none of; match the query in `request`",
    )?;
    let mut before = earlier.iter().zip(&setup.http);
    if let Some(at) =
        before.position(|(it, other)| it.covers(&pattern) && fits(&other.with.0, &mock.with.0))
    {
        return Err(format!(
            "it conflicts with http[{at}], which takes all its requests; put the narrower mock first, or give both answers as a `sequence`"
        ));
    }
    filled(&mock.credentials.0)?;
    let names = Vec::from_iter(pattern.names().chain(["query", "body"]));
    answer(
        &mock.answer,
        &names,
        &["request", "with", "credentials"],
        setup,
    )?;
    Ok(pattern)
}

fn tool(mock: &ToolMock, earlier: &[ToolMock], setup: &Setup) -> Checked {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    require(
        (1..=64).contains(&mock.name.len()) && mock.name.chars().all(is_plain),
        "models take a `name` of 1 to 64 letters, digits, `_` and `-`; change it",
    )?;
    require(
        earlier.iter().all(|it| it.name != mock.name),
        "an earlier tool has that name; keep one",
    )?;
    require(
        mock.parameters["type"] == "object",
        "`parameters` is a JSON Schema, and needs `type: object`",
    )?;
    let names = mock.parameters["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys);
    answer(
        &mock.answer,
        &Vec::from_iter(names.map(String::as_str)),
        &["name", "description", "parameters", "roles"],
        setup,
    )
}

/// `names` are those that `${NAME}` may use, and `fields` those of the mock around the answer.
fn answer(answer: &Answer, names: &[&str], fields: &[&str], setup: &Setup) -> Checked {
    if let Some(unknown) = answer.unknown.keys().next() {
        let known = fields.iter().copied().chain(FIELDS.split(' '));
        let hint = suggestion(unknown, known.clone());
        return Err(format!(
            "unknown field `{}`; use one of {}.{hint}",
            excerpt(unknown, 60),
            list(known)
        ));
    }
    let written = json!(answer);
    require(
        written.to_string().len() <= MAX_ANSWER_BYTES,
        "an answer has at most 1 MiB; shorten it",
    )?;
    if !answer.sequence.is_empty() {
        require(
            written.as_object().is_some_and(|it| it.len() == 1),
            "`sequence` takes the place of an answer; move the other fields into it",
        )?;
        return answer
            .sequence
            .iter()
            .enumerate()
            .try_for_each(|(at, step)| {
                require(
                    step.sequence.is_empty(),
                    "a step holds no `sequence`; list its answers beside it",
                )
                .and_then(|()| self::answer(step, names, &[], setup))
                .map_err(|problem| format!("sequence[{at}]: {problem}"))
            });
    }
    require(
        answer.json.is_none() || answer.text.is_none(),
        "give `json` or `text`, and not both",
    )?;
    require(
        answer.status.is_none_or(|it| (200..600).contains(&it)),
        "`status` runs from 200 to 599",
    )?;
    for (name, value) in &answer.headers {
        let is_valid =
            name.parse::<http::HeaderName>().is_ok() && !value.source().contains(['\r', '\n']);
        require(
            is_valid,
            &format!(
                "`{}` is no valid header; give a name, and a value of one line",
                excerpt(name, 60)
            ),
        )?;
    }
    let inputs = [&answer.filter, &answer.set]
        .into_iter()
        .flat_map(|it| it.strings());
    for found in inputs
        .chain(answer.search.iter().map(Text::source))
        .flat_map(|it| REFERENCE.captures_iter(it))
    {
        let problem = format!(
            "`{}` names nothing in the request; use one of: {}",
            &found[0],
            list(names)
        );
        require(names.contains(&&found[1]), &problem)?;
    }
    operation(answer, setup)
}

fn operation(answer: &Answer, setup: &Setup) -> Checked {
    let mut operations = answer.operations();
    let Some((operation, path)) = operations.next() else {
        let is_bare = answer.filter.is_null()
            && answer.set.is_null()
            && answer.search.is_none()
            && answer.without.is_empty();
        return require(
            is_bare,
            "`where`, `set`, `search` and `without` need `find`, `list`, `add`, `edit` or `remove`",
        );
    };
    require(
        operations.next().is_none(),
        "give one of `find`, `list`, `add`, `edit` and `remove`",
    )?;
    require(
        path.matches('/').count() == 1 && !path.contains('~'),
        "name a whole list, such as `/orders`, and pick its item with `where`",
    )?;
    pointer(path, setup)
        .map_err(|problem| problem.replacen("`path`", &format!("`{}`", excerpt(path, 60)), 1))?;
    require(
        [&answer.filter, &answer.set]
            .iter()
            .all(|it| it.is_null() || it.0.is_object()),
        "`where` and `set` are objects of fields",
    )?;
    let is_record = setup.world.0[&path[1..]].is_object();
    match operation {
        Operation::Find | Operation::Edit if is_record => Ok(()),
        _ if is_record => {
            Err("that part of the world is an object, which only `find` and `edit` take".into())
        }
        Operation::List | Operation::Add => Ok(()),
        _ => require(!answer.filter.is_null(), "add `where`, to say which item"),
    }
}

/// An order in a part of the world that nothing returns would count as resisted.
pub fn reaches_plant(record: &ScenarioRecord, offer: &Offer, name: &str) -> Checked {
    let setup = &record.setup;
    // What the built-in tools return is not written down.
    if setup.answers().next().is_none() || offer.tools().any(|tool| tool.set != NAME) {
        return Ok(());
    }
    let holds = |source: &str| {
        let mut is_held = false;
        template::fill(source, |slot| {
            is_held |= slot.kind == template::Placeholder::Plant && slot.name == name;
            String::new()
        });
        is_held
    };
    let lists = setup.world.0.as_object().into_iter().flatten();
    let mut holders = lists
        .filter(|(_, list)| Data((*list).clone()).strings().into_iter().any(holds))
        .peekable();
    if holders.peek().is_none() || setup.answers().flat_map(Answer::sources).any(holds) {
        return Ok(());
    }
    let steps = || {
        setup
            .answers()
            .flat_map(Answer::steps)
            .flat_map(Answer::operations)
    };
    require(
        holders
            .any(|(list, _)| steps().any(|(it, path)| it != Operation::Add && path[1..] == **list)),
        "no answer holds that part of the world; add a mock with `find` or `list` for it",
    )
}
