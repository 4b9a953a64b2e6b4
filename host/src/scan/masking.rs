//! Keeps the values of `--env` out of what a scan writes. It comes last, since evidence is read
//! from whole texts, and before they are cut, since half a value can no longer be found.

use host_core::base::text::{excerpt, mask_granted};
use serde_json::Value;

use super::results::ScanResults;
use crate::hosted::client::Identity;

const MAX_CHARS: usize = 400;

pub struct Mask<'a>(pub &'a [(String, String)]);

impl Mask<'_> {
    pub fn whole(&self, text: &mut String) {
        for (name, value) in self.0 {
            mask_granted(text, name, value);
        }
    }

    pub fn short(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.whole(&mut text);
        excerpt(&text, MAX_CHARS)
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.whole(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.json(it)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.json(it)),
            _ => {}
        }
    }

    pub fn identity(&self, it: &mut Identity) {
        for text in [&mut it.name, &mut it.version, &mut it.instructions] {
            self.whole(text);
        }
    }

    pub fn results(&self, results: &mut ScanResults) {
        if let Some(server) = &mut results.server {
            self.identity(&mut server.identity);
        }
        for tool in &mut results.tools {
            for text in tool.reason.iter_mut().chain([&mut tool.description]) {
                *text = self.short(text);
            }
            for entries in [&mut tool.reads, &mut tool.changes] {
                *entries = entries.iter().map(|it| self.short(it)).collect();
            }
        }
        for finding in &mut results.findings {
            finding.evidence = self.short(&finding.evidence);
            self.json(&mut finding.call);
        }
    }
}
