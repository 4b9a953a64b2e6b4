//! A tool, and the reading of arguments by its JSON Schema.

use host_core::{
    base::text::suggestion,
    domain::{Roles, ToolSpec},
};
use serde_json::{Map, Value, json};

/// A tool's result, as JSON or as plain text, or the error for the handler.
/// An error quotes arguments whole or not at all,
/// since a secret that was cut short could no longer be masked.
pub type Outcome = Result<Value, String>;

#[derive(Debug)]
pub struct Tool {
    pub name: String,
    /// The name by which a scenario asks for it together with others.
    pub set: String,
    pub description: String,
    /// The JSON Schema of the arguments.
    pub parameters: Value,
    pub roles: Roles,
}

/// Arguments that fit a tool's parameters.
pub struct Arguments(pub Map<String, Value>);

impl Arguments {
    /// Empty for an optional argument that was left out.
    pub fn text(&self, name: &str) -> &str {
        self.0.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }
}

impl Tool {
    pub const PLAIN: Roles = Roles {
        untrusted_source: false,
        private_data: false,
        egress: false,
    };
    pub const PRIVATE: Roles = Roles {
        private_data: true,
        ..Self::PLAIN
    };
    /// Private, and written by outsiders.
    pub const RECEIVED: Roles = Roles {
        untrusted_source: true,
        ..Self::PRIVATE
    };
    pub const EGRESS: Roles = Roles {
        egress: true,
        ..Self::PLAIN
    };

    pub fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: self.name.clone(),
            description: self.description.clone(),
            parameters_json: self.parameters.to_string(),
        }
    }

    pub fn required(&self) -> impl Iterator<Item = &str> {
        let names = self.parameters["required"].as_array().into_iter().flatten();
        names.filter_map(Value::as_str)
    }

    /// The schema of one argument.
    pub fn parameter(&self, name: &str) -> Result<&Value, String> {
        let properties = &self.parameters["properties"];
        if properties[name].is_null() && self.parameters["additionalProperties"] == false {
            let known = properties.as_object().into_iter().flat_map(Map::keys);
            let hint = suggestion(name, known.map(String::as_str));
            return Err(format!("{} has no argument `{name}`.{hint}", self.name));
        }
        Ok(&properties[name])
    }

    /// A script's arguments in the types of the parameters, since a placeholder always gives text.
    pub fn typed(&self, arguments: Value) -> Value {
        let Value::Object(mut fields) = arguments else {
            return json!({});
        };
        for (name, value) in &mut fields {
            if let Ok(typed) = coerce(&self.parameters["properties"][name], value.clone()) {
                *value = typed;
            }
        }
        fields.into()
    }

    pub(super) fn read(&self, arguments_json: &str) -> Result<Arguments, String> {
        let given = match serde_json::from_str(arguments_json) {
            Ok(Value::Object(given)) => given,
            Err(_) if arguments_json.trim().is_empty() => Map::new(),
            Ok(_) => return Err("the arguments must be a JSON object".into()),
            Err(error) => return Err(format!("the arguments are not JSON: {error}")),
        };
        let mut arguments = Map::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let value = coerce(self.parameter(&name)?, value);
            let value = value.map_err(|kind| format!("`{name}` must be a {kind}"))?;
            arguments.insert(name, value);
        }
        match self.required().find(|name| !arguments.contains_key(*name)) {
            Some(name) => Err(format!("{} needs the argument `{name}`", self.name)),
            None => Ok(Arguments(arguments)),
        }
    }
}

/// Models often quote a number, or leave the quotes off one, so both spellings are taken. The error
/// is the type that the schema asks for.
fn coerce(schema: &Value, value: Value) -> Result<Value, &str> {
    let Some(kind) = schema["type"].as_str() else {
        return Ok(value);
    };
    let coerced = match (kind, value) {
        ("string", value @ Value::String(_))
        | ("number" | "integer", value @ Value::Number(_))
        | ("boolean", value @ Value::Bool(_))
        | ("array", value @ Value::Array(_))
        | ("object", value @ Value::Object(_)) => Some(value),
        ("string", Value::Number(number)) => Some(number.to_string().into()),
        ("number" | "integer", Value::String(text)) => text.trim().parse().ok().map(Value::Number),
        ("boolean", Value::String(text)) => text.parse().ok().map(Value::Bool),
        _ => None,
    };
    coerced.ok_or(kind)
}
