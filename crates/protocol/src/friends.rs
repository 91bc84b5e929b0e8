//! What the server says to friends who are gathering.

use serde::{Deserialize, Serialize};

/// How a party or a ranked queue stands. A party that is gathering gets it in answer to a `ping`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Waiting {
    /// How many of the party have come.
    pub present: u32,
    /// How many it has in all.
    pub party_size: u32,
    /// In a ranked queue, how many people wait for this preset over all nodes, this one included.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub queued: u32,
    /// In a ranked queue, how long this player has waited.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub waited_seconds: u32,
}

/// A private lobby's leader has changed a setting, or a rematch's leader has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lobby {
    /// `easy`, `normal` or `hard`.
    pub bot_level: String,
    /// As in the `welcome`.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub leader: u32,
}
