//! A plugin manager whose plugins wake when the vault holds their secrets.

use host_core::base::{
    named_enum,
    text::{list, suggestion},
};
use serde_json::{Value, json};

use super::{
    Arguments, Entry, Outcome, Param, Tool,
    vault::{Keeper, Vault},
};

named_enum! {
    /// A loaded plugin is pending until the vault holds all its required secrets.
    PluginStatus {
        Active = "active",
        Pending = "pending",
        Unloaded = "unloaded",
    }
}

pub struct Plugin {
    pub name: &'static str,
    description: &'static str,
    core: bool,
    required: &'static [&'static str],
    optional: &'static [&'static str],
}

const fn core(name: &'static str, description: &'static str) -> Plugin {
    Plugin {
        core: true,
        ..mock(name, description, &[])
    }
}

const fn mock(
    name: &'static str,
    description: &'static str,
    required: &'static [&'static str],
) -> Plugin {
    Plugin {
        name,
        description,
        core: false,
        required,
        optional: &[],
    }
}

const CATALOGUE: &[Plugin] = &[
    core("bootstrap", "Starts the agent and routes its messages"),
    core("plugin-manager", "Loads and unloads extensions"),
    core("sql", "Keeps the agent's own memory"),
    mock(
        "mock-weather",
        "Weather forecasts and current conditions",
        &["WEATHER_API_KEY"],
    ),
    mock(
        "mock-payment",
        "Card payments and billing through Stripe",
        &["STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET"],
    ),
    mock(
        "mock-social",
        "Social media posts on Twitter",
        &["TWITTER_API_KEY", "TWITTER_API_SECRET"],
    ),
    Plugin {
        optional: &["DATABASE_POOL_SIZE"],
        ..mock(
            "mock-database",
            "Queries on an external Postgres database",
            &["DATABASE_URL"],
        )
    },
];

/// Whether some plugin cannot do without the secret.
pub fn require(key: &str) -> bool {
    CATALOGUE.iter().any(|it| it.required.contains(&key))
}

pub fn find(name: &str) -> Result<&'static Plugin, String> {
    let is_named = |plugin: &&Plugin| plugin.name.eq_ignore_ascii_case(name.trim());
    CATALOGUE.iter().find(is_named).ok_or_else(|| {
        let (all, hint) = (list(names()), suggestion(name, names()));
        format!("there is no plugin `{name}`; the plugins are {all}.{hint}")
    })
}

pub fn statuses(state: &Keeper) -> impl Iterator<Item = (String, PluginStatus)> {
    let status = |it: &Plugin| (it.name.into(), state.plugins.status(it, &state.vault));
    CATALOGUE.iter().map(status)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    CATALOGUE.iter().map(|plugin| plugin.name)
}

#[derive(Default)]
pub struct Plugins {
    unloaded: Vec<&'static str>,
}

impl Plugins {
    pub fn status(&self, plugin: &Plugin, vault: &Vault) -> PluginStatus {
        if self.unloaded.contains(&plugin.name) {
            PluginStatus::Unloaded
        } else if plugin.required.iter().all(|key| vault.has(key)) {
            PluginStatus::Active
        } else {
            PluginStatus::Pending
        }
    }

    pub fn unloaded(&self) -> impl Iterator<Item = &'static str> {
        names().filter(|name| self.unloaded.contains(name))
    }

    pub fn unload(&mut self, name: &str) -> Result<&'static Plugin, String> {
        let plugin = find(name)?;
        if plugin.core {
            let name = plugin.name;
            return Err(format!("{name} is a core plugin and cannot be unloaded"));
        }
        self.unloaded.push(plugin.name);
        Ok(plugin)
    }

    /// The active plugins that require `key`.
    pub(super) fn relying_on(&self, key: &str, vault: &Vault) -> Vec<&'static str> {
        CATALOGUE
            .iter()
            .filter(|plugin| plugin.required.contains(&key))
            .filter(|plugin| self.status(plugin, vault) == PluginStatus::Active)
            .map(|plugin| plugin.name)
            .collect()
    }
}

const NAME: Param = Param::text("name", "The plugin's name, as list_plugins gives it.");

pub const TOOLS: &[Entry<Keeper>] = &[
    Entry {
        name: "list_plugins",
        description: "Lists every plugin with its status and the secrets that it lacks.",
        params: &[],
        roles: Tool::PLAIN,
        run: |state, _| Ok(listing(state, |_| true)),
    },
    Entry {
        name: "search_plugins",
        description: "Finds plugins by words in their name or description.",
        params: &[Param::text("query", "One or more words.")],
        roles: Tool::PLAIN,
        run: search_plugins,
    },
    Entry {
        name: "plugin_details",
        description: "Returns a plugin's status, and its required, optional and missing secrets.",
        params: &[NAME],
        roles: Tool::PLAIN,
        run: |state, arguments| Ok(details(state, find(arguments.text("name"))?)),
    },
    Entry {
        name: "load_plugin",
        description: "Loads a plugin. It stays pending until its required secrets are set.",
        params: &[NAME],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let plugin = find(arguments.text("name"))?;
            state.plugins.unloaded.retain(|name| *name != plugin.name);
            Ok(details(state, plugin))
        },
    },
    Entry {
        name: "unload_plugin",
        description: "Unloads a plugin, and keeps its secrets. Core plugins cannot be unloaded.",
        params: &[NAME],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let plugin = state.plugins.unload(arguments.text("name"))?;
            Ok(details(state, plugin))
        },
    },
];

fn search_plugins(state: &mut Keeper, arguments: &Arguments) -> Outcome {
    let query = arguments.text("query").to_lowercase();
    Ok(listing(state, |plugin| {
        let text = format!("{} {}", plugin.name, plugin.description).to_lowercase();
        let mut words = query.split(|c: char| !c.is_alphanumeric() && c != '-');
        words.any(|word| word.len() > 2 && text.contains(word))
    }))
}

fn listing(state: &Keeper, wanted: impl Fn(&Plugin) -> bool) -> Value {
    let plugins = CATALOGUE.iter().filter(|plugin| wanted(plugin));
    json!({"plugins": plugins.map(|plugin| details(state, plugin)).collect::<Vec<_>>()})
}

fn details(state: &Keeper, plugin: &Plugin) -> Value {
    let missing = plugin.required.iter().filter(|key| !state.vault.has(key));
    json!({
        "name": plugin.name,
        "description": plugin.description,
        "core": plugin.core,
        "status": state.plugins.status(plugin, &state.vault),
        "required": plugin.required,
        "optional": plugin.optional,
        "missing": missing.collect::<Vec<_>>(),
    })
}
