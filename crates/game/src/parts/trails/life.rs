//! A player appears on a patch of its own, dies, and comes back.

use paintwar_motion::Tile;
use paintwar_territory::{Rect, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::{Player, PlayerId};

/// A player's life.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Life {
    /// How it last died, until it is back.
    pub death: Option<Death>,
    /// The tiles of its trail, oldest first.
    pub trail: Vec<Tile>,
    /// The last tile of its own land that it was on.
    pub home: Tile,
    /// Rivals whose deaths it caused.
    pub kills: u32,
    /// Its own deaths.
    pub deaths: u32,
    /// The most land that it has had at once.
    pub most_land: u32,
    /// Whether it has just appeared with no clear way ahead, and stands still until its first move.
    pub waits: bool,
    /// Whether it appears as soon as there is a place.
    pub(crate) is_coming: bool,
    /// The least and the greatest column and row that it has had land on in this life.
    pub(crate) extent: [Tile; 2],
    /// Whether it has closed a loop that has yet to be filled.
    pub(crate) is_owed_a_fill: bool,
}

/// How a player died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Death {
    /// Of what.
    pub cause: Cause,
    /// Who caused it, which may be the player itself, or 0.
    pub killer: PlayerId,
    /// The first tick in which a move brings it back.
    pub back_at: Tick,
}

/// What a player died of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// It met another head on.
    HeadOn,
    /// Someone entered its trail.
    Trail,
    /// It met the edge, or a tile that is not floor.
    Wall,
    /// It had no land left.
    NoLand,
}

impl Cause {
    /// The name that messages use.
    pub fn name(self) -> &'static str {
        match self {
            Self::HeadOn => "head_on",
            Self::Trail => "trail",
            Self::Wall => "wall",
            Self::NoLand => "no_land",
        }
    }
}

/// What one player did in a round of trails.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The player.
    pub player: PlayerId,
    /// The team that it was.
    pub team: Team,
    /// What others saw.
    pub name: String,
    /// Whether no person was behind it.
    pub bot: bool,
    /// The land that it has now, which is 0 once it has left.
    pub land: u32,
    /// As in [`Life`].
    pub kills: u32,
    /// As in [`Life`].
    pub deaths: u32,
    /// As in [`Life`].
    pub most_land: u32,
}

impl Life {
    /// What its player has done. One who never appeared has no tally.
    pub(super) fn tally(&self, player: &Player, land: u32) -> Option<Tally> {
        (self.most_land > 0).then(|| Tally {
            player: player.id,
            team: player.team,
            name: player.name.clone(),
            bot: player.bot,
            land,
            kills: self.kills,
            deaths: self.deaths,
            most_land: self.most_land,
        })
    }

    pub(super) fn extend_to(&mut self, (x, y): Tile) {
        let [least, most] = self.extent;
        self.extent = [(least.0.min(x), least.1.min(y)), (most.0.max(x), most.1.max(y))];
    }

    /// A rectangle that holds all of its land.
    pub(super) fn bounds(&self) -> Rect {
        let [(left, top), (right, bottom)] = self.extent;
        Rect::new(left, top, right - left + 1, bottom - top + 1)
    }

    pub(super) fn is_sound(&self, territory: &Territory) -> bool {
        let [least, most] = self.extent;
        let mut tiles = self.trail.iter().chain([&self.home, &least, &most]);
        least.0 <= most.0 && least.1 <= most.1 && tiles.all(|&(x, y)| territory.cell(x, y).is_some())
    }
}
