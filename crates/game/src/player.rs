use std::ops::Deref;

use paintwar_motion::{Avatar, Gait, Speeds, Tile};
use paintwar_territory::{Cell, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::Rules;

/// A player's number in its match, from 1. It is never used again.
pub type PlayerId = u32;

/// A seat and its avatar. The avatar's fields can be read as if they were the player's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Player {
    /// Its number.
    pub id: PlayerId,
    /// Its team.
    pub team: Team,
    /// What others see.
    pub name: String,
    /// Whether no person is behind it.
    pub bot: bool,
    /// Whether a person is at the controls now.
    pub connected: bool,
    /// Whether it is off the board for now. It then neither moves nor acts, and cannot be hit.
    pub is_out: bool,
    /// Where it is, and how it is moving.
    pub avatar: Avatar,
    /// The last input that a tick has taken.
    pub seq: u64,
    /// For each skill, the first tick in which it can act again.
    pub ready_at: Vec<Tick>,
    /// The last input that has been accepted, which the next tick takes.
    pub(crate) next_seq: u64,
    /// The skill that it uses in the next tick, and the tile that it aims at.
    pub(crate) casting: Option<(u8, Option<Tile>)>,
}

impl Deref for Player {
    type Target = Avatar;

    #[inline]
    fn deref(&self) -> &Avatar {
        &self.avatar
    }
}

impl Player {
    /// How many tiles a teleport would carry it now. It passes over obstacles and holes, and keeps out of rivals' bases.
    pub fn teleport_length(&self, reach: u32, territory: &Territory) -> Option<u32> {
        let is_wall = |(x, y): Tile| territory.cell(x, y).is_none_or(|cell| cell == Cell::WALL);
        let can_land = |(x, y): Tile| {
            let is_rival_base = territory.bases().iter().any(|base| base.team != self.team && base.rect.contains(x, y));
            territory.cell(x, y).is_some_and(|cell| !cell.is_blocked()) && !is_rival_base
        };
        self.avatar.jump_length(reach, is_wall, can_land)
    }

    pub(crate) fn accept(&mut self, seq: Option<u64>) {
        if let Some(seq) = seq {
            self.next_seq = seq;
        }
    }
}

/// What a player can do just now. It starts from the rules, and each part may change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    /// How it moves.
    pub gait: Gait,
    /// How fast it goes.
    pub speeds: Speeds,
    /// Whether all of its team's paint is as fast as the connected.
    pub is_fast_on_loose_paint: bool,
    /// Whether it paints the tiles that it walks on.
    pub paints: bool,
    /// Whether hits are kept off it.
    pub is_shielded: bool,
    /// Whether a hit can push it.
    pub can_be_pushed: bool,
    /// Its level, counted from 0. That chooses its skills' patterns.
    pub level_index: u8,
    /// What its cooldowns are multiplied by, in thousandths.
    pub cooldown_factor: u32,
}

impl Abilities {
    pub(crate) fn under(rules: &Rules) -> Self {
        Self {
            gait: Gait { free: rules.free_movement, ..Gait::default() },
            speeds: rules.speeds,
            is_fast_on_loose_paint: false,
            paints: true,
            is_shielded: false,
            can_be_pushed: true,
            level_index: 0,
            cooldown_factor: 1000,
        }
    }
}
