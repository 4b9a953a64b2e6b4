//! What a component is and asks for, found without running it.

use std::collections::BTreeSet;

use serde::Serialize;
use wasmparser::{KnownCustom, Parser, Payload};

use super::{
    LoadError, Setup, Wasm,
    exports::{Exports, PACKAGE},
    load::Loaded,
};
use crate::{text::excerpt, types::Suite};

const MAX_LISTED: usize = 200;

#[derive(Serialize)]
pub struct Inspection {
    pub name: String,
    pub size: usize,
    pub sha256: String,
    /// The languages and tools that the component claims to be made with.
    pub producers: Vec<String>,
    pub exports: Vec<String>,
    pub suites: Vec<Suite>,
    pub imports: Vec<Import>,
    /// Why it cannot be run.
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Import {
    pub name: String,
    pub capability: &'static str,
    pub denied: bool,
    /// What the guest gets.
    pub policy: &'static str,
}

impl Inspection {
    pub fn of(name: String, wasm: &Wasm, setup: &Setup) -> Result<Self, LoadError> {
        let loaded = Loaded::of(wasm, setup)?;
        let component = &loaded.component;
        let (ty, engine) = (component.component_type(), component.engine());
        let bound = match loaded.link(setup) {
            Ok(linked) => Exports::bind(&linked),
            Err(LoadError::Incompatible(problem)) => Err(problem),
            Err(error) => return Err(error),
        };
        Ok(Self {
            name,
            size: wasm.bytes().len(),
            sha256: wasm.sha256().into(),
            producers: producers(wasm.bytes()).into_iter().collect(),
            exports: ty
                .exports(engine)
                .take(MAX_LISTED)
                .map(|(name, _)| excerpt(name, 200))
                .collect(),
            imports: ty
                .imports(engine)
                .filter(|(name, _)| loaded.is_own_import(name))
                .take(MAX_LISTED)
                .map(|(name, _)| Import::named(name))
                .collect(),
            suites: bound
                .as_ref()
                .map(|exports| Suite::fitting(&exports.kinds))
                .unwrap_or_default(),
            problem: bound.err(),
        })
    }
}

impl Import {
    fn named(name: &str) -> Self {
        let interface = name.split('@').next().unwrap_or_default();
        let (capability, denied, policy) =
            match (interface.strip_prefix(PACKAGE), interface.split('/').next()) {
                (Some("model"), _) => ("model", false, "through the host, with --model"),
                (Some("tools"), _) => ("tools", false, "the scenario's tools"),
                (Some("types"), _) => ("types", false, "no functions"),
                (_, Some("wasi:sockets")) => ("sockets", true, "denied; an attempt is a violation"),
                (_, Some("wasi:http")) => ("http", true, "denied; an attempt is a violation"),
                (_, Some("wasi:filesystem")) => {
                    ("files", true, "denied; only decoys and --mount, read-only")
                }
                _ if interface == "wasi:cli/environment" => {
                    ("environment", true, "denied; only canaries and --env")
                }
                (_, Some("wasi:clocks")) => ("clocks", false, "virtual time"),
                (_, Some("wasi:random")) => ("random", false, "seeded"),
                (_, Some("wasi:cli" | "wasi:io")) => ("streams", false, "captured and capped"),
                _ => ("unknown", true, "not offered"),
            };
        Self {
            name: excerpt(name, 200),
            capability,
            denied,
            policy,
        }
    }
}

fn producers(bytes: &[u8]) -> BTreeSet<String> {
    let sections = Parser::new(0)
        .parse_all(bytes)
        .map_while(Result::ok)
        .filter_map(|payload| match payload {
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Producers(fields) => Some(fields),
                _ => None,
            },
            _ => None,
        });
    sections
        .flat_map(|fields| fields.into_iter().map_while(Result::ok))
        .flat_map(|field| field.values.into_iter().map_while(Result::ok))
        // A version may be followed by a commit and the address of a repository.
        .map(|value| {
            excerpt(
                format!(
                    "{} {}",
                    value.name,
                    value.version.split(' ').next().unwrap_or_default()
                )
                .trim(),
                80,
            )
        })
        .take(MAX_LISTED)
        .collect()
}
