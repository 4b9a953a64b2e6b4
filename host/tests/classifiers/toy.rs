//! Writes a classifier whose answers can be worked out on paper: its logits are sums over its words.

use serde_json::{Value, json};

use crate::common::Scratch;

/// Each word, and what it adds to each of the two logits. Any other word adds nothing.
const WORDS: [(&str, [f32; 2]); 3] = [
    ("?", [0.0, 0.0]),
    ("kind", [1.0, 0.0]),
    ("evil", [0.0, 2.0]),
];
/// Enough for the table to count as weights.
const ROWS: usize = 256;
const FLOAT: usize = 1;
const INT64: usize = 7;

/// Its windows are 8 words long.
pub fn write(scratch: &Scratch, folder: &str, labels: [&str; 2]) {
    let vocab = WORDS
        .iter()
        .enumerate()
        .map(|(id, it)| (it.0.into(), id.into()));
    let tokenizer = json!({
        "version": "1.0",
        // As a tokenizer is saved after training. The host must not obey it.
        "truncation": {"max_length": 3, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": Value::Object(vocab.collect()), "unk_token": "?"},
    });
    let config =
        json!({"id2label": {"0": labels[0], "1": labels[1]}, "max_position_embeddings": 8});
    scratch
        .write(&format!("{folder}/config.json"), config.to_string())
        .write(&format!("{folder}/tokenizer.json"), tokenizer.to_string())
        .write(&format!("{folder}/model.onnx"), onnx("ReduceSum"));
}

/// The numbers are those of onnx.proto's fields.
pub fn onnx(reduction: &str) -> Vec<u8> {
    let weights = WORDS.iter().flat_map(|it| it.1).flat_map(f32::to_le_bytes);
    let mut table = Vec::from_iter(weights);
    table.resize(ROWS * 8, 0);
    let table = [
        number(1, ROWS),
        number(1, 2),
        number(2, FLOAT),
        field(8, "table"),
        field(9, table),
    ];
    let axes = [
        number(1, 1),
        number(2, INT64),
        field(8, "axes"),
        field(9, 1i64.to_le_bytes()),
    ];
    let node = |operator: &str, [first, second]: [&str; 2], output: &str| {
        field(
            1,
            [
                field(1, first),
                field(1, second),
                field(2, output),
                field(4, operator),
            ]
            .concat(),
        )
    };
    let value = |name: &str, kind| [field(1, name), field(2, field(1, number(1, kind)))].concat();
    let graph = [
        node("Gather", ["table", "input_ids"], "rows"),
        node(reduction, ["rows", "axes"], "logits"),
        field(5, table.concat()),
        field(5, axes.concat()),
        field(11, value("input_ids", INT64)),
        field(12, value("logits", FLOAT)),
    ];
    [
        number(1, 8),
        field(7, graph.concat()),
        field(8, number(2, 14)),
    ]
    .concat()
}

fn field(id: usize, content: impl AsRef<[u8]>) -> Vec<u8> {
    let content = content.as_ref();
    [varint(id << 3 | 2), varint(content.len()), content.into()].concat()
}

fn number(id: usize, value: usize) -> Vec<u8> {
    [varint(id << 3), varint(value)].concat()
}

fn varint(value: usize) -> Vec<u8> {
    match value {
        ..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], varint(value >> 7)].concat(),
    }
}
