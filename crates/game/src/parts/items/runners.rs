//! Runners: moving things that an item sends out, to hit a rival or to paint.

use std::cmp::Reverse;

use paintwar_motion::{Direction, FULL, MAX_SPEED, Tile, centre, tile_at};
use paintwar_territory::{Cell, Dice, Op, Rect, Team, Tick};
use serde::{Deserialize, Serialize};

use super::Item;
use crate::{
    Error, PlayerId,
    core::{Author, Core, Hit, Target, squared_distance},
    error::within,
    settings::MAX_TICKS,
};

/// How far a walking runner looks along a row or a column for floor to paint.
const SIGHT: u32 = 12;

/// How a runner moves, and what it does on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunnerKind {
    /// In thousandths of a tile a tick.
    pub speed: u32,
    /// The longest that it lasts.
    pub ticks: Tick,
    /// Whether it flies at the leading rival and ends there. Otherwise it walks towards bare floor.
    pub seeks: bool,
    /// Whether it claims the bare floor that it passes.
    pub paints: bool,
}

/// One that is on the board.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Runner {
    pub id: u32,
    /// The kind of item that sent it.
    pub item: u8,
    pub owner: PlayerId,
    pub team: Team,
    pub position: [i32; 2],
    pub velocity: [i32; 2],
    pub since: Tick,
    pub ends_at: Tick,
}

impl RunnerKind {
    pub(super) fn check(&self) -> Result<(), Error> {
        within("runner.tiles_per_second, in thousandths of a tile a tick", self.speed, 1, 2000)?;
        within("runner.seconds, in ticks", self.ticks, 1, MAX_TICKS)?;
        Ok(())
    }

    /// Sends one out from the player at a position.
    pub(super) fn release(self, item: u8, player: usize, core: &mut Core) -> Runner {
        let id = core.new_thing();
        let user = &core.progress.players[player];
        Runner {
            id,
            item,
            owner: user.id,
            team: user.team,
            position: centre(user.tile()),
            velocity: self.velocity(user.facing),
            since: core.next_tick(),
            ends_at: core.next_tick() + self.ticks,
        }
    }

    fn velocity(self, way: Direction) -> [i32; 2] {
        way.unit().map(|unit| unit * self.speed as i32)
    }
}

impl Runner {
    pub(super) fn is_sound(&self, core: &Core) -> bool {
        let is_possible = |speed: &i32| speed.unsigned_abs() <= MAX_SPEED;
        core.has_team(self.team) && core.holds_position(self.position) && self.velocity.iter().all(is_possible)
    }

    /// One tick. Returns whether it goes on.
    pub(super) fn run(&mut self, item: &Item, core: &mut Core) -> bool {
        let (x, y) = self.tile();
        let can_go_on = match item.runner {
            Some(kind) if kind.seeks => self.fly(kind, item, core),
            Some(kind) => self.walk(kind, core),
            None => false,
        };
        let goes_on = can_go_on && core.next_tick() < self.ends_at;
        if goes_on {
            core.outcome.things.push((self.id, Some(Rect::tile(x, y))));
        } else {
            core.outcome.gone.push((self.id, Rect::tile(x, y)));
        }
        goes_on
    }

    fn tile(&self) -> Tile {
        tile_at(self.position)
    }

    fn paint(&self, kind: RunnerKind, core: &mut Core) {
        if kind.paints {
            let paint_if_bare = |cell: Cell| cell.is_bare_floor().then_some(Op::Paint(self.team));
            core.edit_tile(self.tile(), Author::Walking(self.owner), paint_if_bare);
        }
    }

    fn fly(&mut self, kind: RunnerKind, item: &Item, core: &mut Core) -> bool {
        let from = self.position;
        let leading_then_nearest =
            |rival: &&Target| (Reverse(core.score(rival.team)), squared_distance(rival.position, from), rival.position);
        let rivals = core.targets.iter().filter(|target| target.team != self.team);
        let Some(&prey) = rivals.min_by_key(leading_then_nearest) else { return false };
        let (goal, speed) = (centre(prey.tile), i64::from(kind.speed));
        let distance = squared_distance(goal, from).isqrt();
        if distance <= speed + i64::from(FULL / 2) {
            let hit =
                Hit { by: self.owner, cause: item.name.clone(), statuses: item.inflicts.clone(), ..Hit::default() };
            core.strike(&hit, |target| target.team != self.team && target.position == prey.position);
            return false;
        }
        for axis in 0..2 {
            self.velocity[axis] = (i64::from(goal[axis] - from[axis]) * speed / distance) as i32;
            self.position[axis] += self.velocity[axis];
        }
        self.paint(kind, core);
        true
    }

    /// It goes from centre to centre, and chooses its way at each.
    fn walk(&mut self, kind: RunnerKind, core: &mut Core) -> bool {
        let mut distance_left = kind.speed as i32;
        while distance_left > 0 {
            let mut way = Direction::nearest(self.velocity).unwrap_or(Direction::Up);
            if self.position == centre(self.tile()) {
                self.paint(kind, core);
                let Some(chosen) = choose_way(self.tile(), way, core) else { return false };
                way = chosen;
            }
            let (axis, sign) = (way.axis(), way.unit()[way.axis()]);
            let to_next_centre = FULL - (sign * self.position[axis]).rem_euclid(FULL);
            let step = distance_left.min(to_next_centre);
            self.position[axis] += sign * step;
            self.velocity = kind.velocity(way);
            distance_left -= step;
        }
        core.cell(self.tile()).is_some()
    }
}

/// The way to the nearest bare floor in sight. It keeps straight on where that is as good, and turns back last.
fn choose_way(tile: Tile, ahead: Direction, core: &Core) -> Option<Direction> {
    let mut ways = Direction::ALL;
    Dice::new(u64::from(core.next_tick()) << 32 | u64::from(tile.0 << 16 | tile.1)).shuffle(&mut ways);
    let open_ways = ways.into_iter().filter(|way| core.floor_at(way.from(tile, 1)).is_some());
    open_ways.min_by_key(|&way| {
        let mut in_sight = (1..=SIGHT).map_while(|tiles| core.floor_at(way.from(tile, tiles)));
        (in_sight.position(Cell::is_bare_floor).unwrap_or(usize::MAX), way != ahead, way == ahead.opposite())
    })
}
