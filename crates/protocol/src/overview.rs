//! What a client with a viewport is told of the rest of the board.

use serde::{Deserialize, Serialize};

use crate::lenient::entries;

/// A coarse map of who owns what, in squares of tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overview {
    /// The tick whose end it shows.
    pub tick: u32,
    /// The side of a square, in tiles.
    pub square: u32,
    /// Squares in a row.
    pub columns: u32,
    /// A flat list of pairs, row by row: a number of squares, and the team that has the most of each, or 0.
    pub owners: Vec<u16>,
}

/// Where a player's team-mates and its team's cuts are. It follows an `overview`, unless there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Marks {
    /// The tick whose end it shows.
    pub tick: u32,
    /// Up to 256 of the team's players, the client's own among them.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub mates: Vec<Mate>,
    /// The 32 largest.
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
}

/// Where a player is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mate {
    /// The player.
    pub id: u32,
    /// Its column.
    pub x: u32,
    /// Its row.
    pub y: u32,
}

/// The paint in one square of the overview that has been cut off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cut {
    /// The column of one of its tiles.
    pub x: u32,
    /// That tile's row.
    pub y: u32,
    /// How many were cut off.
    pub tiles: u32,
    /// The tick in which that tile collapses.
    pub collapses_at: u32,
}
