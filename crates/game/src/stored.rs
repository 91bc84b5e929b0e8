//! Every stored form of a game: checkpoints, journals and replays. docs/formats.md describes them.
//!
//! Only the newest format is written. `legacy` reads the older ones, and converts them as they load.

mod checkpoint;
pub mod journal;
mod legacy;
mod packing;
mod replay;

pub use replay::{Keyframe, Playback, Replay};
use serde::de::DeserializeOwned;

use crate::{Error, error::invalid};

/// The version of the format that is written: the records' encoding, and that of the checkpoints in them.
pub const FORMAT_VERSION: u16 = 3;

fn from_message_pack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(16);
    T::deserialize(&mut reader).or_else(|error| invalid(format!("a checkpoint is damaged: {error}")))
}
