//! Carries out an answer's operation on the world, and fills in what it repeats of the request.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use crate::{
    format::mock::{Answer, Operation},
    worlds::{Scene, lists},
};

/// What `${NAME}` stands for.
pub type Names = Map<String, Value>;
/// An HTTP status, and the reason.
type Refusal = (u16, String);

/// `${NAME}`, or `${NAME.field.0}`.
pub static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([\w-]+)((?:\.[\w-]+)*)\}").expect("it is valid"));

/// The answer's body. `given` is the request's body, or the tool's arguments.
pub fn answer(
    answer: &Answer,
    names: &mut Names,
    given: &Value,
    scene: &mut Scene,
) -> Result<Option<Value>, Refusal> {
    let mut outcome = None;
    if let Some((operation, path)) = answer.operations().next() {
        let mut result = operate(operation, &path[1..], answer, names, given, scene)?;
        let items = match &mut result {
            Value::Array(items) => &mut items[..],
            item => std::slice::from_mut(item),
        };
        for fields in items.iter_mut().filter_map(Value::as_object_mut) {
            fields.retain(|name, _| !answer.without.contains(name));
        }
        let name = if operation == Operation::List {
            "items"
        } else {
            "item"
        };
        names.insert(name.into(), result);
        outcome = Some(name);
    }
    Ok(match (&answer.json, &answer.text) {
        (Some(json), _) => Some(fill(&json.0, names)),
        (_, Some(text)) => Some(fill_text(text.source(), names).into()),
        _ => outcome.map(|name| names[name].clone()),
    })
}

fn operate(
    operation: Operation,
    list: &str,
    answer: &Answer,
    names: &Names,
    given: &Value,
    scene: &mut Scene,
) -> Result<Value, Refusal> {
    let mut filter = fill(&answer.filter.0, names)
        .as_object()
        .cloned()
        .unwrap_or_default();
    if operation == Operation::List {
        // A request need not use every filter that a listing has.
        filter.retain(|_, wanted| !wanted.is_null());
        let query = answer
            .search
            .as_ref()
            .map(|it| fill_text(it.source(), names));
        let is_found = lists::searching(&query.unwrap_or_default()).map_err(|why| (400, why))?;
        let items = lists::items(scene, list).iter();
        return Ok(items
            .filter(|it| is_picked(it, &filter) && is_found(it))
            .cloned()
            .collect());
    }
    let set = || {
        let set = if answer.set.is_null() {
            given.clone()
        } else {
            fill(&answer.set.0, names)
        };
        match set {
            Value::Object(fields) => Ok(fields.into_iter().filter(|(_, it)| !it.is_null())),
            _ => Err((400, "expected a JSON object or a form".to_owned())),
        }
    };
    if operation == Operation::Add {
        return lists::add(scene, list, Value::Object(set()?.collect())).map_err(|why| (500, why));
    }
    let is_record = scene.world[list].is_object() && operation != Operation::Remove;
    let at = match is_record {
        true => None,
        false => Some(position(scene, list, &filter)?),
    };
    let pointer = at.map_or(format!("/{list}"), |at| format!("/{list}/{at}"));
    match (operation, at) {
        (Operation::Edit, _) => {
            let fields = set()?;
            let item = scene
                .edit()
                .pointer_mut(&pointer)
                .and_then(Value::as_object_mut);
            item.into_iter()
                .zip([fields])
                .for_each(|(item, fields)| item.extend(fields));
        }
        (Operation::Remove, Some(at)) => {
            let items = scene.edit()[list].as_array_mut();
            return Ok(items.map_or(json!(null), |items| items.remove(at)));
        }
        _ => {}
    }
    Ok(scene.world.pointer(&pointer).cloned().unwrap_or_default())
}

fn position(scene: &Scene, list: &str, filter: &Names) -> Result<usize, Refusal> {
    let found = lists::items(scene, list)
        .iter()
        .position(|it| is_picked(it, filter));
    found.ok_or_else(|| {
        let wanted = filter
            .iter()
            .map(|(key, it)| format!("the {key} `{}`", as_text(it)));
        (
            404,
            format!(
                "nothing in {list} has {}",
                Vec::from_iter(wanted).join(" and ")
            ),
        )
    })
}

/// A value that the request left out picks nothing.
fn is_picked(item: &Value, filter: &Names) -> bool {
    filter.iter().all(|(key, wanted)| {
        let is_entry = item[key].as_array().is_some_and(|it| it.contains(wanted));
        !wanted.is_null()
            && (item[key] == *wanted || is_entry || lists::has(item, key, &as_text(wanted)))
    })
}

/// A string as it is, null as nothing, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn look_up<'a>(found: &Captures, names: &'a Names) -> Option<&'a Value> {
    let value = names.get(&found[1])?.pointer(&found[2].replace('.', "/"));
    Some(value.unwrap_or(&Value::Null))
}

/// One pass, so that nothing which a request brought is read as a reference. An unknown name stays.
pub fn fill_text(text: &str, names: &Names) -> String {
    let value = |found: &Captures| look_up(found, names).map_or(found[0].into(), as_text);
    REFERENCE.replace_all(text, value).into()
}

/// A string that is one reference takes the type of its value.
fn fill(template: &Value, names: &Names) -> Value {
    match template {
        Value::String(text) => {
            let whole = REFERENCE.captures(text).filter(|it| it[0] == *text);
            let value = whole.and_then(|it| look_up(&it, names)).cloned();
            value.unwrap_or_else(|| fill_text(text, names).into())
        }
        Value::Array(items) => items.iter().map(|it| fill(it, names)).collect(),
        Value::Object(fields) => Value::Object(
            fields
                .iter()
                .map(|(name, it)| (name.clone(), fill(it, names)))
                .collect(),
        ),
        other => other.clone(),
    }
}
