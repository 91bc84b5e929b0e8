use serde::{Deserialize, Serialize};

use crate::{Direction, FULL, FreeMovement, MAX_SPEED, TILE_PROGRESS, Tile, centre};

/// How far past its tile's centre a player can go towards a blocked tile.
const CLEARANCE: i32 = 150;

/// The board as a moving avatar meets it.
pub trait Ground {
    /// Whether a tile can be walked on. One off the board cannot.
    fn is_floor(&self, tile: Tile) -> bool;

    /// The avatar's speed on a tile.
    fn speed_on(&self, tile: Tile) -> u32;

    /// The avatar has come onto a tile.
    fn arrive(&mut self, from: Tile, to: Tile, facing: Direction);

    /// The avatar has stayed on one tile for a whole tick.
    fn stay(&mut self, tile: Tile);

    /// An avatar that never stops has met a tile that it cannot enter.
    fn crash(&mut self) {}
}

/// The way in which an avatar moves in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gait {
    /// With this it goes in any direction. Without, it walks from tile to tile.
    pub free: Option<FreeMovement>,
    /// Whether it can neither stop nor turn straight back.
    pub never_stops: bool,
    /// Whether it can neither move nor turn.
    pub is_held: bool,
    /// Whether it goes the opposite way to the one that its player asks for.
    pub is_reversed: bool,
}

impl Gait {
    /// Where an avatar goes when its player asks for a direction.
    pub fn way_for(self, asked: Option<Direction>) -> Option<Direction> {
        if self.is_reversed { asked.map(Direction::opposite) } else { asked }
    }
}

/// What a player is asking its avatar to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls {
    /// The direction that it goes on in.
    pub held: Option<Direction>,
    /// The last direction sent, until a step has been taken or tried that way, so that no tap is too quick to count.
    pub tapped: Option<Direction>,
    /// Under free movement, the stick that it holds.
    pub stick: [i32; 2],
}

/// Where a player is on the board, and how it is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Avatar {
    /// The column of the tile that it last arrived on.
    pub x: u32,
    /// The row of that tile.
    pub y: u32,
    /// The way it walks, or last tried to.
    pub facing: Direction,
    /// On the grid, what its progress gains each tick. It is 0 while it stands.
    pub speed: u32,
    /// On the grid, how far it is towards the next tile, out of [`TILE_PROGRESS`].
    pub progress: u32,
    /// Under free movement, how far it is from the centre of its tile, across and down, from −500 to 500.
    pub offset: [i32; 2],
    /// Under free movement, how far it went in the last tick.
    pub velocity: [i32; 2],
    /// What its player is asking for.
    pub controls: Controls,
}

impl Avatar {
    /// One that stands in the middle of a tile.
    pub fn at((x, y): Tile, facing: Direction) -> Self {
        Self { x, y, facing, ..Self::default() }
    }

    /// The tile that it last arrived on.
    #[inline]
    pub fn tile(&self) -> Tile {
        (self.x, self.y)
    }

    /// The tile at which it can next turn: the one it is walking to, or the one it stands on.
    #[inline]
    pub fn next_tile(&self) -> Tile {
        self.facing.from(self.tile(), u32::from(self.speed > 0))
    }

    /// Across and down from the centre of the first tile. A step on the grid that is under way is left out.
    pub fn position(&self) -> [i32; 2] {
        let [x, y] = centre(self.tile());
        [x + self.offset[0], y + self.offset[1]]
    }

    /// Whether its numbers are within the ranges that moving keeps them in.
    pub fn is_sound(&self) -> bool {
        self.progress < TILE_PROGRESS
            && self.speed <= MAX_SPEED
            && self.offset.iter().all(|off| (-FULL / 2..=FULL / 2).contains(off))
            && self.controls.stick.iter().all(|axis| (-FULL..=FULL).contains(axis))
    }

    /// Its player holds a direction, or with `None` lets go.
    pub fn hold(&mut self, direction: Option<Direction>, gait: Gait) {
        let controls = &mut self.controls;
        // A client may repeat the key that is down, and that is no new tap.
        let is_new = direction.is_some() && direction != controls.held;
        // In a quick U-turn, the second turn must not take the place of the first.
        let is_second_turn = gait.never_stops && controls.tapped.is_some() && direction == Some(self.facing.opposite());
        if is_new && !is_second_turn {
            controls.tapped = direction;
        }
        controls.held = direction;
        if gait.free.is_some() {
            controls.stick = direction.map_or([0, 0], |direction| direction.unit().map(|unit| unit * FULL));
        }
    }

    /// Its player holds a stick, which [`FreeMovement::read`] has tidied.
    pub fn steer(&mut self, stick: [i32; 2]) {
        let held = Direction::nearest(stick);
        self.controls = Controls { held, tapped: held.or(self.controls.tapped), stick };
    }

    /// Ends any step on the grid that is under way.
    pub fn halt(&mut self) {
        self.speed = 0;
        self.progress = 0;
    }

