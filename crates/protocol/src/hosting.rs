//! What a host sends, and what players and hosts say to each other.

use serde::{Deserialize, Serialize};

use crate::{
    Action, Edit, is_default,
    lenient::{choice, optional, whole, wholes},
};

/// Edits for the next tick of a realtime clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EditBatch {
    /// One bad edit or action refuses them all.
    #[serde(default)]
    pub edits: Vec<Edit>,
    /// What the tick begins with, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// The host's own state as of this batch, of up to 12 KiB. The next host is given it. Without it, the last one stays.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<String>,
    /// A rising number, which comes back as `edit_seq`. With 0 there is no acknowledgement.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub seq: u64,
    /// Whether another part follows. The parts are taken together, with the last one's `seq`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub more: bool,
    /// Marks a batch that was sent on an earlier connection, so that the match takes it only once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resent: bool,
    /// Set by [`Format::decode_from_host`](crate::Format::decode_from_host): why the edits could not be read.
    #[serde(skip)]
    pub fault: Option<String>,
}

impl EditBatch {
    /// A whole batch.
    pub fn new(edits: Vec<Edit>, seq: u64) -> Self {
        Self { edits, seq, ..Self::default() }
    }
}

/// Ends a hosted match, with the reason `stopped`. Edits that are waiting run in one last tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Finish {
    /// The team that has won. With 0 it is the one that leads alone.
    #[serde(deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub winner: u16,
    /// The teams from first to last. Any that it leaves out follow by score.
    #[serde(deserialize_with = "wholes", skip_serializing_if = "is_default")]
    pub ranks: Vec<u16>,
    /// Whether nobody has won. Every team then has rank 1.
    #[serde(skip_serializing_if = "is_default")]
    pub draw: bool,
    /// Up to 2,048 bytes for the result, which the server never reads.
    #[serde(skip_serializing_if = "is_default")]
    pub data: String,
}

impl Finish {
    /// An end with this winner, or a draw.
    pub fn new(winner: Option<u16>, data: impl Into<String>) -> Self {
        Self { winner: winner.unwrap_or(0), draw: winner.is_none(), ranks: Vec::new(), data: data.into() }
    }

    /// An end with the teams in this order, from first to last.
    pub fn ranked(ranks: Vec<u16>, data: impl Into<String>) -> Self {
        Self { ranks, data: data.into(), ..Self::default() }
    }
}

/// Who hears a `say`. Its sender never does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// The players and the host.
    #[default]
    All,
    /// The players of one team.
    Team,
    /// The host.
    Host,
}

/// A message for others in the match, which is passed on at once and never stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Say {
    /// Up to 1,024 bytes from a player and 8,192 from a host, which the server never reads.
    pub data: String,
    /// Who hears it.
    #[serde(default, deserialize_with = "choice", skip_serializing_if = "is_default")]
    pub to: Audience,
    /// In place of `to`, the one player who hears it. The host is player 0.
    #[serde(default, deserialize_with = "optional", skip_serializing_if = "is_default")]
    pub player: Option<u32>,
    /// With `to` as `team`, the team that a host speaks to. A player speaks to its own.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "is_default")]
    pub team: u16,
}

impl Say {
    /// A message for an audience.
    pub fn new(to: Audience, data: impl Into<String>) -> Self {
        Self { data: data.into(), to, ..Self::default() }
    }

    /// A message for one player.
    pub fn to_player(player: u32, data: impl Into<String>) -> Self {
        Self { data: data.into(), player: Some(player), ..Self::default() }
    }
}

/// What someone has said.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Said {
    /// The player, or 0 for the host.
    pub from: u32,
    /// What the sender wrote. Check it as you would any input.
    pub data: String,
}

/// How many `said` messages were dropped because this client was not reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SaidDropped {
    /// Since the last such notice.
    pub count: u32,
}
