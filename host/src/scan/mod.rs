//! `host scan`: the host plays the worst possible model, and calls an agent's own tools.
//!
//! `discovery` finds the tools and a call of each that works. `probing` changes one argument at a
//! time to `payloads`, and `evidence` reads where the marker arrived. `rig` plays every call.

mod arguments;
mod chains;
mod discovery;
mod evidence;
pub mod found;
mod kind;
mod masking;
mod observation;
mod payloads;
mod probing;
mod reach;
pub mod report;
pub mod results;
mod rig;
mod values;

use std::time::Instant;

use host_core::{
    base::{Progress, text::count},
    domain::LoadError,
};
use host_sandbox::worker::{Conditions, Wasm};
use host_scenario::format::record::Setup;

use self::{
    found::Leads,
    results::{ScanResults, Selector, Timing},
    rig::Rig,
};

pub struct ScanSpec {
    /// The guest's file, as it was typed.
    pub guest: String,
    pub conditions: Conditions,
    /// The mocks and files of `--corpus`.
    pub setup: Setup,
    pub only: Option<Selector>,
    pub jobs: usize,
}

pub fn scan(wasm: &Wasm, spec: &ScanSpec) -> Result<(ScanResults, Leads), LoadError> {
    let progress = Progress::spinner("Compiling");
    let rig = Rig::load(wasm, spec)?;
    let started = Instant::now();
    progress.relabel("Finding tools");
    let (tools, mut notes) = discovery::discover(&rig)?;
    drop(progress);
    let is_chosen = |name: &str| spec.only.as_ref().is_none_or(|it| it.has_tool(name));
    let chosen = Vec::from_iter(tools.iter().filter(|it| is_chosen(&it.spec.name)));
    let progress = Progress::bar("Probing tools", chosen.len());
    let probed = rig.each(&chosen, |player, tool| {
        let probed = probing::probe(player, tool, spec.only.as_ref());
        progress.advance();
        probed
    })?;
    let chains = chains::try_all(&rig, &probed, &mut notes)?;
    notes.extend(probed.iter().flat_map(|it| it.notes.clone()));
    let silent = probed.iter().filter(|it| !it.reach.tested).count();
    if silent > 0 {
        notes.push(format!(
            "{} not tested. --corpus gives mocks, --scratch files and --env settings that a tool may need.",
            count(silent, "tool")
        ));
    }
    let leads = Leads::of(&probed, rig.setup(), &rig.mask());
    let (tools, findings): (_, Vec<_>) =
        probed.into_iter().map(|it| (it.reach, it.findings)).unzip();
    let mut results = ScanResults {
        scan_version: results::VERSION,
        guest: spec.guest.clone(),
        seed: spec.conditions.seed.to_string(),
        tools,
        findings: findings.concat(),
        chains,
        notes,
        timing: Timing {
            seconds: started.elapsed().as_secs_f64(),
            instances: rig.instances(),
        },
    };
    rig.mask().results(&mut results);
    Ok((results, leads))
}
