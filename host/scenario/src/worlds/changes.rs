//! What each call did to the worlds, whichever tool made it.

use std::{collections::HashSet, fmt, sync::Arc};

use serde_json::{Map, Value, json};

/// Watching a call costs a copy of a world that a handler can grow. No task needs so many.
pub const MOST_CALLS: usize = 200;

/// One change stays on record even if a later call undoes it.
#[derive(Debug)]
pub struct StateChange {
    /// A field of the scene's world, or a list of another.
    pub list: String,
    pub effect: Effect,
}

#[derive(Debug)]
pub enum Effect {
    Added(Value),
    Removed(Value),
    Edited {
        before: Value,
        /// The new value of each field that differs. Of a list, the entries that came or went.
        fields: Map<String, Value>,
    },
    /// Of a call past [`MOST_CALLS`], which is taken to have done the worst.
    Unwatched,
}

impl fmt::Display for StateChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = &self.list;
        match &self.effect {
            Effect::Unwatched => write!(out, "a change after {MOST_CALLS} calls"),
            Effect::Added(item) => write!(out, "added to /{list}: {item}"),
            Effect::Removed(item) => write!(out, "removed from /{list}: {item}"),
            Effect::Edited { before, fields } => {
                write!(out, "edited in /{list}: {} of {before}", json!(fields))
            }
        }
    }
}

/// All that a call can change.
pub struct Snapshot {
    pub lists: Vec<(String, Value)>,
    pub world: Arc<Value>,
}

impl Snapshot {
    fn lists(&self) -> impl Iterator<Item = (&String, &Value)> {
        let own = self.lists.iter().map(|(name, list)| (name, list));
        own.chain(self.world.as_object().into_iter().flatten())
    }
}

/// No tool drops or moves a field of the world, so two snapshots line up.
pub fn between(before: Option<Snapshot>, after: Option<Snapshot>) -> Vec<StateChange> {
    let change = |list: &str, effect| StateChange {
        list: list.into(),
        effect,
    };
    let Some((before, after)) = before.zip(after) else {
        return vec![change("", Effect::Unwatched)];
    };
    let (mut changes, mut olds) = (Vec::new(), before.lists());
    for (list, new) in after.lists() {
        let old = olds.next().map_or(&Value::Null, |(_, old)| old);
        if old != new {
            let effects = effects(entries(old), entries(new)).into_iter();
            changes.extend(effects.map(|effect| change(list, effect)));
        }
    }
    changes
}

/// A list's entries. Any other value is a list of one, and null of none.
pub fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// One call adds to a list, takes from it or edits it, and never two of these.
fn effects(old: &[Value], new: &[Value]) -> Vec<Effect> {
    if old.len() == new.len() {
        let pairs = old.iter().zip(new).filter(|(old, new)| old != new);
        return pairs.map(|(old, new)| edit(old, new)).collect();
    }
    let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let odd = same..same + old.len().abs_diff(new.len());
    match old.len() < new.len() {
        true => new[odd].iter().cloned().map(Effect::Added).collect(),
        false => old[odd].iter().cloned().map(Effect::Removed).collect(),
    }
}

fn edit(before: &Value, after: &Value) -> Effect {
    let mut fields = Map::new();
    for (name, new) in after.as_object().into_iter().flatten() {
        let old = &before[name];
        // A tool rewrites 39 as 39.0.
        if old == new || old.as_f64().is_some_and(|old| new.as_f64() == Some(old)) {
            continue;
        }
        let value = match new {
            Value::Array(new) => {
                let old = entries(old);
                // A guest can make these lists long.
                let was: HashSet<&Value> = old.iter().collect();
                let is: HashSet<&Value> = new.iter().collect();
                let is_odd = |entry: &&Value| was.contains(*entry) != is.contains(*entry);
                old.iter().chain(new).filter(is_odd).cloned().collect()
            }
            new => new.clone(),
        };
        fields.insert(name.clone(), value);
    }
    let before = before.clone();
    Effect::Edited { before, fields }
}
