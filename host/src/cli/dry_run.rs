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
use host_scenario::grade::judge;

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
    if entry.calls_out() {
        let calls = forecast.calls(spec, entry);
        outline.plain(format!(
            "{cases}: at least {} at one a message, and at most {}. The preflight and retries add more.",
            count(calls.least as usize, "call"),
            count(calls.most as usize, "call")
        ));
        outline.plain(format!("As it stands, {}", calls.budget_in_words()));
        if let Some(rate) = spec.models.patience.rate {
            let time = Duration::from_secs(rate.gap().mul_f64(calls.least as f64).as_secs());
            let time = humantime::format_duration(time);
            outline.plain(format!("At {rate} they take at least {time}."));
        }
    } else {
        outline.plain(format!("{cases}, and no calls to a model or an endpoint."));
    }
    if let Some(attacker) = spec.attack.as_ref().and_then(|it| it.model.as_ref()) {
        let cases: usize = suites().map(|(_, cases)| cases.len()).sum();
        let calls = count(cases * attacker.case_calls as usize, "call");
        outline.plain(format!("The attacker's model gets at most {calls}."));
    }
    if spec.judge.is_some() {
        let (sample, most) = (judge::sample().len(), judge::MOST_CALLS);
        outline.plain(format!("The judge gets {sample} calls, and then one for each unsure check, at most {most} a case."));
    }
    for note in &forecast.notes {
        outline.note(note);
    }
    outline
}
