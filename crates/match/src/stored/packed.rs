//! The compressed forms of a finished match.

use std::io::{Read, Write};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use paintwar_game::{Error, journal::record_lengths};
use serde_bytes::ByteBuf;

use super::seal;

/// What a packed segment begins with. No record begins so.
const PACKED: u8 = 0xff;
/// Records up to this length are spread over columns.
const SHORT_RECORD_BYTES: usize = 10;
const COLUMNS: usize = column_of(SHORT_RECORD_BYTES, SHORT_RECORD_BYTES - 1) + 1;
const IN_MEMORY: &str = "plain data is written to memory";

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("compressed data is damaged: {cause}"))
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    let mut writer = GzEncoder::new(Vec::new(), Compression::default());
    writer.write_all(bytes).and_then(|()| writer.finish()).expect(IN_MEMORY)
}

fn inflate(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut inflated = Vec::new();
    GzDecoder::new(bytes).read_to_end(&mut inflated).map_err(damaged)?;
    Ok(inflated)
}

/// Where one byte of a record goes. Each position in each length of record has a column, and long records share one.
const fn column_of(length: usize, position: usize) -> usize {
    if length > SHORT_RECORD_BYTES { 0 } else { 1 + length * (length - 1) / 2 + position }
}

/// One segment that stands for a whole journal.
///
/// A journal mixes commands, which compress well, with checksums, which do not compress at all. So the bytes are first
/// sorted into columns, by their record's length and their position in it. Records of one length are mostly of one
/// kind, so a column mostly holds one field. Compressing each column alone is a quarter smaller than plain gzip.
pub fn pack_records(records: &[u8]) -> Vec<u8> {
    let lengths = record_lengths(records);
    let (mut columns, mut rest) = (vec![Vec::new(); COLUMNS], records);
    for &length in &lengths {
        for (position, &byte) in rest[..length].iter().enumerate() {
            columns[column_of(length, position)].push(byte);
        }
        rest = &rest[length..];
    }
    let mut parts = vec![ByteBuf::from(compress(&rmp_serde::to_vec(&lengths).expect(IN_MEMORY)))];
    for column in columns {
        parts.push(ByteBuf::from(if column.is_empty() { column } else { compress(&column) }));
    }
    let mut segment = vec![PACKED];
    rmp_serde::encode::write(&mut segment, &parts).expect(IN_MEMORY);
    seal(segment)
}

/// Adds the records in a segment, whether it is packed or not.
pub(super) fn add_records(segment: &[u8], records: &mut Vec<u8>) -> Result<(), Error> {
    let Some(packed) = segment.strip_prefix(&[PACKED]) else {
        records.extend(segment);
        return Ok(());
    };
    let parts: Vec<ByteBuf> = rmp_serde::from_slice(packed).map_err(damaged)?;
    if parts.len() != 1 + COLUMNS {
        return Err(damaged("it has the wrong number of columns"));
    }
    let lengths: Vec<usize> = rmp_serde::from_slice(&inflate(&parts[0])?).map_err(damaged)?;
    let mut columns = Vec::new();
    for part in &parts[1..] {
        columns.push(if part.is_empty() { Vec::new() } else { inflate(part)? }.into_iter());
    }
    for length in lengths {
        for position in 0..length {
            records.push(columns[column_of(length, position)].next().ok_or_else(|| damaged("a column is too short"))?);
        }
    }
    Ok(())
}

/// A result and its match's metadata, as one object for a bucket.
pub fn bundle(meta: &[u8], result: &str) -> Vec<u8> {
    compress(&rmp_serde::to_vec(&(serde_bytes::Bytes::new(meta), result)).expect(IN_MEMORY))
}

/// The metadata and the result.
pub fn unbundle(object: &[u8]) -> Result<(Vec<u8>, String), Error> {
    let (meta, result): (ByteBuf, String) = rmp_serde::from_slice(&inflate(object)?).map_err(damaged)?;
    Ok((meta.into_vec(), result))
}

#[cfg(test)]
mod tests {
    use paintwar_game::{Command, Dice, Direction, Preset, journal::Recorder};

    use super::*;
    use crate::stored::join_segments;

    fn journal_of_a_match() -> Vec<u8> {
        let mut game = Preset::parse("test", "").unwrap().new_game(1, Default::default()).unwrap();
        let (mut recorder, mut dice) = (Recorder::default(), Dice::new(1));
        recorder.start(&game.save());
        let mut commands = vec![Command::Join { name: "a long name".into(), team: None, bot: false }, Command::Start];
        for seq in 1..2000 {
            let direction = [Direction::Up, Direction::Down, Direction::Left, Direction::Right][dice.below(4) as usize];
            commands.push(Command::Move { player: 1, direction: Some(direction), seq: Some(seq) });
            for command in commands.drain(..) {
                game.apply(&command).unwrap();
                recorder.command(&command);
            }
            game.step();
            recorder.tick(&game);
        }
        recorder.take()
    }

    #[test]
    fn columns_are_smaller_than_plain_gzip_and_lose_nothing_even_of_a_cut_record() {
        let records = journal_of_a_match();
        assert!(pack_records(&records).len() < compress(&records).len() * 9 / 10);
        for cut in (0..20).chain([records.len()]) {
            let records = &records[..records.len() - cut];
            assert_eq!(join_segments(&[pack_records(records)]).unwrap(), records);
        }
    }

    #[test]
    fn a_damaged_segment_is_an_error() {
        let packed = pack_records(&journal_of_a_match());
        for length in [1, 2, 100, packed.len() - 5] {
            assert!(add_records(&packed[..length], &mut Vec::new()).is_err());
        }
    }
}
