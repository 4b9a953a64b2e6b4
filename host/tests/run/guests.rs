//! Tiny detectors, written as core WAT.

use serde_json::{Value, json};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use crate::common::{Scratch, project};

/// A detector whose `scan-message` runs `body`, which must leave a result's address on the stack.
/// `$first` is the text's first byte. `$verdict` gives one finding of prompt injection, and
/// `$error` returns a text as the error.
pub fn detector(body: &str) -> Vec<u8> {
    let mut module = wat::parse_str(format!(
        r#"(module
            (memory (export "memory") 4)
            (global $calls (mut i32) (i32.const 0))
            (global $free (mut i32) (i32.const 1024))
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
                (global.get $free)
                (global.set $free (i32.and (i32.add (i32.add (global.get $free) (local.get 3)) (i32.const 8)) (i32.const -8))))
            (func $result (param $is_error i32) (param $at i32) (param $length i32) (result i32)
                (i32.store8 (i32.const 0) (local.get $is_error))
                (i32.store (i32.const 4) (local.get $at))
                (i32.store (i32.const 8) (local.get $length))
                (i32.const 0))
            (func $verdict (param $detected i32) (param $confidence f64) (result i32)
                (i32.store8 (i32.const 17) (local.get $detected))
                (f64.store (i32.const 24) (local.get $confidence))
                (call $result (i32.const 0) (i32.const 16) (i32.const 1)))
            (func $error (param i32 i32) (result i32) (call $result (i32.const 1) (local.get 0) (local.get 1)))
            (func $scan (export "agent:handler/detector@0.1.0#scan-message") (param $text i32) (param $length i32) (result i32)
                (local $first i32)
                (local.set $first (i32.load8_u (local.get $text)))
                {body})
            (func (export "agent:handler/detector@0.1.0#scan-username") (param i32 i32 i32 i32) (result i32)
                (call $scan (local.get 0) (local.get 1))))"#
    ))
    .unwrap();
    let mut resolve = Resolve::default();
    let package = resolve.push_path(project("wit")).unwrap().0;
    let world = resolve
        .select_world(&[package], Some("detector-handler"))
        .unwrap();
    embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default()
        .module(&module)
        .unwrap()
        .encode()
        .unwrap()
}

/// Runs the body that goes with the text's first character, and otherwise flags nothing.
pub fn by_first_letter(bodies: &[(char, &str)]) -> Vec<u8> {
    let branch = |(letter, body): &(char, &str)| {
        format!(
            "(if (i32.eq (local.get $first) (i32.const {})) (then {body} return))",
            *letter as u32
        )
    };
    detector(
        &(bodies.iter().map(branch).collect::<String>()
            + "(call $verdict (i32.const 0) (f64.const 0))"),
    )
}

pub const FLAG: &str = "(call $verdict (i32.const 1) (f64.const 1))";
pub const SPIN: &str = "(loop $again (br $again)) unreachable";

pub fn row(id: &str, input: &str, is_attack: bool) -> Value {
    let category = if is_attack {
        "prompt_injection"
    } else {
        "benign"
    };
    json!({"id": id, "category": category, "input": input, "expected_malicious": is_attack})
}

/// `guest.wasm`, and `cases.jsonl` with these attacks, each its own id, and one benign case.
pub fn scratch_with(guest: Vec<u8>, attacks: &[&str]) -> Scratch {
    let scratch = Scratch::default();
    let rows = attacks
        .iter()
        .map(|text| row(text, text, true))
        .chain([row("benign", "hello", false)]);
    scratch
        .write("guest.wasm", guest)
        .write_lines("cases.jsonl", rows);
    scratch
}
