//! A product by the host is paid for like the guest's own work.

use handler_host::verify::assemble;
use serde_json::Value;

use super::support::{GUEST, hostile, scratch_with, text};
use crate::common::cases;

/// The row of one case.
fn run(guest: &[u8], flags: &str) -> Value {
    // With every case chosen, faults on all of them would make it setup-incompatible.
    let flags = format!("{GUEST} --case case-0 {flags}");
    let results = scratch_with(guest, &["Hello."]).results(&flags, 0);
    cases(&results, "trust")[0].clone()
}

/// Multiplies zeros, and answers with the host's complaint if there is one.
fn multiplier(rows: u64, depth: u64, right_rows: u64, columns: u64) -> Vec<u8> {
    let arguments = [
        rows,
        depth,
        0,
        depth,
        65536,
        32 << 20,
        right_rows,
        columns,
        0,
        columns,
        65536,
        32 << 20,
        16,
    ];
    let (types, arguments) = (
        " i32".repeat(13),
        arguments.map(|it| format!("(i32.const {it})")).concat(),
    );
    let source = format!(
        r#"(import "agent:handler/matrices@0.1.0" "multiply" (func $multiply (param {types})))
        (func $scan (result i32)
          (call $grow (i32.const 512))
          (call $multiply {arguments})
          (if (i32.load8_u (i32.const 16))
            (then (return (call $error (i32.load (i32.const 20)) (i32.load (i32.const 24))))))
          (call $nothing))"#
    );
    assemble(&source).unwrap()
}

#[test]
fn a_product_costs_fuel_and_memory_and_its_factors_may_be_large() {
    // The right factor has 32 MiB, twice what a call may copy.
    let (rows, depth, columns) = (2, 8192, 1024);
    let empty = run(&multiplier(0, 0, 0, 0), "");
    let large = run(&multiplier(rows, depth, depth, columns), "");
    assert_eq!([&empty["fault"], &large["fault"]], [&Value::Null; 2]);
    let added = |field: &str| large[field].as_u64().unwrap() - empty[field].as_u64().unwrap();
    // The left factor is read once for every 512 columns.
    let numbers = 2 * rows * depth + depth * columns + rows * columns;
    assert_eq!(added("fuel"), rows * depth * columns / 16 + numbers);
    assert_eq!(added("peak_memory"), 4 * rows * columns);
}

#[test]
fn shapes_that_do_not_fit_are_explained_to_the_guest() {
    let row = run(&multiplier(2, 3, 4, 5), "");
    assert_eq!(
        text(&row["fault_message"]),
        "the left matrix has 3 columns, and the right one 4 rows"
    );
}

#[test]
fn one_huge_product_is_cut_off_midway() {
    let whole_price = 4096u64.pow(3) / 16;
    for (flags, fault) in [("--timeout 20ms", "timeout"), ("--fuel 1e8", "fuel")] {
        let row = run(&hostile("matrix-slow"), flags);
        assert_eq!(row["fault"], fault);
        assert!(row["fuel"].as_u64().unwrap() < whole_price / 2, "{row}");
    }
}
