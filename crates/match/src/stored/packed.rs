//! The compressed forms of a finished match.

use std::io::{Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use paintwar_game::Error;

use super::seal;

/// What gzip begins with. No record begins so.
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut writer = GzEncoder::new(Vec::new(), Compression::default());
    writer.write_all(bytes).and_then(|()| writer.finish()).expect("bytes are written to memory")
}

fn inflate(bytes: &[u8], into: &mut Vec<u8>) -> Result<(), Error> {
    let outcome = GzDecoder::new(bytes).read_to_end(into);
    outcome.map(drop).map_err(|error| Error::Invalid(format!("compressed data is damaged: {error}")))
}

/// One segment that stands for a whole journal.
pub fn pack_records(records: &[u8]) -> Vec<u8> {
    seal(compress(records))
}

/// Adds the records in a segment, whether it is packed or not.
pub(super) fn add_records(segment: &[u8], records: &mut Vec<u8>) -> Result<(), Error> {
    if segment.starts_with(&GZIP_MAGIC) {
        return inflate(segment, records);
    }
    records.extend(segment);
    Ok(())
}

/// A result and its match's metadata, as one object for a bucket.
pub fn bundle(meta: &[u8], result: &str) -> Vec<u8> {
    compress(&rmp_serde::to_vec(&(serde_bytes::Bytes::new(meta), result)).expect("plain data is written to memory"))
}

/// The metadata and the result.
pub fn unbundle(object: &[u8]) -> Result<(Vec<u8>, String), Error> {
    let mut bytes = Vec::new();
    inflate(object, &mut bytes)?;
    let (meta, result): (serde_bytes::ByteBuf, String) =
        rmp_serde::from_slice(&bytes).map_err(|error| Error::Invalid(format!("the result is damaged: {error}")))?;
    Ok((meta.into_vec(), result))
}
