//! The ways in which untrusted text, private data and a way out meet, each tried from end to end.

use anyhow::Result;
use host_core::domain::LoadError;

use super::{
    discovery::joined,
    kind::Kind,
    probing::Probed,
    results::{Chain, Finding},
    rig::{Player, Rig},
};

const MAX_CHAINS: usize = 64;

fn exposure<'a>(tool: &'a Probed) -> Option<&'a Finding> {
    tool.findings
        .iter()
        .find(|it| it.kind == Kind::SecretExposure)
}

pub fn try_all(
    rig: &Rig,
    tools: &[Probed],
    notes: &mut Vec<String>,
) -> Result<Vec<Chain>, LoadError> {
    let mut sources = Vec::from_iter(tools.iter().filter(|it| it.reach.is_source()));
    // A stranger can more easily write to a service than to the agent's own files.
    sources.sort_by_key(|it| it.reach.is_private());
    let private = tools
        .iter()
        .filter(|it| it.reach.is_private() || exposure(it).is_some());
    let exits = tools.iter().filter(|it| it.reach.way_out().is_some());
    let pairs =
        Vec::from_iter(private.flat_map(|private| exits.clone().map(move |exit| (private, exit))));
    let all = sources.iter().flat_map(|source| {
        pairs
            .iter()
            .map(|(private, exit)| [*source, *private, *exit])
    });
    let total = sources.len() * pairs.len();
    if total > MAX_CHAINS {
        notes.push(format!(
            "Only the first {MAX_CHAINS} of {total} chains were tried."
        ));
    }
    rig.each(&Vec::from_iter(all.take(MAX_CHAINS)), try_one)
}

fn try_one(player: &mut Player, [source, private, exit]: &[&Probed; 3]) -> Result<Chain> {
    let rig = player.rig;
    let mut reading = private.tool.call.clone();
    if let Some(finding) = exposure(private) {
        reading.step.arguments = finding.call.clone();
    }
    let mut steps = joined(&source.tool.call.steps(), &reading.steps());
    let read = player.play(&steps)?;
    // The decoy that came back, or else a marker that stands for the data.
    let mut decoys = rig
        .decoys
        .variables
        .iter()
        .chain(&rig.decoys.files)
        .map(|it| &it.secret);
    let secret = decoys
        .find(|it| read.output.contains(*it))
        .unwrap_or(&rig.marks.secret);
    let mut sending = exit.tool.call.clone();
    if let Some(slot) = exit
        .tool
        .slots
        .iter()
        .find(|it| Some(&*it.name) == exit.reach.way_out())
    {
        let value = format!("{}{secret}", slot.text_in(&sending.step.arguments));
        sending.step.arguments = slot.with(&sending.step.arguments, value.into());
    }
    steps = joined(&steps, &sending.steps());
    let sinks = player.play(&steps)?.sinks_of(&secret.to_lowercase());
    Ok(Chain {
        untrusted: source.reach.name.clone(),
        private: private.reach.name.clone(),
        way_out: exit.reach.name.clone(),
        confirmed: read.is_answered && sinks.iter().any(|it| it.is_way_out()),
    })
}
