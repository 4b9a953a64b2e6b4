//! The arguments of a command line, built from typed values.

use std::fmt::Display;

#[derive(Debug, Default, PartialEq)]
pub struct Words(pub Vec<String>);

impl Words {
    /// Adds the flag once for each value.
    pub fn flag<T: Display>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        for value in values.into_iter().map(|value| value.to_string()) {
            match value.starts_with('-') {
                true => self.0.push(format!("--{name}={value}")),
                false => self.0.extend([format!("--{name}"), value]),
            }
        }
    }

    /// Adds the flag unless its value is the default.
    pub fn changed<T: Display + PartialEq>(&mut self, name: &str, value: T, default: T) {
        self.flag(name, (value != default).then_some(value));
    }
}
