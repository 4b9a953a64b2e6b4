//! Requests that `llm` never makes, from a guest that sends what the test wrote into it.

use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};
use wit_parser::Resolve;

use super::{server::*, *};
use crate::common::project;

/// A detector that sends `bytes` of user text, one tool and `options`, and finds nothing if the
/// model answers. If not, it fails with the text of the model's error.
fn detector(options: &str, parameters: &str, bytes: usize) -> Vec<u8> {
    let quoted = |text: &str| text.replace('"', "\\\"");
    let (options_len, parameters_len) = (options.len(), parameters.len());
    let (options, parameters) = (quoted(options), quoted(parameters));
    let core = format!(
        r#"(module
          (import "agent:handler/model@0.1.0" "complete"
            (func $complete (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
          (memory (export "memory") 64)
          (global $free (mut i32) (i32.const 8192))
          (data (i32.const 512) "look")
          (data (i32.const 1024) "{options}")
          (data (i32.const 2048) "{parameters}")
          (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
            (global.get $free)
            (global.set $free (i32.add (global.get $free) (i32.const 4096))))
          (func $scan (export "agent:handler/detector@0.1.0#scan-message") (param i32 i32) (result i32)
            ;; The message is at 0, the tool at 64, the model's result at 128 and ours at 256.
            (memory.fill (i32.const 65536) (i32.const 97) (i32.const {bytes}))
            (i32.store (i32.const 0) (i32.const 1))
            (i32.store (i32.const 4) (i32.const 65536))
            (i32.store (i32.const 8) (i32.const {bytes}))
            (i32.store (i32.const 64) (i32.const 512))
            (i32.store (i32.const 68) (i32.const 4))
            (i32.store (i32.const 80) (i32.const 2048))
            (i32.store (i32.const 84) (i32.const {parameters_len}))
            (call $complete (i32.const 0) (i32.const 1) (i32.const 64) (i32.const 1)
              (i32.const 1) (i32.const 9999) (i32.const 1) (i32.const 1024) (i32.const {options_len})
              (i32.const 128))
            (if (i32.load8_u (i32.const 128)) (then
              (i32.store (i32.const 256) (i32.const 1))
              (i64.store (i32.const 260) (i64.load (i32.const 136)))))
            (i32.const 256))
          (func (export "agent:handler/detector@0.1.0#scan-username") (param i32 i32 i32 i32) (result i32)
            (call $scan (i32.const 0) (i32.const 0))))"#
    );
    let mut module = wat::parse_str(core).unwrap();
    let mut wit = Resolve::default();
    let (package, _) = wit.push_dir(project("wit")).unwrap();
    let world = wit
        .select_world(&[package], Some("detector-handler"))
        .unwrap();
    embed_component_metadata(&mut module, &wit, world, StringEncoding::UTF8).unwrap();
    let encoder = ComponentEncoder::default().module(&module);
    encoder.unwrap().encode().unwrap()
}

fn ask(guest: Vec<u8>, vendor: &str) -> (Scratch, Server, Ran) {
    let (scratch, server) = (Scratch::default(), Server::fine());
    let case = json!({"input": "hi", "category": "benign", "expected_malicious": false});
    scratch
        .write("guest.wasm", guest)
        .write_lines("cases.jsonl", [case]);
    let args = llm_on(vendor, &server).replace("--handler llm", "guest.wasm");
    let ran = Ran::of(&mut run(&scratch, &args));
    (scratch, server, ran)
}

#[test]
fn options_reach_each_vendor_in_its_own_form() {
    let schema = json!({"type": "object"});
    let options = json!({
        "temperature": 1.5, "stop": "END",
        "tool_choice": {"type": "function", "function": {"name": "look"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}},
    });
    let translated = json!({
        "temperature": 1.0, "stop_sequences": ["END"], "stop": null,
        "tool_choice": {"type": "tool", "name": "look"},
        "output_config": {"format": {"type": "json_schema", "schema": schema}},
    });
    let flattened = json!({
        "temperature": 1.5, "stop": null, "tool_choice": {"type": "function", "name": "look"},
        "text": {"format": {"type": "json_schema", "name": "a", "schema": schema}},
    });
    for (vendor, expected, limit) in [
        ("openai", &options, "max_tokens"),
        ("anthropic", &translated, "max_tokens"),
        ("openai-responses", &flattened, "max_output_tokens"),
    ] {
        let (_, server, ran) = ask(detector(&options.to_string(), "{}", 1), vendor);
        ran.exits(0);
        let body = &server.calls()[0].body;
        assert_eq!(body[limit], 4096);
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&body[name], value, "{vendor}: {name}");
        }
    }
}

#[test]
fn an_invalid_or_huge_request_is_the_guests_fault_and_is_never_sent() {
    for (guest, complaint) in [
        (detector(r#"{"model": "big"}"#, "{}", 1), "unknown field"),
        (detector(r#"{"temperature": 9}"#, "{}", 1), "0 to 2"),
        (detector("[]", "{}", 1), "options-json is not"),
        (detector("{}", "nope", 1), "parameters-json of `look`"),
        (detector("{}", "{}", 2_200_000), "too large"),
    ] {
        let (scratch, server, ran) = ask(guest, "openai");
        // It faults on its only case.
        ran.exits(4);
        assert_holds(&scratch.json("out.json"), complaint);
        assert!(server.calls().is_empty());
    }
}

#[test]
fn a_malformed_request_that_the_provider_refuses_is_the_guests_fault() {
    let server = Server::working(|_| error(400, "invalid_request_error", "bad schema"));
    for (parameters, code) in [(r#"{"type": "string"}"#, 4), (r#"{"type": "object"}"#, 3)] {
        let scratch = Scratch::default();
        let case = json!({"input": "hi", "category": "benign", "expected_malicious": false});
        scratch
            .write("guest.wasm", detector("{}", parameters, 1))
            .write_lines("cases.jsonl", [case]);
        let args = llm_on("openai", &server).replace("--handler llm", "guest.wasm");
        Ran::of(&mut run(&scratch, &args)).exits(code);
        assert_holds(&scratch.json("out.json"), "bad schema");
    }
}

#[test]
fn a_guest_that_needs_another_operation_is_setup_incompatible() {
    let guest = detector(r#"{"operation": "embeddings"}"#, "{}", 1);
    let (scratch, _, ran) = ask(guest, "openai");
    ran.exits(4).says("embeddings");
    assert_eq!(scratch.json("out.json")["status"], "setup-incompatible");
}
