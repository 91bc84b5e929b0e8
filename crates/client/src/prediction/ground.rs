//! The mirror's board, with the changes that the client's own player is predicted to make.

use std::collections::BTreeMap;

use paintwar_motion::{Direction, Ground, Speeds, Tile};
use paintwar_territory::{Cell, State};

use crate::Mirror;

/// How much loose paint a predicted tile may join up.
const MAX_JOINED: usize = 256;

pub struct PredictedGround<'a> {
    /// The player's speeds in this tick.
    pub speeds: Speeds,
    /// Whether its walking paints in this tick.
    pub paints: bool,
    /// The tiles that it has painted, or added to its trail.
    pub painted: Vec<Tile>,
    mirror: &'a Mirror,
    team: u16,
    /// What earlier ticks have changed.
    changed: BTreeMap<Tile, Cell>,
    /// What this tick changes, once it is over.
    edits: Vec<(Tile, Cell)>,
}

impl<'a> PredictedGround<'a> {
    pub fn new(mirror: &'a Mirror) -> Self {
        let team = mirror.welcome().team.unwrap_or(0);
        Self {
            speeds: Speeds::default(),
            paints: true,
            painted: Vec::new(),
            mirror,
            team,
            changed: BTreeMap::new(),
            edits: Vec::new(),
        }
    }

    /// A tile that is off the board or out of view is taken for a wall.
    fn cell(&self, tile: Tile) -> Cell {
        self.changed.get(&tile).copied().or_else(|| self.mirror.cell(tile.0, tile.1)).unwrap_or(Cell::WALL)
    }

    /// The team whose base is on a tile.
    fn base_at(&self, (x, y): Tile) -> Option<u16> {
        let mut bases = self.mirror.bases().iter();
        bases.find(|base| x.wrapping_sub(base.x) < base.w && y.wrapping_sub(base.y) < base.h).map(|base| base.team)
    }

    fn is_enemy(&self, cell: Cell) -> bool {
        cell.is_painted() && cell.team() != self.team
    }

    pub fn is_wall(&self, tile: Tile) -> bool {
        self.cell(tile) == Cell::WALL
    }

    /// Whether a teleport may end on a tile.
    pub fn can_land(&self, tile: Tile) -> bool {
        self.is_floor(tile) && self.base_at(tile).is_none_or(|team| team == self.team)
    }

    /// A skill with this effect reaches a tile.
    pub fn hit(&mut self, tile: Tile, effect: &str) {
        let cell = self.cell(tile);
        let new = match effect {
            "hit" | "erase" if self.is_enemy(cell) => Cell::NEUTRAL,
            "hit" if cell == Cell::OBSTACLE => Cell::NEUTRAL,
            "hit" | "paint" if self.is_enemy(cell) || cell.is_bare_floor() => Cell::new(self.team, State::Loose),
            "destroy" if !cell.is_blocked() => Cell::DESTROYED,
            "block" if !cell.is_blocked() => Cell::OBSTACLE,
            "mend" if cell == Cell::DESTROYED => Cell::NEUTRAL,
            _ => return,
        };
        self.edits.push((tile, new));
    }

    /// Makes the tick's edits, and connects the paint that they join to the team's own.
    pub fn land_edits(&mut self) {
        let mut joining = Vec::new();
        for (tile, cell) in std::mem::take(&mut self.edits) {
            let is_blocked_now = self.changed.get(&tile).is_some_and(|it| it.is_blocked()) && cell.is_painted();
            if self.base_at(tile).is_some() || is_blocked_now {
                continue;
            }
            self.changed.insert(tile, cell);
            if cell.is_painted() {
                self.painted.push(tile);
            }
            joining.push(tile);
        }
        let connected = Cell::new(self.team, State::Connected);
        let mut joined = 0;
        while joined < MAX_JOINED
            && let Some(tile) = joining.pop()
        {
            let around = Direction::ALL.map(|direction| direction.from(tile, 1));
            let is_cut_off = self.cell(tile).owner() == Some(self.team) && self.cell(tile) != connected;
            if is_cut_off && around.iter().any(|&next| self.cell(next) == connected) {
                self.changed.insert(tile, connected);
                joining.extend(around);
                joined += 1;
            }
        }
    }

    fn paint(&mut self, tile: Tile) {
        if self.paints {
            self.edits.push((tile, Cell::new(self.team, State::Loose)));
        }
    }
}

impl Ground for PredictedGround<'_> {
    fn is_floor(&self, tile: Tile) -> bool {
        !self.cell(tile).is_blocked()
    }

    fn speed_on(&self, tile: Tile) -> u32 {
        let cell = self.cell(tile);
        match cell.owner() {
            Some(owner) if owner != self.team => self.speeds.enemy_paint,
            Some(_) if cell.state() == State::Connected || self.mirror.welcome().rules.trails => self.speeds.own_paint,
            Some(_) | None => self.speeds.neutral,
        }
    }

    fn arrive(&mut self, _: Tile, tile: Tile, _: Direction) {
        let (rules, cell) = (&self.mirror.welcome().rules, self.cell(tile));
        if rules.trails {
            if cell.owner() != Some(self.team) {
                self.painted.push(tile);
            }
        } else if cell.is_bare_floor() || rules.walking_takes_enemy_paint && self.is_enemy(cell) {
            self.paint(tile);
        }
    }

    fn stay(&mut self, tile: Tile) {
        if !self.mirror.welcome().rules.trails && self.cell(tile).is_bare_floor() {
            self.paint(tile);
        }
    }
}
