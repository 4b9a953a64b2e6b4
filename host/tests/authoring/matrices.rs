//! Python and JavaScript handlers reach the host's matrix products, as the docs show.

use serde_json::json;

use super::{Probes, built};
use crate::common::Scratch;

const PYTHON: &str = r#"
from array import array
from wit_world.imports import matrices

def scan_message(text):
    row = matrices.Layout(rows=1, columns=2, by_columns=False, stride=2)
    square = matrices.Layout(rows=2, columns=2, by_columns=True, stride=2)
    product = matrices.multiply(row, array("f", [1, 10]).tobytes(), square, array("f", [1, 2, 3, 4]).tobytes())
    print([int(it) for it in array("f", product)])
    return []
"#;

const JAVASCRIPT: &str = r#"
import { multiply } from "agent:handler/matrices@0.1.0";
const bytes = (...numbers) => new Uint8Array(Float32Array.from(numbers).buffer);

export function scanMessage() {
  const row = { rows: 1, columns: 2, byColumns: false, stride: 2 };
  const square = { rows: 2, columns: 2, byColumns: true, stride: 2 };
  const product = multiply(row, bytes(1, 10), square, bytes(1, 2, 3, 4));
  console.log(JSON.stringify([...new Float32Array(product.slice().buffer)]));
  return [];
}
"#;

#[test]
fn interpreted_handlers_multiply_matrices() {
    for (file, source) in [("handler.py", PYTHON), ("handler.js", JAVASCRIPT)] {
        let scratch = Scratch::default();
        scratch.write(&format!("app/{file}"), source);
        built(&scratch, "app --output guest.wasm");
        assert_eq!(
            Probes::run(&scratch, &["1"], "", 0).printed("1"),
            json!([21, 43]),
            "{file}"
        );
    }
}
