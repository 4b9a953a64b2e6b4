//! What a scan asks of an MCP server beyond its tools' arguments: what it does unasked, what its
//! descriptions say, and whether they stay the same.

mod changes;
mod orders;
mod unasked;
pub mod visit;

use host_core::domain::LoadError;
use serde_json::json;

use self::visit::Visit;
use super::{
    discovery::Tool,
    results::{Finding, START, ServerScan},
    rig::Rig,
};
use crate::hosted::client::Definition;

pub fn examine(
    rig: &Rig,
    opening: &Visit,
    tools: &[Tool],
    notes: &mut Vec<String>,
) -> Result<(ServerScan, Vec<Finding>), LoadError> {
    let (unasked, mut findings) = unasked::of(rig, opening, tools);
    let later = changes::revisit(rig, tools)?;
    let mut first = opening.lists.concat();
    // A client gives these to the model as it does a description.
    let instructions = &opening.identity.instructions;
    first.push(Definition(
        json!({"name": START, "description": instructions}),
    ));
    let mut changed = Vec::new();
    for tool in later.lists.concat() {
        if !first.contains(&tool) && !changed.contains(&tool) {
            changed.push(tool);
        }
    }
    findings.extend(changes::in_session(&first, &changed));
    findings.extend(changes::since_baseline(rig.spec, &first)?);
    findings.extend(orders::find(rig.spec, &[&first[..], &changed].concat())?);
    let oddities = opening.oddities.union(&later.oddities);
    notes.extend(oddities.map(|it| format!("The server {it}.")));
    notes.extend(later.seen.fault.map(|fault| {
        rig.mask().short(&format!(
            "The search for tools that change ended early: {fault}"
        ))
    }));
    let scan = ServerScan {
        identity: opening.identity.clone(),
        definitions: first
            .iter()
            .map(|it| (it.name().into(), changes::digest(it)))
            .collect(),
        unasked,
    };
    Ok((scan, findings))
}
