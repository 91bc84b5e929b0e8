//! What is stored of a match besides the game itself, in types that change only with the format.

mod erasure;
mod meta;
mod packed;
mod result;

pub use erasure::without_subject;
pub(crate) use meta::{People, Person, RefereeMemory, encode_meta};
pub use meta::{decode_setup, returning_player, seat_holders};
pub use packed::{bundle, pack_records, unbundle};
use paintwar_game::{Error, Game, journal::catch_up};
use paintwar_script::Memory;
use paintwar_territory::Engine;
pub(crate) use result::encode_result;
pub use result::{decode_result, decode_summary, encode_summary};

use crate::Setup;

/// Where a journal ends, and under whose claim.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub epoch: u64,
    pub segments: u32,
    /// About how large it is.
    pub bytes: u64,
}

/// An unfinished match, loaded from a store.
pub struct Loaded {
    pub(crate) setup: Setup,
    pub(crate) people: People,
    pub(crate) game: Game,
    pub(crate) position: Position,
    pub(crate) referee: RefereeMemory,
    pub(crate) script_memory: Memory,
    /// Whether the journal ends with a manual step, which is written before it runs.
    pub(crate) ends_with_step: bool,
}

impl Loaded {
    /// Plays the segments that follow a checkpoint. `segments` counts all of the journal's, and `epoch` is the new
    /// owner's.
    pub fn new(
        meta: &[u8],
        checkpoint: &[u8],
        tail: &[Vec<u8>],
        (epoch, segments): (u64, u32),
        engine: Engine,
    ) -> Result<Self, Error> {
        let meta::Metadata { setup, people, referee, journal_bytes } = meta::decode_meta(meta)?;
        let script_memory =
            if referee.script.is_empty() { Memory::default() } else { Memory::from_bytes(&referee.script)? };
        let mut game = Game::restore(unseal(checkpoint, "the checkpoint")?, engine)?;
        let records = join_segments(tail)?;
        let ends_with_step = catch_up(&mut game, &records, engine)?;
        let position = Position { epoch, segments, bytes: journal_bytes + records.len() as u64 };
        Ok(Self { setup, people, game, position, referee, script_memory, ends_with_step })
    }

    /// The game as the journal left it.
    pub fn game(&self) -> &Game {
        &self.game
    }
}

/// Adds a CRC-32, so that damage is found where it is and not as a wrong match later.
pub(crate) fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn unseal<'a>(bytes: &'a [u8], what: &str) -> Result<&'a [u8], Error> {
    let sound = bytes.split_last_chunk().filter(|(body, crc)| crc32fast::hash(body).to_le_bytes() == **crc);
    sound.map(|(body, _)| body).ok_or_else(|| Error::Invalid(format!("{what} is damaged: its CRC does not match")))
}

/// The records in some segments, joined.
pub fn join_segments(segments: &[Vec<u8>]) -> Result<Vec<u8>, Error> {
    let mut records = Vec::new();
    for segment in segments {
        packed::add_records(unseal(segment, "a segment")?, &mut records)?;
    }
    Ok(records)
}
