//! Free movement. A player is a point in a tile, and changes tile along one axis at a time. So it cannot pass between
//! two blocked tiles that touch at a corner, and its paint is joined edge to edge.

use serde::{Deserialize, Serialize};

use crate::{Direction, Error, Player, fold, turn::Turn, within};

/// A stick that is pushed all the way, and the side of a tile.
pub(crate) const FULL: i32 = 1000;
/// How far past its tile's centre a player can go towards a blocked tile.
const CLEARANCE: i32 = 150;

/// How a stick moves a player. All are in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FreeMovement {
    /// A stick that is pushed less than this is at rest.
    pub dead_zone: u32,
    /// A stick whose lesser axis is at most this share of its greater goes along a lane, and draws to its middle.
    pub lane_assist: u32,
    /// A player who stops within this distance of a tile's centre settles on it.
    pub settle: u32,
}

impl FreeMovement {
    pub(crate) fn check(&self) -> Result<(), Error> {
        [self.dead_zone, self.lane_assist, self.settle]
            .into_iter()
            .try_for_each(|value| within("a setting of free movement, in thousandths", value, 0, 1000).map(drop))
    }

    /// A stick as it is kept: within its range, and at rest in the dead zone.
    pub(crate) fn read(&self, (x, y): (i16, i16)) -> [i32; 2] {
        let stick = [x, y].map(|axis| i32::from(axis).clamp(-FULL, FULL));
        if square(stick) < (self.dead_zone as i32).pow(2) { [0, 0] } else { stick }
    }

    fn step(&self, stick: [i32; 2], offset: [i32; 2], speed: i32) -> [i32; 2] {
        let to_centre = offset.map(|off| -off.clamp(-speed / 2, speed / 2));
        let is_along = |axis: usize| stick[1 - axis].abs() * FULL <= stick[axis].abs() * self.lane_assist as i32;
        if stick == [0, 0] {
            if square(offset) <= (self.settle as i32).pow(2) { to_centre } else { [0, 0] }
        } else if is_along(0) {
            [stick[0].signum() * speed, to_centre[1]]
        } else if is_along(1) {
            [to_centre[0], stick[1].signum() * speed]
        } else {
            // Scaled up first, so that rounding the length cannot make a short stick a fast one.
            let length = (i64::from(square(stick)) * 1_000_000).isqrt();
            stick.map(|axis| (i64::from(axis * speed) * 1000 / length) as i32)
        }
    }
}

fn square([x, y]: [i32; 2]) -> i32 {
    x * x + y * y
}

/// Where a player is within its tile, under free movement. Each pair is across and down, in thousandths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// From the tile's centre, from −500 to 500.
    pub offset: [i32; 2],
    /// How far it walked in the last tick.
    pub velocity: [i32; 2],
    /// The stick that it holds.
    pub stick: [i32; 2],
}

impl Body {
    pub(crate) fn fits(&self) -> bool {
        self.offset.iter().all(|off| (-FULL / 2..=FULL / 2).contains(off))
            && self.stick.iter().all(|axis| (-FULL..=FULL).contains(axis))
    }

    pub(crate) fn digest(&self) -> u32 {
        fold(self.offset[0] as u32, self.offset[1] as u32)
    }
}

impl Player {
    pub(crate) fn glide(&mut self, free: &FreeMovement, turn: &mut Turn) {
        let sign = if self.gear.is_reversed(turn.rules) { -1 } else { 1 };
        let step = free.step(self.body.stick.map(|axis| sign * axis), self.body.offset, self.pace(turn) as i32);
        let (tile, before) = (self.tile(), self.position());
        self.slide(step, true, turn);
        self.body.velocity = [0, 1].map(|axis| self.position()[axis] - before[axis]);
        if self.tile() == tile {
            self.claim_underfoot(turn);
        }
    }

    /// Moves as far as the board allows, across and then down.
    pub(crate) fn slide(&mut self, step: [i32; 2], paints: bool, turn: &mut Turn) {
        for (axis, step) in step.into_iter().enumerate() {
            let mut start = self.body.offset[axis];
            let mut offset = start + step;
            loop {
                let (sign, next) = (offset.signum(), Direction::along(axis, offset).from(self.tile(), 1));
                if turn.floor_at(next).is_none() {
                    // One who came in too near a wall is eased away from it.
                    offset = sign * offset.abs().min(CLEARANCE.max(sign * start - CLEARANCE)).min(FULL / 2);
                }
                if offset.abs() <= FULL / 2 {
                    break;
                }
                (offset, start) = (offset - sign * FULL, start - sign * FULL);
                (self.x, self.y) = next;
                if paints {
                    self.arrive(next, turn);
                }
            }
            self.body.offset[axis] = offset;
        }
    }
}
