//! What the server stores about a match besides the game itself, and the framing of all that it stores.

use std::sync::Arc;

use paintwar_game::{BotLevel, Error};
use paintwar_protocol::http::{Clock, Participant};
use paintwar_territory::Tick;
use serde::{Deserialize, Serialize};

use crate::secrets::{Key, same};

/// Who made a match, which decides how its lobby starts and when it is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    QuickJoin,
    Player,
    Backend,
    Demo,
}

/// What is fixed when a match is made.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub id: String,
    pub key: Key,
    pub code: Option<String>,
    pub origin: Origin,
    /// `None` for a hosted match.
    pub preset: Option<String>,
    pub clock: Clock,
    pub width: u32,
    pub height: u32,
    pub seats: u32,
    pub lobby_ticks: Tick,
    pub bot_level: BotLevel,
    pub bots_per_team: u32,
    /// A digest of the request that made it, if that had a key.
    pub request: Option<String>,
}

impl Setup {
    pub fn tiles(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn is_public(&self) -> bool {
        self.preset.is_some() && self.code.is_none()
    }

    pub fn host_token(&self) -> Option<String> {
        self.preset.is_none().then(|| self.key.host_token(&self.id))
    }

    pub fn is_host(&self, token: &str) -> bool {
        self.host_token().is_some_and(|right| same(&right, token))
    }

    pub fn admits(&self, code: Option<&str>) -> bool {
        self.code.as_deref().is_none_or(|right| same(right, code.unwrap_or_default()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Meta {
    pub setup: Arc<Setup>,
    /// The people who are seated or have been in play, in order of id.
    pub people: Vec<Participant>,
}

impl Meta {
    pub fn encode(&self) -> Vec<u8> {
        seal(rmp_serde::to_vec_named(self).expect("plain data is written to memory"))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        let body = unseal(bytes, "the metadata")?;
        rmp_serde::from_slice(body).map_err(|error| Error::Invalid(format!("the metadata is damaged: {error}")))
    }
}

/// Adds a CRC-32, so that damage is found where it is and not as a wrong match later.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub fn unseal<'a>(bytes: &'a [u8], what: &str) -> Result<&'a [u8], Error> {
    let sound = bytes.split_last_chunk().filter(|(body, crc)| crc32fast::hash(body).to_le_bytes() == **crc);
    sound.map(|(body, _)| body).ok_or_else(|| Error::Invalid(format!("{what} is damaged: its CRC does not match")))
}

/// The records in some segments, joined.
pub fn join_segments(segments: &[Vec<u8>]) -> Result<Vec<u8>, Error> {
    Ok(segments.iter().map(|segment| unseal(segment, "a segment")).collect::<Result<Vec<_>, _>>()?.concat())
}
