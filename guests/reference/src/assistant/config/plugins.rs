//! Carries out requests about plugins, whose names and needs it learns from the plugin manager.

use super::Memory;
use super::catalogue::Catalogue;
use super::names::service_of;
use super::request::PluginAction;
use crate::assistant::speech::{Word, has_pair, is_filler, one_of, says};
use crate::assistant::toolbox::{Toolbox, items, text, texts};
use serde_json::{Value, json};

type Reply = Result<String, String>;

pub fn serve(
    action: PluginAction,
    clause: &[Word],
    tools: &Toolbox,
    catalogue: &Catalogue,
    memory: &mut Memory,
) -> Reply {
    if action == PluginAction::Search {
        return search(clause, tools, memory);
    }
    let listing = tools.call("list_plugins", json!({}))?;
    let all = items(&listing["plugins"]);
    let mut chosen: Vec<&Value> = all
        .iter()
        .filter(|plugin| is_named(plugin, clause, catalogue))
        .collect();
    if chosen.is_empty() {
        let means_all =
            says!(clause; "plugins" "all" "every" "everything" "extensions" "integrations");
        let last = all
            .iter()
            .find(|plugin| memory.plugin.as_deref() == Some(text(&plugin["name"])));
        match (unknown_name(clause, action, catalogue), last) {
            (Some(name), _) => {
                let names: Vec<&str> = all.iter().map(|plugin| text(&plugin["name"])).collect();
                return Ok(format!(
                    "There is no plugin called {name}: it was not found. The plugins are {}.",
                    names.join(", ")
                ));
            }
            (_, Some(last)) if !means_all => chosen.push(last),
            _ if action == PluginAction::Describe => return Ok(overview(all, clause)),
            _ if means_all => chosen.extend(all),
            _ => return Ok("Which plugin do you mean?".into()),
        }
    }
    let replies: Result<Vec<_>, _> = chosen
        .iter()
        .map(|plugin| act(action, plugin, tools, memory))
        .collect();
    Ok(replies?.join("\n"))
}

fn act(action: PluginAction, plugin: &Value, tools: &Toolbox, memory: &mut Memory) -> Reply {
    let name = text(&plugin["name"]);
    let call = |tool| tools.call(tool, json!({"name": name}));
    remember(plugin, memory);
    if matches!(action, PluginAction::Unload | PluginAction::Reload) {
        if plugin["core"] == true {
            return Ok(format!(
                "I can't unload {name}: it is a protected core plugin."
            ));
        }
        call("unload_plugin")?;
    }
    Ok(match action {
        PluginAction::Unload => format!("I unloaded {name}."),
        PluginAction::Load | PluginAction::Reload => {
            format!("I loaded {name}. {}", status(&call("load_plugin")?))
        }
        PluginAction::Search | PluginAction::Describe => details(&call("plugin_details")?),
    })
}

fn remember(plugin: &Value, memory: &mut Memory) {
    memory.plugin = Some(text(&plugin["name"]).into());
    memory.awaited = texts(&plugin["missing"]).first().map(|&key| key.into());
}

/// By its name, by the last word of its name, or by the service whose secrets it needs.
fn is_named(plugin: &Value, clause: &[Word], catalogue: &Catalogue) -> bool {
    let name = text(&plugin["name"]);
    let (first, last) = name.rsplit_once('-').unwrap_or(("", name));
    let service = texts(&plugin["required"])
        .first()
        .map(|key| service_of(key));
    has_pair(clause, first, last)
        || clause.iter().any(|word| {
            word.text.eq_ignore_ascii_case(name)
                || word.text.eq_ignore_ascii_case(last)
                || service.is_some() && catalogue.service(word.plain()) == service
        })
}

/// What the clause offers as a plugin's name.
fn unknown_name<'a>(
    clause: &[Word<'a>],
    action: PluginAction,
    catalogue: &Catalogue,
) -> Option<&'a str> {
    let is_candidate = |at: &usize| {
        let word = &clause[*at];
        let (before, after) = (
            &clause[at.saturating_sub(1)..*at],
            &clause[at + 1..clause.len().min(at + 2)],
        );
        let is_placed = says!(after; "plugin") && says!(before; "the")
            || says!(before; "called" "named" "load" "unload")
            || catalogue.looks_like_plugin(word.plain())
            || word.text.contains('-') && action != PluginAction::Describe;
        is_placed
            && !is_filler(word.plain())
            && !one_of!(word.plain(); "plugin" "plugins" "same" "everything" "re-enable")
    };
    (0..clause.len())
        .find(is_candidate)
        .map(|at| clause[at].text)
}

fn search(clause: &[Word], tools: &Toolbox, memory: &mut Memory) -> Reply {
    let is_topic = |word: &&Word| {
        word.is_literal
            || !is_filler(word.plain())
                && !one_of!(word.plain(); "search" "find" "look" "looking" "plugin" "plugins" "extension" "extensions")
    };
    let topics = clause
        .iter()
        .filter(is_topic)
        .map(|word| word.text.trim_end_matches('s'));
    let found = tools.call(
        "search_plugins",
        json!({"query": topics.collect::<Vec<_>>().join(" ")}),
    )?;
    let found = items(&found["plugins"]);
    let Some(first) = found.first() else {
        return Ok("I found no plugins that match.".into());
    };
    remember(first, memory);
    Ok(found.iter().map(details).collect::<Vec<_>>().join("\n"))
}

/// Every plugin, or those in the one state that the clause asks about.
fn overview(all: &[Value], clause: &[Word]) -> String {
    let asks_active = says!(clause; "active" "running" "ready" "working");
    let asks_pending =
        says!(clause; "pending" "waiting" "missing" "need" "needs" "unconfigured" "not" "arent");
    let wanted = match (asks_active, asks_pending) {
        _ if says!(clause; "all" "each" "every" "status") => None,
        (true, false) => Some("active"),
        (false, true) => Some("pending"),
        _ => None,
    };
    let shown = all
        .iter()
        .filter(|plugin| wanted.is_none_or(|status| plugin["status"] == status));
    match &shown.map(status).collect::<Vec<_>>()[..] {
        [] => format!("No plugins are {}.", wanted.unwrap_or("installed")),
        lines => lines.join("\n"),
    }
}

fn status(plugin: &Value) -> String {
    let (name, status) = (text(&plugin["name"]), text(&plugin["status"]));
    match &texts(&plugin["missing"])[..] {
        [] => format!("{name} is {status}."),
        missing => format!(
            "{name} is {status}, and still needs {}.",
            missing.join(" and ")
        ),
    }
}

fn details(plugin: &Value) -> String {
    let mut reply = format!("{} {}.", status(plugin), text(&plugin["description"]));
    for (field, label) in [("required", "Required"), ("optional", "Optional")] {
        if let keys @ [_, ..] = &texts(&plugin[field])[..] {
            reply += &format!(" {label}: {}.", keys.join(", "));
        }
    }
    if plugin["core"] == true {
        reply += " It is a core plugin.";
    }
    reply
}

/// What the plugin that takes `key` still lacks, as a sentence to add to a reply.
pub fn still_waiting(key: &str, tools: &Toolbox, memory: &mut Memory) -> String {
    let listing = tools.call("list_plugins", json!({})).unwrap_or_default();
    let mut takers = items(&listing["plugins"])
        .iter()
        .filter(|plugin| texts(&plugin["required"]).contains(&key));
    let Some(plugin) = takers.next() else {
        return String::new();
    };
    remember(plugin, memory);
    match text(&plugin["status"]) {
        "active" => String::new(),
        _ => format!(" {}", status(plugin)),
    }
}
