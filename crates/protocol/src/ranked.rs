//! Ratings, leaderboards and guests.

use serde::{Deserialize, Serialize};

use crate::is_default;

/// What a ranked match did to one player's rating.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RatingChange {
    /// The player.
    pub player: u32,
    /// The rank that counted: its team's, or the last if it left.
    pub rank: u32,
    /// Its rating when the match was made.
    pub before: f64,
    /// Its rating after the match.
    pub after: f64,
    /// The estimate of its skill after the match.
    pub mu: f64,
    /// How uncertain that estimate is.
    pub sigma: f64,
}

/// One subject's rating in one preset and season.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rating {
    /// The estimate of its skill. It begins at 25.
    pub mu: f64,
    /// How uncertain that estimate is. It begins at 25/3.
    pub sigma: f64,
    /// `mu` less three times `sigma`, which orders the leaderboard.
    pub rating: f64,
    /// How many of its matches have been rated.
    pub matches: u32,
}

/// A line of a leaderboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LeaderboardEntry {
    /// One more than the number of subjects with a higher rating.
    pub rank: u64,
    /// The name that it had in its last rated match.
    pub name: String,
    /// Its rating.
    pub rating: f64,
    /// How many of its matches have been rated.
    pub matches: u32,
    /// Who it is. Only the admin is shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subject: Option<String>,
    /// Whether it is the bearer of the request's JWT.
    #[serde(default, skip_serializing_if = "is_default")]
    pub you: bool,
}

/// A page of a leaderboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Leaderboard {
    /// The season, from 1.
    pub season: u32,
    /// How many subjects the whole board has.
    pub total: u64,
    /// Best first.
    pub entries: Vec<LeaderboardEntry>,
    /// The `after` of the next page, if there is one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub next: Option<String>,
}

/// An identity for a browser or a device, on a server with no logins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Guest {
    /// What to keep, and to send as `jwt` or as the bearer. It does not expire.
    pub jwt: String,
    /// Its `sub`.
    pub subject: String,
}

/// What an erasure has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Erasure {
    /// How many results had the subject.
    pub results: u32,
}
