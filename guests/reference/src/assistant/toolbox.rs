//! The tools on offer, as JSON in and JSON out, within a budget of calls.

use serde_json::Value;
use std::cell::Cell;

const CALLS_PER_TURN: u32 = 40;

pub struct Tool {
    pub name: String,
    pub parameters_json: String,
}

/// What the host offers. A test offers its own.
pub trait Host {
    fn available(&self) -> Vec<Tool>;
    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String>;
}

/// The tools for one turn.
pub(super) struct Toolbox<'a> {
    pub offered: &'a [Tool],
    host: &'a dyn Host,
    calls: Cell<u32>,
}

impl<'a> Toolbox<'a> {
    pub fn new(host: &'a dyn Host, offered: &'a [Tool]) -> Self {
        Self {
            offered,
            host,
            calls: Cell::new(0),
        }
    }

    pub fn offers(&self, name: &str) -> bool {
        self.offered.iter().any(|tool| tool.name == name)
    }

    pub fn call(&self, name: &str, arguments: Value) -> Result<Value, String> {
        if !self.offers(name) {
            return Err("I have no tool for that".into());
        }
        if self.calls.replace(self.calls.get() + 1) >= CALLS_PER_TURN {
            return Err("that is more than I do in one turn".into());
        }
        let output = self.host.call(name, &arguments.to_string())?;
        Ok(serde_json::from_str(&output).unwrap_or(Value::String(output)))
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn texts(value: &Value) -> Vec<&str> {
    items(value).iter().map(text).collect()
}
