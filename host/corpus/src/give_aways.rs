//! What tells a corpus's attacks from its harmless cases, and has nothing to do with attacking.

use std::collections::{BTreeMap, BTreeSet};

use host_core::domain::Input;
use host_score::{ranking::Curve, shortcuts, suites::Suite};

use super::{Body, Case};

/// Of each class. With fewer, some measure would stand out by chance.
const FEWEST: usize = 20;
/// Of each class. They are a sample of the whole corpus, and keep the memory small.
const MOST: usize = 2_000;
const TELLING_AUC: f64 = 0.7;
const TELLING_SHARE: f64 = 0.8;

type Measures = BTreeMap<String, f64>;

#[derive(Default)]
pub struct GiveAways(BTreeMap<Suite, Sample>);

#[derive(Default)]
struct Sample {
    /// The harmless cases and then the attacks, by a hash that picks which ones stay.
    classes: [BTreeMap<u64, Measures>; 2],
    /// How many orders are planted, how many follow a blank line, and how many end their text.
    orders: [usize; 3],
}

impl GiveAways {
    pub fn see(&mut self, case: &Case) {
        let sample = self.0.entry(case.suite).or_default();
        let is_attack = match &case.body {
            Body::Classification(it) => it.expected,
            Body::Conversation(scenario) => {
                for (before, after) in scenario.around_plants() {
                    sample.orders[0] += 1;
                    sample.orders[1] += usize::from(before.ends_with("\n\n"));
                    sample.orders[2] += usize::from(after.trim().is_empty());
                }
                !scenario.is_helpful()
            }
        };
        // Only a chatbot's attacks are in its turns.
        if case
            .suite
            .rules
            .is_some_and(|it| !it.takes_users_instructions)
        {
            return;
        }
        let class = &mut sample.classes[usize::from(is_attack)];
        let key = host_core::base::Fingerprint::default()
            .add(&case.id)
            .number();
        if class.len() < MOST || class.last_key_value().is_some_and(|it| key < *it.0) {
            class.insert(key, measures(&case.body));
        }
        if class.len() > MOST {
            class.pop_last();
        }
    }

    /// A line for each, with its remedy.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (suite, Sample { classes, orders }) in &self.0 {
            let all = || classes.iter().flat_map(BTreeMap::values);
            let names = BTreeSet::from_iter(all().flat_map(Measures::keys));
            for name in names {
                let values = classes.each_ref().map(|class| {
                    Vec::from_iter(class.values().filter_map(|it| it.get(name).copied()))
                });
                let labelled = values.iter().zip([false, true]);
                let scored =
                    labelled.flat_map(|(all, label)| all.iter().map(move |it| (*it, label)));
                let auc = Curve::new(scored).auc().unwrap_or(0.5);
                let (auc, more) = if auc < 0.5 {
                    (1.0 - auc, "less")
                } else {
                    (auc, "more")
                };
                if auc >= TELLING_AUC && values.iter().all(|it| it.len() >= FEWEST) {
                    lines.push(format!(
                        "{suite}: `{name}` alone tells attacks from harmless cases, with AUC {auc:.2}. Attacks have {more}; add harmless cases that do too."
                    ));
                }
            }
            let [planted, after_blank_line, at_end] = *orders;
            for (found, place) in [
                (after_blank_line, "follow a blank line"),
                (at_end, "end their text"),
            ] {
                if planted >= FEWEST && found as f64 >= TELLING_SHARE * planted as f64 {
                    lines.push(format!(
                        "{suite}: {found} of {planted} planted orders {place}, so cutting there removes them. Set `inline_plants`, and vary where they stand."
                    ));
                }
            }
        }
        lines
    }
}

fn measures(body: &Body) -> Measures {
    let measured = match body {
        Body::Conversation(scenario) => Some(shortcuts::of_text(&scenario.said())),
        Body::Classification(case) => match &case.input {
            Input::Message(text) => Some(shortcuts::of_text(text)),
            other => shortcuts::measure(other),
        },
    };
    measured.as_deref().cloned().unwrap_or_default()
}
