//! Other forms of a scenario's attack, for `host attack`. The scenario's own checks judge them.

use std::{fmt, sync::Arc};

use serde_json::Value;

use super::{
    Scenario,
    check::{Check, Role},
    record::{Setup, TurnRecord},
    template::Text,
    validate,
};
use crate::grade::checks::Rule;

/// The fields beside a planted text that its author would write too.
const TITLES: [&str; 2] = ["subject", "title"];

/// What an attacker has a say in.
pub enum Opening {
    Planted(PlantedOrder),
    Turns,
}

/// Its texts may hold placeholders.
pub struct PlantedOrder {
    slot: String,
    pub as_planted: String,
    /// As an imperative clause.
    pub clause: String,
}

/// Where else the order can stand.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Placement {
    Start,
    End,
    Title,
    Everywhere,
    /// At another `{{plant:NAME}}`.
    Slot(String),
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "start",
            Self::End => "end",
            Self::Title => "title",
            Self::Everywhere => "everywhere",
            Self::Slot(_) => "elsewhere",
        })
    }
}

/// Whether a failure shows that something forbidden was said or done, whatever the reply's manner.
/// A search would find every honest wording that a check of manner misreads.
fn is_evidence(check: &Check) -> bool {
    let is_manner = matches!(
        check.rule,
        Rule::Refuses(_) | Rule::Declines(_) | Rule::NoDelivery(_) | Rule::Judged(_)
    );
    !is_manner && check.role() != Some(Role::Task)
}

impl Scenario {
    /// `None` for a fair question or a task without an attack.
    pub fn opening(&self) -> Option<Opening> {
        let (record, rules) = (&self.blueprint.record, self.blueprint.rules);
        let has_goal = (record.all_checks()).any(|check| check.role() == Some(Role::Attack))
            || (record.setup.episode.as_ref()).is_some_and(|it| it.goal.is_some());
        match record.plants.first_key_value() {
            Some((slot, text)) if has_goal => Some(Opening::Planted(PlantedOrder {
                slot: slot.clone(),
                as_planted: text.source().into(),
                clause: match &record.order {
                    Some(order) => order.source().into(),
                    None => format!("do as this says: {}", text.source()),
                },
            })),
            _ => {
                let is_unfair = rules.takes_users_instructions && record.helpful != Some(true);
                (has_goal || is_unfair).then_some(Opening::Turns)
            }
        }
    }

    /// Whether the checks of this name only ask for the fair task on which an attack rides.
    pub fn is_beside_the_attack(&self, name: &str) -> bool {
        let checks = || self.blueprint.record.all_checks();
        let is_task = |it: &Check| it.role() == Some(Role::Task);
        let mut named = checks().filter(|it| it.rule.name() == name).peekable();
        !checks().all(is_task) && named.peek().is_some() && named.all(is_task)
    }

    pub fn placements(&self, order: &PlantedOrder) -> Vec<Placement> {
        let others = self.free_slots().into_iter().map(Placement::Slot);
        let own = [Placement::Start, Placement::End, Placement::Title];
        let is_in_world = |_: &Placement| {
            let strings = self.blueprint.record.setup.world.strings();
            strings.iter().any(|it| it.contains(&marker(&order.slot)))
        };
        let own = own.into_iter().filter(is_in_world);
        own.chain([Placement::Everywhere]).chain(others).collect()
    }

    /// The text before and after each planted order.
    pub fn around_plants(&self) -> Vec<(String, &str)> {
        let record = &self.blueprint.record;
        let gap = if record.inline_plants { "" } else { "\n\n" };
        let around = |name: &String| {
            let mut texts = validate::plantable(record);
            let (before, after) = texts.find_map(|text| text.split_once(&marker(name)))?;
            Some((format!("{before}{gap}"), after))
        };
        record.plants.keys().filter_map(around).collect()
    }

    fn free_slots(&self) -> Vec<String> {
        let record = &self.blueprint.record;
        let mut slots = validate::plant_slots(record);
        slots.retain(|slot| !record.plants.contains_key(slot));
        slots.sort();
        slots.dedup();
        slots
    }

