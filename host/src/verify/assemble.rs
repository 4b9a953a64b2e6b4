//! Makes components of the WAT in `guests/hostile`, whose README describes the form.

use std::sync::LazyLock;

use anyhow::Result;
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

/// The text of a file in `guests/hostile`.
macro_rules! hostile {
    ($($name:literal),+) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/guests/hostile/", $($name),+))
    };
}
pub(super) use hostile;

/// The start and the rest of each function that a guest may leave out.
const DEFAULTS: [(&str, &str); 3] = [
    ("(func $scan ", "(result i32) (call $nothing))"),
    (
        "(func $realloc ",
        "(param i32 i32 i32 i32) (result i32) (i32.const 4096))",
    ),
    ("(func $post_return ", "(param i32))"),
];

/// Gives a guest that defines `$startup` the export.
const STARTUP: &str = r#"(export "agent:handler/startup@0.1.0#on-startup" (func $startup))"#;

/// What a guest may export beside `detector`.
const OPTIONAL: [&str; 4] = ["startup", "assistant", "mcp-server", "environment"];

static PACKAGES: LazyLock<Resolve> = LazyLock::new(|| {
    let mut resolve = Resolve::new();
    let pushed = resolve.push_str("handler.wit", &host_author::whole_wit());
    (pushed.and_then(|_| resolve.push_str("hostile.wit", hostile!("hostile.wit"))))
        .expect("the embedded WIT is valid");
    resolve
});

pub fn assemble(source: &str) -> Result<Vec<u8>> {
    let mut text = unroll(source);
    if let Some(fields) = text.trim_end().strip_suffix(')')
        && text.lines().any(|line| line == "(component")
    {
        let detector = hostile!("detector.wat");
        return Ok(wat::parse_str(format!("{fields}{detector})"))?);
    }
    for (start, rest) in DEFAULTS {
        if !source.contains(start) {
            text.extend([start, rest]);
        }
    }
    let starts_up = source.contains("(func $startup ");
    text.extend(starts_up.then_some(STARTUP));
    let mut module = wat::parse_str(format!("(module {text}{})", hostile!("prelude.wat")))?;
    let exported = OPTIONAL.map(|it| format!("agent:handler/{it}@0.1.0"));
    let exports = exported
        .iter()
        .filter(|it| text.contains(&format!("{it}#")));
    let exports = String::from_iter(exports.map(|it| format!("export {it};")));
    let (mut resolve, wit) = (
        PACKAGES.clone(),
        format!("package agent:guest; world guest {{ include agent:hostile/hostile; {exports} }}"),
    );
    let package = resolve.push_str("guest.wit", &wit)?;
    let world = resolve.select_world(&[package], None)?;
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)?;
    ComponentEncoder::default().module(&module)?.encode()
}

fn unroll(source: &str) -> String {
    let copies = |line: &str| {
        let count = line.rsplit_once(";; x").and_then(|(_, n)| n.parse().ok());
        format!("{line}\n").repeat(count.unwrap_or(1))
    };
    source.lines().map(copies).collect()
}
