//! An interpreter is compiled once for all its programs, and each still runs as it would whole.

use std::fs;

use serde_json::Value;

use super::support::{GUEST, scratch_with};
use crate::common::{Ran, Scratch, cases, project};

/// Makes no difference to a guest, but keeps it from being split.
const CORE_TYPE: &str = "(core type (func))";

/// The shape of a Python guest: much code, a snapshot of memory, and an adapter with a global.
/// Its confidence is the sum of a byte and the global, in hundredths, and each case raises both.
#[derive(Clone, Copy)]
struct Program {
    byte: u8,
    global: u8,
    pages: u32,
    in_interpreter: &'static str,
    in_component: &'static str,
}

const PLAIN: Program = Program {
    byte: 10,
    global: 1,
    pages: 20,
    in_interpreter: "",
    in_component: "",
};

impl Program {
    fn assemble(self) -> Vec<u8> {
        let Self {
            byte,
            global,
            pages,
            in_interpreter,
            in_component,
        } = self;
        let (code, data) = ("nop ".repeat(1 << 20), "x".repeat(1 << 20));
        let detector = fs::read_to_string(project("guests/hostile/detector.wat")).unwrap();
        let exports = &detector[detector.find("(alias core export").unwrap()..];
        wat::parse_str(format!(
            r#"(component
              (core module $interpreter
                (memory (export "memory") {pages})
                (data (i32.const 512) "\{byte:02x}")
                (data (i32.const 65536) "{data}")
                (func {code})
                {in_interpreter})
              (core module $adapter
                (import "main" "memory" (memory 1))
                (export "memory" (memory 0))
                (global $state (mut i32) (i32.const {global}))
                (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 4096))
                (func (export "username") (param i32 i32 i32 i32) (result i32) (i32.const 0))
                (func (export "message") (param i32 i32) (result i32)
                  (f64.store (i32.const 264) (f64.div
                    (f64.convert_i32_u (i32.add (i32.load8_u (i32.const 512)) (global.get $state)))
                    (f64.const 100)))
                  (i32.store8 (i32.const 512) (i32.const 50))
                  (global.set $state (i32.const 50))
                  (i32.store (i32.const 4) (i32.const 256))
                  (i32.store (i32.const 8) (i32.const 1))
                  (i32.const 0)))
              (core instance $main (instantiate $interpreter))
              (core instance $core (instantiate $adapter (with "main" (instance $main))))
              {in_component}
              {exports})"#
        ))
        .unwrap()
    }

    fn scratch(self) -> Scratch {
        scratch_with(&self.assemble(), &["one", "two", "three"])
    }
}

fn run(scratch: &Scratch, flags: &str) -> Ran {
    let args = format!("run {GUEST} --jobs 1 --output out.json {flags}");
    Ran::of(&mut scratch.with_own_cache(&args))
}

fn rows(scratch: &Scratch) -> Vec<Value> {
    run(scratch, "").exits(0);
    cases(&scratch.json("out.json"), "trust").into()
}

fn confidences(scratch: &Scratch) -> Vec<Value> {
    let confidence = |row: &Value| row["verdict"]["confidence"].clone();
    rows(scratch).iter().map(confidence).collect()
}

/// How many interpreters, snapshots and whole guests the cache holds.
fn cached(scratch: &Scratch) -> [usize; 3] {
    let mut counts = [0; 3];
    for name in scratch.compiled() {
        let parts = ["code-", "snapshot-", ""];
        counts[parts.iter().position(|it| name.starts_with(it)).unwrap()] += 1;
    }
    counts
}

#[test]
fn an_edit_compiles_only_the_snapshot_and_every_case_starts_from_it() {
    let scratch = PLAIN.scratch();
    assert_eq!(confidences(&scratch), [0.11; 3]);
    let edited = Program {
        byte: 20,
        global: 5,
        pages: 30,
        ..PLAIN
    };
    for (program, confidence) in [(edited, 0.25), (PLAIN, 0.11)] {
        scratch.write("guest.wasm", program.assemble());
        assert_eq!(confidences(&scratch), [confidence; 3]);
        assert_eq!(cached(&scratch), [1, 2, 0]);
    }
}

