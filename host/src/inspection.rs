//! What `host inspect` says of a component, which is compiled and linked.

pub mod greeting;
mod handoffs;
pub mod server;

use bytesize::ByteSize;
use host_core::{
    base::text::list,
    domain::{Kind, LoadError, PACKAGE},
};
use host_sandbox::{
    Facts,
    worker::{Conditions, LoadedGuest, Wasm},
};
use host_score::suites::{self, Suite};
use serde::Serialize;

use host_results::report::outline::{Block, Outline};

#[derive(Serialize)]
pub struct Inspection {
    pub name: String,
    pub size: usize,
    pub sha256: String,
    /// The languages and tools that the component claims to be made with.
    pub producers: Vec<String>,
    /// What it claims that `host build` put in.
    pub files: Vec<String>,
    pub exports: Vec<String>,
    pub suites: Vec<Suite>,
    pub imports: Vec<Import>,
    /// Why it cannot be run.
    pub problem: Option<String>,
    /// With `--tools`.
    #[serde(flatten)]
    pub agent: Option<greeting::Agent>,
    #[serde(flatten)]
    pub server: Option<server::Server>,
    #[serde(skip)]
    pub is_server: bool,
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
    /// `name` is for a component that declares none.
    pub fn of(name: String, wasm: &Wasm, conditions: &Conditions) -> Result<Self, LoadError> {
        let mut facts = Facts::default();
        let interface =
            LoadedGuest::compile(wasm, conditions, |seen| facts = seen.clone())?.interface;
        let kinds = interface.kinds.as_deref().unwrap_or_default();
        let fits = |suite: &Suite| kinds.contains(&suite.export);
        let imports = interface.imports.iter().map(|name| Import::named(name));
        Ok(Self {
            name: facts.name.unwrap_or(name),
            size: wasm.bytes.len(),
            sha256: wasm.sha256.clone(),
            producers: facts.producers.into_iter().collect(),
            files: facts.files,
            is_server: kinds.contains(&Kind::McpServer),
            server: None,
            exports: interface.exports,
            suites: suites::embedded().filter(fits).collect(),
            imports: imports.collect(),
            problem: interface.kinds.err(),
            agent: None,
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
                (Some("mcp-stdio"), _) => ("streams", false, "the host as its MCP client"),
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
            name: name.into(),
            capability,
            denied,
            policy,
        }
    }
}

pub fn outline(guest: &Inspection) -> Outline {
    if let Some(agent) = &guest.agent {
        return agent.outline(&guest.name);
    }
    if let Some(server) = &guest.server {
        return server.outline(&guest.name);
    }
    let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
    let size = format!("{} ({} bytes)", ByteSize(guest.size as u64), guest.size);
    let facts = [
        ("size", size),
        ("sha256", guest.sha256.clone()),
        ("producers", or_none(list(&guest.producers))),
        ("exports", or_none(guest.exports.join("\n"))),
        ("suites", or_none(list(&guest.suites))),
    ];
    let mut outline = Outline::titled(&guest.name);
    let mut facts = Vec::from(facts.map(|(label, value)| (label.into(), value)));
    if !guest.files.is_empty() {
        facts.push(("files".into(), guest.files.join("\n")));
    }
    outline.push(Block::Facts(facts));
    let row = |import: &Import| vec![import.name.clone(), import.policy.into()];
    let header = ["import", "what the guest gets"];
    outline.table(&header, guest.imports.iter().map(row));
    if guest.imports.iter().any(|import| import.denied) && guest.problem.is_none() {
        outline.plain("An import alone is no violation: stock runtimes import more than they use.");
    }
    outline
}
