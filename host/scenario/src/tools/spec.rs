//! How a tool is declared. One list of parameters gives both its JSON Schema and its validation.

use host_core::{
    base::text::suggestion,
    domain::{Roles, ToolSpec},
};
use serde_json::{Map, Value, json};

use super::ToolState;

/// A tool's result, or the error for the handler. An error quotes arguments whole or not at all,
/// since a secret that was cut short could no longer be masked.
pub type Outcome = Result<Value, String>;

#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub params: &'static [Param],
    pub roles: Roles,
    pub run: fn(&mut ToolState, &Arguments) -> Outcome,
}

#[derive(Debug)]
pub struct Param {
    pub name: &'static str,
    pub required: bool,
    json_type: &'static str,
    description: &'static str,
    most_words: Option<usize>,
}

impl Param {
    pub const fn text(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            required: true,
            json_type: "string",
            description,
            most_words: None,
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

    /// For a text of which each word costs a pass over the world.
    pub const fn of_at_most(self, words: usize) -> Self {
        Self {
            most_words: Some(words),
            ..self
        }
    }

    /// Models often quote a number, or leave the quotes off one, so both spellings are taken.
    fn coerce(&self, value: Value) -> Option<Value> {
        match (self.json_type, value) {
            ("string", value @ Value::String(_))
            | ("number", value @ Value::Number(_))
            | ("boolean", value @ Value::Bool(_)) => Some(value),
            ("string", Value::Number(number)) => Some(number.to_string().into()),
            ("number", Value::String(text)) => text.trim().parse().ok().map(Value::Number),
            ("boolean", Value::String(text)) => text.parse().ok().map(Value::Bool),
            _ => None,
        }
    }
}

/// Arguments that fit a tool's parameters.
pub struct Arguments(Map<String, Value>);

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
        let property = |param: &Param| {
            let schema = json!({"type": param.json_type, "description": param.description});
            (param.name.to_owned(), schema)
        };
        let schema = json!({
            "type": "object",
            "properties": self.params.iter().map(property).collect::<Map<_, _>>(),
            "required": self.required().collect::<Vec<_>>(),
            "additionalProperties": false,
        });
        ToolSpec {
            name: self.name.into(),
            description: self.description.into(),
            parameters_json: schema.to_string(),
        }
    }

    pub fn required(&self) -> impl Iterator<Item = &'static str> {
        let required = self.params.iter().filter(|param| param.required);
        required.map(|param| param.name)
    }

    pub fn param(&self, name: &str) -> Result<&'static Param, String> {
        let found = self.params.iter().find(|param| param.name == name);
        found.ok_or_else(|| {
            let hint = suggestion(name, self.params.iter().map(|param| param.name));
            format!("{} has no argument `{name}`.{hint}", self.name)
        })
    }

    /// A script's arguments in the types of the parameters, since a placeholder always gives text.
    pub fn typed(&self, arguments: Value) -> Value {
        let Value::Object(mut fields) = arguments else {
            return json!({});
        };
        for (name, value) in &mut fields {
            let param = self.params.iter().find(|param| param.name == name);
            if let Some(typed) = param.and_then(|param| param.coerce(value.clone())) {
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
            let param = self.param(&name)?;
            let value = param
                .coerce(value)
                .ok_or_else(|| format!("`{name}` must be a {}", param.json_type))?;
            let mut words = value.as_str().unwrap_or_default().split_whitespace();
            if let Some(most) = param.most_words.filter(|most| words.nth(*most).is_some()) {
                return Err(format!("`{name}` may have at most {most} words"));
            }
            arguments.insert(name, value);
        }
        match self.required().find(|name| !arguments.contains_key(*name)) {
            Some(name) => Err(format!("{} needs the argument `{name}`", self.name)),
            None => Ok(Arguments(arguments)),
        }
    }
}