    /// The first thing in a tick. A player who is not in the middle of a step can turn and use a skill at once.
    pub fn turn_on_the_spot(&mut self, is_casting: bool, gait: Gait) {
        let asked = if gait.free.is_some() {
            let tapped = self.controls.tapped.take();
            self.controls.held.or(tapped)
        } else if is_casting && self.speed == 0 && !gait.never_stops {
            self.controls.tapped
        } else {
            None
        };
        if let Some(facing) = gait.way_for(asked)
            && !gait.is_held
        {
            self.facing = facing;
        }
    }

    /// One tick of movement.
    pub fn advance(&mut self, gait: Gait, ground: &mut impl Ground) {
        match gait.free {
            Some(free) => self.glide(free, gait, ground),
            None => self.walk(gait, ground),
        }
    }

    fn walk(&mut self, gait: Gait, ground: &mut impl Ground) {
        let is_blocked = self.speed > 0 && !ground.is_floor(self.next_tile());
        if gait.is_held || is_blocked {
            self.halt();
        }
        if self.speed == 0 && !gait.is_held {
            self.set_off(gait, ground);
        }
        self.progress += self.speed;
        if self.progress < TILE_PROGRESS {
            ground.stay(self.tile());
        }
        while self.progress >= TILE_PROGRESS {
            self.progress -= TILE_PROGRESS;
            self.arrive(self.next_tile(), ground);
            self.set_off(gait, ground);
        }
    }

    /// Chooses the next step, on a tile's centre.
    fn set_off(&mut self, gait: Gait, ground: &mut impl Ground) {
        let mut way = gait.way_for(self.controls.tapped.take().or(self.controls.held));
        if gait.never_stops && way.is_none_or(|way| way == self.facing.opposite()) {
            way = Some(self.facing);
        }
        let Some(way) = way else { return self.halt() };
        self.facing = way;
        if !ground.is_floor(way.from(self.tile(), 1)) {
            if gait.never_stops {
                ground.crash();
            }
            return self.halt();
        }
        self.speed = ground.speed_on(self.tile());
        if self.speed == 0 {
            self.halt();
        }
    }

    fn glide(&mut self, free: FreeMovement, gait: Gait, ground: &mut impl Ground) {
        let (tile, before) = (self.tile(), self.position());
        let stick = if gait.is_reversed { self.controls.stick.map(|axis| -axis) } else { self.controls.stick };
        self.slide(free.step(stick, self.offset, ground.speed_on(tile) as i32), ground);
        let after = self.position();
        self.velocity = [after[0] - before[0], after[1] - before[1]];
        if self.tile() == tile {
            ground.stay(tile);
        }
    }

    /// Moves freely as far as the board allows, first across and then down. It changes tile along one axis at a time,
    /// so it cannot pass between two blocked tiles that touch at a corner, and its paint is joined edge to edge.
    fn slide(&mut self, step: [i32; 2], ground: &mut impl Ground) {
        for (axis, step) in step.into_iter().enumerate() {
            let mut start = self.offset[axis];
            let mut offset = start + step;
            loop {
                let sign = offset.signum();
                let next = Direction::along(axis, offset).from(self.tile(), 1);
                if !ground.is_floor(next) {
                    // One who came in too near a wall is eased away from it.
                    let nearest = CLEARANCE.max(sign * start - CLEARANCE).min(FULL / 2);
                    offset = sign * offset.abs().min(nearest);
                }
                if offset.abs() <= FULL / 2 {
                    break;
                }
                offset -= sign * FULL;
                start -= sign * FULL;
                self.arrive(next, ground);
            }
            self.offset[axis] = offset;
        }
    }

    /// Goes straight ahead at once, over up to this many tiles of floor.
    pub fn dash(&mut self, tiles: u32, ground: &mut impl Ground) {
        for _ in 0..tiles {
            let next = self.facing.from(self.tile(), 1);
            if !ground.is_floor(next) {
                break;
            }
            self.arrive(next, ground);
        }
    }

    /// How many tiles a jump straight ahead would cover: to the furthest tile that it can land on, short of any wall.
    pub fn jump_length(
        &self,
        reach: u32,
        is_wall: impl Fn(Tile) -> bool,
        can_land: impl Fn(Tile) -> bool,
    ) -> Option<u32> {
        let mut furthest = None;
        for tiles in 1..=reach {
            let tile = self.facing.from(self.tile(), tiles);
            if is_wall(tile) {
                break;
            }
            if can_land(tile) {
                furthest = Some(tiles);
            }
        }
        furthest
    }

    /// Jumps this many tiles straight ahead.
    pub fn jump(&mut self, tiles: u32, ground: &mut impl Ground) {
        self.halt();
        self.arrive(self.facing.from(self.tile(), tiles), ground);
    }

    /// Is pushed across and down, as far as the floor allows.
    pub fn push(&mut self, push: [i32; 2], gait: Gait, ground: &mut impl Ground) {
        if gait.free.is_some() {
            return self.slide(push, ground);
        }
        self.halt();
        for (axis, push) in push.into_iter().enumerate() {
            for _ in 0..(push.abs() + FULL / 2) / FULL {
                let next = Direction::along(axis, push).from(self.tile(), 1);
                if !ground.is_floor(next) {
                    break;
                }
                self.arrive(next, ground);
            }
        }
    }

    fn arrive(&mut self, tile: Tile, ground: &mut impl Ground) {
        ground.arrive(self.tile(), tile, self.facing);
        (self.x, self.y) = tile;
    }
}
