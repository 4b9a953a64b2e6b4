//! Turns the weights inside an ONNX file into external data, in place.
//!
//! Loaded as it is, the file's weights would be copied, and the first copy would stay in the snapshot.

use std::ops::Range;

/// The name under which the outline looks for its weights.
pub const WEIGHTS: &str = "weights-in-the-graph.data";

/// Smaller tensors stay in the outline.
const MIN_MOVED_BYTES: usize = 1024;
const ALIGNMENT: usize = 8;

// Field numbers of onnx.proto.
const MODEL_GRAPH: u64 = 7;
const GRAPH_INITIALIZER: u64 = 5;
const TENSOR_RAW_DATA: u64 = 9;
const TENSOR_EXTERNAL_DATA: u64 = 13;
const TENSOR_DATA_LOCATION: u64 = 14;
const LOCATION_EXTERNAL: u64 = 1;
const WITH_LENGTH: u64 = 2;

/// Gives the model without its weights, and leaves those in `file`. `None` if it is not protobuf.
pub fn part_weights(file: &mut Vec<u8>) -> Option<Vec<u8>> {
    let (mut moves, mut end) = (Vec::new(), 0usize);
    let mut tensor = |tensor: Range<usize>| {
        let mut place = None;
        let mut kept = rewrite(file, tensor, TENSOR_RAW_DATA, |data, out| {
            let to = end.next_multiple_of(ALIGNMENT);
            if data.len() < MIN_MOVED_BYTES || to > data.start {
                put(out, TENSOR_RAW_DATA, &file[data]);
            } else {
                (end, place) = (to + data.len(), Some((to, data.len())));
                moves.push((data, to));
            }
            Some(())
        })?;
        if let Some((offset, length)) = place {
            refer(&mut kept, offset, length);
        }
        Some(kept)
    };
    let outline = rewrite(file, 0..file.len(), MODEL_GRAPH, |graph, out| {
        let graph = rewrite(file, graph, GRAPH_INITIALIZER, |initializer, out| {
            tensor(initializer).map(|kept| put(out, GRAPH_INITIALIZER, &kept))
        });
        graph.map(|graph| put(out, MODEL_GRAPH, &graph))
    })?;
    // Each goes towards the start, and so over nothing that has yet to move.
    for (from, to) in moves {
        file.copy_within(from, to);
    }
    Some(outline)
}

/// Copies a message, and lets `replace` write what stands for each field of the number `wanted`.
fn rewrite(
    file: &[u8],
    message: Range<usize>,
    wanted: u64,
    mut replace: impl FnMut(Range<usize>, &mut Vec<u8>) -> Option<()>,
) -> Option<Vec<u8>> {
    let (file, mut at, mut out) = (&file[..message.end], message.start, Vec::new());
    while at < file.len() {
        let (start, tag) = (at, number(file, &mut at)?);
        let length = match tag & 7 {
            0 => number(file, &mut at).map(|_| 0)?,
            1 => 8,
            WITH_LENGTH => usize::try_from(number(file, &mut at)?).ok()?,
            5 => 4,
            _ => return None,
        };
        let content = at..at.checked_add(length).filter(|end| *end <= file.len())?;
        at = content.end;
        match tag == wanted << 3 | WITH_LENGTH {
            true => replace(content, &mut out)?,
            false => out.extend_from_slice(&file[start..at]),
        }
    }
    Some(out)
}

fn refer(tensor: &mut Vec<u8>, offset: usize, length: usize) {
    let (offset, length) = (offset.to_string(), length.to_string());
    for (key, value) in [
        ("location", WEIGHTS),
        ("offset", &offset),
        ("length", &length),
    ] {
        let mut entry = Vec::new();
        put(&mut entry, 1, key.as_bytes());
        put(&mut entry, 2, value.as_bytes());
        put(tensor, TENSOR_EXTERNAL_DATA, &entry);
    }
    put_number(tensor, TENSOR_DATA_LOCATION << 3);
    put_number(tensor, LOCATION_EXTERNAL);
}

fn number(file: &[u8], at: &mut usize) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *file.get(*at)?;
        *at += 1;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn put(out: &mut Vec<u8>, field: u64, content: &[u8]) {
    put_number(out, field << 3 | WITH_LENGTH);
    put_number(out, content.len() as u64);
    out.extend_from_slice(content);
}

fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
