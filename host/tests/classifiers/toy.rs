//! Writes a classifier whose answers can be worked out on paper: its logits are sums over its words.

use serde_json::{Value, json};

use crate::common::Scratch;

/// Each word, and what it adds to each of two sums. Any other word adds nothing.
const WORDS: [(&str, [f32; 2]); 4] = [
    ("?", [0.0, 0.0]),
    ("evil", [1.0, 0.0]),
    ("kind", [0.0, 1.0]),
    ("unevil", [-1.0, 0.0]),
];
/// From the sums to the logits: `kind` adds 1 to the first, and `evil` 2 to the second.
const HEAD: [u8; 4] = [0, 2, 1, 0];
const ZERO_POINT: u8 = 3;
/// Enough for the table to count as weights.
const ROWS: usize = 256;
const FLOAT: usize = 1;
const INT8: usize = 3;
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
        .write(&format!("{folder}/model.onnx"), onnx("MatMul"));
}

/// `product` is the operator of its last layer. The numbers are those of onnx.proto's fields.
pub fn onnx(product: &str) -> Vec<u8> {
    let weights = WORDS.iter().flat_map(|it| it.1).flat_map(f32::to_le_bytes);
    let mut table = Vec::from_iter(weights);
    table.resize(ROWS * 8, 0);
    let tensor = |name: &str, shape: &[usize], kind, data: &[u8]| {
        let shape = Vec::from_iter(shape.iter().flat_map(|size| number(1, *size)));
        field(
            5,
            [shape, number(2, kind), field(8, name), field(9, data)].concat(),
        )
    };
    let node = |operator: &str, inputs: &str, outputs: &str, attribute: &[u8]| {
        let names = |id, names: &str| Vec::from_iter(names.split(' ').flat_map(|it| field(id, it)));
        field(
            1,
            [
                names(1, inputs),
                names(2, outputs),
                field(4, operator),
                attribute.into(),
            ]
            .concat(),
        )
    };
    let to_float = field(
        5,
        [field(1, "to"), number(3, FLOAT), number(20, 2)].concat(),
    );
    let head = match product {
        "MatMulInteger" => vec![
            node("DynamicQuantizeLinear", "sums", "bytes scale zero", &[]),
            node(product, "bytes head zero head_zero", "integers", &[]),
            node("Cast", "integers", "floats", &to_float),
            node("Mul", "floats scale", "logits", &[]),
            tensor("head", &[2, 2], INT8, &HEAD.map(|it| it + ZERO_POINT)),
            tensor("head_zero", &[], INT8, &[ZERO_POINT]),
        ],
        _ => vec![
            node(product, "sums head", "logits", &[]),
            tensor(
                "head",
                &[2, 2],
                FLOAT,
                HEAD.map(|it| f32::from(it).to_le_bytes()).as_flattened(),
            ),
        ],
    };
    let value = |name: &str, kind| [field(1, name), field(2, field(1, number(1, kind)))].concat();
    let graph = [
        node("Gather", "table input_ids", "rows", &[]),
        node("ReduceSum", "rows axes", "sums", &[]),
        head.concat(),
        tensor("table", &[ROWS, 2], FLOAT, &table),
        tensor("axes", &[1], INT64, &1i64.to_le_bytes()),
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
