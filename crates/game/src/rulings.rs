//! What a referee has decided so far, and what of that is news.

use std::collections::{BTreeMap, BTreeSet};

use paintwar_territory::{Team, Tick};
use serde::{Deserialize, Serialize};

use crate::{Action, Display, Goal, PlayerId, Recipient, checksum::fold};

/// What a referee has decided so far. A match with no referee has none of it.
// Checkpoints hold it by the names of its fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rulings {
    /// A team that has never had any has no entry.
    pub points: BTreeMap<Team, u32>,
    /// The teams that are out, each with the last tick that it played.
    pub eliminated: BTreeMap<Team, Tick>,
    /// Those of them that are out because their people have gone.
    pub forfeited: BTreeSet<Team>,
    /// The players who are off the board, each with the tick in which it returns. One whose team is out has 0.
    pub benched: BTreeMap<PlayerId, Tick>,
    /// By id.
    pub displays: BTreeMap<String, Display>,
    /// By id.
    pub goals: BTreeMap<String, Goal>,
    /// The actions that the next tick begins with, in order.
    pub(crate) waiting: Vec<Action>,
}

impl Rulings {
    pub(crate) fn add_to_checksum(&self, mut sum: u32) -> u32 {
        for (&team, &number) in self.points.iter().chain(&self.eliminated) {
            sum = fold(sum, [team.into(), number]);
        }
        for (&player, &back_at) in &self.benched {
            sum = fold(sum, [player, back_at]);
        }
        sum
    }
}

/// What a referee has changed in the last tick, or just after it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RulingNews {
    /// The teams whose points were touched, each with what it had before.
    pub points_before: BTreeMap<Team, u32>,
    /// The teams that were put out.
    pub eliminated: Vec<Team>,
    /// The players who left the board or came back to it.
    pub benched: Vec<PlayerId>,
    /// The ids of the displays that changed, each with who could see it before, if it was there.
    pub displays: BTreeMap<String, Option<Recipient>>,
    /// In order.
    pub announcements: Vec<(String, Recipient)>,
}
