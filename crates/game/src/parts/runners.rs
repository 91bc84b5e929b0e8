//! Runners: moving things that an item sends out, to hit a rival or to paint.

use std::cmp::Reverse;

use paintwar_territory::{Cell, Op, Tick};
use serde::{Deserialize, Serialize};

use super::{
    free_movement::FULL,
    impact::{Blow, squared_distance},
    statuses::Dose,
    things::centre,
};
use crate::{
    Dice, Direction, Error, Player, Thing, ThingKind,
    rules::MAX_TICKS,
    turn::Turn,
    units::{Units, required},
    within,
};

/// How far a walking runner looks along a row or a column for floor to paint.
const SIGHT: u32 = 12;

/// How a runner moves, and what it does on the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Runner {
    /// In thousandths of a tile a tick.
    pub speed: u32,
    /// The longest that it lasts.
    pub ticks: Tick,
    /// Whether it flies at the leading rival and ends there. Otherwise it walks towards bare floor.
    pub seeks: bool,
    /// Whether it claims the bare floor that it passes.
    pub paints: bool,
}

impl Runner {
    pub(crate) fn check(&self) -> Result<(), Error> {
        within("runner.tiles_per_second, in thousandths of a tile a tick", self.speed, 1, 2000)?;
        within("runner.seconds, in ticks", self.ticks, 1, MAX_TICKS).map(drop)
    }

    pub(crate) fn release(&self, item: u8, user: &Player, tick: Tick) -> Thing {
        let velocity = user.facing.unit().map(|unit| unit * self.speed as i32);
        let runner = Thing::new(ThingKind::Runner(item), centre(user.tile()), (tick, tick + self.ticks));
        Thing { velocity, ..runner.owned_by(user) }
    }

    /// One tick. Returns whether it goes on.
    pub(crate) fn run<'a>(&self, runner: &mut Thing, inflicts: &'a [Dose], turn: &mut Turn<'a>) -> bool {
        let goes_on = if self.seeks { self.fly(runner, inflicts, turn) } else { self.walk(runner, turn) };
        goes_on && turn.tick < runner.ends_at
    }

    fn paint(&self, runner: &Thing, turn: &mut Turn) {
        let op = |cell: Cell| (self.paints && cell.is_bare_floor()).then_some(Op::Paint(runner.team));
        turn.edit(runner.tile(), runner.owner, false, op);
    }

    fn fly<'a>(&self, runner: &mut Thing, inflicts: &'a [Dose], turn: &mut Turn<'a>) -> bool {
        let from = runner.position;
        let rivals = turn.spots.iter().filter(|spot| spot.team != runner.team);
        let lead = |team| Reverse(turn.territory.score(team));
        let Some(&prey) = rivals.min_by_key(|it| (lead(it.team), squared_distance(it.position, from), it.position))
        else {
            return false;
        };
        let (goal, speed) = (centre(prey.tile), i64::from(self.speed));
        let distance = squared_distance(goal, from).isqrt();
        if distance <= speed + i64::from(FULL / 2) {
            let blow = Blow { by: runner.owner, doses: inflicts, ..Blow::default() };
            turn.strike(blow, |spot| spot.team != runner.team && spot.position == prey.position);
            return false;
        }
        runner.velocity = [0, 1].map(|axis| (i64::from(goal[axis] - from[axis]) * speed / distance) as i32);
        runner.position = [0, 1].map(|axis| from[axis] + runner.velocity[axis]);
        self.paint(runner, turn);
        true
    }

    /// It goes from centre to centre, and chooses its way at each.
    fn walk(&self, runner: &mut Thing, turn: &mut Turn) -> bool {
        let mut left = self.speed as i32;
        while left > 0 {
            let mut way = Direction::nearest(runner.velocity).unwrap_or(Direction::Up);
            if runner.position == centre(runner.tile()) {
                self.paint(runner, turn);
                let Some(chosen) = choose_way(runner.tile(), way, turn) else { return false };
                way = chosen;
            }
            let (axis, sign) = (way.axis(), way.unit()[way.axis()]);
            let step = left.min(FULL - (sign * runner.position[axis]).rem_euclid(FULL));
            runner.position[axis] += sign * step;
            runner.velocity = way.unit().map(|unit| unit * self.speed as i32);
            left -= step;
        }
        turn.territory.cell(runner.tile().0, runner.tile().1).is_some()
    }
}

/// The way to the nearest bare floor in sight. It keeps straight on where that is as good, and turns back last.
fn choose_way(tile: (u32, u32), ahead: Direction, turn: &Turn) -> Option<Direction> {
    let mut ways = Direction::ALL;
    Dice::new(u64::from(turn.tick) << 32 | u64::from(tile.0 << 16 | tile.1)).shuffle(&mut ways);
    ways.into_iter().filter(|way| turn.floor_at(way.from(tile, 1)).is_some()).min_by_key(|&way| {
        let mut line = (1..=SIGHT).map_while(|tiles| turn.floor_at(way.from(tile, tiles)));
        (line.position(Cell::is_bare_floor).unwrap_or(usize::MAX), way != ahead, way == ahead.opposite())
    })
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunnerTable {
    tiles_per_second: Option<f64>,
    seconds: Option<f64>,
    seeks: bool,
    paints: bool,
}

impl RunnerTable {
    pub fn build(&self, units: Units) -> Result<Runner, Error> {
        let (speed_key, time_key) = ("runner.tiles_per_second", "runner.seconds");
        Ok(Runner {
            speed: units.speed(speed_key, required(speed_key, self.tiles_per_second)?)?,
            ticks: units.ticks(time_key, required(time_key, self.seconds)?)?.max(1),
            seeks: self.seeks,
            paints: self.paints,
        })
    }
}
