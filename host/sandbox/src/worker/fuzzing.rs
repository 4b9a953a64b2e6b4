//! For the fuzz target `frames`.

use host_core::{
    domain::{Threat, Verdict, Walls},
    process::frame,
};
use serde::{Serialize, de::DeserializeOwned};

use super::protocol::{Compiled, Greeting, Linked, Notice};
use crate::Facts;

const MAX_BYTES: u64 = 1 << 10;

/// Reads the bytes as one frame, and as a stream of them.
pub fn frames(mut stream: &[u8]) {
    as_every_message(stream);
    while let Ok(frame) = frame::read(&mut stream, MAX_BYTES) {
        assert!(frame.capacity() as u64 <= 2 * MAX_BYTES + 64);
        as_every_message(&frame);
    }
}

fn as_every_message(frame: &[u8]) {
    decode::<Walls>(frame);
    decode::<Greeting>(frame);
    decode::<Linked>(frame);
    decode::<Compiled>(frame);
    decode::<Result<Facts, String>>(frame);
    if let Some(Notice::Answered(Ok(answer), _)) = decode(frame) {
        for threat in [None, Some(Threat::Impersonation)] {
            if let Ok(verdict) = Verdict::read(answer.clone(), threat) {
                assert!((0.0..=1.0).contains(&verdict.confidence));
            }
        }
    }
}

/// A message can hold no more than was sent.
fn decode<T: DeserializeOwned + Serialize>(frame: &[u8]) -> Option<T> {
    let message = postcard::from_bytes(frame).ok()?;
    assert!(frame::encode(&message).len() <= frame.len());
    Some(message)
}
