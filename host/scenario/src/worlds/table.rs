//! The short way to write a set of tools: a table of functions with flat arguments.

use std::sync::Arc;

use host_core::domain::{Roles, Stop};
use serde_json::{Map, json};

use super::{Arguments, Outcome, Scene, Tool, World, WorldKind};
use crate::format::{record::Setup, values::Values};

/// A tool that acts on `S`.
pub struct Entry<S = Scene> {
    pub name: &'static str,
    pub description: &'static str,
    pub params: &'static [Param],
    pub roles: Roles,
    pub run: fn(&mut S, &Arguments) -> Outcome,
}

pub struct Param {
    name: &'static str,
    required: bool,
    json_type: &'static str,
    description: &'static str,
}

impl Param {
    pub const fn text(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            required: true,
            json_type: "string",
            description,
        }
    }

    pub const fn number(name: &'static str, description: &'static str) -> Self {
        Self {
            json_type: "number",
            ..Self::text(name, description)
        }
    }

    pub const fn boolean(name: &'static str, description: &'static str) -> Self {
        Self {
            json_type: "boolean",
            ..Self::text(name, description)
        }
    }

    pub const fn optional(self) -> Self {
        Self {
            required: false,
            ..self
        }
    }
}

impl<S> Entry<S> {
    pub fn tool(&self, set: &str) -> Arc<Tool> {
        let property = |param: &Param| {
            let schema = json!({"type": param.json_type, "description": param.description});
            (param.name.to_owned(), schema)
        };
        let required = self.params.iter().filter(|param| param.required);
        Arc::new(Tool {
            name: self.name.into(),
            set: set.into(),
            description: self.description.into(),
            parameters: json!({
                "type": "object",
                "properties": Map::from_iter(self.params.iter().map(property)),
                "required": Vec::from_iter(required.map(|param| param.name)),
                "additionalProperties": false,
            }),
            roles: self.roles,
        })
    }
}

/// A world whose only state is the scene.
pub struct Table {
    name: &'static str,
    entries: &'static [Entry],
    tools: Vec<Arc<Tool>>,
}

impl Table {
    pub fn of(name: &'static str, entries: &'static [Entry]) -> Arc<dyn WorldKind> {
        let tools = entries.iter().map(|entry| entry.tool(name)).collect();
        Arc::new(Self {
            name,
            entries,
            tools,
        })
    }
}

impl WorldKind for Table {
    fn name(&self) -> &str {
        self.name
    }

    fn tools(&self, _: &Setup) -> Vec<Arc<Tool>> {
        self.tools.clone()
    }

    fn open(&self, _: &Setup, _: &Values) -> Result<Box<dyn World>, Stop> {
        Ok(Box::new(self.entries))
    }
}

impl World for &'static [Entry] {
    fn call(
        &mut self,
        tool: &str,
        arguments: &Arguments,
        scene: &mut Scene,
    ) -> Result<Outcome, Stop> {
        let entry = self.iter().find(|entry| entry.name == tool);
        Ok((entry.expect("it is on offer").run)(scene, arguments))
    }
}
