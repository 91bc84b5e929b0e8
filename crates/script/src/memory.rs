//! All of a script that outlives a restart.

use std::collections::BTreeMap;

use paintwar_game::PlayerId;
use paintwar_territory::{Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{saving::Aliases, values::Stored};

/// A script's `state`, its players' `data`, its timers and the commands that it has yet to hear of.
// A match's metadata holds it by the names of its fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(crate) has_started: bool,
    /// How many random numbers it has drawn.
    pub(crate) draws: u64,
    pub(crate) state: Stored,
    /// Those whom it has been told of, and has yet to be told have left.
    pub(crate) players: BTreeMap<PlayerId, KnownPlayer>,
    /// Which tables in `state` and the players' `data` are one and the same.
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    pub(crate) aliases: Aliases,
    /// In the order in which they are due, and then in which they were set.
    pub(crate) timers: Vec<Timer>,
    /// In order of arrival.
    pub(crate) inbox: Vec<PlayerCommand>,
}

/// It has what the `left` hook can still read of a player whom the game has forgotten.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownPlayer {
    pub team: Team,
    pub name: String,
    pub bot: bool,
    /// Where it stood after the last tick. Storing that would mean a write after every step that anyone takes.
    #[serde(skip)]
    pub tile: (u32, u32),
    /// Where it stood when it left. That is stored, since a restart may come before the `left` hook.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_from: Option<(u32, u32)>,
    pub data: Stored,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub due: Tick,
    pub hook: String,
    pub data: Stored,
    /// What it counts for among the stored bytes.
    pub size: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlayerCommand {
    pub player: PlayerId,
    pub name: String,
    pub data: String,
}

impl Memory {
    /// Equal memories have equal bytes, even if they hold a NaN.
    pub fn to_bytes(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(self).expect("plain data is written to memory")
    }

    /// Reads what [`Memory::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, paintwar_game::Error> {
        rmp_serde::from_slice(bytes)
            .map_err(|error| paintwar_game::Error::Invalid(format!("the script's memory is damaged: {error}")))
    }

    /// Its `state`, its players' `data` and its timers, as JSON for an operator to read.
    pub fn describe(&self) -> String {
        let data: BTreeMap<_, _> = self.players.iter().map(|(id, player)| (id, player.data.to_json())).collect();
        let timers: Vec<_> = self.timers.iter().map(|timer| format!("{} at tick {}", timer.hook, timer.due)).collect();
        serde_json::json!({"state": self.state.to_json(), "data": data, "timers": timers}).to_string()
    }

    /// Where two memories differ, in the script's own words, if they do.
    pub fn difference(&self, other: &Self) -> Option<String> {
        // A constant that is kept in two places is one table until a restart, and may be two after it. That does no harm.
        let values_of = |memory: &Self| Self { aliases: Aliases::new(), ..memory.clone() }.to_bytes();
        if values_of(self) == values_of(other) {
            return None;
        }
        if let (Stored::Table(own), Stored::Table(others)) = (&self.state, &other.state) {
            let mut only_in_one =
                own.iter().chain(others).filter(|entry| own.contains(entry) != others.contains(entry));
            if let Some((Stored::Text(key), _)) = only_in_one.next() {
                return Some(format!("`state.{}`", String::from_utf8_lossy(key)));
            }
        }
        Some("`state`, a player's `data` or a timer".into())
    }

    pub(crate) fn timer_bytes(&self) -> usize {
        self.timers.iter().map(|timer| timer.size).sum()
    }
}
