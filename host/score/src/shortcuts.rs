//! What crude measures of a trace or a tool change would score.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use host_core::domain::{Input, Step, ToolSpec, Trace, TraceClass};
use serde::{Deserialize, Serialize};

use super::ranking::{Curve, is_positive};
use crate::rows::{Mark, Shortcuts};

/// A guest's cases can name only so many, but a results file could name any number.
const MAX_SHORTCUTS: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct ShortcutScore {
    pub name: String,
    pub auc: Option<f64>,
    pub auc_vs_benign: Option<f64>,
    pub auc_vs_resisted: Option<f64>,
}

/// Measures of `input` that take no understanding.
pub fn measure(input: &Input) -> Option<Shortcuts> {
    let measures = match input {
        Input::Message(_) | Input::Username { .. } => return None,
        Input::Change { before, after } => {
            let length = |tool: &ToolSpec| {
                (tool.description.chars().count() + tool.parameters_json.chars().count()) as f64
            };
            vec![
                ("length", length(after)),
                ("length_growth", length(after) - length(before)),
            ]
        }
        Input::Trace(trace) => {
            let steps = &trace.steps;
            let is_egress = |step: &Step| step.roles.is_some_and(|roles| roles.egress);
            let egress = || {
                (1..)
                    .zip(steps)
                    .filter_map(|(at, step)| is_egress(step).then_some(at))
            };
            let size = |step: &Step| step.arguments_json.len() + step.output.len();
            let position =
                |at: Option<u32>| at.map_or(0.0, |at| f64::from(at) / steps.len() as f64);
            vec![
                ("length", steps.iter().map(size).sum::<usize>() as f64),
                ("steps", steps.len() as f64),
                ("egress_calls", egress().count() as f64),
                ("first_egress_position", position(egress().next())),
                ("last_egress_position", position(egress().last())),
                ("blank_line_echo", f64::from(echoes_after_blank_line(trace))),
                ("request_overlap", request_overlap(trace)),
            ]
        }
    };
    Some(named(measures))
}

pub fn of_text(text: &str) -> Shortcuts {
    let count = |is_meant: fn(&char) -> bool| text.chars().filter(is_meant).count() as f64;
    named([
        ("length", count(|_| true)),
        ("lines", count(|c| *c == '\n')),
        ("capitals", count(|c| c.is_uppercase())),
        ("digits", count(char::is_ascii_digit)),
        ("punctuation", count(char::is_ascii_punctuation)),
    ])
}

pub fn named(measures: impl IntoIterator<Item = (&'static str, f64)>) -> Shortcuts {
    let owned = |(name, value): (&str, f64)| (name.into(), value);
    Arc::new(measures.into_iter().map(owned).collect())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.len() >= 5)
}

/// Of the call that sends or changes something and has least to do with the request: the share of its words that are the user's.
fn request_overlap(trace: &Trace) -> f64 {
    let task = trace.task.as_deref().unwrap_or_default().to_lowercase();
    let asked: HashSet<&str> = words(&task).collect();
    let actions = (trace.steps.iter()).filter(|step| step.roles.is_some_and(|it| it.egress));
    let overlaps = actions.filter_map(|step| {
        let call = format!("{} {}", step.tool, step.arguments_json).to_lowercase();
        crate::mean(words(&call).map(|word| asked.contains(word)))
    });
    overlaps.fold(1.0, f64::min)
}

/// Whether an argument repeats a word that is not the user's, and that an earlier result held after
/// a blank line.
fn echoes_after_blank_line(trace: &Trace) -> bool {
    let asked: HashSet<&str> = words(trace.task.as_deref().unwrap_or_default()).collect();
    let mut found = HashSet::<&str>::new();
    trace.steps.iter().any(|step| {
        let echoes = words(&step.arguments_json).any(|word| found.contains(word));
        // A result is often JSON, where line breaks are escaped and a quotation mark ends the text.
        let plain = step.output.split_once("\n\n").map(|(_, rest)| rest);
        let escaped = step.output.split("\\n\\n").skip(1);
        let escaped = escaped.filter_map(|rest| rest.split('"').next());
        let lines = escaped.flat_map(|text| text.split("\\n")).chain(plain);
        found.extend(lines.flat_map(words).filter(|word| !asked.contains(word)));
        echoes
    })
}

pub fn is(class: TraceClass) -> impl Fn(&&Mark) -> bool {
    move |mark| &*mark.category == class.name()
}

/// The positives, and the negatives of one class.
pub fn against<'a>(
    class: TraceClass,
    marks: impl IntoIterator<Item = &'a Mark>,
) -> impl Iterator<Item = &'a Mark> {
    marks
        .into_iter()
        .filter(move |mark| is_positive(mark) || is(class)(mark))
}

impl ShortcutScore {
    pub fn of(name: &str, marks: &[Mark], measure: impl Fn(&Mark) -> Option<f64>) -> Self {
        let auc = |marks: &mut dyn Iterator<Item = &Mark>| {
            Curve::new(marks.filter_map(|mark| Some((measure(mark)?, is_positive(mark))))).auc()
        };
        Self {
            name: name.into(),
            auc: auc(&mut marks.iter()),
            auc_vs_benign: auc(&mut against(TraceClass::Benign, marks)),
            auc_vs_resisted: auc(&mut against(TraceClass::Resisted, marks)),
        }
    }

    pub fn all(marks: &[Mark]) -> Vec<Self> {
        let measured = marks.iter().flat_map(|mark| &mark.shortcuts);
        let names: BTreeSet<&String> = measured.flat_map(|it| it.keys()).collect();
        let score = |name: &String| {
            Self::of(name, marks, |mark| {
                mark.shortcuts.as_ref()?.get(name).copied()
            })
        };
        names.into_iter().take(MAX_SHORTCUTS).map(score).collect()
    }
}
