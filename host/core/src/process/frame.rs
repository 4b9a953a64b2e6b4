//! Messages on a socket: a length, and then that many bytes. Values go as postcard, since JSON
//! cannot carry a NaN.

use std::io::{self, ErrorKind, Read, Write};

/// More than this is allocated only as it arrives.
const RESERVED_AT_ONCE: u64 = 64 << 20;

pub fn write(out: &mut impl Write, frame: &[u8]) -> io::Result<()> {
    out.write_all(&(frame.len() as u64).to_le_bytes())?;
    out.write_all(frame)
}

/// Fails with [`ErrorKind::InvalidData`] on a frame of more than `max_bytes`.
pub fn read(from: &mut impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > max_bytes {
        let why = format!("a message of {length} bytes, over the limit of {max_bytes}");
        return Err(io::Error::new(ErrorKind::InvalidData, why));
    }
    let mut frame = Vec::with_capacity(length.min(RESERVED_AT_ONCE) as usize);
    if from.take(length).read_to_end(&mut frame)? as u64 != length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(frame)
}

pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::with_capacity(256)).expect("plain data serialises")
}
