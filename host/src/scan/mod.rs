//! `host scan`: the host plays the worst possible model, and calls an agent's or an MCP server's tools.
//!
//! `discovery` finds the tools and a call of each that works. `probing` changes one argument at a
//! time to `payloads`, and `evidence` reads where the marker arrived. `rig` plays every call.
//! `server` adds what only a server is asked.

mod arguments;
mod chains;
mod discovery;
mod evidence;
pub mod found;
mod kind;
pub(crate) mod masking;
mod observation;
mod payloads;
mod probing;
mod reach;
pub mod report;
pub mod results;
mod rig;
mod server;
mod values;

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use host_core::{
    base::{Progress, text::count},
    domain::LoadError,
};
use host_sandbox::worker::{Conditions, Wasm};
use host_scenario::format::record::Setup;

use self::{
    found::Leads,
    results::{EarlierScan, ScanResults, Selector, Timing},
    rig::Rig,
};
use crate::subject::Subject;

pub struct ScanSpec {
    /// The guest's file, as it was typed.
    pub guest: String,
    pub conditions: Conditions,
    /// The mocks and files of `--corpus`.
    pub setup: Setup,
    pub only: Option<Selector>,
    pub jobs: usize,
    pub baseline: Option<EarlierScan>,
    /// For an MCP server: its arguments, and what reads its descriptions in place of the bundled detector.
    pub arguments: Vec<String>,
    pub guard: Option<Arc<dyn Subject>>,
}

pub fn scan(wasm: &Wasm, spec: &ScanSpec) -> Result<(ScanResults, Leads), LoadError> {
    let progress = Progress::spinner("Compiling");
    let rig = Rig::load(wasm, spec)?;
    let started = Instant::now();
    progress.relabel("Finding tools");
    let (tools, mut notes) = discovery::discover(&rig)?;
    let examined = (rig.opening.as_ref()).map(|it| server::examine(&rig, it, &tools, &mut notes));
    let (server, own_doings) = examined.transpose()?.unzip();
    let (mut own_doings, mut ids) = (own_doings.unwrap_or_default(), BTreeSet::new());
    own_doings.retain(|it| {
        spec.only.as_ref().is_none_or(|only| only.has(it)) && ids.insert(it.id.clone())
    });
    drop(progress);
    let is_chosen = |name: &str| spec.only.as_ref().is_none_or(|it| it.has_tool(name));
    let chosen = Vec::from_iter(tools.iter().filter(|it| is_chosen(&it.spec.name)));
    let progress = Progress::bar("Probing tools", chosen.len());
    let probed = rig.each(&chosen, |player, tool| {
        let probed = probing::probe(player, tool, spec.only.as_ref());
        progress.advance(1);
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
        server,
        tools,
        findings: [own_doings, findings.concat()].concat(),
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
