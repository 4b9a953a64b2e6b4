//! Some servers compress a reply that nobody asked them to.

use std::io::{self, Read};

use brotli_decompressor::Decompressor;
use flate2::read::{MultiGzDecoder, ZlibDecoder};

/// Undoes a `Content-Encoding`, and stops after `most` bytes. Like a browser, it ignores a name
/// that it does not know.
pub fn decompress(encoding: &str, bytes: Vec<u8>, most: usize) -> io::Result<Vec<u8>> {
    let packed = bytes.as_slice();
    let decoder: Option<Box<dyn Read>> = match encoding {
        _ if packed.is_empty() => None,
        "gzip" | "x-gzip" => Some(Box::new(MultiGzDecoder::new(packed))),
        "deflate" => Some(Box::new(ZlibDecoder::new(packed))),
        "br" => Some(Box::new(Decompressor::new(packed, 4096))),
        "zstd" => Some(Box::new(zstd::Decoder::new(packed)?)),
        _ => None,
    };
    let mut plain = Vec::new();
    let read = decoder.map(|it| it.take(most as u64).read_to_end(&mut plain));
    Ok(read.transpose()?.map_or(bytes, |_| plain))
}
