use paintwar_territory::{Cell, Edit, Rect, State, Team, Territory, Tick};
use serde::{Deserialize, Serialize};

use crate::Rules;

/// A player's number in its match, from 1. It is never used again.
pub type PlayerId = u32;

/// The progress at which a player arrives on the next tile.
pub const TILE_PROGRESS: u32 = 1000;

/// A way to walk or face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Towards row 0.
    Up,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
    /// Away from column 0.
    Right,
}

impl Direction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// The place that lies `tiles` this way. Past the top or left edge it wraps to a place off any board.
    #[inline]
    pub fn from(self, (x, y): (u32, u32), tiles: u32) -> (u32, u32) {
        match self {
            Self::Up => (x, y.wrapping_sub(tiles)),
            Self::Down => (x, y.wrapping_add(tiles)),
            Self::Left => (x.wrapping_sub(tiles), y),
            Self::Right => (x.wrapping_add(tiles), y),
        }
    }
}

/// A seat and its avatar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// The column of the tile that it last arrived on.
    pub x: u32,
    /// The row of that tile.
    pub y: u32,
    /// The way it walks, or last tried to.
    pub facing: Direction,
    /// What its progress gains each tick; 0 while it stands.
    pub speed: u32,
    /// How far it is towards the next tile, out of [`TILE_PROGRESS`].
    pub progress: u32,
    /// The last input that a tick has taken.
    pub seq: u64,
    /// For each skill, the first tick in which it can act again.
    pub ready_at: Vec<Tick>,
    /// The direction that it goes on in.
    pub held: Option<Direction>,
    /// The last direction sent, until a step has been taken or tried that way, so that no tap is too quick to count.
    pub(crate) tapped: Option<Direction>,
    pub(crate) next_seq: u64,
    pub(crate) casting: Option<(u8, Option<(u32, u32)>)>,
}

impl Player {
    /// The tile that it last arrived on.
    pub fn tile(&self) -> (u32, u32) {
        (self.x, self.y)
    }

    /// The tile at which it can next turn: the one it is walking to, or the one it stands on.
    pub fn next_tile(&self) -> (u32, u32) {
        self.facing.from(self.tile(), u32::from(self.speed > 0))
    }

    pub(crate) fn hold(&mut self, direction: Option<Direction>) {
        // A client may repeat the key that is down, and that is no new tap.
        if direction.is_some() && direction != self.held {
            self.tapped = direction;
        }
        self.held = direction;
    }

    /// One tick of walking, on the board as it was at the start of the tick.
    pub(crate) fn walk(&mut self, rules: &Rules, territory: &Territory, edits: &mut Vec<Edit>) {
        if self.speed > 0 && floor_at(territory, self.next_tile()).is_none() {
            (self.speed, self.progress) = (0, 0);
        }
        if self.speed == 0 {
            self.set_off(rules, territory);
        }
        self.progress += self.speed;
        let mut has_arrived = false;
        while self.progress >= TILE_PROGRESS {
            self.progress -= TILE_PROGRESS;
            self.arrive(self.next_tile(), rules, territory, edits);
            self.set_off(rules, territory);
            has_arrived = true;
        }
        if !has_arrived && floor_at(territory, self.tile()).is_some_and(Cell::is_bare_floor) {
            edits.push(Edit::paint(self.team, Rect::tile(self.x, self.y)));
        }
    }

    pub(crate) fn dash(&mut self, tiles: u32, rules: &Rules, territory: &Territory, edits: &mut Vec<Edit>) {
        for _ in 0..tiles {
            let next = self.facing.from(self.tile(), 1);
            if floor_at(territory, next).is_none() {
                break;
            }
            self.arrive(next, rules, territory, edits);
        }
    }

    fn set_off(&mut self, rules: &Rules, territory: &Territory) {
        let direction = self.tapped.take().or(self.held);
        self.facing = direction.unwrap_or(self.facing);
        if direction.is_none() || floor_at(territory, self.facing.from(self.tile(), 1)).is_none() {
            (self.speed, self.progress) = (0, 0);
            return;
        }
        self.speed = match territory.cell(self.x, self.y) {
            Some(cell) if cell == Cell::new(self.team, State::Connected) => rules.own_paint_speed,
            Some(cell) if cell.owner().is_some_and(|owner| owner != self.team) => rules.enemy_paint_speed,
            _ => rules.speed,
        };
    }

    fn arrive(&mut self, tile: (u32, u32), rules: &Rules, territory: &Territory, edits: &mut Vec<Edit>) {
        (self.x, self.y) = tile;
        if floor_at(territory, tile).is_some_and(|cell| cell.is_bare_floor() || rules.walking_takes_enemy_paint) {
            edits.push(Edit::paint(self.team, Rect::tile(self.x, self.y)));
        }
    }
}

fn floor_at(territory: &Territory, (x, y): (u32, u32)) -> Option<Cell> {
    territory.cell(x, y).filter(|cell| !cell.is_blocked())
}
