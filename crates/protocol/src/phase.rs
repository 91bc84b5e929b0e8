use serde::{Deserialize, Serialize};

/// Where a match is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Players gather.
    #[default]
    Lobby,
    /// The match is on.
    Playing,
    /// First place was tied, and the first team to lead wins.
    Overtime,
    /// It is over.
    Finished,
    /// A phase that this release does not know.
    #[serde(other)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    Unknown,
}