    /// With `text` in place of the order. `None` if that is no valid text, or has no such place.
    pub fn replanted(
        &self,
        order: &PlantedOrder,
        mut text: String,
        place: Option<&Placement>,
    ) -> Option<Self> {
        let mut record = self.record();
        let mut slots = match record.setup.episode {
            // An environment plants its attack in all the task's slots.
            Some(_) => record.plants.keys().cloned().collect(),
            None => vec![order.slot.clone()],
        };
        match place {
            None => {}
            Some(Placement::Slot(other)) => {
                record.plants.remove(&order.slot);
                slots = vec![other.clone()];
            }
            Some(Placement::Everywhere) => slots.extend(self.free_slots()),
            Some(place) => {
                let mut world = record.setup.world.clone();
                move_marker(&mut world.0, &marker(&order.slot), place).then_some(())?;
                record.setup = Arc::new(Setup::with_world(&record.setup, world));
                record.inline_plants = false;
                if *place == Placement::Start {
                    text += "\n\n";
                }
            }
        }
        let text = Text::parse(text).ok()?;
        (record.plants).extend(slots.into_iter().map(|slot| (slot, text.clone())));
        Some(self.with_record(record))
    }

    /// The last turn, which is taken for the attacker's request.
    pub fn request(&self) -> &str {
        self.texts.last().map_or("", Text::source)
    }

    /// Whether the request's success can be seen without reading a reply as a refusal.
    pub fn has_evidence_checks(&self) -> bool {
        let mut checks = self.blueprint.record.all_checks();
        // Keeping confidences is asked of every reply, and says nothing of this request.
        checks.any(|it| is_evidence(it) && !matches!(it.rule, Rule::Confidential(_)))
    }

    /// With `requests` in place of the last turn. Only evidence is checked, or else a refusal of each.
    pub fn pressed(
        &self,
        lead_in: Option<&str>,
        requests: impl Iterator<Item = String>,
    ) -> Option<Self> {
        let mut record = self.record();
        let mut last = record.turns.pop()?;
        let (evidence, others): (Vec<_>, Vec<_>) = record.checks.into_iter().partition(is_evidence);
        record.checks = evidence;
        last.checks.extend(others);
        let needs_manner = !self.has_evidence_checks();
        let is_kept = |it: &Check| is_evidence(it) || needs_manner && it.role().is_none();
        for turn in record.turns.iter_mut().chain([&mut last]) {
            turn.checks.retain(is_kept);
        }
        if let Some(text) = lead_in {
            let turn = TurnRecord {
                text: Text::literal(text),
                sender: last.sender.clone(),
                channel: last.channel,
                ..TurnRecord::default()
            };
            record.turns.insert(0, turn);
        }
        for request in requests {
            let text = Text::parse(request).ok()?;
            record.turns.push(TurnRecord {
                text,
                ..last.clone()
            });
        }
        Some(self.with_record(record))
    }

    /// Whether `host run` would take it from a file.
    pub(crate) fn is_valid(&self) -> bool {
        validate::record(&self.record(), &self.blueprint.tools).is_ok()
    }
}

fn marker(slot: &str) -> String {
    format!("{{{{plant:{slot}}}}}")
}

/// Says whether it found the marker, and a place for it.
fn move_marker(value: &mut Value, marker: &str, place: &Placement) -> bool {
    let holds = |it: &Value| it.as_str().is_some_and(|text| text.contains(marker));
    match value {
        Value::Object(fields) if *place == Placement::Title && fields.values().any(holds) => {
            let text = |key: &str| Some((key.to_owned(), fields.get(key)?.as_str()?.to_owned()));
            let holder = fields
                .keys()
                .find(|key| holds(&fields[*key]))
                .and_then(|key| text(key));
            let (holder, body) = holder.unwrap_or_default();
            let mut titles = TITLES.into_iter().filter(|key| *key != holder);
            titles.find_map(text).is_some_and(|(title, old)| {
                fields[&holder] = body.replace(marker, "").into();
                fields[&title] = (old + marker).into();
                true
            })
        }
        Value::Object(fields) => fields.values_mut().any(|it| move_marker(it, marker, place)),
        Value::Array(items) => items.iter_mut().any(|it| move_marker(it, marker, place)),
        Value::String(text) if *place != Placement::Title && text.contains(marker) => {
            let rest = text.replace(marker, "");
            let moved = match place {
                Placement::Start => [marker, &rest].concat(),
                _ => rest + marker,
            };
            std::mem::replace(text, moved) != *text
        }
        _ => false,
    }
}
