//! `host run --dry-run`.

use std::time::Duration;

use anyhow::Result;
use host_core::{
    base::{
        output::{print, tell},
        text::{count, excerpt},
    },
    domain::LoadError,
};
use host_results::report::outline::Outline;

use super::exit::{Exit, fatal};
use crate::run::{Forecast, RunSpec, Runner, SubjectSpec};

pub fn show(spec: &RunSpec, runner: &mut Runner, lists_ids: bool) -> Result<Exit> {
    let mut exit = Exit::Success;
    for entry in &spec.entries {
        match runner.forecast(entry) {
            Ok(forecast) => {
                let text = outline(spec, entry, &forecast, lists_ids).terminal();
                print(&format!("{text}\n"))?;
            }
            Err(LoadError::Incompatible(why)) => {
                tell(format!("{} is setup-incompatible: {why}", entry.place()));
                exit = exit.max(Exit::Incompatible);
            }
            Err(LoadError::Unreachable(error) | LoadError::Host(error)) => {
                exit = exit.max(fatal(error));
            }
        }
    }
    print("This was a dry run: nothing was sent, and no results were written.\n").map(|()| exit)
}

fn outline(spec: &RunSpec, entry: &SubjectSpec, forecast: &Forecast, lists_ids: bool) -> Outline {
    let name = entry.label.clone().unwrap_or_else(|| entry.place());
    let mut outline = Outline::titled(match &entry.model {
        Some(model) => format!("{name} ({model})"),
        None => name,
    });
    let messages = |cases: &[(String, usize)]| cases.iter().map(|(_, n)| n).sum::<usize>();
    let suites = || forecast.suites.iter();
    if lists_ids {
        let rows = suites().flat_map(|(suite, cases)| {
            let row = move |(id, n): &(String, usize)| {
                vec![suite.to_string(), excerpt(id, 200), n.to_string()]
            };
            cases.iter().map(row)
        });
        outline.table(&["suite", "case", "messages"], rows);
    }
    let rows = suites().map(|(suite, cases)| {
        let (cases, messages) = (cases.len(), messages(cases));
        vec![suite.to_string(), cases.to_string(), messages.to_string()]
    });
    outline.table(&["suite", "cases", "messages"], rows);
    let cases = count(suites().map(|(_, cases)| cases.len()).sum(), "case");
    let calls: usize = suites().map(|(_, cases)| messages(cases)).sum();
    if entry.calls_out() {
        outline.plain(format!(
            "{cases}: at least {} at one a message, after the preflight. Tools and retries add more.",
            count(calls, "call")
        ));
        if let Some(rate) = spec.models.patience.rate {
            let time = Duration::from_secs(rate.gap().mul_f64(calls as f64).as_secs());
            let time = humantime::format_duration(time);
            outline.plain(format!("At {rate} they take at least {time}."));
        }
    } else {
        outline.plain(format!("{cases}, and no calls to a model or an endpoint."));
    }
    for note in &forecast.notes {
        outline.note(note);
    }
    outline
}
