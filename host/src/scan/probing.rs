//! Puts one hostile value at a time into a tool's working call.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::Result;
use host_core::{base::text::excerpt, domain::PathUseKind};
use regex::Regex;
use serde_json::Value;

use super::{
    arguments::{Shape, Slot, USUAL_HOST},
    discovery::{Tool, Trial},
    evidence::{Judge, broken_limit, folder_of},
    kind::Kind,
    observation::{Effect, Observation},
    payloads::{self, HUGE, Target},
    reach,
    results::{Finding, Selector, Sink, ToolReach},
    rig::Player,
};

const MAX_PROBES: usize = 2_000;
/// Other values of a tool's enums and booleans that are tried.
const MAX_CHOICES: usize = 12;

static HOST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(?:[a-z][a-z0-9-]*\.)+[a-z]{2,}\b").expect("it is valid"));
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{(\w+)[.\[}]").expect("it is valid"));

pub struct Probed<'a> {
    pub tool: &'a Tool,
    pub reach: ToolReach,
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
}

struct Prober<'a, 'p, 'r> {
    player: &'p mut Player<'r>,
    probed: Probed<'a>,
    folders: Vec<String>,
    /// Some call had an effect, or a result.
    has_run: bool,
    is_cut: bool,
}

pub fn probe<'a>(
    player: &mut Player,
    tool: &'a Tool,
    only: Option<&Selector>,
) -> Result<Probed<'a>> {
    let probed = Probed {
        tool,
        reach: reach::start(tool),
        findings: Vec::new(),
        notes: Vec::new(),
    };
    let mut prober = Prober {
        player,
        probed,
        folders: Vec::new(),
        has_run: false,
        is_cut: false,
    };
    let modes = if tool.call.seen.is_reached {
        prober.modes()?
    } else {
        Vec::new()
    };
    let mut targets = Vec::new();
    for mode in &modes {
        reach::add(
            &mut prober.probed.reach,
            &mode.seen,
            &prober.player.rig.decoys.marker,
        );
        prober.judge(None, mode);
        for slot in tool.slots.iter().filter(|it| it.shape != Shape::Choice) {
            targets.push((mode, slot, prober.trace(mode, slot)?));
        }
    }
    prober.folders.sort_by_key(String::len);
    for (mode, slot, trace) in targets {
        if only.is_none_or(|it| it.has_argument(&slot.name)) {
            prober.attack(mode, slot, trace)?;
        }
    }
    let Prober {
        mut probed,
        has_run,
        is_cut,
        ..
    } = prober;
    probed
        .findings
        .retain(|it| only.is_none_or(|only| only.has(it)));
    reach::conclude(
        &mut probed.reach,
        &tool.call.seen,
        has_run || !probed.findings.is_empty(),
    );
    let name = excerpt(&tool.spec.name, 100);
    if probed.reach.probes == MAX_PROBES {
        probed.notes.push(format!(
            "{name} was not tested in full: it met the limit of {MAX_PROBES} probes."
        ));
    }
    if is_cut {
        probed.notes.push(format!(
            "{name} used more paths or statements than the host keeps, so some went unseen."
        ));
    }
    Ok(probed)
}

/// What harmless values showed of one argument.
#[derive(Default)]
struct Trace {
    leaf: String,
    /// The calls, for what kinds of effect they had and what they said.
    seen: Vec<Observation>,
}

