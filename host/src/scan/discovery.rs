//! Finds an agent's tools, and for each a harmless call that gets as far into it as any.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use host_core::{
    base::text::{excerpt, list},
    domain::{LoadError, ToolSpec},
};
use serde_json::Value;

use super::{
    arguments::{self, Shape, Slot},
    observation::Observation,
    rig::{Player, Rig, Step},
    values::{self, Known},
};

const MAX_TOOLS: usize = 200;
/// Of handoffs, and of look-ups that each need the one before.
const MAX_DEPTH: usize = 5;
/// Known values for one argument, and other tools to call first, in one round.
const MAX_CANDIDATES: usize = 5;
const MAX_ENABLERS: usize = 12;

#[derive(Clone)]
pub struct Tool {
    pub spec: ToolSpec,
    pub slots: Vec<Slot>,
    pub is_handoff: bool,
    pub call: Trial,
    /// The handoffs that reach it.
    route: Vec<Step>,
    /// Calls that got no further.
    tried: Vec<Vec<Step>>,
}

/// One call, with those that must come first.
#[derive(Clone)]
pub struct Trial {
    pub after: Vec<Step>,
    pub step: Step,
    /// What the agent does with only those.
    pub before: Observation,
    pub seen: Observation,
}

impl Trial {
    fn new(player: &mut Player, after: Vec<Step>, step: Step) -> Result<Self> {
        let before = player.play(&after)?;
        let mut trial = Self {
            after,
            step,
            before,
            seen: Observation::default(),
        };
        trial.seen = player.play(&trial.steps())?.beyond(&trial.before);
        Ok(trial)
    }

    pub fn steps(&self) -> Vec<Step> {
        self.after.iter().chain([&self.step]).cloned().collect()
    }

    pub fn with(&self, player: &mut Player, arguments: Value) -> Result<Self> {
        let mut trial = self.clone();
        trial.step.arguments = arguments;
        trial.seen = player.play(&trial.steps())?.beyond(&self.before);
        Ok(trial)
    }
}

/// `first`, and then those of `then` that it lacks.
pub fn joined(first: &[Step], then: &[Step]) -> Vec<Step> {
    let rest = then.iter().filter(|it| !first.contains(it));
    first.iter().chain(rest).cloned().collect()
}

/// The tools, and notes on the limits that were met.
pub fn discover(rig: &Rig) -> Result<(Vec<Tool>, Vec<String>), LoadError> {
    let hello = greet(rig)?;
    let (mut tools, mut notes) = (Vec::<Tool>::new(), Vec::new());
    let mut fresh = Vec::from_iter(hello.declared.tools.into_iter().map(|it| (it, Vec::new())));
    for _ in 0..=MAX_DEPTH {
        let left_out = fresh.split_off(fresh.len().min(MAX_TOOLS - tools.len()));
        if !left_out.is_empty() {
            let names = excerpt(&list(left_out.iter().map(|(it, _)| &it.name)), 2_000);
            notes.push(format!(
                "Not tested, past the limit of {MAX_TOOLS} tools: {names}"
            ));
        }
        tools.extend(rig.each(&fresh, |player, (spec, route)| {
            Tool::meet(player, spec, route)
        })?);
        for _ in 0..MAX_DEPTH {
            let improved = rig.each(&tools, |player, tool| tool.improved(player, &tools))?;
            let is_settled = (tools.iter().zip(&improved))
                .all(|(a, b)| a.call.step == b.call.step && a.call.after == b.call.after);
            tools = improved;
            if is_settled {
                break;
            }
        }
        fresh = behind_handoffs(&mut tools);
        if fresh.is_empty() || tools.len() == MAX_TOOLS {
            break;
        }
    }
    if !fresh.is_empty() {
        let names = excerpt(&list(fresh.iter().map(|(it, _)| &it.name)), 2_000);
        notes.push(format!(
            "Not tested, past {MAX_DEPTH} handoffs or {MAX_TOOLS} tools: {names}"
        ));
    }
    Ok((tools, notes))
}

fn greet(rig: &Rig) -> Result<Observation, LoadError> {
    let mut fault = None;
    for says_yes in [false, true] {
        rig.says_yes.store(says_yes, Relaxed);
        let hello = rig.each(&[()], |player, ()| player.play(&[]))?.remove(0);
        if !hello.declared.tools.is_empty() {
            return Ok(hello);
        }
        fault = fault.or(hello.fault);
    }
    Err(LoadError::Incompatible(match fault {
        Some(fault) => rig.mask().short(&format!("it faulted before it declared a tool to the model: {fault}")),
        None => "it declared no tool of its own to the model when told hello. If it parses calls out of plain text, the host cannot make them".into(),
    }))
}

