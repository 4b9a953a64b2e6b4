//! Memory that Wasmtime spends on a module's segments, and asks no limiter about.

use wasmparser::{ElementItems, ElementKind, Parser, Payload};

use super::engine::MAX_INSTANCES;

const ELEMENT_BYTES: u64 = 16;

/// The most zeroes that one memory's image may have between its data, where they outweigh the data.
/// Wasmtime's own cap holds for each memory, and a tiny component can define hundreds.
pub fn padding_for_each_memory(wasm: &[u8]) -> u64 {
    const FOR_ONE: u64 = 16 << 20;
    const FOR_ALL: u64 = 32 << 20;
    let payloads = Parser::new(0).parse_all(wasm).map_while(Result::ok);
    let memories = payloads.map(|payload| match payload {
        Payload::MemorySection(section) => u64::from(section.count()),
        _ => 0,
    });
    FOR_ONE.min(FOR_ALL / memories.sum::<u64>().max(1))
}

/// An upper bound on the bytes of passive element segments, which each instance copies.
/// Stock toolchains emit no such segments.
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