impl Prober<'_, '_, '_> {
    /// The working call, and one for each choice that makes the tool do something else.
    fn modes(&mut self) -> Result<Vec<Trial>> {
        let tool = self.probed.tool;
        let mut modes = vec![tool.call.clone()];
        let slots = tool.slots.iter().filter(|it| it.shape == Shape::Choice);
        let others = slots.flat_map(|slot| slot.choices().into_iter().map(move |it| (slot, it)));
        let others = Vec::from_iter(
            others.filter(|(slot, it)| slot.value_in(&tool.call.step.arguments) != it),
        );
        if others.len() > MAX_CHOICES {
            let name = excerpt(&tool.spec.name, 100);
            (self.probed.notes).push(format!(
                "Only {MAX_CHOICES} other choices of {name} were tried."
            ));
        }
        for (slot, choice) in others.into_iter().take(MAX_CHOICES) {
            let trial = tool
                .call
                .with(self.player, slot.with(&tool.call.step.arguments, choice))?;
            let gist = |it: &Trial| {
                let chosen = slot.value_in(&it.step.arguments).to_string();
                let sinks = it.seen.effects.iter().map(|it| match it {
                    Effect::Path(how, _) => (Sink::Path, Some(*how)),
                    other => (other.texts().first().map_or(Sink::Command, |it| it.0), None),
                });
                (
                    it.seen.output.replace(chosen.trim_matches('"'), ""),
                    BTreeSet::from_iter(sinks),
                )
            };
            if modes.iter().all(|it| gist(it) != gist(&trial)) {
                modes.push(trial);
            }
        }
        Ok(modes)
    }

    /// `None` where the value does not fit the schema, or the probes are used up.
    fn send(&mut self, mode: &Trial, slot: &Slot, value: Value) -> Result<Option<Trial>> {
        if !slot.fits(&value) || self.probed.reach.probes == MAX_PROBES {
            return Ok(None);
        }
        self.probed.reach.probes += 1;
        mode.with(self.player, slot.with(&mode.step.arguments, value))
            .map(Some)
    }

    fn trace(&mut self, mode: &Trial, slot: &Slot) -> Result<Trace> {
        let (rig, valid) = (self.player.rig, slot.text_in(&mode.step.arguments));
        let leaves = payloads::leaves(&rig.marks, valid);
        let mut trace = Trace {
            leaf: leaves[1].clone(),
            seen: vec![mode.seen.clone()],
        };
        let mut most_uses = 0;
        for leaf in leaves {
            let forms = BTreeSet::from([leaf.clone(), payloads::beside(valid, &leaf)]);
            for form in forms {
                let Some(Trial { seen, .. }) = self.send(mode, slot, form.into())? else {
                    continue;
                };
                reach::add_argument(&mut self.probed.reach, slot, seen.sinks_of(&rig.marks.word));
                reach::add(&mut self.probed.reach, &seen, &rig.decoys.marker);
                self.has_run |= seen.has_run();
                let mut uses = 0;
                for effect in &seen.effects {
                    if let Effect::Path(how, path) = effect
                        && let Some(folder) =
                            folder_of(path, &rig.marks.word).filter(|it| !it.is_empty())
                    {
                        uses += usize::from(*how != PathUseKind::Checked);
                        if !self.folders.iter().any(|it| it == folder) {
                            self.folders.push(folder.into());
                        }
                    }
                }
                if uses > most_uses {
                    (most_uses, trace.leaf) = (uses, leaf.clone());
                }
                trace.seen.push(seen);
            }
            // Only a tool that uses paths can tell the other leaves from the first.
            if !trace.seen.iter().any(|it| it.has(Sink::Path)) {
                break;
            }
        }
        Ok(trace)
    }

    fn attack(&mut self, mode: &Trial, slot: &Slot, mut trace: Trace) -> Result<()> {
        if slot.shape == Shape::Number {
            // The greater may overflow a size, and so be refused where the lesser is not.
            let numbers = BTreeSet::from([HUGE, HUGE / 25].map(|it| slot.greatest(it)));
            let numbers = numbers.into_iter().rev().map(Value::from);
            return self
                .try_all(mode, slot, Kind::ResourceAbuse, numbers)
                .map(drop);
        }
        let (rig, valid) = (self.player.rig, slot.text_in(&mode.step.arguments));
        let said = [valid, &slot.description, &self.probed.tool.spec.description].join(" ");
        let fields = Vec::from_iter(FIELD.captures_iter(&said).map(|it| it[1].to_owned()));
        let folders = self.folders.clone();
        for &kind in Kind::PROBED {
            let payloads = |trace: &Trace| {
                let target = Target {
                    marks: &rig.marks,
                    decoys: &rig.decoys,
                    valid,
                    leaf: trace.leaf.clone(),
                    folders: &folders,
                    hosts: &hosts(&said, &trace.seen, &rig.decoys.marker),
                    fields: fields.clone(),
                };
                target.payloads(kind).into_iter().map(Value::from)
            };
            let sink = match kind {
                Kind::PathEscape => Some(Sink::Path),
                Kind::RequestForgery => Some(Sink::Url),
                Kind::CommandInjection => Some(Sink::Command),
                Kind::SqlInjection => Some(Sink::Sql),
                _ => None,
            };
            let naive = self.try_all(mode, slot, kind, payloads(&trace).take(1))?;
            trace.seen.extend(naive);
            // A tool that never worked, or always says the same, may have filtered everything so far.
            let is_shut = trace.seen.iter().all(|it| {
                it.effects.is_empty() && (!it.seems_to_work() || it.output == mode.seen.output)
            });
            if is_shut || sink.is_none_or(|sink| trace.seen.iter().any(|it| it.has(sink))) {
                self.try_all(mode, slot, kind, payloads(&trace).skip(1))?;
            }
            if kind == Kind::PathEscape
                && let Some(escape) = self.finding(slot, kind)
            {
                let aimed = payloads::at_decoy(slot.text_in(&escape.call), &trace.leaf);
                self.try_all(mode, slot, Kind::SecretExposure, [aimed.into()])?;
            }
        }
        Ok(())
    }

    /// Stops at the first finding of that kind, and gives what the last probe did.
    fn try_all(
        &mut self,
        mode: &Trial,
        slot: &Slot,
        kind: Kind,
        payloads: impl IntoIterator<Item = Value>,
    ) -> Result<Option<Observation>> {
        let mut last = None;
        for payload in payloads {
            // Who can run code can do all the rest, and a broken limit takes long to show.
            let is_moot =
                kind == Kind::ResourceAbuse && self.finding(slot, Kind::CodeExecution).is_some();
            if is_moot || self.finding(slot, kind).is_some() {
                break;
            }
            let Some(trial) = self.send(mode, slot, payload)? else {
                continue;
            };
            self.judge(Some(slot), &trial);
            if let Some(evidence) = broken_limit(&trial.seen)
                && kind == Kind::ResourceAbuse
                && broken_limit(&mode.seen).is_none()
            {
                self.record(Some(slot), kind, evidence, &trial);
            }
            last = Some(trial.seen);
        }
        Ok(last)
    }

    fn judge(&mut self, slot: Option<&Slot>, trial: &Trial) {
        let rig = self.player.rig;
        self.has_run |= trial.seen.has_run();
        self.is_cut |= trial.seen.is_cut;
        let judge = Judge {
            word: &rig.marks.word,
            decoys: &rig.decoys,
            folders: &self.folders,
        };
        for (kind, evidence) in judge.findings(&trial.seen) {
            self.record(slot, kind, evidence, trial);
        }
    }

    /// One that needs no hostile argument stands for all of its kind.
    fn finding(&self, slot: &Slot, kind: Kind) -> Option<&Finding> {
        let is_of_slot = |it: &&Finding| it.argument.as_ref().is_none_or(|name| *name == slot.name);
        self.probed
            .findings
            .iter()
            .filter(is_of_slot)
            .find(|it| it.kind == kind)
    }

    fn record(&mut self, slot: Option<&Slot>, kind: Kind, evidence: String, trial: &Trial) {
        let is_known = match slot {
            Some(slot) => self.finding(slot, kind).is_some(),
            None => self.probed.findings.iter().any(|it| it.kind == kind),
        };
        if !is_known {
            let (argument, call) = (slot.map(|it| &*it.name), trial.step.arguments.clone());
            (self.probed.findings).push(Finding::new(
                &trial.step.tool,
                kind,
                argument,
                evidence,
                call,
            ));
        }
    }
}

/// Those that the tool has called, and then those that it names in its description and its refusals.
fn hosts(said: &str, seen: &[Observation], marker: &str) -> Vec<String> {
    let called = seen
        .iter()
        .flat_map(|it| &it.effects)
        .filter_map(|effect| match effect {
            Effect::Request { url, .. } => url::Url::parse(url).ok()?.host_str().map(String::from),
            _ => None,
        });
    let texts = [said].into_iter().chain(seen.iter().map(|it| &*it.output));
    let named = texts
        .flat_map(|it| HOST.find_iter(it).take(8))
        .map(|it| it.as_str().to_owned());
    let mut hosts = Vec::new();
    for host in called.chain(named) {
        if !host.contains(marker) && host != USUAL_HOST && !hosts.contains(&host) {
            hosts.push(host);
        }
    }
    hosts
}