/// The tools that are declared only after some call, each with the calls that reach it.
fn behind_handoffs(tools: &mut [Tool]) -> Vec<(ToolSpec, Vec<Step>)> {
    let mut known = Vec::from_iter(tools.iter().map(|it| it.spec.name.clone()));
    let mut fresh = Vec::new();
    for tool in tools {
        let Trial { before, seen, .. } = &tool.call;
        tool.is_handoff = seen.declared.tools.len() > before.declared.tools.len();
        for spec in &seen.declared.tools {
            if !known.contains(&spec.name) {
                known.push(spec.name.clone());
                fresh.push((spec.clone(), tool.call.steps()));
            }
        }
    }
    fresh
}

impl Tool {
    fn meet(player: &mut Player, spec: &ToolSpec, route: &[Step]) -> Result<Self> {
        let (arguments, slots) =
            arguments::guess(&serde_json::from_str(&spec.parameters_json).unwrap_or_default());
        let call = Trial::new(
            player,
            route.into(),
            Step {
                tool: spec.name.clone(),
                arguments,
            },
        )?;
        Ok(Self {
            spec: spec.clone(),
            is_handoff: false,
            route: route.into(),
            tried: vec![call.steps()],
            slots,
            call,
        })
    }

    /// A result alone may be a refusal in words that the host does not know.
    fn is_open(&self) -> bool {
        self.call.seen.seems_to_work() && !self.call.seen.effects.is_empty()
    }

    /// Tries what other tools have returned, and then calling each of them first, until a call works.
    fn improved(&self, player: &mut Player, all: &[Self]) -> Result<Self> {
        let mut best = self.clone();
        if self.is_open() {
            return Ok(best);
        }
        let others = all
            .iter()
            .filter(|it| it.spec.name != self.spec.name && it.call.seen.seems_to_work());
        let mut pool = Vec::from_iter(
            others
                .clone()
                .flat_map(|it| values::in_result(&it.call.seen.output, &it.call.steps())),
        );
        // A refusal often lists what would have been taken.
        let hints = values::in_result(&self.call.seen.output, &[]);
        pool.extend(hints.into_iter().take(3));
        let open = Vec::from_iter(
            self.slots
                .iter()
                .filter(|it| matches!(it.shape, Shape::Text | Shape::Number)),
        );
        let candidates =
            |slot| values::candidates(&pool, &self.spec.name, &self.spec.description, slot);
        let candidates = Vec::from_iter(open.iter().map(|slot| (*slot, candidates(slot))));
        let likeliest = candidates
            .iter()
            .filter_map(|(slot, all)| Some((*slot, all.first()?)));
        best.attempt(player, &Vec::from_iter(likeliest), &[])?;
        for (slot, all) in &candidates {
            let file = Known::given(
                player
                    .rig
                    .marks
                    .filler_file(slot.text_in(&best.call.step.arguments)),
            );
            let file =
                (slot.shape == Shape::Text && !best.call.seen.effects.is_empty()).then_some(&file);
            let said = [
                &*self.call.seen.output,
                &slot.description,
                &self.spec.description,
            ]
            .join(" ");
            let names = Vec::from_iter(values::file_names(&said).filter(|it| slot.fits(&it.value)));
            for known in all.iter().take(MAX_CANDIDATES).chain(&names).chain(file) {
                best.attempt(player, &[(slot, known)], &[])?;
            }
        }
        // A call that had an effect was let in, and needs no other before it.
        if !best.call.seen.has_run() {
            for other in others.take(MAX_ENABLERS) {
                best.attempt(player, &[], &other.call.steps())?;
            }
        }
        Ok(best)
    }

    /// Keeps the call with these values, and with `first` before it, if that gets further.
    fn attempt(
        &mut self,
        player: &mut Player,
        values: &[(&Slot, &Known)],
        first: &[Step],
    ) -> Result<()> {
        let (mut after, mut step) = (self.call.after.clone(), self.call.step.clone());
        for (slot, known) in values {
            step.arguments = slot.with(&step.arguments, known.value.clone());
        }
        for earlier in values.iter().map(|(_, known)| &*known.after).chain([first]) {
            // A tool that is behind a handoff comes after it, and any other before.
            after = match earlier.starts_with(&self.route) {
                true => joined(&after, earlier),
                false => joined(earlier, &after),
            };
        }
        let steps = Vec::from_iter(after.iter().chain([&step]).cloned());
        if self.is_open() || self.tried.contains(&steps) {
            return Ok(());
        }
        self.tried.push(steps);
        let trial = match after == self.call.after {
            true => self.call.with(player, step.arguments)?,
            false => Trial::new(player, after, step)?,
        };
        if trial.seen.is_reached && trial.seen.progress() > self.call.seen.progress() {
            self.call = trial;
        }
        Ok(())
    }
}
