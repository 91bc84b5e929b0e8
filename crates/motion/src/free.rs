use serde::{Deserialize, Serialize};

use crate::FULL;

/// How a stick moves a player who may go in any direction. All are in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FreeMovement {
    /// A stick that is pushed less than this is at rest.
    pub dead_zone: u32,
    /// A stick whose lesser axis is at most this share of its greater goes along a lane, and draws to its middle.
    pub lane_assist: u32,
    /// A player who stops within this distance of a tile's centre settles on it.
    pub settle: u32,
}

impl FreeMovement {
    /// A stick as it is kept: within its range, and at rest in the dead zone.
    pub fn read(&self, stick: [i32; 2]) -> [i32; 2] {
        let stick = stick.map(|axis| axis.clamp(-FULL, FULL));
        if squared_length(stick) < (self.dead_zone as i32).pow(2) { [0, 0] } else { stick }
    }

    /// One tick's step, for a player who is `offset` from the centre of its tile.
    pub(crate) fn step(&self, stick: [i32; 2], offset: [i32; 2], speed: i32) -> [i32; 2] {
        let to_centre = offset.map(|off| -off.clamp(-speed / 2, speed / 2));
        let is_along = |axis: usize| stick[1 - axis].abs() * FULL <= stick[axis].abs() * self.lane_assist as i32;
        if stick == [0, 0] {
            if squared_length(offset) <= (self.settle as i32).pow(2) { to_centre } else { [0, 0] }
        } else if is_along(0) {
            [stick[0].signum() * speed, to_centre[1]]
        } else if is_along(1) {
            [to_centre[0], stick[1].signum() * speed]
        } else {
            // Scaled up first, so that rounding the length cannot make a short stick a fast one.
            let length = (i64::from(squared_length(stick)) * 1_000_000).isqrt();
            stick.map(|axis| (i64::from(axis * speed) * 1000 / length) as i32)
        }
    }
}

fn squared_length([x, y]: [i32; 2]) -> i32 {
    x * x + y * y
}
