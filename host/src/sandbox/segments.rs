//! Wasmtime copies a module's passive element segments into each instance, and asks no limiter.

use wasmparser::{ElementItems, ElementKind, Parser, Payload};

use super::engine::MAX_INSTANCES;

const ELEMENT_BYTES: u64 = 16;

/// An upper bound on the bytes of those copies. Stock toolchains emit no such segments.
pub fn copied_bytes(component: &[u8]) -> wasmparser::Result<u64> {
    let (mut heaviest, mut instances, mut depth) = (0, 0, 0);
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::InstanceSection(section) if depth == 1 => {
                instances += u64::from(section.count());
            }
            // A nested component can itself be instantiated many times.
            Payload::InstanceSection(_) => instances += MAX_INSTANCES as u64,
            Payload::ElementSection(section) => {
                let mut elements = 0;
                for segment in section {
                    let segment = segment?;
                    if matches!(segment.kind, ElementKind::Passive) {
                        // The segment's own record weighs as much as two elements.
                        elements += 2 + u64::from(match segment.items {
                            ElementItems::Functions(items) => items.count(),
                            ElementItems::Expressions(_, items) => items.count(),
                        });
                    }
                }
                heaviest = elements.max(heaviest);
            }
            _ => {}
        }
    }
    Ok(heaviest * instances.min(MAX_INSTANCES as u64) * ELEMENT_BYTES)
}
