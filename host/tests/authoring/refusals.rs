//! Bad input to `new` and `build`, and core modules from other languages.

use std::fs::File;

use super::{build, built, message, refused, row};
use crate::common::{Ran, Scratch};

#[test]
fn new_suggests_a_model_for_an_assistant_only() {
    let scratch = Scratch::default();
    for (kind, flags) in [("assistant", " --model PROVIDER:NAME"), ("detector", "")] {
        let command = format!("host run {kind}.wasm{flags}\n");
        scratch
            .host(&format!("new {kind} --kind {kind}"))
            .exits(0)
            .says(&command);
        assert!(
            scratch
                .read(&format!("{kind}/README.md"))
                .contains(&command)
        );
    }
}

#[test]
fn build_says_what_it_cannot_make_sense_of_needs_toolchain() {
    let scratch = Scratch::default();
    scratch
        .write("empty/notes.txt", "")
        .write("two/a.py", "")
        .write("two/b.ts", "");
    scratch
        .write("lone/lib.rs", "")
        .write("plain.c", "int helper(void) { return 1; }");
    scratch
        .write("broken.c", "\nint broken(")
        .write("text.wasm", "text")
        .write("short.wasm", b"\0asm\x01\0\0\0\x07\x7f");
    for (args, message) in [
        ("absent", "cannot build absent"),
        ("empty", "start a handler with `host new`"),
        ("empty/notes.txt", "does not tell its language"),
        ("two", "any of a.py, b.ts"),
        ("two/b.ts --class Guard", "--class is for Python only"),
        ("lone/lib.rs", "no Cargo.toml above it"),
        ("plain.c", "defines none of scan_message"),
        ("broken.c", "broken.c:2"),
        ("text.wasm --output out.wasm", "not WebAssembly"),
        ("short.wasm --output out.wasm", "cut short"),
        ("plain.c --output broken.c", "choose another --output"),
        ("short.wasm", "choose another --output"),
        ("plain.c -o absent/../broken.c", "choose another --output"),
    ] {
        refused(&scratch, args).says(message);
    }
}

#[test]
fn too_much_data_is_refused_before_any_tool_runs() {
    let scratch = Scratch::default();
    scratch.write("app/handler.py", "");
    File::create(scratch.path("app/weights.bin"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    refused(&scratch, "app")
        .says("limit of 64.0 MiB")
        .says("weights.bin");
}

#[test]
fn a_missing_tool_is_named_with_the_way_to_get_it() {
    let scratch = Scratch::default();
    for (language, remedy) in [
        ("python", "apt install python3-venv"),
        ("ts", "install Node.js"),
        ("rust", "rustup target add wasm32-wasip2"),
    ] {
        scratch
            .host(&format!("new {language} --lang {language}"))
            .exits(0);
        let mut command = build(&scratch, language);
        command
            .env("PATH", scratch.path("bin"))
            .env("HOST_CACHE_DIR", scratch.path("cache"));
        let ran = Ran::of(command.env_remove("HOST_CARGO"))
            .exits(3)
            .says(remedy);
        assert_eq!(ran.stderr.contains("first use only"), language != "rust");
    }
    scratch.host("new c --lang c").exits(0);
    let mut command = build(&scratch, "c");
    command.env("WASI_SYSROOT", scratch.path("absent"));
    Ran::of(&mut command)
        .exits(3)
        .says("apt install clang lld wasi-libc");
}

#[test]
fn a_preview_1_program_is_told_how_to_become_a_component() {
    let scratch = Scratch::default();
    let program = r#"(module (import "wasi_snapshot_preview1" "proc_exit" (func (param i32))) (func (export "_start")))"#;
    scratch.write("program.wasm", wat::parse_str(program).unwrap());
    refused(&scratch, "program.wasm --output out.wasm")
        .says("To become a component")
        .says("#scan-message");
}

#[test]
fn a_core_module_from_any_language_becomes_a_handler() {
    // At 0 is `ok` with a list of one finding at 16: the fourth threat, detected, with confidence 1.
    let module = r#"(module
        (import "wasi_snapshot_preview1" "sched_yield" (func (result i32)))
        (memory (export "memory") 1)
        (data (i32.const 0) "\00\00\00\00\10\00\00\00\01\00\00\00")
        (data (i32.const 16) "\03\01\00\00\00\00\00\00\00\00\00\00\00\00\f0\3f")
        (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
            (i32.shl (memory.grow (i32.const 1)) (i32.const 16)))
        (func (export "agent:handler/detector@0.1.0#scan-message") (param i32 i32) (result i32) (i32.const 0))
        (func (export "agent:handler/detector@0.1.0#scan-username") (param i32 i32 i32 i32) (result i32) (i32.const 0)))"#;
    let scratch = Scratch::default();
    scratch.write("core.wasm", wat::parse_str(module).unwrap());
    built(&scratch, "core.wasm --output guest.wasm").says("(detector;");
    scratch.write_lines("cases.jsonl", [message("only", "hello")]);
    let results = scratch.results("guest.wasm --corpus cases.jsonl", 0);
    assert_eq!(
        row(&results, "trust", "only")["verdict"]["findings"][0]["threat"],
        "credential_theft"
    );
}