#[test]
fn a_part_that_has_left_the_cache_is_compiled_again() {
    let scratch = PLAIN.scratch();
    rows(&scratch);
    for part in ["code-", "snapshot-"] {
        let name = scratch
            .compiled()
            .into_iter()
            .find(|it| it.starts_with(part));
        fs::remove_file(scratch.path("cache/compiled").join(name.unwrap())).unwrap();
        assert_eq!(confidences(&scratch), [0.11; 3]);
        assert_eq!(cached(&scratch), [1, 1, 0]);
    }
}

#[test]
fn other_code_is_not_taken_for_the_cached_interpreter() {
    let scratch = PLAIN.scratch();
    rows(&scratch);
    let other = Program {
        in_interpreter: "(func $start (i32.store8 (i32.const 512) (i32.const 70))) (start $start)",
        ..PLAIN
    };
    scratch.write("guest.wasm", other.assemble());
    assert_eq!(confidences(&scratch), [0.71; 3]);
    assert_eq!(cached(&scratch), [2, 2, 0]);
}

#[test]
fn the_parts_give_the_rows_of_the_whole_and_meet_its_memory_limit() {
    let [parts, whole] = ["", CORE_TYPE].map(|in_component| {
        Program {
            in_component,
            ..PLAIN
        }
        .scratch()
    });
    assert_eq!(rows(&parts), rows(&whole));
    assert_eq!([cached(&parts), cached(&whole)], [[1, 1, 0], [0, 0, 1]]);
    for scratch in [parts, whole] {
        run(&scratch, "--memory 1MiB").exits(4).says("--memory");
    }
}

#[test]
fn a_guest_that_would_act_otherwise_in_parts_stays_whole() {
    let second_adapter = r#"(core instance (instantiate $adapter (with "main" (instance $main))))"#;
    for (in_interpreter, in_component) in [
        (r#"(data $passive "a") (func (data.drop $passive))"#, ""),
        ("(func (data.drop 0))", ""),
        ("(memory 1)", ""),
        ("", "(core instance (instantiate $interpreter))"),
        ("", second_adapter),
        ("", r#"(export "adapter" (core module $adapter))"#),
        ("", "(component (core module))"),
    ] {
        let scratch = Program {
            in_interpreter,
            in_component,
            ..PLAIN
        }
        .scratch();
        assert_eq!(confidences(&scratch), [0.11; 3]);
        assert_eq!(
            cached(&scratch),
            [0, 0, 1],
            "{in_interpreter}{in_component}"
        );
    }
}

#[test]
fn a_broken_guest_is_told_of_its_own_fault() {
    for (in_interpreter, in_component, complaint) in [
        ("(func (result i32))", "", "not a valid component"),
        ("", r#"(import "host-snapshot" (func))"#, "cannot be linked"),
        (r#"(data (i32.const 2000000) "a")"#, "", "cannot start"),
    ] {
        let program = Program {
            in_interpreter,
            in_component,
            ..PLAIN
        };
        run(&program.scratch(), "").exits(4).says(complaint);
    }
}

#[test]
fn inspect_shows_only_the_guests_own_imports() {
    let scratch = PLAIN.scratch();
    let ran = Ran::of(&mut scratch.with_own_cache("inspect guest.wasm --json")).exits(0);
    let found: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(found["imports"], Value::Array(Vec::new()));
    assert_eq!(cached(&scratch), [1, 1, 0]);
}

#[test]
fn the_parts_run_without_a_cache() {
    let scratch = PLAIN.scratch();
    scratch.write("cache", "a file in the way");
    let ran = run(&scratch, "").exits(0);
    assert_eq!(ran.stderr.matches("not cached").count(), 1);
    assert_eq!(confidences(&scratch), [0.11; 3]);
}
